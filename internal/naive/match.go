package naive

import (
	"errors"
	"slices"

	"github.com/tms/tms/internal/edn"
)

// A match is a binding of a conjunction's variables under which no item is false.
// In a failed match, the variables computed from a failure stay unbound.
type match struct {
	*bindings
	failed bool
}

func isTrue(m match) bool { return !m.failed }

func isFailed(m match) bool { return m.failed }

// matches extends start in every way. Literals read v, and guards read final.
func (c *conjunction) matches(start *bindings, v, final view) []match {
	partial := []*bindings{start}
	for _, l := range c.literals {
		rows := v.of(l.relation())
		var extended []*bindings
		for _, b := range partial {
			for _, row := range rows {
				if next, ok := b.unifyLiteral(l, row.literal); ok {
					extended = append(extended, next)
				}
			}
		}
		if partial = extended; len(partial) == 0 {
			return nil
		}
	}
	var found []match
	for _, b := range partial {
		if m, ok := c.finish(b, final); ok {
			found = append(found, m)
		}
	}
	return found
}

// finish runs the steps. It goes on past a failure, since a later false item outranks it.
func (c *conjunction) finish(b *bindings, final view) (match, bool) {
	m := match{bindings: b}
	for _, s := range c.steps {
		switch next, holds, err := s.run(m.bindings, final); {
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
func (s *step) run(b *bindings, final view) (next *bindings, holds bool, err error) {
	for _, name := range s.inputs {
		if _, ok := b.resolve(term{text: name}); !ok {
			return nil, false, errFailed
		}
	}
	var result edn.Value
	switch {
	case s.op == "unknown":
		found := s.goal.matches(b, final, final)
		if len(found) > 0 && !slices.ContainsFunc(found, isTrue) {
			return nil, false, errFailed
		}
		return b, len(found) == 0, nil
	case s.op == "evaluate":
		result, err = evaluate(s.last(), b)
	case s.goal != nil:
		result, err = s.aggregate(s.goal.matches(b, final, final))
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

func (s *step) aggregate(found []match) (edn.Value, error) {
	if slices.ContainsFunc(found, isFailed) {
		return edn.Value{}, errFailed
	}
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
