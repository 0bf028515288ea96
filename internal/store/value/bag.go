package value

import "slices"

// A bag is a multiset of values that knows its first, in the order of a fold. It is a binary
// heap, so adding takes constant time on average. What is removed waits in a second heap
// until it comes to the top of both, or until the waiting are half of all.
//
// A nil *bag is empty. The standard heap would box each id.
type bag struct {
	held, gone heap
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
		b.held.push(r, v)
		return b
	}
	b.gone.push(r, v)
	for len(b.gone) > 0 && b.gone[0] == b.held[0] {
		b.held.pop(r)
		b.gone.pop(r)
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
			b.held.push(r, v)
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

type heap []ID

func (h *heap) push(r ranking, v ID) {
	*h = append(*h, v)
	h.lift(r, len(*h)-1, v)
}

// lift puts v in the gap at i, or above it.
func (h *heap) lift(r ranking, i int, v ID) {
	s := *h
	for ; i > 0 && r.before(v, s[(i-1)/2]); i = (i - 1) / 2 {
		s[i] = s[(i-1)/2]
	}
	s[i] = v
}

// pop moves the gap that the top leaves down to a leaf, and fills it with the last value.
func (h *heap) pop(r ranking) {
	s, last, gap := *h, len(*h)-1, 0
	for child := 1; child < last; gap, child = child, 2*child+1 {
		if child+1 < last && r.before(s[child+1], s[child]) {
			child++
		}
		s[gap] = s[child]
	}
	h.lift(r, gap, s[last])
	*h = s[:last]
}
