package naive

import (
	"maps"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// A conjunction is a goal, or one branch of a rule's body.
type conjunction struct {
	literals []literal
	steps    []*step     // each after the steps that compute its inputs
	bound    set[string] // the variables that a true match binds
}

// A step is an item that is not a literal: a test, an evaluate or a guard.
type step struct {
	form   edn.Value
	op     string
	inputs []string

	negated  bool         // of a test
	operands []term       // of a test; what a head builds; or the ?v of an aggregate, if it has one
	result   *term        // of an evaluate or an aggregate
	goal     *conjunction // of a guard
}

// building is the op of the step that builds an argument of a head. No source can spell it.
const building = ";build"

func isStep(item edn.Value) bool {
	op, _ := split(item)
	return op == "evaluate" || tests[op] != nil || isGuard(op) || isNegatedTest(item)
}

func isNegatedTest(item edn.Value) bool {
	op, args := split(item)
	if op != "not" || len(args) != 1 {
		return false
	}
	op, _ = split(args[0])
	return tests[op] != nil
}

// results returns the variables that a step binds or tests.
func (s *step) results() []string {
	if s.result == nil {
		return nil
	}
	return variablesOf(*s.result.value)
}

func isGuard(op string) bool { return op == "unknown" || aggregates[op] != nil }

func (c *conjunction) guards() []*step {
	return filtered(c.steps, func(s *step) bool { return s.goal != nil })
}

// guardedLiterals returns those that the guards of c read.
func (c *conjunction) guardedLiterals() []literal {
	return slices.Concat(mapped(c.guards(), func(s *step) []literal { return s.goal.literals })...)
}

// and returns c with one more step at its end.
func (c *conjunction) and(s *step) *conjunction {
	return &conjunction{c.literals, append(slices.Clip(c.steps), s), c.bound}
}

func parseBody(body edn.Value) []*conjunction {
	return mapped(branches(body), func(items []edn.Value) *conjunction { return parseConjunction(items, nil) })
}

func parseGoal(goal edn.Value, inputs []string) *conjunction {
	c := parseConjunction(conjuncts(goal), inputs)
	if len(c.guards()) > 0 || len(c.literals) == 0 {
		refuse(goal, "a goal needs a literal, and may hold no guard")
	}
	return c
}

func parseConjunction(items []edn.Value, inputs []string) *conjunction {
	c := &conjunction{bound: set[string]{}}
	c.bound.add(inputs...)
	var steps []*step
	for _, item := range items {
		if isStep(item) {
			steps = append(steps, parseStep(item))
		} else {
			c.literals = append(c.literals, parseLiteral(item))
			c.bound.add(variablesOf(item)...)
		}
	}

	// A guard's inputs are known only once it is known what the whole body binds.
	outer := maps.Clone(c.bound)
	for _, s := range steps {
		if slices.ContainsFunc(s.results(), func(name string) bool { return outer[name] && !c.bound[name] }) {
			refuse(s.form, "a variable is computed twice")
		}
		outer.add(s.results()...)
	}
	for _, s := range steps {
		if isGuard(s.op) {
			s.parseGuard(outer)
		}
	}
	c.schedule(steps)
	return c
}

// parseStep parses all but a guard's goal, and takes every variable read as an input.
func parseStep(form edn.Value) *step {
	op, args := split(form)
	if isNegatedTest(form) {
		s := parseStep(args[0])
		s.negated = true
		return s
	}
	s := &step{form: form, op: op}
	if (op == "evaluate" || aggregates[op] != nil) && len(args) > 0 {
		s.result, args = new(parseTerm(args[0])), args[1:]
	}
	s.inputs = variablesOf(args...)
	switch {
	case tests[op] != nil && len(args) == 2:
		s.operands = mapped(args, newTerm)
		for _, operand := range filtered(s.operands, func(t term) bool { return t.isPattern }) {
			checkExpression(*operand.value)
		}
	case op == "evaluate" && len(args) == 1:
		expr, _ := s.expression()
		checkExpression(expr)
	case aggregates[op] != nil && len(args) == 2:
		s.operands = mapped(args[:1], parseTerm)
	case (op == "unknown" || op == "agg/count") && len(args) == 1:
	default:
		refuse(form, "the wrong number of arguments")
	}
	return s
}

// last returns a guard's goal or an evaluate's expression, as written.
func (s *step) last() edn.Value { return s.form.Items[len(s.form.Items)-1] }

// expression returns that of an evaluate, and whether the step ranges over its elements.
func (s *step) expression() (_ edn.Value, ranges bool) {
	if name, args := split(s.last()); name == "each" && len(args) == 1 {
		return args[0], true
	}
	return s.last(), false
}

func (s *step) parseGuard(outer set[string]) {
	mentioned := slices.Clone(s.inputs)
	s.inputs = slices.DeleteFunc(s.inputs, func(name string) bool { return !outer[name] })
	s.goal = parseGoal(s.last(), s.inputs)
	if !s.goal.bound.hasAll(mentioned) {
		refuse(s.form, "an unbound variable")
	}
}

func (c *conjunction) schedule(pending []*step) {
	for len(pending) > 0 {
		i := slices.IndexFunc(pending, func(s *step) bool { return c.bound.hasAll(s.inputs) })
		if i < 0 {
			refuse(pending[0].form, "an unbound variable")
		}
		c.bound.add(pending[i].results()...)
		c.steps = append(c.steps, pending[i])
		pending = slices.Delete(pending, i, i+1)
	}
}
