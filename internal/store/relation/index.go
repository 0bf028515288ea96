package relation

import (
	"slices"
	"sync/atomic"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// Index finds the rows that have given values in some columns. It catches up with
// its table only in [Index.Sync], so one that a load needs once costs it no upkeep.
//
// The rows of a key lie together, in a bucket. A full bucket moves, and its old block
// is left as it was until [Store.Rest], so a slice from [Index.Rows] stays good while
// rows are added. An index from [Table.Ordered] has no buckets, and finds rows by a range.
type Index struct {
	table   *Table
	columns []int

	order   *order // in place of the buckets, if it is for ranges
	buckets keymap.Lists[Row]
	left    []Bucket // where buckets have moved from
	leftAt  uint64   // store.rests, when they did
	size    int      // rows in all buckets
	version uint64
	places  []uint32 // by need: where each row is in its bucket

	end    Row           // rows from here on are not indexed yet
	missed []Row         // nor are these, which took the place of removed rows
	seen   atomic.Uint64 // table.adds, as of the last Sync
}

// Index returns the index on the given columns, in ascending order.
func (t *Table) Index(columns []int) *Index { return t.index(columns, false) }

func (t *Table) index(columns []int, ordered bool) *Index {
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	ix := t.existingIndex(columns, ordered)
	if ix == nil {
		if ix = (&Index{table: t, columns: slices.Clone(columns)}); ordered {
			ix.order = newOrder()
		}
		t.indexes = append(t.indexes, ix)
	}
	return ix
}

func (t *Table) existingIndex(columns []int, ordered bool) *Index {
	for _, ix := range t.indexes {
		if slices.Equal(ix.columns, columns) && ordered == (ix.order != nil) {
			return ix
		}
	}
	return nil
}

// Unindexed returns how many rows an index on the columns has yet to take in.
func (t *Table) Unindexed(columns []int) int {
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	if ix := t.existingIndex(columns, false); ix != nil {
		return t.Len() - ix.size
	}
	return t.Len()
}

// A Bucket names the candidates for one key. With several columns some may belong to
// another key: compare them.
type Bucket = keymap.List

// Bucket returns the bucket of a key, which has a value for each column of the index.
func (ix *Index) Bucket(key []value.ID) Bucket {
	if len(key) == 1 {
		return ix.BucketOf(key[0])
	}
	return ix.buckets.Find(uint32(hashRow(key)))
}

// BucketOf is [Index.Bucket] for an index on one column.
func (ix *Index) BucketOf(v value.ID) Bucket { return ix.buckets.Find(uint32(v)) }

// Buckets is [Index.Bucket] for len(into) keys laid end to end. Their cache misses overlap.
func (ix *Index) Buckets(keys []value.ID, into []Bucket) {
	if k := len(ix.columns); k == 1 {
		for i, v := range keys {
			into[i] = uint32(v)
		}
	} else {
		for i := range into {
			into[i] = uint32(hashRow(keys[i*k : (i+1)*k]))
		}
	}
	ix.buckets.FindAll(into)
}

// Rows returns the rows of a bucket. If there is just one, it may be written to one.
func (ix *Index) Rows(b Bucket, one *[1]Row) []Row { return ix.buckets.Items(b, one) }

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
		ix.catchUp(ix.table.end)
	}
}

func (ix *Index) catchUp(most Row) {
	t := ix.table
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	if ix.seen.Load() == t.adds {
		return
	}
	// One that has been far behind since the last rest is in no join's use, and is quicker to build again.
	if ix.order == nil && (ix.end == 0 || ix.end < t.endAtRest()/3) {
		ix.reset()
		ix.build()
	}
	ix.addMissed()
	for limit := min(t.end, ix.end+most); ix.end < limit; {
		var listed [slab.Together]Row
		end := min(ix.end+slab.Together, limit)
		ix.addAll(t.Listed(listed[:0], ix.end, end))
		ix.end = end
	}
	if ix.end == t.end {
		ix.seen.Store(t.adds)
	}
}

// build indexes the whole table, with no room to spare.
func (ix *Index) build() {
	t := ix.table
	ix.buckets.Build(&t.store.pool, ix.keys, t.Len(), false)
	ix.size, ix.end = t.Len(), t.end
	ix.version++
}

