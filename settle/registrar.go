package settle

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A Registrar keeps what the engine does not. Of the sources that tell a premise, the engine
// has only the first of the strongest. A fact comes with its node, and a rule with [jtms.None].
type Registrar interface {
	// Retold hears of a form that tells what the engine has from another source.
	Retold(source relation.SourceID, f *rule.Form, n jtms.Node, was Told)
	// Retracted hears of each retraction. If nothing was told, was has no strength.
	Retracted(source relation.SourceID, f *rule.Form, n jtms.Node, was Told)
	// Others returns the tellings of a fact or rule that the engine does not have.
	Others(n jtms.Node, r *rule.Rule) []Told
}

// Register gives the engine its registrar, before anything is told.
func (e *Engine) Register(r Registrar) { e.edits.registrar = r }

// OtherTellings returns the tellings of a fact, or else of a rule, beside the one that counts.
func (e *Engine) OtherTellings(n jtms.Node, r *rule.Rule) []Told {
	if e.edits.registrar == nil {
		return nil
	}
	return e.edits.registrar.Others(n, r)
}

// ToldAt returns the source, strength and line of a fact, without the fact.
func ToldAt(p relation.Premise) Told {
	told := Told{p.Source(), rule.Form{Strength: p.Strength()}}
	told.Form.Pos.Line = p.Line()
	return told
}

func (e *editor) register(source relation.SourceID, f *rule.Form, n jtms.Node, was Told) {
	switch {
	case e.registrar == nil:
	case f.Retract:
		e.registrar.Retracted(source, f, n, was)
	case was.Source != source:
		e.registrar.Retold(source, f, n, was)
	}
}

// ToldFact returns the premise of a node that is told.
func (e *Engine) ToldFact(n jtms.Node) Told {
	told, _ := e.toldFact(e.Program.Locate(n))
	return told
}

// ToldMatches returns the told facts that match an atom with variables, or its denial.
func (e *Engine) ToldMatches(denied bool, atom *edn.Value) (matches []jtms.Node) {
	values, args := e.Program.Values, atom.Items[1:]
	rel := e.Program.FindRelation(values.Lookup(&atom.Items[0]), len(args), denied)
	if rel == nil {
		return nil
	}
	wanted := make([]value.ID, len(args))
	for i := range args {
		if wanted[i] = value.None; rule.IsGround(&args[i]) {
			if wanted[i] = values.Lookup(&args[i]); wanted[i] == value.None {
				return nil
			}
		}
	}
	for row := range rel.Premises() {
		fits := slices.EqualFunc(wanted, rel.Args(row), func(want, arg value.ID) bool { return want == value.None || want == arg })
		if n := rel.Node(row); fits && rule.Matches(atom, new(e.atom(n))) {
			matches = append(matches, n)
		}
	}
	return matches
}
