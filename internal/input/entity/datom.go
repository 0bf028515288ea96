package entity

import (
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
	e := x.edgeOf(&parts[1], nil)
	var keys []key
	if len(parts) == 3 {
		if e.object = &parts[2]; op != state {
			if err := x.refs.resolvePair(&e, e.object); err != nil {
				return err
			}
		}
		// Only an addition can bring in a temporary id, so in the others an unknown one is a name.
		if literal := op != add && isSpelled(e.object) && x.refs.defined(e.object) == nil; !literal {
			if err := x.refs.resolveObject(&e, subject); err != nil {
				return err
			}
		}
		if op != retract && e.schema.unique && isKeyValue(e.key.Text, e.object) {
			keys = []key{{e.key.Text, e.object}}
		}
	}
	if op == add || !isSpelled(subject) || x.refs.defined(subject) != nil {
		if err := x.refs.resolveSubject(subject, keys); err != nil {
			return err
		}
	}
	switch {
	case op != retract:
		if err := x.out.assert(b, v.Pos, e.attribute, e.schema, subject, e.object); err != nil {
			return err
		}
		return x.out.checkDeclarations()
	case e.object != nil:
		x.out.withdraw(b, v.Pos, e.attribute, subject, e.object)
	default:
		for _, f := range x.current(e.key.Text, subject, nil) {
			x.out.withdraw(b, v.Pos, e.attribute, subject, &f.Value)
		}
	}
	return nil
}
