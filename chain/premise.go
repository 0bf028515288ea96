package chain

import (
	"iter"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// PremiseID numbers a [Premise]. The number of one that is retracted is used again.
type PremiseID uint32

// Premise is a told rule, nogood or declaration: the unit that users add, retract,
// name and see in a profile. It owns the compiled rules that carry it out.
type Premise struct {
	ID       PremiseID
	Sequence uint64 // later premises have greater numbers
	Strength jtms.Class
	Source   relation.SourceID
	Line     int32
	Column   int32

	Form *rule.Rule // a written rule; or a nogood, a schema or a choice of best values, which have no heads

	Declaration     rule.Declaration
	Subject, Object *Predicate // its first and last arguments
	Argument        int        // the column that inheritance moves, from 0

	Node  jtms.Node // the fact of a declaration, or the node of a written nogood
	Rules []*Rule

	*Counters // apart, since a profile may zero them while the premise is being copied
	busiest   busiest
	removed   bool
}

// Counters count the work of the writer's joins, whether or not it was kept.
type Counters struct {
	Tried int64 // rows examined
	Fired int64 // matches found
	New   int64 // beliefs that those added
}

// busiest is the join of a written rule or nogood that has examined the most rows at one go.
type busiest struct {
	order []*rule.Item
	work  uint64
}

// JoinOrder returns the written items in the order that the premise's busiest join took them.
func (pr *Premise) JoinOrder() []*rule.Item { return pr.busiest.order }

// Relocate gives a premise of p the place of another telling.
func (pr *Premise) Relocate(p *Program, told relation.Premise) {
	Assign(&p.Undo, &pr.Source, told.Source())
	Assign(&p.Undo, &pr.Line, told.Line())
	p.version = stamps.Add(1)
}

// Removed reports whether the transaction in progress has retracted the premise.
func (pr *Premise) Removed() bool { return pr.removed }

// IsNogood reports whether the premise is a written nogood.
func (pr *Premise) IsNogood() bool {
	return pr.HasBody() && len(pr.Form.Heads) == 0
}

// HasBody reports whether the premise is a written rule or nogood.
func (pr *Premise) HasBody() bool { return pr.Form != nil && pr.Form.Branches != nil }

// IsSchema reports whether the premise is a schema, which has no rules.
func (pr *Premise) IsSchema() bool { return pr.Form != nil && pr.Form.Schema != nil }

// Inherits reports whether the premise declares inheritance.
func (pr *Premise) Inherits() bool { return pr.Declaration.Definition().Inherits }

// Premises yields the rules, nogoods and declarations, [Program.Negation] first.
func (p *Program) Premises() iter.Seq[*Premise] {
	return seq.Filter(p.premises.all(), func(pr *Premise) bool { return !pr.removed })
}

// PremiseCount returns how many premises have numbers.
func (p *Program) PremiseCount() int { return p.premises.count }

// Premise returns the premise with a number, which may just have been removed, or nil.
func (p *Program) Premise(id PremiseID) *Premise { return p.premises.at(uint32(id)) }

// AddPremise adds a premise that has no rules yet.
func (p *Program) AddPremise(pr *Premise) {
	p.sequence++
	p.version = stamps.Add(1)
	pr.ID, pr.Sequence, pr.Counters = PremiseID(p.premises.add(pr)), p.sequence, new(Counters)
	if pr.Form != nil {
		return
	}
	p.Undo.OnRollback(pr.undoDeclaration)
	pr.Subject.Declarations = append(pr.Subject.Declarations, pr)
	if pr.Object != nil {
		pr.Object.mentions++
		pr.Object.carries = pr.Object.carries || pr.Inherits()
	}
}

// RemovePremise takes out a premise and its rules. [Chainer.Unwire] must follow.
func (p *Program) RemovePremise(pr *Premise) {
	Assign(&p.Undo, &pr.removed, true)
	p.version = stamps.Add(1)
	p.RemoveRules(pr)
	if pr.Form != nil {
		return
	}
	delist(&p.Undo, &pr.Subject.Declarations, pr)
	if pr.Object != nil {
		Assign(&p.Undo, &pr.Object.mentions, pr.Object.mentions-1)
	}
}

// RemoveRules takes out the rules of a premise. [Chainer.Unwire] must follow.
func (p *Program) RemoveRules(pr *Premise) {
	for _, r := range pr.Rules {
		p.removeRule(r)
	}
	Assign(&p.Undo, &pr.Rules, nil)
}

// FreePremise frees the number of a premise that a commit has removed for good, or that a rollback has taken back.
func (p *Program) FreePremise(pr *Premise) { p.premises.remove(uint32(pr.ID)) }
