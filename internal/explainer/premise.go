package explainer

import (
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/jtms"
)

// Fact describes a told sentence, as explanations do.
func (x *Explainer) Fact(n jtms.Node) explain.Premise {
	return x.describe(leaf{fact: n, strength: x.Premises.Telling(n).Strength()})
}

// Rule describes a rule, a nogood or a declaration. It returns nil for the nogood of a sentence and its denial.
func (x *Explainer) Rule(pr *belief.Premise) *explain.Premise { return x.constraint(pr) }

// Diagnosable reports whether one of some beliefs is derived from defeasible facts, and none rests on a defeasible
// rule. They would then be :monotonic if those facts were, as a diagnosis supposes.
func (x *reader) Diagnosable(nodes ...jtms.Node) bool {
	assumed := x.leaves(jtms.Monotonic, nodes...)
	return slices.ContainsFunc(assumed, func(l leaf) bool { return l.depth > 0 }) &&
		!slices.ContainsFunc(assumed, func(l leaf) bool { return l.rule != nil })
}
