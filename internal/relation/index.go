package relation

import (
	"slices"
	"sync/atomic"

	"github.com/tms/tms/internal/value"
)

// Index finds the rows that have given values in some columns. It catches up with
// its table only in [Index.Sync], so one that a load needs once costs it no upkeep.
//
// The rows of a key lie together in one arena, behind a header:
//
//	bucket  │ length │ capacity │ row │ row │ … │
//
// A full bucket moves to the end of the arena and leaves its old place as it was
// until a commit, so a slice from [Index.Rows] stays good while rows are added.
type Index struct {
	table   *Table
	columns []int

	buckets keyMap // key → the place of the bucket's first row
	arena   []Row
	size    int      // rows in all buckets
	places  []uint32 // by need: where each row is in its bucket

	end    Row           // rows from here on are not indexed yet
	missed []Row         // nor are these, which took the place of removed rows
	seen   atomic.Uint64 // table.adds, as of the last Sync
}

const header = 2

// Index returns the index on the given columns, in ascending order.
func (t *Table) Index(columns []int) *Index {
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	ix := t.existingIndex(columns)
	if ix == nil {
		ix = &Index{table: t, columns: slices.Clone(columns)}
		t.indexes = append(t.indexes, ix)
	}
	return ix
}

func (t *Table) existingIndex(columns []int) *Index {
	for _, ix := range t.indexes {
		if slices.Equal(ix.columns, columns) {
			return ix
		}
	}
	return nil
}

// Unindexed returns how many rows an index on the columns has yet to take in.
func (t *Table) Unindexed(columns []int) int {
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	if ix := t.existingIndex(columns); ix != nil {
		return t.Len() - ix.size
	}
	return t.Len()
}

// Rows returns the candidates for a key, which has a value for each column of the
// index. With several columns some may belong to another key: compare them.
func (ix *Index) Rows(key []value.ID) []Row {
	k := uint32(key[0])
	if len(key) > 1 {
		k = uint32(hashRow(key))
	}
	return ix.bucket(ix.buckets.get(k))
}

func (ix *Index) bucket(at uint32) []Row {
	if at == 0 {
		return nil
	}
	return ix.arena[at : at+uint32(ix.arena[at-header])]
}

func (ix *Index) keyOf(r Row) uint32 {
	args := ix.table.Args(r)
	if len(ix.columns) == 1 {
		return uint32(args[ix.columns[0]])
	}
	return uint32(hashColumns(args, ix.columns))
}

func hashColumns(args []value.ID, columns []int) uint64 {
	h := uint64(hashSeed)
	for _, c := range columns {
		h = mix(h, args[c])
	}
	return h
}

// Sync brings the index up to date. Readers may call it together.
func (ix *Index) Sync() {
	if ix.seen.Load() != ix.table.adds {
		ix.catchUp()
	}
}

func (ix *Index) catchUp() {
	t := ix.table
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	if ix.seen.Load() == t.adds {
		return
	}
	if ix.end == 0 {
		ix.build()
	}
	ix.addMissed()
	for ; ix.end < t.end; ix.end++ {
		if t.Present(ix.end) {
			ix.add(ix.end)
		}
	}
	ix.seen.Store(t.adds)
}

// build indexes the whole table by a counting sort, with no room to spare.
func (ix *Index) build() {
	t := ix.table
	for r := range t.All() {
		*ix.buckets.slot(ix.keyOf(r))++
	}
	ix.size, ix.end = t.Len(), t.end
	ix.arena = make([]Row, 0, ix.size+header*ix.buckets.count)
	ix.buckets.update(ix.newBucket)
	for r := range t.All() {
		at := ix.buckets.get(ix.keyOf(r))
		ix.arena[at+uint32(ix.arena[at-header])] = r
		ix.arena[at-header]++
	}
}

func (ix *Index) newBucket(capacity uint32) uint32 {
	at := len(ix.arena) + header
	ix.arena = slices.Grow(ix.arena, header+int(capacity))[:at+int(capacity)]
	ix.arena[at-header], ix.arena[at-1] = 0, Row(capacity)
	return uint32(at)
}

func (ix *Index) moved(rows []Row, capacity int) uint32 {
	at := ix.newBucket(uint32(capacity))
	ix.arena[at-header] = Row(copy(ix.arena[at:], rows))
	return at
}

func (ix *Index) add(r Row) {
	at := ix.buckets.slot(ix.keyOf(r))
	rows := ix.bucket(*at)
	if *at == 0 || len(rows) == int(ix.arena[*at-1]) {
		*at = ix.moved(rows, 2*len(rows)+1)
	}
	ix.arena[*at+uint32(len(rows))] = r
	ix.arena[*at-header]++
	ix.size++
	if ix.places != nil {
		if int(r) >= len(ix.places) {
			ix.places = resized(ix.places, int(r)+int(r)/4+1)
		}
		ix.places[r] = uint32(len(rows))
	}
}

func (ix *Index) revisit(r Row) {
	if r < ix.end {
		ix.missed = append(ix.missed, r)
	}
}

func (ix *Index) addMissed() {
	for _, r := range ix.missed {
		ix.add(r)
	}
	ix.missed = ix.missed[:0]
}

// searchable is the length up to which a bucket is searched for a row to remove.
const searchable = 128

func (ix *Index) remove(r Row) {
	if r >= ix.end {
		return
	}
	key := ix.keyOf(r)
	at := ix.buckets.get(key)
	rows := ix.bucket(at)
	i := len(rows) - 1
	last := rows[i]
	if last != r && len(rows) <= searchable {
		i = slices.Index(rows, r)
	} else if last != r {
		ix.notePlaces()
		i = int(ix.places[r])
	}
	if rows[i] = last; ix.places != nil {
		ix.places[last] = uint32(i)
	}
	ix.size--
	if ix.arena[at-header]--; len(rows) == 1 {
		ix.buckets.delete(key)
	}
}

func (ix *Index) notePlaces() {
	if ix.places != nil {
		return
	}
	ix.places = make([]uint32, ix.end)
	ix.buckets.update(func(at uint32) uint32 {
		for i, r := range ix.bucket(at) {
			ix.places[r] = uint32(i)
		}
		return at
	})
}

// Prepare syncs the index and builds what its first removal would. It is for the writer.
func (ix *Index) Prepare() {
	if ix.Sync(); ix.size > searchable {
		ix.notePlaces()
	}
}

// tidy readies the index for removals, and compacts an arena that is mostly waste.
func (ix *Index) tidy() {
	ix.addMissed()
	live := ix.size + header*ix.buckets.count
	if len(ix.arena) <= 6*live+ix.buckets.bytes()/8+64 {
		return
	}
	old := Index{arena: ix.arena}
	ix.arena = make([]Row, 0, 2*live)
	ix.buckets.update(func(at uint32) uint32 {
		rows := old.bucket(at)
		return ix.moved(rows, len(rows))
	})
}

func (ix *Index) reset() {
	ix.buckets, ix.arena, ix.size, ix.places, ix.end, ix.missed = keyMap{}, nil, 0, nil, 0, nil
	ix.seen.Store(0)
}

func (ix *Index) bytes() int { return ix.buckets.bytes() + 4*cap(ix.arena) + 4*len(ix.places) }
