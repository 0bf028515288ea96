package chain

import "slices"

// Rules are removed in two steps, so that removing n rules of one relation reads its
// lists and its rows once and not n times.

// removeRule takes r out of service as of the next [Program.Unwire]. Its ID stays taken
// until a sweep, since supports that a rollback may restore still name it.
func (p *Program) removeRule(r *Rule) {
	if !r.removed {
		assign(p, &r.removed, true)
		p.version++
		p.removing = append(p.removing, r)
	}
}

// Unwire finishes the removal of rules, and tells gate of every node that they may have
// supported. It must come before any rule is added or run.
func (p *Program) Unwire(gate Gate) {
	const few = 8 // rules that are quicker to look for one by one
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
	scanned := map[*Relation]bool{}
	for _, r := range rules {
		switch {
		case scanned[r.Head]:
		case r.Kind == Genl && r.Reads[0].Len() < r.Head.Len():
			for row := range r.Reads[0].All() {
				if concluded, ok := r.Head.Find(r.Reads[0].Args(row)); ok && !gate.Audit(r.Head.Node(concluded)) {
					return
				}
			}
		default:
			scanned[r.Head] = true
			for row := range r.Head.All() {
				if !gate.Audit(r.Head.Node(row)) {
					return
				}
			}
		}
	}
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
