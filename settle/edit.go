package settle

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// editor applies a transaction's forms to the premises. Facts go straight into their
// relations as premises. Rules, nogoods and declarations wait for the settle, which
// needs only their net change.
type editor struct {
	*core

	count  int
	first  edit
	untold []Untold

	registrar Registrar // may be nil
	layouts   *belief.Layouts
	premises  *belief.Premises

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

// Untold is a retraction that changed nothing, since its premise was not told.
type Untold struct {
	Place
	Form edn.Value
	Fact bool

	Statement *rule.Statement // if it is of a context
}

// Untold returns the transaction's retractions that changed nothing.
func (e *Engine) Untold() []Untold { return e.edits.untold }

// together is how many facts have their values interned at once.
const together = 512

// Apply applies forms, none of them a settle, to the premises. It keeps no pointer into a fact.
func (e *Engine) Apply(source relation.SourceID, forms []rule.Form) error {
	defer e.edits.own.Pack(nil)
	for some := range slices.Chunk(forms, together) {
		if err := e.ApplyRun(source, e.edits.own.Pack(some)); err != nil {
			return err
		}
	}
	return e.writer.Err()
}

// ApplyRun is [Engine.Apply] for forms that are packed already.
func (e *Engine) ApplyRun(source relation.SourceID, r Run) error { return e.edits.apply(source, r) }

func (e *editor) apply(source relation.SourceID, r Run) error {
	b := r.batch
	for start := r.start; start < r.end && e.writer.Err() == nil; {
		f, end := &b.forms[start], start+1
		if e.count == 0 {
			e.first = edit{Place: Place{source, f.Pos}, retract: f.Retract, rule: f.Rule}
		}
		for isTelling(f) && end < min(r.end, start+together) && isTelling(&b.forms[end]) {
			end++
		}
		if e.paysToPrefetch(b, start, end) {
			e.prefetch(b, start)
		}
		switch {
		case f.Kind == rule.Contextual:
			e.editContext(source, f)
			for _, l := range b.layoutsOf(start, end) {
				e.premises.Contexts.LayOut(source, f, l.Layout)
			}
		case f.Kind != rule.Fact:
			e.editRule(source, f)
		case f.Retract:
			e.retract(source, b, start)
		default:
			e.tell(source, b, start, end)
			e.premises.Contexts.NoteFacts(b.forms[start:end])
		}
		if e.count += end - start; !e.writer.Spend(8 * (end - start)) {
			return &StopError{Cause: e.writer.Err(), Place: Place{source, b.forms[end-1].Pos}}
		}
		start = end
	}
	return e.writer.Err()
}

func isTelling(f *rule.Form) bool { return f.Kind == rule.Fact && !f.Retract }

func (e *editor) editRule(source relation.SourceID, f *rule.Form) {
	if was := e.Rules.Edit(source, f); was != nil {
		e.register(source, f, jtms.None, belief.ToldRule(was))
	} else if f.Retract {
		e.register(source, f, jtms.None, belief.Told{})
		e.untold = append(e.untold, Untold{Place: Place{source, f.Pos}, Form: f.Rule.Source})
	}
}

func (e *editor) editContext(source relation.SourceID, f *rule.Form) {
	if was := e.premises.Contexts.Edit(source, e.premises.SourceName(source), f); was != nil {
		e.register(source, f, jtms.None, belief.ToldIn(was))
	} else if f.Retract {
		e.register(source, f, jtms.None, belief.Told{})
		e.untold = append(e.untold, Untold{Place: Place{source, f.Pos}, Form: f.Statement().Value(), Statement: f.Statement()})
	}
}

// clear forgets the transaction's edits.
func (e *editor) clear() { e.count, e.first, e.untold = 0, edit{}, nil }
