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

func (c *conjunction) isGuarded() bool {
	return slices.ContainsFunc(c.steps, func(s *step) bool { return s.goal != nil })
}

// guardedNodes returns the nodes that the guards of c read.
func (c *conjunction) guardedNodes() []node {
	var nodes []node
	for _, s := range c.steps {
		if s.goal != nil {
			nodes = append(nodes, s.goal.nodes()...)
		}
	}
	return nodes
}

// nodes returns the node of each literal of c.
func (c *conjunction) nodes() []node {
	nodes := make([]node, len(c.literals))
	for i, l := range c.literals {
		nodes[i] = l.node
	}
	return nodes
}

func parseBody(body edn.Value) ([]*conjunction, error) {
	var all []*conjunction
	for _, items := range branches(body) {
		c, err := parseConjunction(items, nil)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

func parseGoal(goal edn.Value, inputs []string) (*conjunction, error) {
	c, err := parseConjunction(conjuncts(goal), inputs)
	if err == nil && (c.isGuarded() || len(c.literals) == 0) {
		return nil, refuse(goal, "a goal needs a literal, and may hold no guard")
	}
	return c, err
}

func parseConjunction(items []edn.Value, inputs []string) (*conjunction, error) {
	c := &conjunction{bound: set[string]{}}
	c.bound.add(inputs...)
	var steps []*step
	for _, item := range items {
		if op, _ := split(item); isStep(op) {
			s, err := parseStep(item)
			if err != nil {
				return nil, err
			}
			steps = append(steps, s)
			continue
		}
		l, err := parseLiteral(item)
		if err != nil {
			return nil, err
		}
		c.literals = append(c.literals, l)
		c.bound.add(variablesOf(item)...)
	}

	// A guard's inputs are known only once it is known what the whole body binds.
	outer := maps.Clone(c.bound)
	for _, s := range steps {
		if s.result == nil || !s.result.isVariable() || c.bound[s.result.text] {
			continue
		}
		if outer[s.result.text] {
			return nil, refuse(s.form, "a variable is computed twice")
		}
		outer.add(s.result.text)
	}
	for _, s := range steps {
		if isGuard(s.op) {
			if err := s.parseGuard(outer); err != nil {
				return nil, err
			}
		}
	}
	return c, c.schedule(steps)
}

// parseStep parses all but a guard's goal, and takes every variable read as an input.
func parseStep(form edn.Value) (*step, error) {
	op, args := split(form)
	s := &step{form: form, op: op}
	if op == "evaluate" || aggregates[op] != nil {
		result, err := parseTerms(args[:min(1, len(args))])
		if err != nil || len(result) == 0 {
			return nil, refuse(form, "malformed")
		}
		s.result, args = &result[0], args[1:]
	}
	s.inputs = variablesOf(args...)

	var err error
	switch {
	case tests[op] != nil && len(args) == 2:
		s.operands, err = parseTerms(args)
	case op == "evaluate" && len(args) == 1:
		err = checkExpression(args[0])
	case aggregates[op] != nil && len(args) == 2:
		s.operands, err = parseTerms(args[:1])
	case (op == "unknown" || op == "agg/count") && len(args) == 1:
	default:
		err = refuse(form, "the wrong number of arguments")
	}
	return s, err
}

// last returns a guard's goal or an evaluate's expression, as written.
func (s *step) last() edn.Value { return s.form.Items[len(s.form.Items)-1] }

func (s *step) parseGuard(outer set[string]) (err error) {
	mentioned := slices.Clone(s.inputs)
	s.inputs = slices.DeleteFunc(s.inputs, func(name string) bool { return !outer[name] })
	if s.goal, err = parseGoal(s.last(), s.inputs); err != nil {
		return err
	}
	if !s.goal.bound.hasAll(mentioned) {
		return refuse(s.form, "an unbound variable")
	}
	return nil
}

func (c *conjunction) schedule(pending []*step) error {
	for len(pending) > 0 {
		i := slices.IndexFunc(pending, func(s *step) bool { return c.bound.hasAll(s.inputs) })
		if i < 0 {
			return refuse(pending[0].form, "an unbound variable")
		}
		if result := pending[i].result; result != nil && result.isVariable() {
			c.bound.add(result.text)
		}
		c.steps = append(c.steps, pending[i])
		pending = slices.Delete(pending, i, i+1)
	}
	return nil
}
