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

	operands []term       // of a test; or the ?v of an aggregate, if it has one
	result   *term        // of an evaluate or an aggregate
	goal     *conjunction // of a guard
}

func isStep(op string) bool { return op == "evaluate" || tests[op] != nil || isGuard(op) }

func isGuard(op string) bool { return op == "unknown" || aggregates[op] != nil }

func (c *conjunction) guards() []*step {
	return filtered(c.steps, func(s *step) bool { return s.goal != nil })
}

// guardedNodes returns the nodes that the guards of c read.
func (c *conjunction) guardedNodes() []node {
	return slices.Concat(mapped(c.guards(), func(s *step) []node { return s.goal.nodes() })...)
}

// nodes returns the node of each literal of c.
func (c *conjunction) nodes() []node {
	return mapped(c.literals, func(l literal) node { return l.node })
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
		if op, _ := split(item); isStep(op) {
			steps = append(steps, parseStep(item))
		} else {
			c.literals = append(c.literals, parseLiteral(item))
			c.bound.add(variablesOf(item)...)
		}
	}

	// A guard's inputs are known only once it is known what the whole body binds.
	outer := maps.Clone(c.bound)
	for _, s := range steps {
		if s.result == nil || !s.result.isVariable() || c.bound[s.result.text] {
			continue
		}
		if outer[s.result.text] {
			refuse(s.form, "a variable is computed twice")
		}
		outer.add(s.result.text)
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
	s := &step{form: form, op: op}
	if (op == "evaluate" || aggregates[op] != nil) && len(args) > 0 {
		s.result, args = new(parseTerm(args[0])), args[1:]
	}
	s.inputs = variablesOf(args...)
	switch {
	case tests[op] != nil && len(args) == 2:
		s.operands = mapped(args, parseTerm)
	case op == "evaluate" && len(args) == 1:
		checkExpression(args[0])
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
		if result := pending[i].result; result != nil && result.isVariable() {
			c.bound.add(result.text)
		}
		c.steps = append(c.steps, pending[i])
		pending = slices.Delete(pending, i, i+1)
	}
}
