package chain

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
)

// UndoLog lists the changes that a transaction has made to the catalogue. They are undone
// latest first, so what was added is by then the last of each of its lists.
type UndoLog struct{ steps []func() }

func (pr *Premise) undoDeclaration() {
	dropLast(nil, &pr.Subject.Declarations, nil)
	if pr.Object != nil {
		pr.Object.mentions--
	}
}

func (p *Program) undoRelation(rel *Relation) {
	p.relations.remove(uint32(rel.ID()))
	if rel.Role == Sentences {
		dropLast(&p.Undo, &rel.Predicate.Relations, nil)
	}
}

func (p *Program) undoRule(r *Rule) {
	p.rules.remove(uint32(r.ID))
	r.count(-1)
	r.removed = true // an index may still list it
	r.unlist(&p.Undo, dropLast, dropLast)
	dropLast(&p.Undo, &r.Premise.Rules, nil)
}

// OnRollback arranges for undo to run if the transaction is rolled back, after everything that is arranged later.
func (l *UndoLog) OnRollback(undo func()) { l.steps = append(slab.Reserve(l.steps, 1), undo) }

// Assign sets a field, until rollback.
func Assign[T any](l *UndoLog, field *T, x T) {
	old := *field
	*field = x
	l.OnRollback(func() { *field = old })
}

// A listEdit takes an element out of a list.
type listEdit[T any] func(l *UndoLog, list *[]T, x T)

// dropLast undoes an append, and so logs nothing.
func dropLast[T any](_ *UndoLog, list *[]T, _ T) {
	*list = slices.Delete(*list, len(*list)-1, len(*list))
}

// delist takes x out of a list, until rollback. The others keep their order.
func delist[T comparable](l *UndoLog, list *[]T, x T) {
	i := slices.Index(*list, x)
	*list = slices.Delete(*list, i, i+1)
	l.OnRollback(func() { *list = slices.Insert(*list, i, x) })
}

// delistAll returns a stand-in for delist that takes all that has gone out of a list, the first time it meets that list.
func delistAll[T any](gone func(T) bool) listEdit[T] {
	done := map[*[]T]bool{}
	return func(l *UndoLog, list *[]T, _ T) {
		if !done[list] {
			done[list] = true
			Assign(l, list, slices.DeleteFunc(slices.Clone(*list), gone))
		}
	}
}
