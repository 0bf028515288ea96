package cover

// The solver is slow on thousands of long clauses, which is what the conflicts of a tangled circuit are. Few items are
// better found by trying each: the last of a set is in every clause that the others leave unmet.

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/seq"
)

// tried is how many items of a set are found by trying. Each more would multiply the cost by the number of items.
const tried = 2

// small finds the first set if all the items weigh the same, and it has few.
func (r *Ranking) small() bool {
	if len(r.tiers) != 1 {
		return false
	}
	for i := range r.items {
		if r.items[i].in {
			r.flip(i)
		}
	}
	t := r.tiers[0]
	for r.set = r.set[:0]; !r.expired(); r.pay(t, slices.Sorted(slices.Values(t.wishes))) {
		if r.seed(t); t.atLeast > tried {
			break
		} else if r.extend(slices.Repeat([]*tier{t}, t.atLeast), 0) {
			return true
		} else if r.expired() {
			break
		}
	}
	return false
}

// vary goes on to the first set of the same cost that differs in no more than its last few items, if there is one.
func (r *Ranking) vary(few int) bool {
	was := slices.Clone(r.set[len(r.set)-few:])
	for n := 1; n <= few; n++ {
		dropped := was[few-n:]
		r.flip(dropped[0])
		r.set = r.set[:len(r.set)-1]
		if r.extend(seq.Map(dropped, func(i int) *tier { return r.items[i].tier }), r.items[dropped[0]].place) {
			return true
		}
	}
	for _, i := range was {
		r.push(i)
	}
	return false
}

// extend adds to the set the first items from some place on, one of each of some tiers, with which it meets the clauses.
// No set that costs less may meet them.
func (r *Ranking) extend(tiers []*tier, from int) bool {
	if len(tiers) == 0 || len(r.unmet) == 0 {
		return len(r.unmet) == 0
	}
	candidates := r.order[from:]
	if len(tiers) == 1 {
		candidates = r.meeting(slices.MinFunc(r.unmet, func(a, b int) int { return len(r.clauses[a].With) - len(r.clauses[b].With) }), from)
	}
	for _, i := range candidates {
		at := slices.Index(tiers, r.items[i].tier)
		if at < 0 || len(tiers) == 1 && !r.isInAllUnmet(i) {
			continue
		} else if r.push(i); r.extend(slices.Concat(tiers[:at], tiers[at+1:]), r.items[i].place+1) {
			return true
		}
		r.flip(i)
		if r.set = r.set[:len(r.set)-1]; r.expired() {
			break
		}
	}
	return false
}

// meeting returns the items from some place on that a clause asks for, in order.
func (r *Ranking) meeting(clause, from int) []int {
	c := &r.clauses[clause]
	if c.ordered == nil {
		c.ordered = slices.SortedFunc(slices.Values(c.With), func(a, b int) int { return cmp.Compare(r.items[a].place, r.items[b].place) })
	}
	start, _ := slices.BinarySearchFunc(c.ordered, from, func(i, from int) int { return cmp.Compare(r.items[i].place, from) })
	return c.ordered[start:]
}

func (r *Ranking) isInAllUnmet(item int) bool {
	return !slices.ContainsFunc(r.unmet, func(c int) bool {
		_, in := slices.BinarySearch(r.items[item].with, c)
		return !in
	})
}

func (r *Ranking) push(item int) {
	r.flip(item)
	r.set = append(r.set, item)
}

// flip puts an item in, or takes it out.
func (r *Ranking) flip(i int) {
	item := &r.items[i]
	gaining, losing := item.with, item.without
	if item.in = !item.in; !item.in {
		gaining, losing = losing, gaining
	}
	for _, c := range gaining {
		r.credit(c, 1)
	}
	for _, c := range losing {
		r.credit(c, -1)
	}
}

// credit adds to what a clause has to spare.
func (r *Ranking) credit(clause, amount int) {
	c := &r.clauses[clause]
	wasMet := c.spare >= 0
	if c.spare += amount; wasMet && c.spare < 0 {
		c.at, r.unmet = len(r.unmet), append(r.unmet, clause)
	} else if !wasMet && c.spare >= 0 {
		last := r.unmet[len(r.unmet)-1]
		r.unmet[c.at], r.clauses[last].at = last, c.at
		r.unmet = r.unmet[:len(r.unmet)-1]
	}
}
