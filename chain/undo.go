package chain

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
)

// An undoer takes back one change to the schema. A taxonomy adds a premise, a relation and a
// rule for each edge, so those are pointers in another guise, which cost no allocation.
// Changes are undone latest first, so what was added is by then the last of each of its lists.
type undoer interface{ undo(p *Program) }

type (
	undoFunc      func()
	declaration   Premise
	addedRule     Rule
	addedRelation Relation
)

func (f undoFunc) undo(*Program) { f() }

func (pr *declaration) undo(p *Program) {
	if dropLast(p, &pr.Subject.Declarations, nil); pr.Object != nil {
		pr.Object.mentions--
	}
}

func (rel *addedRelation) undo(p *Program) {
	if p.relations.remove(uint32(rel.ID())); rel.Role == Sentences {
		dropLast(p, &rel.Predicate.Relations, nil)
	}
}

func (r *addedRule) undo(p *Program) {
	p.rules.remove(uint32(r.ID))
	(*Rule)(r).count(-1)
	r.removed = true // a directory may still list it
	p.wire((*Rule)(r), dropLast, dropLast)
	dropLast(p, &r.Premise.Rules, nil)
}

// OnRollback arranges for undo to run if the transaction is rolled back, after
// everything that is arranged later.
func (p *Program) OnRollback(undo func()) { p.log(undoFunc(undo)) }

func (p *Program) log(u undoer) { p.undo = append(slab.Roomy(p.undo, 1), u) }

// enlist and dropLast have the form of delist, for [Program.wire]. They log nothing.
func enlist[T any](_ *Program, list *[]T, x T) { *list = append(*list, x) }

func dropLast[T any](_ *Program, list *[]T, _ T) {
	*list = slices.Delete(*list, len(*list)-1, len(*list))
}

// delist takes x out of a list, until rollback. The others keep their order.
func delist[T comparable](p *Program, list *[]T, x T) {
	i := slices.Index(*list, x)
	*list = slices.Delete(*list, i, i+1)
	p.OnRollback(func() { *list = slices.Insert(*list, i, x) })
}

// assign sets a field, until rollback.
func assign[T any](p *Program, field *T, x T) {
	old := *field
	*field = x
	p.OnRollback(func() { *field = old })
}
