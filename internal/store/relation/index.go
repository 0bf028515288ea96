package relation

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// Index finds the rows that have given values in some columns. It catches up with
// its table only in [Index.Sync], so one that a load needs once costs it no upkeep.
//
// The rows of a key lie together, in a bucket. A full bucket moves, and its old block
// is left as it was until [Store.Quiesce], so a slice from [Index.Rows] stays good while
// rows are added. An index from [Indexes.Ordered] has no buckets, and finds rows by a range.
type Index struct {
	rows    *rowStore
	owner   *Indexes
	under   *Index // of the table below a layer, once it has been borrowed
	columns []int
	fields  []field // if some column is an inner one

	order    *order     // in place of the buckets, if it is for ranges
	mu       sync.Mutex // held while it catches up
	pool     slab.Pool  // for a reader who has it do that
	buckets  keymap.Lists[Row]
	shuffled bool     // some bucket may not be in ascending order
	left     []Bucket // where buckets have moved from
	leftAt   uint64   // store.quiescences, when they did
	version  uint64
	places   []uint32 // by need: where each row is in its bucket

	// The readers' account is the true one. The writer's leaves out what readers have done.
	end    [sides]Row           // rows from here on are not indexed yet
	seen   [sides]atomic.Uint64 // rows.adds, when the index was last complete
	reused int                  // how many of rows.reused it has dealt with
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
	if ix.fields != nil {
		var buffer [8]value.ID
		if key := ix.rows.project(buffer[:0], r, ix.fields); len(key) > 1 {
			return uint32(hashRow(key))
		}
		return uint32(buffer[0])
	}
	args := ix.rows.Args(r)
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

// Version changes whenever the writer has the index gain or lose a row.
func (ix *Index) Version() uint64 { return ix.version }

// Sync brings the index up to date. Readers may call it together.
func (ix *Index) Sync(by Side) {
	if ix.seen[by].Load() != ix.rows.adds {
		ix.catchUp(by, ix.rows.end)
	}
}

// farBehind reports whether the index is quicker to build again. It has been so since the store was last quiet, so no join is using it.
func (ix *Index) farBehind(by Side) bool {
	return ix.end[by] == 0 || ix.end[by] < ix.rows.endWhenQuiet()/3
}

// startsAfresh reports whether catching up is to build the index again.
func (ix *Index) startsAfresh(by Side) bool {
	return ix.order == nil && (ix.farBehind(Reader) || ix.shuffled && ix.farBehind(by))
}

func (ix *Index) rewind(by Side) {
	ix.end[by] = 0
	ix.seen[by].Store(0)
}

func (ix *Index) catchUp(by Side, most Row) {
	t := ix.rows
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.seen[by].Load() == t.adds {
		return
	}
	if ix.end[Reader] == 0 && t.layer != nil && !ix.borrow(most) {
		return
	}
	if (ix.startsAfresh(by) && t.end > tuning.BriefRows || min(most, t.end-ix.end[Reader]) > tuning.BriefRows) && t.store.GivesWay() {
		return
	}
	pool := &t.store.pool
	if by == Writer {
		t.store.pooling.Lock()
		defer t.store.pooling.Unlock()
	} else {
		pool = &ix.pool
		defer pool.End()
	}
	if ix.addReused(pool); ix.startsAfresh(by) { // those rows may have shuffled it
		if by == Writer {
			t.Revise() // a layer may have borrowed the buckets
		}
		ix.clear()
		ix.buckets.Build(pool, ix.keys, t.Len(), false)
		ix.end[Reader] = t.end
	}
	limit := min(t.end, ix.end[by]+most)
	for ix.end[Reader] < limit {
		var listed [slab.Together]Row
		end := min(ix.end[Reader]+slab.Together, limit)
		ix.addAll(pool, t.Listed(listed[:0], ix.end[Reader], end))
		ix.end[Reader] = end
	}
	if by == Writer {
		ix.end[Writer] = limit
		ix.version++
	}
	if limit == t.end {
		ix.seen[Reader].Store(t.adds)
		ix.seen[by].Store(t.adds)
	}
}

// keys yields the rows of each page with their keys, the last page first.
func (ix *Index) keys(yield func([]uint32, []Row) bool) {
	t := ix.rows
	keys, rows := make([]uint32, min(t.end, pageSize)), make([]Row, min(t.end, pageSize))
	for p := t.pages.Len() - 1; p >= 0; p-- {
		rows = t.Listed(rows[:0], Row(p*pageSize), Row((p+1)*pageSize))
		keys = keys[:len(rows)]
		if len(ix.columns) > 1 || ix.fields != nil {
			for i, r := range rows {
				keys[i] = ix.keyOf(r)
			}
		} else if len(rows) > 0 {
			values, arity := t.pages.At(uint32(p))[ix.columns[0]:], t.arity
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
func (ix *Index) enlarge(pool *slab.Pool, key uint32) {
	store, full := ix.rows.store, ix.buckets.Find(key)
	if ix.leftAt != store.quiescences {
		for _, b := range ix.left {
			ix.buckets.Release(b)
		}
		ix.left, ix.leftAt = ix.left[:0], store.quiescences
	}
	var one [1]Row
	ix.left = append(ix.left, full)
	ix.buckets.Move(pool, key, ix.Rows(full, &one))
}

// addAll adds up to [slab.Together] rows, whose buckets it loads first.
func (ix *Index) addAll(pool *slab.Pool, rows []Row) {
	if ix.order != nil {
		for _, r := range rows {
			ix.order.ReplaceOrInsert(ix.positioned(r))
		}
		return
	}
	if len(rows) < slab.WorthLoading {
		for _, r := range rows {
			ix.add(pool, r, ix.keyOf(r))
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
		ix.add(pool, r, keys[i])
	}
}

func (ix *Index) add(pool *slab.Pool, r Row, key uint32) {
	if ix.under != nil {
		ix.rows.store.copied.Add(int64(ix.buckets.Own(pool, key)))
	}
	place := ix.buckets.Push(pool, key, r)
	if place < 0 {
		ix.enlarge(pool, key)
		place = ix.buckets.Push(pool, key, r)
	}
	if ix.places != nil {
		ix.places = slab.Extended(ix.places, int(r)+1)
		ix.places[r] = uint32(place)
	}
}

// addReused adds the rows that have taken the place of removed ones, which catching up would not reach.
func (ix *Index) addReused(pool *slab.Pool) {
	for reused := ix.rows.reused; ix.reused < len(reused); {
		var buffer [slab.Together]Row
		n := copy(buffer[:], reused[ix.reused:])
		missed := slices.DeleteFunc(buffer[:n], func(r Row) bool { return r >= ix.end[Reader] })
		ix.addAll(pool, missed)
		ix.reused, ix.shuffled = ix.reused+n, ix.shuffled || len(missed) > 0
	}
}

func (ix *Index) remove(r Row) {
	if r >= ix.end[Reader] {
		return
	}
	if ix.order != nil {
		ix.order.Delete(ix.positioned(r))
		return
	}
	key := ix.keyOf(r)
	var one [1]Row
	rows := ix.Rows(ix.buckets.Find(key), &one)
	i := len(rows) - 1
	last := rows[i]
	if last != r && len(rows) <= tuning.SearchableBucket {
		i = slices.Index(rows, r)
	} else if last != r {
		ix.notePlaces()
		i = int(ix.places[r])
	}
	rows[i] = last
	if ix.places != nil {
		ix.places[last] = uint32(i)
	}
	ix.shuffled = ix.shuffled || last != r
	ix.buckets.Pop(key)
}

func (ix *Index) notePlaces() {
	if ix.places != nil {
		return
	}
	ix.places = make([]uint32, ix.end[Reader])
	ix.buckets.Each(func(rows []Row) {
		for i, r := range rows {
			ix.places[r] = uint32(i)
		}
	})
}

// Prepare syncs the index and builds what its first removal would. It is for the writer.
func (ix *Index) Prepare() {
	ix.Sync(Writer)
	if ix.rows.Len() > tuning.SearchableBucket && ix.rows.layer == nil {
		ix.notePlaces()
	}
}

func (ix *Index) clear() {
	ix.buckets, ix.shuffled, ix.left, ix.places, ix.under = keymap.Lists[Row]{}, false, nil, nil, nil
}
