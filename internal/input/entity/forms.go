package entity

import (
	"cmp"

	"github.com/tms/tms/internal/lang/edn"
)

// A Lookahead shows visit the values that follow a batch, until it returns false. They are
// shown again in later batches. An error is to cite the place from which they were wanted.
type Lookahead func(from edn.Pos, visit func(*edn.Value) bool) error

// Forms replaces the top-level EDN values in b with the forms that they stand for. An empty
// vector marks each end of a vector whose elements come one by one. After an error, b has the
// forms of the values before the faulty one.
func (x *Expander) Forms(b *edn.Batch, ahead Lookahead) error {
	plain := 0
	for plain < len(b.Forms) && x.passes(&b.Forms[plain]) {
		plain++
	}
	x.pending = x.pending[:0]
	for i := plain; i < len(b.Forms); i++ {
		flatten(&b.Forms[i], func(v *edn.Value) bool {
			x.pending = append(x.pending, *v)
			return true
		})
	}
	b.Forms = b.Forms[:plain]
	for i := range x.pending {
		if err := x.form(b, remainder{x.pending[i:], ahead}); err != nil {
			return cmp.Or(x.Flush(b), err)
		}
	}
	return x.Flush(b)
}

// passes reports whether v is a form that needs no attention.
func (x *Expander) passes(v *edn.Value) bool {
	if v.Kind != edn.List || hasTagged(v.Items) || isRun(v) || isDatom(v) || x.refs.tx.number != 0 && isSettle(v) {
		return false
	}
	atom, _ := factOf(v)
	return atom == nil || !builtIn(atom.Items[0].Text).declared
}

func isSettle(v *edn.Value) bool {
	return v.Kind == edn.List && len(v.Items) == 1 && v.Items[0].Kind == edn.Symbol && v.Items[0].Text == "settle"
}

// isRun reports whether v is a sequence of top-level values.
func isRun(v *edn.Value) bool {
	if len(v.Items) == 0 {
		return false
	}
	first := &v.Items[0]
	if isDataScript(first) {
		return v.IsSequence()
	}
	if v.Kind == edn.List { // one that starts with a list is more likely a form with a bracket too many
		return first.Kind != edn.List && first.LeadsForms()
	}
	return v.Kind == edn.Vector && first.LeadsForms()
}

// isDatom reports whether v, which is no run, can be nothing but a datom.
func isDatom(v *edn.Value) bool {
	return len(v.Items) > 0 && (v.Kind == edn.Vector || v.Kind == edn.List && isOperation(&v.Items[0]))
}

// isFlatMap reports whether v is a map of scalars, which can hold no lookup reference, and is no part of a schema.
func isFlatMap(v *edn.Value) bool {
	for i := range v.Items {
		if item := &v.Items[i]; item.Kind >= edn.List || builtIn(item.Text).declared {
			return false
		}
	}
	return v.Kind == edn.Map
}

func isBracket(v *edn.Value) bool { return v.Kind == edn.Vector && len(v.Items) == 0 }

// flatten shows visit v or, if v is a run, its values between brackets. It reports whether visit wants more.
func flatten(v *edn.Value, visit func(*edn.Value) bool) bool {
	if !isRun(v) {
		return visit(v)
	}
	bracket := edn.Value{Kind: edn.Vector, Pos: v.Pos}
	if !visit(&bracket) {
		return false
	}
	for i := range v.Items {
		if !flatten(&v.Items[i], visit) {
			return false
		}
	}
	return visit(&bracket)
}

// A remainder is the value at hand, and all that follow it.
type remainder struct {
	inHand []edn.Value
	ahead  Lookahead
}

// each shows visit what is left of the transaction, until it returns false.
func (r remainder) each(visit func(*edn.Value) bool) error {
	within := func(v *edn.Value) bool { return !isBracket(v) && !isSettle(v) && visit(v) }
	for i := range r.inHand {
		if !within(&r.inHand[i]) {
			return nil
		}
	}
	return r.ahead(r.inHand[0].Pos, func(v *edn.Value) bool { return flatten(v, within) })
}

func (x *Expander) form(b *edn.Batch, rest remainder) error {
	v := &rest.inHand[0]
	if isFlatMap(v) {
		if err := x.prepare(rest); err != nil {
			return err
		}
		if x.refs.tx.ids == nil {
			return x.entityMap(b, v, true)
		}
	}
	if err := x.Flush(b); err != nil {
		return err
	}
	switch {
	case isBracket(v):
		x.endTransaction()
	case isSettle(v):
		x.endTransaction()
		b.Forms = append(b.Forms, *v)
	case isDataScript(v):
		return x.dataScript(b, v)
	case v.Kind == edn.Map, isDatom(v), hasTagged(v.Items):
		if err := x.prepare(rest); err != nil {
			return err
		}
		return x.expand(b, rest.inHand[:1])
	default:
		x.out.give(b, v)
	}
	return nil
}

// expand adds the forms of value[0], whose transaction has been prepared.
func (x *Expander) expand(b *edn.Batch, value []edn.Value) (err error) {
	if x.refs.tx.tagged != nil {
		x.refs.tx.numberIDs(value)
	}
	v := &value[0]
	before := len(b.Forms)
	switch {
	case v.Kind == edn.Map:
		return x.entityMap(b, v, false)
	case isDatom(v):
		x.Records++
		err = x.datom(b, v)
	default:
		err = x.refs.resolveWithin(v.Items, true)
		x.out.give(b, v)
	}
	if err != nil {
		b.Forms = b.Forms[:before]
	}
	return err
}
