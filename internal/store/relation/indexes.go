package relation

import (
	"slices"
	"sync"
)

// Side says who asks: the writer, or a reader.
//
// Which proof a write stores depends on its plans, and on the order of the rows in the buckets that
// it probes. So that readers change neither, each side has its own estimates, and its own account of
// how far each index has got. They share the buckets, whose order is fixed by the writes alone:
//
//   - Catching up appends rows in the order of their arrival, whoever does it and whenever.
//   - An index that the writer keeps up catches up before a removal, which moves a bucket's last row.
//   - Any other is in ascending order when the writer takes it up, or is built again.
type Side uint8

// The sides. The writer may ask as a reader where the order of rows is of no account.
const (
	Reader Side = iota
	Writer
	sides
)

// Indexes holds the indexes of one table, and the estimates by which a planner chooses among them.
type Indexes struct {
	rows      *rowStore
	mu        sync.Mutex // for readers, who add to the rest
	list      []*Index
	inner     []field // the columns that follow the real ones
	estimates [sides][]estimate
}

// On returns the index on the given columns, the real ones first and in ascending order.
func (x *Indexes) On(columns []int) *Index { return x.index(columns, false) }

// Ordered returns the index that finds rows by a range of one column, with [Index.Within].
func (x *Indexes) Ordered(column int) *Index { return x.index([]int{column}, true) }

func (x *Indexes) index(columns []int, ordered bool) *Index {
	x.mu.Lock()
	defer x.mu.Unlock()
	ix := x.find(columns, ordered)
	if ix == nil {
		ix = &Index{rows: x.rows, owner: x, columns: slices.Clone(columns), fields: x.fields(columns)}
		if ordered {
			ix.order = newOrder()
		}
		x.list = append(x.list, ix)
	}
	return ix
}

func (x *Indexes) find(columns []int, ordered bool) *Index {
	for _, ix := range x.list {
		if slices.Equal(ix.columns, columns) && ordered == (ix.order != nil) {
			return ix
		}
	}
	return nil
}

// Unindexed returns about how many rows an index on the columns has yet to take in.
func (x *Indexes) Unindexed(by Side, columns []int) int {
	x.mu.Lock()
	ix, fields := x.find(columns, false), x.fields(columns)
	x.mu.Unlock()
	var end [sides]Row
	if ix != nil {
		ix.mu.Lock()
		end = ix.end
		ix.mu.Unlock()
	}
	if under, columns := x.below(columns, fields); under != nil && end[Reader] == 0 {
		return under.Unindexed(Reader, columns) + int(x.rows.end-x.rows.own())
	}
	return min(x.rows.Len(), int(x.rows.end-end[by]))
}

// beforeRemoval has the writer catch up with each index, or give it up if it is far behind.
func (x *Indexes) beforeRemoval() {
	for _, ix := range x.list {
		ix.version++
		switch {
		case ix.order != nil: // its order is that of the values
		case ix.farBehind(Writer):
			ix.rewind(Writer)
		default:
			ix.Sync(Writer)
		}
	}
}

// endTransaction takes in the reused rows, whose list is about to be emptied.
func (x *Indexes) endTransaction() {
	for _, ix := range x.list {
		ix.addReused(&x.rows.store.pool)
		ix.reused = 0
	}
}

func (x *Indexes) reset() {
	for _, ix := range x.list {
		if ix.order != nil {
			ix.order.Clear(false)
		}
		ix.clear()
		ix.rewind(Reader)
		ix.rewind(Writer)
		ix.version++
	}
}

func (x *Indexes) bytes() (n int) {
	x.mu.Lock()
	list := x.list
	x.mu.Unlock()
	for _, ix := range list {
		if !ix.mu.TryLock() { // a reader is building it
			continue
		}
		n += ix.buckets.Bytes() + 4*len(ix.places)
		if ix.order != nil {
			n += 48 * ix.order.Len() // in nodes that are two thirds full
		}
		ix.mu.Unlock()
	}
	return n
}
