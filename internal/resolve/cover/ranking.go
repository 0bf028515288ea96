package cover

// A ranking finds the least cost as a search does, by cores, one tier after another. The sets of that cost
// then come in order by a descent: with the first few items fixed, it asks whether any item before the next
// could be chosen. Constraints are only ever added, so each set comes after the last, and the next
// descent starts from as much of that as it can. Most steps need no solver: the last two items of a set are found
// by trying them, and independent constraints are put in order by swaps.

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"

	"github.com/tms/tms/internal/seq"
)

// A Clause asks of a set that it have some of With, or lack some of Without.
type Clause struct {
	With, Without []int
	AllButOne     bool // it must have all of With but one, and there is no Without
}

func (c *Clause) need() int {
	if c.AllButOne {
		return len(c.With) - 1
	}
	return 1
}

// A Ranking lists the sets of items that meet some clauses. One with fewer items of the greatest weight
// comes first, then of the next weight, and so on; and then the one with the first key in which they differ.
// It is for one goroutine.
type Ranking struct {
	formula
	items   []ranked
	clauses []required
	tiers   []*tier // the heaviest first
	order   []int   // the items by key

	set     []int // the last that was listed, in order
	optimal bool  // none costs less than set
	unmet   []int // the clauses that the items which are in do not meet
	given   int   // clauses, to the solver
}

type required struct {
	Clause
	spare   int   // how much more the items that are in give it than it needs
	at      int   // among the unmet, if that is negative
	ordered []int // With by key, once that has been needed
}

type ranked struct {
	key           string
	tier          *tier
	chosen        z.Lit
	with, without []int // its clauses
	place         int   // in the order
	in            bool
	wished        bool // its tier still wishes for it to be left out
}

// A tier is the items of one weight. Its wishes, and those above, hold in just the sets that are known to have the fewest.
type tier struct {
	weight  int
	items   []int
	wishes  []z.Lit
	atLeast int
}

// NewRanking returns one with no items, whose work ends with ctx.
func NewRanking(ctx context.Context) *Ranking {
	r := &Ranking{formula: formula{ctx: ctx, solver: gini.New()}}
	r.premise = r.solver.Lit()
	return r
}

// Items returns how many it has.
func (r *Ranking) Items() int { return len(r.items) }

// Clauses returns how many it has.
func (r *Ranking) Clauses() int { return len(r.clauses) }

// Add adds the next item. No two may have the same key.
func (r *Ranking) Add(weight int, key string) {
	at, found := slices.BinarySearchFunc(r.tiers, weight, func(t *tier, weight int) int { return cmp.Compare(weight, t.weight) })
	if !found {
		r.tiers = slices.Insert(r.tiers, at, &tier{weight: weight})
	}
	t, chosen := r.tiers[at], r.solver.Lit()
	t.items, t.wishes = append(t.items, len(r.items)), append(t.wishes, chosen.Not())
	r.items = append(r.items, ranked{key: key, tier: t, chosen: chosen, wished: true})
}

// Require adds a clause, which must not be changed afterwards. It may name an item only once.
func (r *Ranking) Require(c Clause) {
	spare := -c.need()
	for _, i := range c.With {
		if r.items[i].with = append(r.items[i].with, len(r.clauses)); r.items[i].in {
			spare++
		}
	}
	for _, i := range c.Without {
		if r.items[i].without = append(r.items[i].without, len(r.clauses)); !r.items[i].in {
			spare++
		}
	}
	r.clauses = append(r.clauses, required{Clause: c})
	r.credit(len(r.clauses)-1, spare)
}

// solve is [formula.try] with all the clauses. The solver is given none until it is needed.
func (r *Ranking) solve(assumptions ...z.Lit) outcome {
	for ; r.given < len(r.clauses) && !r.expired(); r.given++ {
		if c := &r.clauses[r.given]; !c.AllButOne {
			r.clause(append(r.chosen(c.With), negated(r.chosen(c.Without))...)...)
		} else if len(c.With) > 1 {
			_, one := r.atMostOne(negated(r.chosen(c.With)))
			r.clause(one)
		}
	}
	return r.try(assumptions...)
}

func (r *Ranking) chosen(items []int) []z.Lit {
	return seq.Map(items, func(i int) z.Lit { return r.items[i].chosen })
}

// Next returns the first set that meets the clauses, in order, and good until the next call. If alike, it must
// cost what the last did. It returns false if there is none, or if the context has ended.
func (r *Ranking) Next(alike bool) ([]int, bool) {
	r.sort()
	if r.optimal && r.vary(min(len(r.set), tried)) {
		return r.set, true
	}
	r.optimal = r.optimal && len(r.set) > tried
	for dropped := 2 * tried; r.optimal; dropped *= 2 {
		kept := r.set[:max(0, len(r.set)-dropped)]
		switch r.solve(append(r.wishes(len(r.tiers)), r.chosen(kept)...)...) {
		case unfinished:
			return nil, false
		case satisfiable:
			r.optimal = r.descend(kept)
			return r.set, r.optimal
		case unsatisfiable:
			r.optimal = len(kept) > 0
		}
	}
	r.optimal = !alike && (r.small() || r.solve() == satisfiable && r.minimise() && r.descend(nil))
	return r.set, r.optimal
}

// Needing returns the first clause that the last set would not meet without one of its items. It has been given none since.
func (r *Ranking) Needing(item int) int {
	with := r.items[item].with
	return with[slices.IndexFunc(with, func(c int) bool { return r.clauses[c].spare == 0 })]
}

// Exhausted reports whether it is known that no set meets the clauses.
func (r *Ranking) Exhausted() bool { return r.solve() == unsatisfiable }

