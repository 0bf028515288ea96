package entity

import (
	"hash/maphash"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// A writer adds facts and retractions to a batch, and keeps each attribute to its schema.
type writer struct {
	*input
	assigned     table[bool]   // the attributes and entities that the transaction has given their one value
	declarations []declaration // of the record at hand
	postponed    []edn.Value   // facts, for finish
}

// give adds a form as it is.
func (w *writer) give(b *edn.Batch, form *edn.Value) {
	b.Forms = append(b.Forms, *form)
	if atom, _ := factOf(form); atom != nil {
		w.schema.touch(atom.Items[0].Text)
	}
}

func fact(b *edn.Batch, attribute, e, v *edn.Value) []edn.Value {
	items := b.Alloc(3)
	items[0], items[1], items[2] = *attribute, *e, *v
	return items
}

func retraction(b *edn.Batch, pos edn.Pos, fact []edn.Value) []edn.Value {
	items := b.Alloc(2)
	items[0].Set(edn.Symbol, pos, "retract")
	items[1] = edn.Value{Kind: edn.List, Pos: pos, Items: fact}
	return items
}

func (w *writer) withdraw(b *edn.Batch, pos edn.Pos, attribute, e, v *edn.Value) {
	inherited := w.Heir && slices.ContainsFunc(w.Premises.Match(attribute.Text, e, v), func(f Fact) bool { return f.Inherited })
	if !inherited || slices.ContainsFunc(w.withStale(attribute.Text, e, v), func(f Fact) bool { return !f.Inherited }) {
		b.AddList(pos, retraction(b, pos, fact(b, attribute, e, v)))
	}
	if inherited {
		hiding := retraction(b, pos, fact(b, attribute, e, v))
		hiding[0].Text = "set/without"
		b.AddList(pos, hiding)
	}
	w.schema.touch(attribute.Text)
}

// assert adds a fact, and keeps its attribute to its schema.
func (w *writer) assert(b *edn.Batch, pos edn.Pos, name *edn.Value, a *attribute, e, v *edn.Value) error {
	if a.declared && !w.Retract {
		if err := w.constrain(b, pos, name, a, e, v); err != nil {
			return err
		}
	}
	b.AddList(pos, fact(b, name, e, v))
	return nil
}

func (w *writer) constrain(b *edn.Batch, pos edn.Pos, name *edn.Value, a *attribute, e, v *edn.Value) error {
	if k := (key{name.Text, v}); a.unique && isKeyValue(name.Text, v) {
		delete(w.promised, k.String())
		holders := w.current(name.Text, nil, v)
		if len(holders) > 0 && !holds(holders, e) {
			return edn.Errorf(pos, "%s is unique, and %s has the value %s already; give another value, or refer to that entity as [%s]",
				name.Brief(), holders[0].Entity.Brief(), v.Brief(), edn.Excerpt(k.String()))
		}
	}
	if a.one {
		w.supersede(b, pos, name, e, v)
	}
	if name.Text == dbUnique || name.Text == dbCardinality {
		w.declarations = append(w.declarations, declaration{name.Text, e, v, pos})
	}
	w.schema.touch(name.Text)
	return nil
}

// supersede retracts the values of an attribute that v takes the place of.
func (w *writer) supersede(b *edn.Batch, pos edn.Pos, name, e, v *edn.Value) {
	var room [128]byte
	assigned := w.assigned.at(maphash.Bytes(seed, append(edn.AppendValue(room[:0], e), name.Text...)))
	again := *assigned
	*assigned = true
	// A reload must not let a value that was superseded before take the place of the present one.
	gone, withheld := w.gone(name.Text, e, v)
	if gone && !withheld {
		w.postponed = append(w.postponed, edn.Value{Kind: edn.List, Pos: pos, Items: []edn.Value{name.Clone(), e.Clone(), v.Clone()}})
	}
	for _, old := range w.withStale(name.Text, e, nil) { // another source may have told a stale one too
		if edn.Equal(&old.Value, v) || gone && !old.Pending {
			continue
		}
		w.withdraw(b, pos, name, e, &old.Value)
		if again && old.Pending {
			w.note(pos, "%s has :db.cardinality/one, and this transaction gives one entity both %s and %s; the later one is kept",
				name.Brief(), old.Value.Brief(), v.Brief())
		}
	}
}

// finish adds the forms that are due at the end of the input: a value that the source's last
// load superseded, and that this one has not, now takes the place of the others.
func (w *writer) finish(b *edn.Batch) {
	for _, f := range w.postponed {
		name, e, v := &f.Items[0], &f.Items[1], &f.Items[2]
		isIt := func(told Fact) bool { return edn.Equal(&told.Value, v) }
		if values := w.current(name.Text, e, nil); slices.ContainsFunc(values, isIt) {
			for _, old := range slices.DeleteFunc(values, isIt) {
				w.withdraw(b, f.Pos, name, e, &old.Value)
			}
		}
	}
}

func (w *writer) checkDeclarations() (err error) {
	for ; len(w.declarations) > 0 && err == nil; w.declarations = w.declarations[1:] {
		err = w.checkDeclaration(w.declarations[0])
	}
	return err
}
