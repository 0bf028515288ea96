package settle

import (
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// A Registrar keeps what the engine does not. Of the sources that tell a premise, the engine
// has only the first of the strongest. A fact comes with its node, and a rule with [jtms.None].
type Registrar interface {
	// Retold hears of a form that tells what the engine has from another source.
	Retold(source relation.SourceID, f *rule.Form, n jtms.Node, was belief.Told)
	// Retracted hears of each retraction. If nothing was told, was has no strength.
	Retracted(source relation.SourceID, f *rule.Form, n jtms.Node, was belief.Told)
	// Others returns the tellings of a fact or rule that the engine does not have.
	Others(n jtms.Node, r *rule.Rule) []belief.Told
	// Renumber hears, between transactions, of the new node for each old one.
	Renumber(moved []jtms.Node)
}

// Register gives the engine its registrar, before anything is told.
func (e *Engine) Register(r Registrar) { e.edits.registrar, e.Beliefs.Premises.Others = r, r.Others }

func (e *editor) register(source relation.SourceID, f *rule.Form, n jtms.Node, was belief.Told) {
	switch {
	case e.registrar == nil:
	case f.Retract:
		e.registrar.Retracted(source, f, n, was)
	case was.Source != source:
		e.registrar.Retold(source, f, n, was)
	}
}
