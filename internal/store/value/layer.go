package value

import (
	"maps"
	"math/big"
	"slices"

	"github.com/tms/tms/internal/seq"
)

// Layer returns an empty table with the limits of t, for [Table.Over] or [Table.Absorb].
func (t *Table) Layer() *Table { return NewTable(t.limits) }

// Over makes t a writer's table that has the values of another under their ids, and numbers its own
// as that would. The other must not change while it is used, and neither can be swept.
func (t *dictionary) Over(under *Table) {
	*t = dictionary{base: &under.dictionary, first: ID(under.bound()), freeBelow: under.unused(), largestTold: under.largestTold}
}

// unused returns the ids below the bound that no value has, descending. They are not to be changed.
func (t *dictionary) unused() []ID {
	if t.base != nil {
		return t.freeBelow
	}
	return t.free
}

// Size returns how many values the table holds itself, with its long texts counted as several.
func (t *dictionary) Size() int { return t.end + len(t.reused) + t.texts.size/64 }

// Absorb gives t the values that another table holds itself, under the same ids, which must be t's next.
func (t *dictionary) Absorb(from *Table) {
	take := func(id ID) {
		p, text := from.cell(id).get(), ""
		if p == vacant {
			t.cell(t.extend()).set(vacant)
			return
		} else if p.long() {
			text = from.texts.text(span(p.low))
		}
		t.add(p, text, p.hash())
	}
	for _, id := range slices.Sorted(maps.Keys(from.reused)) {
		take(id)
	}
	for id := from.first; id < ID(from.bound()); id++ {
		take(id)
	}
	if t.largestTold = from.largestTold; len(from.free) > 0 {
		t.free = slices.Clone(from.free)
	}
}

// Knows reports whether the keys of a path are all values of t, and none of a layer over it.
func (t *dictionary) Knows(path Path) bool {
	later := func(id ID) bool { return id.stored() && (int(id) >= t.bound() || t.owner(id).cell(id).get() == vacant) }
	return !slices.ContainsFunc(path, func(s Step) bool { return seq.Some(slices.Values(s.Args[:]), later) })
}

// Clone returns an accumulator with the same members, that shares no memory with a.
func (a *Accumulator) Clone() Accumulator {
	c := *a
	if c.bag = a.bag.clone(); a.rare == nil {
		return c
	}
	r := *a.rare
	r.distinct, r.unfit, r.texts, r.instants = maps.Clone(r.distinct), r.unfit.clone(), r.texts.clone(), r.instants.clone()
	if r.wide.floats != nil { // the only number that is changed in place
		r.wide.floats = new(big.Float).Copy(r.wide.floats)
	}
	c.rare = &r
	return c
}

func (b *bag) clone() *bag {
	if b == nil {
		return nil
	}
	return &bag{held: slices.Clone(b.held), gone: slices.Clone(b.gone)}
}
