package relation

import (
	"slices"
	"sync/atomic"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/slab"
	"github.com/tms/tms/internal/value"
)

// Index finds the rows that have given values in some columns. It catches up with
// its table only in [Index.Sync], so one that a load needs once costs it no upkeep.
//
// The rows of a key lie together, in a bucket. A full bucket moves, and its old block
// is left as it was until [Store.Rest], so a slice from [Index.Rows] stays good while
// rows are added.
type Index struct {
	table   *Table
	columns []int

	buckets keyMap // key → its block
	arena   slab.Arena[Row]
	left    []uint32 // blocks that buckets have moved from
	leftAt  uint64   // store.rests, when they did
	size    int      // rows in all buckets
	version uint64
	places  []uint32 // by need: where each row is in its bucket

	end    Row           // rows from here on are not indexed yet
	missed []Row         // nor are these, which took the place of removed rows
	seen   atomic.Uint64 // table.adds, as of the last Sync
}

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
	if len(key) == 1 {
		return ix.RowsOf(key[0])
	}
	return ix.bucket(ix.buckets.get(uint32(hashRow(key))))
}

// RowsOf is [Index.Rows] for an index on one column.
func (ix *Index) RowsOf(v value.ID) []Row { return ix.bucket(ix.buckets.get(uint32(v))) }

func (ix *Index) bucket(at uint32) []Row {
	if at == 0 {
		return nil
	}
	return ix.arena.Block(at).Filled()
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

// Version changes whenever the index gains or loses a row. It is for the writer.
func (ix *Index) Version() uint64 { return ix.version }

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
	t, pool := ix.table, &ix.table.store.pool
	for r := range t.All() {
		*ix.buckets.slot(pool, ix.keyOf(r))++
	}
	ix.size, ix.end = t.Len(), t.end
	ix.version++
	ix.buckets.each(func(_ uint32, count *uint32) { *count = ix.arena.Expect(pool, *count, 0) })
	for r := t.end; r > 0; r-- {
		if t.Present(r - 1) {
			ix.arena.Prepend(ix.buckets.slot(pool, ix.keyOf(r-1)), r-1)
		}
	}
	ix.buckets.each(func(_ uint32, cursor *uint32) { *cursor = ix.arena.Filled(*cursor) })
}

// enlarge moves a full bucket, or starts one.
func (ix *Index) enlarge(at *uint32) {
	store, rows := ix.table.store, ix.bucket(*at)
	if ix.leftAt != store.rests {
		for _, block := range ix.left {
			ix.arena.Release(block)
		}
		ix.left, ix.leftAt = ix.left[:0], store.rests
	}
	if *at != 0 {
		ix.left = append(ix.left, *at)
	}
	*at = ix.arena.Larger(&store.pool, rows)
}

func (ix *Index) add(r Row) {
	at := ix.buckets.slot(&ix.table.store.pool, ix.keyOf(r))
	if *at == 0 || ix.arena.Block(*at).Full() {
		ix.enlarge(at)
	}
	b := ix.arena.Block(*at)
	b.Push(r)
	ix.size++
	ix.version++
	if ix.places != nil {
		if int(r) >= len(ix.places) {
			ix.places = resized(ix.places, int(r)+int(r)/4+1)
		}
		ix.places[r] = uint32(b.Count() - 1)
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
const searchable = max(1, 128/invariants.Shrink)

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
	ix.version++
	if ix.arena.Block(at).SetCount(len(rows) - 1); len(rows) == 1 {
		ix.arena.Release(at)
		ix.buckets.delete(key)
	}
}

func (ix *Index) notePlaces() {
	if ix.places != nil {
		return
	}
	ix.places = make([]uint32, ix.end)
	ix.buckets.each(func(_ uint32, at *uint32) {
		for i, r := range ix.bucket(*at) {
			ix.places[r] = uint32(i)
		}
	})
}

// Prepare syncs the index and builds what its first removal would. It is for the writer.
func (ix *Index) Prepare() {
	if ix.Sync(); ix.size > searchable {
		ix.notePlaces()
	}
}

func (ix *Index) reset() {
	ix.buckets, ix.arena, ix.left, ix.size = keyMap{}, slab.Arena[Row]{}, nil, 0
	ix.places, ix.end, ix.missed = nil, 0, nil
	ix.version++
	ix.seen.Store(0)
}

func (ix *Index) bytes() int { return ix.buckets.bytes() + 4*ix.arena.Words() + 4*len(ix.places) }
