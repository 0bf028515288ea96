package settle

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/profile"
)

// edits is what a transaction has been told so far. Facts go straight into their
// relations as premises. Rules, nogoods and declarations wait for the settle, which
// needs only their net change.
type edits struct {
	count  int
	first  edit
	untold []Untold

	rules      []ruleEdit
	ruleByKey  map[string]int
	redeclared []declarationEdit

	recent recentRelations
	terms  []*edn.Value
	ids    []value.ID
}

// Place is where a form was told.
type Place struct {
	Source relation.SourceID
	edn.Pos
}

// edit names one form of a transaction for the profile, without printing it.
type edit struct {
	Place
	retract bool
	node    jtms.Node
	rule    *rule.Rule
}

type ruleEdit struct {
	key       string
	retracted bool           // what the engine has under the key is to go
	told      *chain.Premise // and this is to come, if not nil
}

type declarationEdit struct {
	node   jtms.Node
	kind   rule.Declaration
	column int32
}

// Untold is a retraction that changed nothing, since its premise was not told.
type Untold struct {
	Place
	Form edn.Value
	Fact bool
}

// Untold returns the transaction's retractions that changed nothing.
func (e *Engine) Untold() []Untold { return e.untold }

// recentRelations spares most facts the search for their relation.
type recentRelations [32]*chain.Relation

// Apply applies forms, none of them a settle, to the premises. It keeps no pointer into a fact.
func (e *Engine) Apply(source relation.SourceID, forms []rule.Form) error {
	const together = 256 // facts whose values are interned at once
	for len(forms) > 0 && e.writer.Err() == nil {
		f, n := &forms[0], 1
		if e.count == 0 {
			e.first = edit{Place: Place{source, f.Pos}, retract: f.Retract, rule: f.Rule}
		}
		switch {
		case f.Kind != rule.Fact:
			e.editRule(source, f)
		case f.Retract:
			e.retract(source, f)
		default:
			for n < min(len(forms), together) && forms[n].Kind == rule.Fact && !forms[n].Retract {
				n++
			}
			e.tell(source, forms[:n])
		}
		if e.count += n; !e.writer.Spend(8 * n) {
			return &StopError{Cause: e.writer.Err(), Place: Place{source, forms[n-1].Pos}}
		}
		forms = forms[n:]
	}
	return e.writer.Err()
}

func (e *Engine) tell(source relation.SourceID, facts []rule.Form) {
	terms := e.terms[:0]
	for i := range facts {
		for j := range facts[i].Atom.Items {
			terms = append(terms, &facts[i].Atom.Items[j])
		}
	}
	ids := slices.Grow(e.ids[:0], len(terms))[:len(terms)]
	e.Program.Values.InternAll(ids, terms)
	clear(terms)
	e.terms, e.ids = terms, ids
	for start, end := 0, 0; start < len(facts); start = end {
		// A run of facts of one relation is added at once, its arguments moved up over the names.
		name, width, denied := ids[0], len(facts[start].Atom.Items), facts[start].Denied
		args := ids[:0]
		for ; end < len(facts) && ids[0] == name && len(facts[end].Atom.Items) == width && facts[end].Denied == denied; end++ {
			args, ids = append(args, ids[1:width]...), ids[width:]
		}
		rel := e.relation(name, width-1, denied)
		rows, _ := e.addAll(rel, args, end-start)
		for i, row := range rows {
			f := &facts[start+i]
			e.Program.Tell(rel, row, relation.NewPremise(f.Strength, source, f.Pos.Line))
			e.note(f, rel.Node(row), start+i)
		}
	}
}

// addAll adds count rows to a relation. Its results are good until the next call.
func (e *Engine) addAll(rel *chain.Relation, args []value.ID, count int) (rows []relation.Row, added []bool) {
	e.offered, e.wasAdded = slices.Grow(e.offered[:0], count)[:count], slices.Grow(e.wasAdded[:0], count)[:count]
	rel.AddAll(args, e.offered, e.wasAdded)
	return e.offered, e.wasAdded
}

// note records what the rest of the engine needs to know of the i'th fact of a batch.
func (e *Engine) note(f *rule.Form, n jtms.Node, i int) {
	if f.Declaration != rule.NoDeclaration {
		e.redeclared = append(e.redeclared, declarationEdit{n, f.Declaration, f.Pos.Column})
	}
	if e.count+i == 0 {
		e.first.node = n
	}
}

func (e *Engine) relation(name value.ID, arity int, denied bool) *chain.Relation {
	slot := &e.recent[name%value.ID(len(e.recent))]
	if rel := *slot; rel == nil || rel.Predicate.Name != name || rel.Arity() != arity || rel.Denied != denied {
		*slot = e.Program.Relation(e.Program.Predicate(name), arity, denied)
	}
	return *slot
}

func (e *Engine) retract(source relation.SourceID, f *rule.Form) {
	n := e.Find(f.Denied, f.Atom)
	if n != jtms.None {
		if rel, row := e.Program.Locate(n); rel.Told(row).Strength() != jtms.Out {
			e.Program.Untell(rel, row)
			e.note(f, n, 0)
			return
		}
	}
	e.untold = append(e.untold, Untold{Place{source, f.Pos}, sentence(f.Denied, f.Atom.Clone()), true})
}

func (e *Engine) editRule(source relation.SourceID, f *rule.Form) {
	key := f.Rule.Key
	i, ok := e.ruleByKey[key]
	if !ok {
		if e.ruleByKey == nil {
			e.ruleByKey = map[string]int{}
		}
		i = len(e.rules)
		e.ruleByKey[key], e.rules = i, append(e.rules, ruleEdit{key: key})
	}
	change := &e.rules[i]
	current := change.told
	if current == nil && !change.retracted {
		current = e.written[key]
	}
	switch {
	case f.Retract && current == nil:
		e.untold = append(e.untold, Untold{Place{source, f.Pos}, f.Rule.Source, false})
	case f.Retract:
		change.retracted, change.told = true, nil
	case current == nil || f.Strength > current.Strength:
		change.retracted = true
		change.told = &chain.Premise{Form: f.Rule, Strength: f.Strength, Source: source, Line: f.Pos.Line, Column: f.Pos.Column}
	}
}

// clearEdits forgets the transaction's edits.
func (e *Engine) clearEdits() {
	e.count, e.first, e.untold, e.rules, e.ruleByKey, e.redeclared = 0, edit{}, nil, nil, nil, nil
}

// cause describes the transaction to the profiler.
func (e *Engine) cause() profile.Cause {
	if e.count == 0 {
		return profile.Cause{}
	}
	first := e.first
	cause := profile.Cause{Source: e.sources[first.Source], Line: int(first.Line), Edits: e.count}
	switch {
	case !e.profiler.WantsCause():
		return cause
	case first.rule != nil:
		cause.Form = first.rule.Source.String()
	case first.node != jtms.None:
		cause.Form = e.Text(first.node)
	default:
		return cause
	}
	if first.retract {
		cause.Form = "(retract " + cause.Form + ")"
	}
	return cause
}
