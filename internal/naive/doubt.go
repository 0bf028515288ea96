package naive

import "slices"

// findFailures records the failed matches and the incomplete nodes, and returns
// the nodes whose beliefs below :monotonic are exposed.
func (w *world) findFailures() set[node] {
	final := w.believed.all()
	fails := func(c *conjunction) bool {
		failed := slices.DeleteFunc(c.matches(nil, final, final), isTrue)
		for _, m := range failed {
			w.failures = append(w.failures, c.members(m))
		}
		return len(failed) > 0
	}

	var heads []node
	for _, r := range w.rules {
		if fails(r.body) {
			heads = append(heads, r.head.node)
		}
	}
	w.incomplete = spread(heads, w.successors)

	exposed := set[node]{}
	for n := range w.incomplete {
		exposed.add(w.rivals(n)...)
	}
	for _, goal := range w.patterns {
		if fails(goal) {
			exposed.add(w.withSpecialisations(goal.nodes())...)
		}
	}
	return exposed
}

// findFirm proves the beliefs again, using nothing contested or exposed. What it
// cannot reach that way is doubtful.
func (w *world) findFirm(exposed set[node]) {
	for changed := true; changed; {
		changed = false
		for _, s := range w.firmConclusions() {
			text := s.String()
			b := w.believed.byText[text]
			if b != nil && !w.contested[text] && (b.class == monotonic || !exposed[b.node]) {
				changed = w.firm.add(s, b.class) || changed
			}
		}
	}
}

// firmConclusions returns what follows beyond doubt, in one step, from the firm beliefs.
func (w *world) firmConclusions() []conclusion {
	firm, final := w.firm.all(), w.believed.all()
	found := slices.Concat(w.told(byDefault), w.implied(firm))
	for _, r := range w.rules {
		for _, m := range r.body.matches(nil, firm, final) {
			if !m.failed && w.hasFirmGuards(r.body, m) {
				found = append(found, conclusion{literal: m.substitute(r.head)})
			}
		}
	}
	for _, s := range w.claims(firm) {
		isMonotonic := w.believed.byText[s.String()].claim == monotonic
		isGuardFirm := !w.readsIncomplete(w.inheritanceGuards(s.node))
		for _, t := range w.heirs(s.literal, firm) {
			isStrict := isMonotonic && w.isAtOrBelow(t, s.literal, w.firm.from(monotonic))
			if isStrict || isGuardFirm && !w.isUndercut(t, s.literal) {
				found = append(found, conclusion{t, byInheritance})
			}
		}
	}
	return found
}

func (w *world) readsIncomplete(nodes []node) bool {
	return slices.ContainsFunc(nodes, func(n node) bool { return w.incomplete[n] })
}

// hasFirmGuards reports whether no guard of c reads an incomplete node, and its
// aggregates range over firm beliefs only.
func (w *world) hasFirmGuards(c *conjunction, m match) bool {
	final := w.believed.all()
	for _, s := range c.steps {
		if aggregates[s.op] == nil {
			continue
		}
		for _, member := range s.goal.matches(m.bindings, final, final) {
			if !w.firm.all().hasAll(s.goal.members(member)) {
				return false
			}
		}
	}
	return !w.readsIncomplete(c.guardedNodes())
}
