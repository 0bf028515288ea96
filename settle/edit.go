package settle

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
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

	registrar Registrar // may be nil

	own Batch // of the forms that come unpacked
	sorting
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

// together is how many facts have their values interned at once.
const together = 512

// Apply applies forms, none of them a settle, to the premises. It keeps no pointer into a fact.
func (e *Engine) Apply(source relation.SourceID, forms []rule.Form) error {
	defer e.own.Pack(nil)
	for some := range slices.Chunk(forms, together) {
		if err := e.ApplyRun(source, e.own.Pack(some)); err != nil {
			return err
		}
	}
	return e.writer.Err()
}

// ApplyRun is [Engine.Apply] for forms that are packed already.
func (e *Engine) ApplyRun(source relation.SourceID, r Run) error {
	b := r.batch
	for start := r.start; start < r.end && e.writer.Err() == nil; {
		f, end := &b.forms[start], start+1
		if e.count == 0 {
			e.first = edit{Place: Place{source, f.Pos}, retract: f.Retract, rule: f.Rule}
		}
		for isTelling(f) && end < min(r.end, start+together) && isTelling(&b.forms[end]) {
			end++
		}
		if e.isCold(b, start, end) {
			e.warm(b, start)
		}
		switch {
		case f.Kind != rule.Fact:
			e.editRule(source, f)
		case f.Retract:
			e.retract(source, b, start)
		default:
			e.tell(source, b, start, end)
		}
		if e.count += end - start; !e.writer.Spend(8 * (end - start)) {
			return &StopError{Cause: e.writer.Err(), Place: Place{source, b.forms[end-1].Pos}}
		}
		start = end
	}
	return e.writer.Err()
}

func isTelling(f *rule.Form) bool { return f.Kind == rule.Fact && !f.Retract }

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
	switch e.registerRule(source, f, current); {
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
