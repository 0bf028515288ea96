package naive

import "slices"

// A match is a binding of a conjunction's variables under which no item is false.
// In a failed match, the variables computed from a failure stay unbound.
type match struct {
	*bindings
	failed     bool
	unbelieved bool // one of its sentences is only possible
	supposing  bool // one is the sentence that its view supposes
}

// bounds are what guards read. For belief itself, all three are the beliefs.
type bounds struct {
	firm, possible view
	believed       view // nothing is computed from a sentence outside it
}

func agreed(v view) bounds { return bounds{v, v, v} }

func isTrue(m match) bool { return !m.failed }

func isFailed(m match) bool { return m.failed }

// matches extends start in every way. Literals read v, and guards read final.
func (c *conjunction) matches(start *bindings, v view, final bounds) []match {
	partial := []match{{bindings: start}}
	for _, l := range c.literals {
		rows := v.of(l.relation())
		var extended []match
		for _, m := range partial {
			for _, row := range rows {
				if next, ok := m.unifyLiteral(l, row.literal); ok {
					unbelieved, supposing := m.unbelieved || !final.believed.contains(v, row), m.supposing || row == v.supposed
					extended = append(extended, match{bindings: next, unbelieved: unbelieved, supposing: supposing})
				}
			}
		}
		if partial = extended; len(partial) == 0 {
			return nil
		}
	}
	var found []match
	for _, m := range partial {
		if m, ok := c.finish(m, final); ok {
			found = append(found, m)
		}
	}
	return found
}

// finish runs the steps. It goes on past a failure, since a later false item outranks it.
func (c *conjunction) finish(m match, final bounds) (_ match, ok bool) {
	for _, s := range c.steps {
		switch result := s.run(m, final); {
		case result == nothing:
			return m, false
		case result == failed:
			m.failed = true
		case s.result != nil:
			if m.bindings, ok = m.unify(*s.result, result); !ok {
				return m, false
			}
		}
	}
	return m, true
}

// members returns the sentences that a match of c consists of.
func (c *conjunction) members(m match) []literal { return mapped(c.literals, m.substitute) }

// run returns what a step gives in a match.
func (s *step) run(m match, final bounds) term {
	isUnbound := func(name string) bool { return m.valueOf(term{text: name}) == failed }
	switch {
	case slices.ContainsFunc(s.inputs, isUnbound) || s.op == "evaluate" && m.unbelieved:
		return failed
	case s.op == "evaluate":
		return m.evaluate(s.last())
	case s.goal == nil:
		return tests[s.op](m.valueOf(s.operands[0]), m.valueOf(s.operands[1]))
	}
	switch sure, same := s.goal.between(m.bindings, final); {
	case s.op == "unknown" && (same || len(sure) > 0):
		return truth(len(sure) == 0)
	case !same:
		return failed
	case len(s.operands) == 0:
		return integer(len(sure))
	default:
		return aggregates[s.op](mapped(sure, func(member match) term { return member.valueOf(s.operands[0]) }))
	}
}

// between returns the true matches of a goal among the firm sentences, and whether those are all its possible matches.
func (c *conjunction) between(b *bindings, final bounds) (sure []match, same bool) {
	sure = c.matches(b, final.firm, final)
	possible := len(sure)
	if final.possible != final.firm {
		possible = len(c.matches(b, final.possible, final))
	}
	sure = slices.DeleteFunc(sure, isFailed)
	return sure, len(sure) == possible
}
