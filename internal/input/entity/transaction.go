package entity

import (
	"crypto/sha256"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// prepare surveys the transaction, if it has not been and the value at hand may need that.
func (x *Expander) prepare(rest remainder) error {
	tx := &x.refs.tx
	if tx.number == 0 {
		x.open()
		x.transactions++
		tx.number, tx.mayClash = x.transactions, len(x.stored) > 0 || x.tempIDs.latest != use{}
	}
	if tx.ids != nil || !tx.mayClash && !x.schema.exists && !needsSurvey(rest.inHand[:1]) {
		return nil
	}
	tx.survey = survey{namer: x.names, ids: map[string]*tempID{}, whole: sha256.New()}
	err := rest.each(func(v *edn.Value) bool {
		tx.addForm(v)
		return true
	})
	if err == nil && tx.mayClash && !x.Retract {
		x.chooseNaming(rest)
	}
	return err
}

func (x *Expander) endTransaction() {
	x.refs.tx, x.promised, x.out.assigned = transaction{}, nil, table[bool]{}
}

// needsSurvey reports whether some values have a temporary id that may not be left as it is spelled, or a key that may be reversed.
func needsSurvey(items []edn.Value) bool {
	for i := range items {
		switch v := &items[i]; {
		case isOwnID(v), len(v.Items) > 0 && (isTagged(v) || needsSurvey(v.Items)):
			return true
		case v.Kind == edn.Keyword && v.Text != dbID && (v.Text == dbIdent || forward(v.Text) != ""):
			return true
		}
	}
	return false
}

// chooseNaming moves on from each naming that would take a name from an earlier entity.
func (x *Expander) chooseNaming(rest remainder) {
	tx := &x.refs.tx
	for tx.naming < byTransaction {
		ours, others := x.refs.clashes()
		if !others && (!ours || x.isRepeat(rest)) {
			break
		}
		tx.naming++
	}
	if i := slices.IndexFunc(tx.inOrder, func(t *tempID) bool { return t.taken }); i >= 0 && tx.naming > bySpelling {
		x.refs.noteTaken(tx.inOrder[i].pos, tx.inOrder[i].label)
	}
}

// clashes reports whether the naming at hand gives a name that the same source has told of,
// perhaps in this very transaction, and whether it gives one that is surely another entity's.
func (r *resolver) clashes() (ours, others bool) {
	for _, t := range r.tx.inOrder {
		switch label := t.label; {
		case len(t.keys) > 0 || label == ownLabel:
		case t.spelled && r.tx.naming == bySpelling:
			var facts []Fact
			if len(r.stored) > 0 { // which spares the parsing
				facts = r.committed("", new(parsed(label)), nil)
			}
			reloaded := slices.ContainsFunc(facts, func(f Fact) bool { return f.Stale && r.told(f) })
			facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Stale || reloaded })
			t.taken = len(facts) > 0 || r.usedBefore(label)
			if t.taken {
				ours, others = true, others || r.usedBefore(label) || !slices.ContainsFunc(facts, r.told)
			}
		case len(r.stored) > 0: // a generated name gives way to other sources by itself
			for rank, choice := range r.names.choices(occurrence{content: &t.content}) {
				if rank > usualChoices {
					break
				}
				ours = ours || slices.ContainsFunc(r.surviving("", new(choice.symbol(edn.Pos{})), nil), r.told)
			}
		}
	}
	return ours, others
}

// isRepeat reports whether all the facts of the transaction are told already, under the naming at hand.
func (x *Expander) isRepeat(rest remainder) bool {
	scope := Scope{Premises: committedOnly{x.Premises}}
	scope.open()
	trial := scope.NewExpander(Options{Source: x.Source, Note: func(edn.Pos, string, ...any) {}})
	trial.refs.tx = transaction{number: 1, survey: x.refs.tx.survey, naming: x.refs.tx.naming}
	trial.refs.tx.ids = map[string]*tempID{}
	for label, t := range x.refs.tx.ids {
		trial.refs.tx.ids[label] = new(*t)
	}
	var b edn.Batch
	repeat := true
	err := rest.each(func(v *edn.Value) bool {
		b.Reset()
		scope.Begin(&b)
		defer scope.End()
		repeat = trial.expand(&b, []edn.Value{v.Clone()}) == nil && !slices.ContainsFunc(b.Forms, func(form edn.Value) bool {
			atom, retract := factOf(&form)
			return atom != nil && !retract && len(x.committed(atom.Items[0].Text, &atom.Items[1], &atom.Items[2])) == 0
		})
		return repeat
	})
	return repeat && err == nil
}

// committedOnly is premises for a scope whose forms are never applied.
type committedOnly struct{ Premises }

func (committedOnly) Live() bool { return false }
