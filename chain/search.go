package chain

import "github.com/tms/tms/internal/rule"

// Folded visits the matches, failed ones too, of the goal of one of a query's guards,
// for the inputs that x has bound.
func (x *Match) Folded(guard *rule.Item, visit func(*Match) bool) {
	for _, c := range x.rule.body.conditions {
		if c.op == folding && c.item == guard {
			c.guard.matches(x.runner, x.regs, visit)
		}
	}
}

// Hold counts a row that the caller keeps, such as an answer, until the next
// [Runner.Begin]. Such rows are bounded as beliefs are, and apart from them.
func (r *Runner) Hold() { r.held++ }

// Used reports whether some rule reads or concludes the relation.
func (rel *Relation) Used() bool { return rel.uses > 0 }