// keys yields the rows of each page with their keys, the last page first.
func (ix *Index) keys(yield func([]uint32, []Row) bool) {
	t := ix.table
	keys, rows := make([]uint32, min(t.end, pageSize)), make([]Row, min(t.end, pageSize))
	for p, page := range slices.Backward(t.pages) {
		rows = t.Listed(rows[:0], Row(p*pageSize), Row((p+1)*pageSize))
		if keys = keys[:len(rows)]; len(ix.columns) > 1 {
			for i, r := range rows {
				keys[i] = ix.keyOf(r)
			}
		} else if len(rows) > 0 {
			values, arity := page[ix.columns[0]:], t.arity
			for i, r := range rows {
				keys[i] = uint32(values[int(r%pageSize)*arity])
			}
		}
		if !yield(keys, rows) {
			return
		}
	}
}

// enlarge moves a full bucket.
func (ix *Index) enlarge(key uint32) {
	store, full := ix.table.store, ix.buckets.Find(key)
	if ix.leftAt != store.rests {
		for _, b := range ix.left {
			ix.buckets.Release(b)
		}
		ix.left, ix.leftAt = ix.left[:0], store.rests
	}
	var one [1]Row
	ix.left = append(ix.left, full)
	ix.buckets.Move(&store.pool, key, ix.Rows(full, &one))
}

// addAll adds up to [slab.Together] rows, whose buckets it loads first.
func (ix *Index) addAll(rows []Row) {
	if ix.order != nil {
		for _, r := range rows {
			ix.order.add(ix.positioned(r))
		}
		return
	}
	if len(rows) < slab.WorthLoading {
		for _, r := range rows {
			ix.add(r, ix.keyOf(r))
		}
		return
	}
	var keys [slab.Together]uint32
	for i, r := range rows {
		keys[i] = ix.keyOf(r)
	}
	buckets := keys
	ix.buckets.FindAll(buckets[:len(rows)])
	for i, r := range rows {
		ix.add(r, keys[i])
	}
}

func (ix *Index) add(r Row, key uint32) {
	pool := &ix.table.store.pool
	place := ix.buckets.Push(pool, key, r)
	if place < 0 {
		ix.enlarge(key)
		place = ix.buckets.Push(pool, key, r)
	}
	ix.size++
	ix.version++
	if ix.places != nil {
		if int(r) >= len(ix.places) {
			ix.places = resized(ix.places, int(r)+int(r)/4+1)
		}
		ix.places[r] = uint32(place)
	}
}

func (ix *Index) revisit(r Row) {
	if r < ix.end {
		ix.missed = append(ix.missed, r)
	}
}

func (ix *Index) addMissed() {
	if len(ix.missed) == 0 {
		return
	}
	for rows := range slices.Chunk(ix.missed, slab.Together) {
		ix.addAll(rows)
	}
	ix.missed = slab.Emptied(ix.missed)
}

// searchable is the length up to which a bucket is searched for a row to remove.
const searchable = max(1, 128/invariants.Shrink)

func (ix *Index) remove(r Row) {
	if r >= ix.end {
		return
	}
	if ix.order != nil {
		ix.order.remove(ix.positioned(r))
		return
	}
	key := ix.keyOf(r)
	var one [1]Row
	rows := ix.Rows(ix.buckets.Find(key), &one)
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
	ix.buckets.Pop(key)
}

func (ix *Index) notePlaces() {
	if ix.places != nil {
		return
	}
	ix.places = make([]uint32, ix.end)
	ix.buckets.Each(func(rows []Row) {
		for i, r := range rows {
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
	if ix.order != nil {
		ix.order.clear()
	}
	ix.buckets, ix.left, ix.size = keymap.Lists[Row]{}, nil, 0
	ix.places, ix.end, ix.missed = nil, 0, nil
	ix.version++
	ix.seen.Store(0)
}

func (ix *Index) bytes() int {
	if ix.order != nil {
		return ix.order.bytes()
	}
	return ix.buckets.Bytes() + 4*len(ix.places)
}
