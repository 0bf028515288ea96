package entity

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// An operation is what a datom starts with.
type operation uint8

const (
	state   operation = iota // [e a v], which is no more than the fact
	add                      // [:db/add e a v]
	retract                  // [:db/retract e a v]
)

// splitDatom returns a datom's operation and what follows it, or nil if v is no datom.
func splitDatom(v *edn.Value) (op operation, parts []edn.Value) {
	switch parts = v.Items; {
	case isKeyword(&parts[0], ":db/add"):
		op, parts = add, parts[1:]
	case isKeyword(&parts[0], ":db/retract"):
		op, parts = retract, parts[1:]
	case isOperation(&parts[0]):
		return op, nil
	}
	if len(parts) != 3 && (op != retract || len(parts) != 2) || parts[1].Kind != edn.Keyword {
		return op, nil
	}
	return op, parts
}

// isOperation reports whether v names an operation of Datomic's.
func isOperation(v *edn.Value) bool {
	if v.Kind != edn.Keyword || !strings.HasPrefix(v.Text, ":db") {
		return false
	}
	return v.Text == ":db/add" || v.Text == ":db/retract" || v.Text == ":db/retractEntity" || v.Text == ":db/cas" || strings.HasPrefix(v.Text, ":db.fn/")
}

func (x *Expander) datom(b *edn.Batch, v *edn.Value) error {
	op, parts := splitDatom(v)
	if parts == nil {
		return edn.Errorf(v.Pos, "%s is not a datom; write [e :attr v], [:db/add e :attr v] or [:db/retract e :attr v], or a fact in round brackets", v.Brief())
	}
	subject := &parts[0]
	e := edge{key: &parts[1], attribute: &parts[1], schema: x.attribute(parts[1].Text)}
	var keys []key
	if len(parts) == 3 {
		if e.object = &parts[2]; op != state {
			if err := x.resolvePair(&e, e.object); err != nil {
				return err
			}
		}
		// Only an addition can bring in a temporary id, so in the others an unknown one is a name.
		if literal := op != add && isSpelled(e.object) && x.defined(e.object) == nil; !literal {
			if err := x.resolveObject(&e, subject); err != nil {
				return err
			}
		}
		if op != retract && e.schema.unique && isKeyValue(e.key.Text, e.object) {
			keys = []key{{e.key.Text, e.object}}
		}
	}
	if op == add || !isSpelled(subject) || x.defined(subject) != nil {
		if err := x.resolveSubject(subject, keys); err != nil {
			return err
		}
	}
	switch {
	case op != retract:
		if err := x.assert(b, v.Pos, e.attribute, e.schema, subject, e.object); err != nil {
			return err
		}
		return x.checkDeclarations()
	case e.object != nil:
		x.withdraw(b, v.Pos, e.attribute, subject, e.object)
	default:
		for _, f := range x.current(e.key.Text, subject, nil) {
			x.withdraw(b, v.Pos, e.attribute, subject, &f.Value)
		}
	}
	return nil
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

func (x *Expander) withdraw(b *edn.Batch, pos edn.Pos, attribute, e, v *edn.Value) {
	b.AddList(pos, retraction(b, pos, fact(b, attribute, e, v)))
	x.schema.touch(attribute.Text)
}

// assert adds a fact, and keeps its attribute to its schema.
func (x *Expander) assert(b *edn.Batch, pos edn.Pos, name *edn.Value, a attribute, e, v *edn.Value) error {
	if a.declared {
		if err := x.constrain(b, pos, name, a, e, v); err != nil {
			return err
		}
	}
	b.AddList(pos, fact(b, name, e, v))
	return nil
}

func (x *Expander) constrain(b *edn.Batch, pos edn.Pos, name *edn.Value, a attribute, e, v *edn.Value) error {
	if x.retract {
		return nil
	}
	if k := (key{name.Text, v}); a.unique && isKeyValue(name.Text, v) {
		delete(x.tx.reserved, k.String())
		holders := x.current(name.Text, nil, v)
		if len(holders) > 0 && !holds(holders, e) {
			return edn.Errorf(pos, "%s is unique, and %s has the value %s already; give another value, or refer to that entity as [%s]",
				name.Brief(), holders[0].Entity.Brief(), v.Brief(), edn.Excerpt(k.String()))
		}
	}
	if a.one {
		x.supersede(b, pos, name, e, v)
	}
	if name.Text == dbUnique || name.Text == dbCardinality {
		x.tx.declarations = append(x.tx.declarations, declaration{name.Text, e, v, pos})
	}
	x.schema.touch(name.Text)
	return nil
}

// supersede retracts the values of an attribute that v takes the place of.
func (x *Expander) supersede(b *edn.Batch, pos edn.Pos, name, e, v *edn.Value) {
	again := x.tx.assign(name.Text, e)
	// A reload must not let a value that was superseded before take the place of the present one.
	gone, withheld := x.gone(name.Text, e, v)
	if gone && !withheld {
		x.postponed = append(x.postponed, edn.Value{Kind: edn.List, Pos: pos, Items: []edn.Value{name.Clone(), e.Clone(), v.Clone()}})
	}
	for _, old := range x.withStale(name.Text, e, nil) { // another source may have told a stale one too
		if edn.Equal(&old.Value, v) || gone && !old.Pending {
			continue
		}
		if x.withdraw(b, pos, name, e, &old.Value); again && old.Pending {
			x.note(pos, "%s has :db.cardinality/one, and this transaction gives one entity both %s and %s; the later one is kept",
				name.Brief(), old.Value.Brief(), v.Brief())
		}
	}
}

// Finish adds the forms that are due at the end of the input: a value that the source's last
// load superseded, and that this one has not, now takes the place of the others.
func (x *Expander) Finish(b *edn.Batch) {
	for _, f := range x.postponed {
		name, e, v := &f.Items[0], &f.Items[1], &f.Items[2]
		isIt := func(told Fact) bool { return edn.Equal(&told.Value, v) }
		if values := x.current(name.Text, e, nil); slices.ContainsFunc(values, isIt) {
			for _, old := range slices.DeleteFunc(values, isIt) {
				x.withdraw(b, f.Pos, name, e, &old.Value)
			}
		}
	}
}

// A declaration is a fact of the record at hand that may constrain an attribute.
type declaration struct {
	property string
	e, v     *edn.Value
	pos      edn.Pos
}

func (x *Expander) checkDeclarations() error {
	declarations := x.tx.declarations
	x.tx.declarations = declarations[:0]
	for _, d := range declarations {
		if err := x.checkDeclaration(d.property, d.e, d.v, d.pos); err != nil {
			return err
		}
	}
	return nil
}
