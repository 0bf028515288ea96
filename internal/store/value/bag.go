package value

import (
	"slices"

	"github.com/tms/tms/internal/seq"
)

// A bag is a multiset of values that knows its first, in the order of a fold. It is a binary
// heap, so adding takes constant time on average. What is removed waits in a second heap
// until it comes to the top of both, or until the waiting are half of all.
//
// A nil *bag is empty.
type bag struct {
	held, gone seq.Heap[ID]
	few        [4]ID // where held starts
}

// ranking is the order of a heap: that which Min or Max prefers, and for NoFunc by id.
// With Min or Max, the values of one heap must be comparable.
type ranking struct {
	table *Table
	by    Func
}

func (r ranking) before(a, b ID) bool {
	if r.by == NoFunc {
		return a < b
	}
	ahead, _ := r.table.outranks(r.by, a, b)
	return ahead
}

// change adds v if sign is 1, or takes out a v that was added if it is -1. It returns
// the bag, or nil if that leaves it empty.
func (b *bag) change(r ranking, v ID, sign int32) *bag {
	if b == nil {
		b = new(bag)
		b.held = b.few[:0]
	}
	if sign > 0 {
		b.held.Push(v, r.before)
		return b
	}
	b.gone.Push(v, r.before)
	for len(b.gone) > 0 && b.gone[0] == b.held[0] {
		b.held.Pop(r.before)
		b.gone.Pop(r.before)
	}
	if 2*len(b.gone) > len(b.held) {
		b.purge(r)
	}
	if len(b.held) == 0 {
		return nil
	}
	return b
}

// purge takes all that has gone out of held.
func (b *bag) purge(r ranking) {
	all, gone := b.held, b.gone
	slices.Sort(all)
	slices.Sort(gone)
	b.held, b.gone = all[:0], gone[:0]
	for _, v := range all {
		if len(gone) > 0 && gone[0] == v {
			gone = gone[1:]
		} else {
			b.held.Push(v, r.before)
		}
	}
}

// first returns the first value of a bag that is not empty.
func (b *bag) first() ID { return b.held[0] }

// keep marks the values that the bag may yet compare.
func (b *bag) keep(m *Marks) {
	if b != nil {
		m.Keep(b.held...)
	}
}
