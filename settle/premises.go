package settle

import (
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// Told is a premise, as the form that would tell it again. It shares nothing mutable with the engine.
type Told struct {
	Source relation.SourceID
	Form   rule.Form
}

// Premises yields every premise, rules first. Rules and nogoods are as of the last settle.
func (e *Engine) Premises() iter.Seq[Told] {
	return func(yield func(Told) bool) {
		for pr := range e.Program.Premises() {
			if pr.Form != nil && e.Rules.Written(pr.Form.Key) == pr && !yield(toldRule(pr)) {
				return
			}
		}
		for rel, row := range e.rowsOf(chain.Sentences) {
			if told, ok := e.toldFact(rel, row); ok && !yield(told) {
				return
			}
		}
	}
}

// Premise returns the premise that a form would tell or retract, if it is among [Engine.Premises].
func (e *Engine) Premise(f *rule.Form) (Told, bool) {
	if f.Kind != rule.Fact {
		if pr := e.Rules.Written(f.Rule.Key); pr != nil {
			return toldRule(pr), true
		}
	} else if n := e.Find(f.Denied, f.Atom); n != jtms.None {
		return e.toldFact(e.Program.Locate(n))
	}
	return Told{}, false
}

// Sources returns the name of each source, by its number.
func (e *Engine) Sources() []string { return e.sources }

func toldRule(pr *chain.Premise) Told {
	f := rule.Form{Kind: rule.Implies, Strength: pr.Strength, Pos: place(pr).Pos, Rule: pr.Form}
	if pr.IsNogood() {
		f.Kind = rule.Nogood
	} else if pr.IsSchema() {
		f.Kind = rule.Schema
	}
	return Told{pr.Source, f}
}

func (e *Engine) toldFact(rel *chain.Relation, row relation.Row) (Told, bool) {
	told := rel.Told(row)
	if told.Strength() == jtms.Out {
		return Told{}, false
	}
	atom := new(e.Sentence(rel.Node(row)))
	if rel.Denied {
		atom = &atom.Items[1]
	}
	return Told{told.Source(), rule.Form{
		Kind: rule.Fact, Strength: told.Strength(), Pos: edn.Pos{Line: told.Line()},
		Denied: rel.Denied, Atom: atom, Declaration: rule.DeclarationOf(atom.Items[0].Text),
	}}, true
}
