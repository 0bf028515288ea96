package chain

import (
	"cmp"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// A program is a layer if its data lies over that of another, and holds only what differs. It is used like any
// other, but frees nothing: what it leaves idle is freed once it has been absorbed by one that is no layer.

// stamps numbers the states of all catalogues, so that two with the same numbers are copies of one.
var stamps atomic.Uint64

// Alike reports whether two programs have the same catalogue.
func Alike(p, q *Program) bool { return p.version == q.version && p.epoch == q.epoch }

// Lay makes p a layer over a program whose catalogue its own has grown from, in place of all its data. It is for between
// p's transactions. It costs a little for each relation or, if p was over that program before, for each that either has changed.
func Lay(p, under *Program) {
	p.Garbage.tombstones, p.Garbage.stranded = nil, nil
	p.Store.Over(under.Store, func(tables []relation.TableID, known bool) {
		for own := range among(p, tables, known) {
			rel := cmp.Or(under.relations.at(uint32(own.ID())), &under.nothing)
			own.Over(rel.Table)
			switch {
			case rel.Role == Demands:
				own.Guard.groups.over(rel.Guard.groups)
			case own.Role == Demands:
				*own.Guard.groups = groups{}
			case Alike(p, under):
				own.takeSupply(rel)
			}
		}
	})
}

// Absorb gives p the data of a program whose catalogue its own has grown from, and commits that. If
// the other is a layer, p's data must equal what is below it; and otherwise p must have none.
func Absorb(p, from *Program) {
	p.Store.Absorb(from.Store)
	tables, known := from.Store.Revised()
	for rel := range among(from, tables, known) {
		own := p.relations.items[rel.ID()]
		own.Absorb(rel.Table)
		if rel.Role == Demands {
			own.Guard.groups.absorb(rel.Guard.groups)
		} else if Alike(p, from) {
			own.takeSupply(rel)
		}
	}
	p.Store.Commit()
	p.Garbage.strand(from.Garbage.tombstones...)
	p.Garbage.strand(from.Garbage.stranded...)
}

// among yields those of a program's relations that have some tables, if those are known, and otherwise all.
func among(p *Program, tables []relation.TableID, known bool) iter.Seq[*Relation] {
	if !known {
		return p.relations.all()
	}
	return slices.Values(seq.Pick(tables, func(id relation.TableID) (*Relation, bool) {
		rel := p.relations.at(uint32(id))
		return rel, rel != nil
	}))
}

// takeSupply copies all that a fact can change of a catalogue.
func (rel *Relation) takeSupply(from *Relation) {
	if rel.Role == Sentences {
		rel.Predicate.supplied = from.Predicate.supplied
	}
}
