package naive

import (
	"errors"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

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
func (c *conjunction) finish(m match, final bounds) (match, bool) {
	for _, s := range c.steps {
		switch next, holds, err := s.run(m, final); {
		case err != nil:
			m.failed = true
		case !holds:
			return match{}, false
		default:
			m.bindings = next
		}
	}
	return m, true
}

// members returns the sentences that a match of c consists of.
func (c *conjunction) members(m match) []literal {
	sentences := make([]literal, len(c.literals))
	for i, l := range c.literals {
		sentences[i] = m.substitute(l)
	}
	return sentences
}

// run reports whether the step holds, with its result bound; an error is a failure.
func (s *step) run(m match, final bounds) (next *bindings, holds bool, err error) {
	b := m.bindings
	for _, name := range s.inputs {
		if _, ok := b.resolve(term{text: name}); !ok {
			return nil, false, errFailed
		}
	}
	var result edn.Value
	switch {
	case s.op == "evaluate" && m.unbelieved:
		err = errFailed
	case s.op == "evaluate":
		result, err = evaluate(s.last(), b)
	case s.goal != nil:
		sure, same := s.goal.between(b, final)
		switch {
		case s.op == "unknown" && (same || len(sure) > 0):
			return b, len(sure) == 0, nil
		case !same:
			return nil, false, errFailed
		}
		result, err = s.aggregate(sure)
	default:
		left, _ := b.resolve(s.operands[0])
		right, _ := b.resolve(s.operands[1])
		holds, err = tests[s.op](left, right)
		return b, holds, err
	}
	if errors.Is(err, errNoValue) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	next, holds = b.unify(*s.result, newTerm(result))
	return next, holds, nil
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

func (s *step) aggregate(found []match) (edn.Value, error) {
	if len(s.operands) == 0 {
		return edn.NewInt(int64(len(found))), nil
	}
	values := make([]edn.Value, len(found))
	for i, m := range found {
		t, _ := m.resolve(s.operands[0])
		values[i] = *t.value
	}
	return aggregates[s.op](values)
}
