package naive

import (
	"slices"
)

// findFailures records the failed matches of the rules and nogoods.
func (w *world) findFailures() {
	final := w.believed.all()
	for _, c := range append(mapped(w.rules, func(r rule) *conjunction { return r.body }), w.patterns...) {
		w.failures = append(w.failures, mapped(filtered(c.matches(nil, final, agreed(final)), isFailed), func(m match) []literal { return m.members })...)
	}
}

// findDoubt starts both bounds at the beliefs, and builds each again from the other until neither moves.
func (w *world) findDoubt() bounds {
	b := agreed(w.believed.all())
	for moved := len(w.nogoods)+len(w.failures) > 0; moved; {
		given := b
		b.firm, b.possible = w.firm(given), w.possible(given)
		moved = !b.firm.equal(given.firm.beliefs) || !b.possible.equal(given.possible.beliefs)
	}
	return b
}

func (w *world) firm(given bounds) view {
	return labelling{
		program: w.program, guards: given,
		excludes: func(s literal, c class) bool {
			return w.contested[s.String()] || w.completes(s, given.possible.from(c), &given)
		},
		undercuts:  func(t, s literal) bool { return w.isUndercut(t, s, given.possible) },
		bestValues: func(_ func(literal) bool, held *beliefs) []literal { return w.firmValues(given, held) },
	}.build()
}

func (w *world) possible(given bounds) view {
	return labelling{
		program: w.program, guards: given, takesFailures: true,
		excludes:   func(s literal, c class) bool { return !s.hasFailed() && w.isDefeated(s, c, given.firm.beliefs) },
		undercuts:  func(t, s literal) bool { return !s.hasFailed() && !t.hasFailed() && w.isUndercut(t, s, given.firm) },
		bestValues: func(func(literal) bool, *beliefs) []literal { return w.possibleValues(given) },
	}.build()
}

// build saturates every class. Its guards read what is given, so it needs no strata.
func (l labelling) build() view {
	l.held, l.offered = new(beliefs), set[string]{}
	for _, c := range l.classes {
		l.saturate(c, always)
	}
	return l.held.all()
}

// hasSureGuards reports whether the bounds agree on each guard of a true match.
func (w *world) hasSureGuards(c *conjunction, m match) bool {
	return !slices.ContainsFunc(c.guards(), func(s *step) bool {
		_, same := s.goal.between(m.bindings, w.doubt())
		return !same
	})
}
