package chain

import (
	"cmp"
	"sync/atomic"
)

// A program is a layer if its data lies over that of another, and holds only what differs. It is used like any
// other, but frees nothing: what it leaves idle is freed once it has been absorbed by one that is no layer.

// stamps numbers the states of all catalogues, so that two with the same numbers are copies of one.
var stamps atomic.Uint64

// Alike reports whether two programs have the same catalogue.
func Alike(p, q *Program) bool { return p.version == q.version && p.epoch == q.epoch }

// Lay makes p a layer over a program whose catalogue its own has grown from, in place of all its
// data. It is for between p's transactions, and costs a little for each relation.
func Lay(p, under *Program) {
	p.Store.Over(under.Store)
	p.Garbage.tombstones, p.Garbage.stranded = nil, nil
	for own := range p.relations.all() {
		rel := cmp.Or(under.relations.at(uint32(own.ID())), &under.nothing)
		own.Over(rel.Table)
		switch {
		case rel.Role == Demands:
			own.Guard.groups.over(rel.Guard.groups)
		case own.Role == Demands:
			*own.Guard.groups = groups{}
		}
	}
	if Alike(p, under) {
		takeSupplies(p, under)
	}
}

// Absorb gives p the data of a program whose catalogue its own has grown from, and commits that. If
// the other is a layer, p's data must equal what is below it; and otherwise p must have none.
func Absorb(p, from *Program) {
	p.Store.Absorb(from.Store)
	for rel := range from.relations.all() {
		own := p.relations.items[rel.ID()]
		own.Absorb(rel.Table)
		if rel.Role == Demands {
			own.Guard.groups.absorb(rel.Guard.groups)
		}
	}
	p.Store.Commit()
	p.Garbage.strand(from.Garbage.tombstones...)
	p.Garbage.strand(from.Garbage.stranded...)
	if Alike(p, from) {
		takeSupplies(p, from)
	}
}

// takeSupplies copies all that a fact can change of a catalogue.
func takeSupplies(p, from *Program) {
	for pred := range from.predicates.all() {
		p.predicates.items[pred.id].supplied = pred.supplied
	}
}
