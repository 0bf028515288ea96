package belief

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/layout"
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Layouts has the layouts of the told facts for which an input gave one. The writer changes
// it within a transaction, whose rollback undoes that.
type Layouts struct {
	Of   keymap.Layered[jtms.Node, toldLayout]
	undo *chain.UndoLog
}

// A toldLayout is good only while its telling is the one that counts.
type toldLayout struct {
	telling relation.Premise
	layout  layout.Layout
}

// Set gives the fact of a node the layout that it has in a telling.
func (ls *Layouts) Set(n jtms.Node, telling relation.Premise, l layout.Layout) {
	ls.Drop(n)
	ls.Of.Set(n, toldLayout{telling, l})
	ls.undo.OnRollback(func() { ls.Of.Delete(n) })
}

// Drop forgets the layout of a fact, as must be done when it is retracted.
func (ls *Layouts) Drop(n jtms.Node) {
	if old, ok := ls.Of.Get(n); ok {
		ls.Of.Delete(n)
		ls.undo.OnRollback(func() { ls.Of.Set(n, old) })
	}
}

// DropFrom forgets the layouts of the sources that are being read again. A fact that has
// stayed the same, and on its line, may be laid out in another way.
func (ls *Layouts) DropFrom(isReread func(relation.SourceID) bool) {
	for n, l := range ls.Of.All() {
		if isReread(l.telling.Source()) {
			ls.Drop(n)
		}
	}
}

// LineWithin returns the line of the part of a told sentence's argument that a path leads to, or 0 if
// that is not known. Columns count from 0. The line of a map's value is that of its key.
func (ps *Premises) LineWithin(n jtms.Node, column int, path value.Path) int {
	told, ok := ps.Layouts.Of.Get(n)
	if !ok || told.telling != ps.Telling(n) {
		return 0
	}
	values, l := ps.base.Interned, told.layout
	id, part := ps.base.Literal(n).Args[column], l.Argument(told.telling.Line(), column)
	for _, step := range path {
		if id, part = follow(values, l, id, part, step); id == value.None {
			return 0
		}
	}
	return int(part.Line)
}

// follow takes a step in a value and in its layout together. It returns None if the value has no such part.
func follow(values *value.Table, l layout.Layout, id value.ID, part layout.Part, step value.Step) (value.ID, layout.Part) {
	arg := values.Value(step.Args[0])
	if step.Func == value.AtKey {
		if id = values.Get(id, step.Args[0]); id == value.None {
			return id, part
		}
		return id, l.Entry(part, &arg)
	}
	elements, whole := values.Parts(id), edn.Value{Kind: values.Kind(id)}
	if !whole.IsSequence() || arg.Int < 0 || arg.Int >= int64(elements.Len()) {
		return value.None, part
	}
	return elements.At(int(arg.Int)), l.Element(part, int(arg.Int))
}
