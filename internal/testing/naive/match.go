package naive

import "slices"

// A match is a binding of a conjunction's variables under which no item is false.
// In a failed match, the variables computed from a failure stay unbound.
type match struct {
	*bindings
	members    []literal // the sentences that its literals have matched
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
					extended = append(extended, match{bindings: next, members: append(slices.Clip(m.members), row.literal), unbelieved: unbelieved, supposing: supposing})
				}
			}
		}
		if partial = extended; len(partial) == 0 {
			return nil
		}
	}
	for _, s := range c.steps {
		partial = slices.Concat(mapped(partial, func(m match) []match { return s.extend(m, final) })...)
	}
	return partial
}

// extend returns the ways in which a match goes on past a step. It goes on past a failure, since a later false item outranks it.
func (s *step) extend(m match, final bounds) (found []match) {
	for _, result := range s.run(m, final) {
		next, ok := m, result != nothing
		if result == failed {
			next.failed = true
		} else if ok && s.result != nil {
			next.bindings, ok = m.unify(*s.result, result)
		}
		if ok {
			found = append(found, next)
		}
	}
	return found
}

// run returns what a step gives in a match, which is one result unless it has an each.
func (s *step) run(m match, final bounds) []term {
	isUnbound := func(name string) bool { return m.valueOf(term{text: name}) == failed }
	switch {
	case slices.ContainsFunc(s.inputs, isUnbound) || m.unbelieved && (s.op == "evaluate" || s.op == building):
		return []term{failed}
	case s.op == building:
		return []term{m.construct(*s.operands[0].value)}
	case s.goal != nil:
		return []term{s.guard(m, final)}
	case s.op != "evaluate":
		return []term{s.test(m)}
	}
	expr, ranges := s.expression()
	if ranges {
		return each(m.evaluate(expr))
	}
	return []term{m.evaluate(expr)}
}

func (s *step) test(m match) term {
	a, b := m.operand(s.operands[0]), m.operand(s.operands[1])
	if a == failed || b == failed {
		return failed
	}
	result := tests[s.op](a, b)
	if s.negated && result != failed {
		return truth(result == nothing)
	}
	return result
}

func (s *step) guard(m match, final bounds) term {
	sure, same := s.goal.between(m.bindings, final)
	switch {
	case s.op == "unknown" && (same || len(sure) > 0):
		return truth(len(sure) == 0)
	case !same:
		return failed
	case len(s.operands) == 0:
		return integer(len(sure))
	}
	values := mapped(sure, func(member match) term { return member.construct(*s.operands[0].value) })
	if slices.Contains(values, failed) {
		return failed
	}
	return aggregates[s.op](values)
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