// AtLeast returns a number of items that the first set is known to have.
func (r *Ranking) AtLeast() int {
	if len(r.tiers) == 0 {
		return 0
	}
	return r.tiers[0].atLeast
}

func (r *Ranking) sort() {
	if len(r.order) == len(r.items) {
		return
	}
	for i := len(r.order); i < len(r.items); i++ {
		r.order = append(r.order, i)
	}
	slices.SortFunc(r.order, func(a, b int) int { return cmp.Compare(r.items[a].key, r.items[b].key) })
	for place, i := range r.order {
		r.items[i].place = place
	}
}

// wishes returns those of the first few tiers.
func (r *Ranking) wishes(tiers int) []z.Lit {
	return slices.Concat(seq.Map(r.tiers[:tiers], func(t *tier) []z.Lit { return t.wishes })...)
}

// minimise leaves the solver with a model of the least cost. Some set must meet the clauses.
func (r *Ranking) minimise() bool {
	for at := 0; at < len(r.tiers); {
		switch r.solve(r.wishes(at + 1)...) {
		case unfinished:
			return false
		case satisfiable:
			at++
		case unsatisfiable:
			if !r.seed(r.tiers[at]) {
				r.pay(r.tiers[at], r.core())
			}
			for _, below := range r.tiers[at+1:] { // their cores took the former bound for granted
				below.wishes, below.atLeast = negated(r.chosen(below.items)), 0
				for _, i := range below.items {
					r.items[i].wished = true
				}
			}
		}
	}
	return true
}

// pay replaces the wishes of a tier that are in an ascending core.
func (r *Ranking) pay(t *tier, core []z.Lit) {
	r.clause(negated(core)...)
	paid := among(core)
	core = slices.Sorted(seq.Filter(slices.Values(t.wishes), paid))
	for _, i := range t.items {
		r.items[i].wished = r.items[i].wished && !paid(r.items[i].chosen.Not())
	}
	t.wishes, t.atLeast = append(slices.DeleteFunc(t.wishes, paid), r.relax(core)...), t.atLeast+1
}

// seed pays for the cores of a tier that can be read off the clauses, and reports whether there were any.
func (r *Ranking) seed(t *tier) bool {
	var spent []z.Lit
	for i := range r.clauses {
		c := &r.clauses[i]
		couldMeet := func(i int) bool { return !r.items[i].wished || r.items[i].tier.weight < t.weight }
		if len(c.Without) > 0 || !c.AllButOne && slices.ContainsFunc(c.With, couldMeet) {
			continue
		}
		items := seq.Where(c.With, func(i int) bool { return r.items[i].wished && r.items[i].tier == t })
		switch core := negated(r.chosen(items)); {
		case !c.AllButOne:
			t.wishes, t.atLeast, spent = append(t.wishes, r.relax(core)...), t.atLeast+1, append(spent, core...)
		case len(core) > 1:
			t.wishes, t.atLeast, spent = append(t.wishes, r.some(core)), t.atLeast+len(core)-1, append(spent, core...)
		default:
			continue
		}
		for _, i := range items {
			r.items[i].wished = false
		}
	}
	slices.Sort(spent)
	t.wishes = slices.DeleteFunc(t.wishes, among(spent))
	return len(spent) > 0
}

// load puts in the items of the solver's model, and counts them.
func (r *Ranking) load() (count int) {
	for i := range r.items {
		if r.items[i].in != r.solver.Value(r.items[i].chosen) {
			r.flip(i)
		}
		if r.items[i].in {
			count++
		}
	}
	return count
}

// descend goes from a model of the least cost to the first set that starts with the same few items.
func (r *Ranking) descend(kept []int) bool {
	size, from, halve := r.load(), 0, false
	wants := seq.Map(r.clauses, func(c required) int { return c.need() })
	fix := func(i int) {
		r.set, from, halve = append(r.set, i), r.items[i].place+1, false
		for _, c := range r.items[i].with {
			wants[c]--
		}
	}
	wanting := func(i int) int { return slices.IndexFunc(r.items[i].with, func(c int) bool { return wants[c] > 0 }) }
	r.set = r.set[:0]
	for _, i := range kept {
		fix(i)
	}
	for len(r.set) < size {
		next := from + slices.IndexFunc(r.order[from:], func(i int) bool { return r.items[i].in })
		if len(r.set) == size-1 {
			r.flip(r.order[next])
			return r.extend([]*tier{r.items[r.order[next]].tier}, from)
		}
		// An item that no clause wants would make a set of the least cost cost less.
		earlier := seq.Where(r.order[from:next], func(i int) bool { return wanting(i) >= 0 })
		if len(earlier) == 0 {
			fix(r.order[next])
			continue
		} else if first := earlier[0]; r.swapIn(first, r.items[first].with[wanting(first)]) {
			continue
		} else if halve {
			earlier = earlier[:(len(earlier)+1)/2]
		}
		one := r.some(r.chosen(earlier))
		switch r.solve(append(append(r.wishes(len(r.tiers)), r.chosen(r.set)...), one)...) {
		case unfinished:
			return false
		case satisfiable:
			size, halve = r.load(), true
		case unsatisfiable:
			from, halve = r.items[earlier[len(earlier)-1]].place+1, false
		}
	}
	return true
}

// swapIn puts an item in for the last one after it in a clause, if that meets every clause.
func (r *Ranking) swapIn(i, clause int) bool {
	last := i
	for _, other := range r.clauses[clause].With {
		if o := &r.items[other]; o.in && o.tier == r.items[i].tier && o.place > r.items[last].place {
			last = other
		}
	}
	if last == i {
		return false
	}
	r.flip(last)
	if r.flip(i); len(r.unmet) == 0 {
		return true
	}
	r.flip(i)
	r.flip(last)
	return false
}
