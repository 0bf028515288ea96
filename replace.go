package tms

// Replace reads the inputs once and looks each form up among the premises. One that stands
// as it is told only has its place brought up to date, and any other is applied. What the
// inputs never name is retracted at the end. So the settle sees the difference alone, and
// the rest costs one lookup for each form and one pass over the rows.

import (
	"cmp"
	"context"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// Replace makes the premises those that inputs leave, in one transaction, and returns the
// net change to belief. It costs the reading of the inputs, and a settle of what differs.
// An engine from [Open] refuses it; see [Input.Replacing].
func (e *Engine) Replace(ctx context.Context, inputs ...Input) (Outcome, error) {
	k := e.base
	if k.store != nil {
		return Outcome{}, refusef("an engine from Open shares its premises, so it cannot replace them all; use Transact or Load")
	}
	t, err := k.begin(ctx, plan{changes: true})
	if err != nil {
		return Outcome{}, err
	}
	defer t.end()
	r := newReplacer(t)
	r.intake.start(nil, inputs)
	if err := cmp.Or(k.newStream(ctx, inputs, &r.intake, false).drain(r, &r.faults), r.faults.err()); err != nil {
		return Outcome{}, err
	}
	if err := r.retractUnnamed(); err != nil {
		return Outcome{}, err
	}
	t.audited = r.intake.take()
	return r.annotate(t.finish())
}

// A replacer is the sink of a Replace. A premise is unnamed from the start of the transaction
// until a form names it, and to that form it must look as if it were not told.
type replacer struct {
	loader
	rules map[string]*chain.Premise  // the unnamed rules and nogoods, by key
	facts map[*chain.Relation][]bool // for each row, whether it is an unnamed fact
	forms []rule.Form
}

func newReplacer(t *txn) *replacer {
	r := &replacer{loader: loader{base: t.base, txn: t}, rules: map[string]*chain.Premise{}, facts: map[*chain.Relation][]bool{}}
	for pr := range t.engine.Program.Premises() {
		if pr.Form != nil {
			r.rules[pr.Form.Key] = pr
		}
	}
	for rel := range t.engine.Program.Relations() {
		if rel.Role != chain.Sentences {
			continue
		}
		var told []bool
		for row := range rel.All() {
			if rel.Told(row).Strength() != jtms.Out {
				told = append(append(told, make([]bool, int(row)-len(told))...), true)
			}
		}
		r.facts[rel] = told
	}
	return r
}

func (r *replacer) take(source string, run settle.Run) error {
	id, err := r.engine.Source(source)
	if err != nil {
		return inputError(source, err)
	}
	forms := run.Forms()
	r.forms = r.forms[:0]
	for i := range forms {
		f, name := &forms[i], r.nameRule
		if f.Kind == rule.Fact {
			name = r.nameFact
		}
		switch name(f, id) {
		case differs:
			r.forms = append(r.forms, *f, *f)
			r.forms[len(r.forms)-2].Retract = true
		case unrelated:
			r.forms = append(r.forms, *f)
		case stands:
		}
	}
	return r.txn.apply(source, r.forms)
}

// A likeness says how a form relates to the unnamed premises.
type likeness uint8

const (
	unrelated likeness = iota // it names none of them
	differs                   // it retracts one, or tells it in another way
	stands                    // it tells one as it is, and that now has the form's place
)

func (r *replacer) nameFact(f *rule.Form, source relation.SourceID) likeness {
	n := r.engine.Find(f.Denied, f.Atom)
	if n == jtms.None {
		return unrelated
	}
	rel, row := r.engine.Program.Locate(n)
	unnamed := r.facts[rel]
	if int(row) >= len(unnamed) || !unnamed[row] {
		return unrelated
	}
	if unnamed[row] = false; f.Retract || f.Strength != rel.Told(row).Strength() {
		return differs
	}
	if premise := relation.NewPremise(f.Strength, source, f.Pos.Line); premise != rel.Told(row) {
		rel.Tell(row, premise)
	}
	if f.Declaration != rule.NoDeclaration {
		r.move(r.engine.Declared(n), source, f.Pos)
	}
	return stands
}

func (r *replacer) nameRule(f *rule.Form, source relation.SourceID) likeness {
	pr := r.rules[f.Rule.Key]
	if pr == nil {
		return unrelated
	}
	delete(r.rules, f.Rule.Key)
	if f.Retract || f.Strength != pr.Strength || f.Rule.Name != pr.Form.Name || !edn.Equal(&f.Rule.Source, &pr.Form.Source) {
		return differs
	}
	r.move(pr, source, f.Pos)
	return stands
}

func (r *replacer) move(pr *chain.Premise, source relation.SourceID, to edn.Pos) {
	was, line, column := pr.Source, pr.Line, pr.Column
	pr.Source, pr.Line, pr.Column = source, to.Line, to.Column
	r.engine.Program.OnRollback(func() { pr.Source, pr.Line, pr.Column = was, line, column })
}

// retractUnnamed goes in the engine's order, and not that of the maps, so that runs repeat.
func (r *replacer) retractUnnamed() error {
	retract := func(f rule.Form) error {
		told, _ := r.engine.Premise(&f)
		told.Form.Retract = true
		return r.txn.apply(r.engine.SourceName(told.Source), []rule.Form{told.Form})
	}
	for pr := range r.engine.Program.Premises() {
		if pr.Form == nil || r.rules[pr.Form.Key] == nil {
			continue
		}
		if err := retract(rule.Form{Kind: rule.Implies, Rule: pr.Form}); err != nil {
			return err
		}
	}
	for rel := range r.engine.Program.Relations() {
		for row, unnamed := range r.facts[rel] {
			if !unnamed {
				continue
			}
			atom := new(r.engine.Sentence(rel.Node(relation.Row(row))))
			if rel.Denied {
				atom = &atom.Items[1]
			}
			if err := retract(rule.Form{Kind: rule.Fact, Denied: rel.Denied, Atom: atom}); err != nil {
				return err
			}
		}
	}
	return nil
}
