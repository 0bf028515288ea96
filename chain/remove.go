package chain

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/jtms"
)

// Rules are removed in two steps, so that removing n rules of one relation reads its
// lists and its rows once and not n times.

// removeRule takes r out of service as of the next [Runner.Unwire]. Its ID stays taken
// until a sweep, since supports that a rollback may restore still name it.
func (p *Program) removeRule(r *Rule) {
	if !r.removed {
		assign(p, &r.removed, true)
		p.version++
		p.removing, p.retired = append(p.removing, r), append(p.retired, r)
	}
}

// Retired returns the rules removed in this transaction.
func (p *Program) Retired() []*Rule { return p.retired }

// Unwire finishes the removal of rules, and tells the writer's gate of every node that they may have
// supported. It must come before any rule is added or run.
func (r *Runner) Unwire() {
	const few = 8 // rules that are quicker to look for one by one
	p := r.p
	rules := p.removing
	if p.removing = nil; len(rules) > few {
		weedRules := weeder(func(r *Rule) bool { return r.removed })
		weedTriggers := weeder(func(t Trigger) bool { return t.Rule.removed })
		for _, r := range rules {
			p.wire(r, weedRules, weedTriggers)
		}
	} else {
		for _, r := range rules {
			p.wire(r, delist, delist)
		}
	}
	spent := map[*Relation]float64{}
	for _, rl := range rules {
		if !r.audit(rl, spent) {
			return
		}
	}
}

// audit tells the gate of the nodes that a rule may support: those that it concludes now, until
// joining the removed rules of a relation has cost as much as going through all its rows.
// It returns false if there is no need to go on.
func (r *Runner) audit(rl *Rule, spent map[*Relation]float64) bool {
	head, rows := rl.Head, float64(rl.Head.Len())
	if spent[head] >= rows {
		return true
	}
	if spent[head] += rl.rerunCost(); spent[head] < rows {
		return r.All(rl, Search{Visit: func(x *Match) bool {
			n, _ := x.Conclusion()
			return n == jtms.None || r.gate.Audit(n)
		}})
	}
	spent[head] = rows
	for row := range head.All() {
		if !r.gate.Audit(head.Node(row)) {
			return false
		}
	}
	return true
}

// rerunCost estimates a full join of the rule, in rows of a relation gone through.
func (r *Rule) rerunCost() float64 {
	const probe, planning = 2 / invariants.Shrink, 256 / invariants.Shrink
	switch {
	case r.Kind == Genl:
		return probe * float64(r.Reads[0].Len())
	case r.Head.Len() <= planning || r.tolerant() || slices.ContainsFunc(r.body.conditions, func(c *condition) bool { return !c.plain() }):
		return math.Inf(1)
	}
	r.plans.forget(fromNothing)
	return planning + probe*r.bestPlan(fromNothing).cost
}

// weeder returns a stand-in for delist that takes all that has gone out of a list, the first time it meets that list.
func weeder[T any](gone func(T) bool) func(*Program, *[]T, T) {
	weeded := map[*[]T]bool{}
	return func(p *Program, list *[]T, _ T) {
		if !weeded[list] {
			weeded[list] = true
			assign(p, list, slices.DeleteFunc(slices.Clone(*list), gone))
		}
	}
}
