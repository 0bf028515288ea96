package chain

import (
	"slices"

	"github.com/tms/tms/internal/slab"
)

// An undoer takes back one change to the schema. A taxonomy makes a few for each edge,
// so the common ones are pointers in another guise, which cost no allocation.
type undoer interface{ undo(p *Program) }

type (
	undoFunc        func()
	appended[T any] []T
	incremented     int
	addedRule       Rule
	addedRelation   Relation
)

func (f undoFunc) undo(*Program)         { f() }
func (l *appended[T]) undo(*Program)     { *l = slices.Delete(*l, len(*l)-1, len(*l)) }
func (n *incremented) undo(*Program)     { *n-- }
func (r *addedRelation) undo(p *Program) { p.relations.remove(uint32(r.ID())) }

func (r *addedRule) undo(p *Program) {
	p.rules.remove(uint32(r.ID))
	(*Rule)(r).count(-1)
	r.removed = true // a directory may still list it
}

// OnRollback arranges for undo to run if the transaction is rolled back, after
// everything that is arranged later.
func (p *Program) OnRollback(undo func()) { p.log(undoFunc(undo)) }

func (p *Program) log(u undoer) { p.undo = append(slab.Roomy(p.undo, 1), u) }

// enlist appends x to a list, until rollback.
func enlist[T any](p *Program, list *[]T, x T) {
	*list = append(*list, x)
	p.log((*appended[T])(list))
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
