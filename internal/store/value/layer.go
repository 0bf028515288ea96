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
// after them. The other must not change while it is used, and neither can be swept.
func (t *dictionary) Over(under *Table) {
	*t = dictionary{base: &under.dictionary, first: ID(under.bound()), largestTold: under.largestTold}
}

// Size returns how many values the table holds itself, with its long texts counted as several.
func (t *dictionary) Size() int { return t.end + t.texts.size/64 }

// Absorb gives t the values that another table holds itself, under the same ids, which must be t's next.
func (t *dictionary) Absorb(from *Table) {
	free := t.free
	t.free, t.largestTold = nil, from.largestTold
	for id := from.first; id < ID(from.bound()); id++ {
		p, text := from.cell(id).get(), ""
		if p == vacant {
			t.cell(t.extend()).set(vacant)
			continue
		} else if p.long() {
			text = from.texts.text(span(p.low))
		}
		t.add(p, text, p.hash())
	}
	if t.free = free; len(from.free) > 0 {
		t.free = slices.Clone(from.free)
	}
}

// Knows reports whether the keys of a path are all below the ids of any layer over t.
func (t *dictionary) Knows(path Path) bool {
	later := func(id ID) bool { return id.stored() && int(id) >= t.bound() }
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
