package chain

// Rules that compute values in both directions can go on without end from a contradiction, which is just what a
// diagnosis is asked about. So the settle before one is provisional: it takes one step of each rule that computes.
// The trials take the rest, and stop at their first conflict.

import "github.com/tms/tms/internal/limit"

// putsOff reports whether a rule is to take no further step in this transaction.
func (c *Chainer) putsOff(r *Rule) bool {
	if r.steps.count != 1 || r.steps.transaction != c.Agenda.transaction || !limit.IsProvisional(c.Runner.Context()) {
		return false
	} else if !c.Agenda.Unfinished {
		Assign(&c.p.Undo, &c.Agenda.Unfinished, true)
	}
	return true
}

// Resume queues what provisional settles have put off.
func (a *Agenda) Resume() {
	if !a.Unfinished {
		return
	}
	Assign(&a.p.Undo, &a.Unfinished, false)
	for r := range a.p.Rules() {
		if !r.removed && r.Kind != Failure && r.Computes() {
			r.awaitsFullJoin, a.rejoined = true, append(a.rejoined, r)
			a.ruleTask(Joining, r.Strength, r)
		}
	}
}
