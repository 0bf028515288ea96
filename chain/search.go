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

// Hold counts a row that the caller keeps, such as an answer, towards the limits on
// size, until the next [Runner.Begin].
func (r *Runner) Hold() { r.held++ }
