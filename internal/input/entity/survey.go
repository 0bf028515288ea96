package entity

// A temporary id may be used before the facts that decide what it stands for. So a transaction
// is read twice, and the first reading is the survey. It is spared only where there is no schema
// and no earlier entity, so that every id stays as it is spelled.

import (
	"crypto/sha256"
	"hash"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A survey is what a transaction holds from some form on.
type survey struct {
	ids     map[string]*tempID // by label
	inOrder []*tempID
	names   map[string]bool // the keywords that name entities
	unique  map[string]bool // the attributes that it makes unique

	whole, tagged hash.Hash // of all the forms, and of those from the first #db/id on
}

type tempID struct {
	label   string
	pos     edn.Pos
	spelled bool
	content digest // zero if it has no facts
	keys    []key  // as written

	taken     bool // its spelling names an earlier entity
	resolving bool
	entity    *edn.Value // nil until it is resolved, and if it is left as it is spelled
}

func (t *tempID) hasFacts() bool { return t != nil && t.content != digest{} }

// prepare surveys the transaction, if it has not been and the value at hand may need that.
func (x *Expander) prepare(rest remainder) error {
	x.open()
	if x.tx.number == 0 {
		x.transactions++
		x.tx.number, x.tx.mayClash = x.transactions, len(x.stored)+x.tempIDs.used > 0
	}
	if x.tx.surveyed || !x.tx.mayClash && !x.schema.exists && !needsSurvey(rest.inHand[:1]) {
		return nil
	}
	x.tx.surveyed = true
	x.tx.survey = survey{ids: map[string]*tempID{}, names: map[string]bool{}, unique: map[string]bool{}, whole: sha256.New()}
	err := rest.each(func(v *edn.Value) bool {
		x.surveyForm(v)
		return true
	})
	if err == nil && x.tx.mayClash && !x.retract {
		x.chooseNaming(rest)
	}
	return err
}

// needsSurvey reports whether some values have a temporary id that may not be left as it is spelled, or a key that may be reversed.
func needsSurvey(items []edn.Value) bool {
	for i := range items {
		v := &items[i]
		if isTagged(v) || isOwnID(v) || v.Kind == edn.Keyword && (v.Text == dbIdent || forward(v.Text) != "") || len(v.Items) > 0 && needsSurvey(v.Items) {
			return true
		}
	}
	return false
}

// surveyForm takes in one form of the transaction.
func (x *Expander) surveyForm(v *edn.Value) {
	s := &x.tx.survey
	if s.tagged == nil && hasTagged([]edn.Value{*v}) {
		s.tagged = sha256.New()
	}
	x.content = append(edn.Append(x.content[:0], v), '\n')
	if s.whole.Write(x.content); s.tagged != nil {
		s.tagged.Write(x.content)
	}
	if v.Kind == edn.Map {
		x.surveyMap(v)
	} else if isDatom(v) {
		if op, parts := splitDatom(v); parts != nil && (op == add || op == state && !isSpelled(&parts[0])) {
			x.surveyEntry(x.surveyID(&parts[0], parts), parts[1].Text, parts[2:])
		}
	}
}

// surveyID takes in the id of a map or a datom, given all the items of that. It returns nil unless the id is temporary.
func (x *Expander) surveyID(id *edn.Value, items []edn.Value) *tempID {
	s := &x.tx.survey
	if id == nil || !isTempID(id) || isUnnumbered(id) {
		if id != nil && id.Kind == edn.Keyword {
			s.names[strings.Clone(id.Text)] = true
		}
		return nil
	}
	label := labelOf(id)
	t := s.ids[label]
	if t == nil {
		t = &tempID{label: label, pos: id.Pos, spelled: isSpelled(id)}
		s.ids[label], s.inOrder = t, append(s.inOrder, t)
	}
	if len(items)%2 == 0 {
		t.content = t.content.with(string(new(x.contentOf(items))[:]))
	} else {
		t.content = t.content.with(label, items[1].Text, printed(&items[2]))
	}
	return t
}

func (x *Expander) surveyMap(m *edn.Value) {
	id, err := idOf(m)
	if err != nil {
		return // the expansion reports it
	}
	t := x.surveyID(id, m.Items)
	if ident := get(m, dbIdent); ident != nil && get(m, dbUnique) != nil {
		x.tx.unique[strings.Clone(ident.Text)] = true
	}
	for i := 0; i < len(m.Items); i += 2 {
		name, each := m.Items[i].Text, m.Items[i+1:i+2]
		if v := &each[0]; v.Kind == edn.Set || isSequence(v) {
			if a := x.attribute(name); !a.whole && !x.isLookup(v, a) {
				each = v.Items
			}
		}
		x.surveyEntry(t, name, each)
		for j := range each {
			if each[j].Kind == edn.Map {
				x.surveyMap(&each[j])
			}
		}
	}
}

// surveyEntry takes in the values of one attribute. Their entity is t, or nil if it has no temporary id.
func (x *Expander) surveyEntry(t *tempID, name string, values []edn.Value) {
	for i := range values {
		v := &values[i]
		if name == dbIdent {
			x.tx.names[strings.Clone(v.Text)] = true
		}
		if t != nil && v.Kind != edn.Map && isKeyValue(name, v) && (x.attribute(name).unique || x.tx.unique[name]) {
			t.keys = append(t.keys, key{strings.Clone(name), new(v.Clone())})
		}
	}
}

// get returns the value of a key of a map, or nil.
func get(m *edn.Value, name string) *edn.Value {
	for i := 0; i < len(m.Items); i += 2 {
		if isKeyword(&m.Items[i], name) {
			return &m.Items[i+1]
		}
	}
	return nil
}

// chooseNaming moves on from each naming that would take a name from an earlier entity.
func (x *Expander) chooseNaming(rest remainder) {
	for x.tx.naming < byTransaction {
		ours, others := x.clashes()
		if !others && (!ours || x.isRepeat(rest)) {
			break
		}
		x.tx.naming++
	}
	if i := slices.IndexFunc(x.tx.inOrder, func(t *tempID) bool { return t.taken }); i >= 0 && x.tx.naming > bySpelling {
		x.noteTaken(x.tx.inOrder[i].pos, x.tx.inOrder[i].label)
	}
}

// clashes reports whether the naming at hand gives a name that the same source has told of,
// perhaps in this very transaction, and whether it gives one that is surely another entity's.
func (x *Expander) clashes() (ours, others bool) {
	toldHere := func(f Fact) bool { return x.told(&f) }
	for _, t := range x.tx.inOrder {
		switch label := t.label; {
		case len(t.keys) > 0 || label == ownLabel:
		case t.spelled && x.tx.naming == bySpelling:
			facts := x.committedAbout(label)
			reloaded := slices.ContainsFunc(facts, func(f Fact) bool { return f.Stale && x.told(&f) })
			facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Stale || reloaded })
			if t.taken = len(facts) > 0 || x.usedBefore(label); t.taken {
				ours, others = true, others || x.usedBefore(label) || !slices.ContainsFunc(facts, toldHere)
			}
		case len(x.stored) > 0: // a generated name gives way to other sources by itself
			for rank, choice := range x.choices(occurrence{content: t.content}) {
				if rank > usualChoices {
					break
				}
				ours = ours || slices.ContainsFunc(x.standing(nil, new(choice.symbol(edn.Pos{}))), toldHere)
			}
		}
	}
	return ours, others
}

func (x *Expander) committedAbout(label string) []Fact {
	if len(x.stored) == 0 {
		return nil
	}
	return x.committed("", new(parsed(label)), nil)
}

// isRepeat reports whether all the facts of the transaction are told already, under the naming at hand.
func (x *Expander) isRepeat(rest remainder) bool {
	scope := Scope{Premises: committedOnly{x.Premises}}
	scope.open()
	trial := scope.NewExpander(Options{Source: x.source, Note: func(edn.Pos, string, ...any) {}})
	trial.tx = transaction{number: 1, surveyed: true, survey: x.tx.survey, naming: x.tx.naming}
	trial.tx.ids = map[string]*tempID{}
	for label, t := range x.tx.ids {
		trial.tx.ids[label] = new(*t)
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
