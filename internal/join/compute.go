package join

import (
	"errors"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/value"
)

type operation uint8

const (
	testing    operation = iota // test(left, right)
	evaluating                  // expr; with no out, it must be truthy
	folding                     // guard, computed on the spot
	recalling                   // guard, from its memo
)

// condition is an item that is computed, not matched. It gives a value, a failure,
// or nothing, which makes the match false.
type condition struct {
	op     operation
	item   *rule.Item
	inputs []Reg
	out    Reg
	binds  bool // it alone computes out; otherwise it tests out

	test        value.Test
	left, right Reg
	expr        expr
	guard       *Guard

	fallible  bool
	callsHost bool // so it runs last
}

type expr struct {
	fn   value.Func
	host string
	reg  Reg // when there is neither
	args []expr
}

// holds is what a condition that is true, and has no other result, gives.
const holds = ^value.ID(0)

// plain reports whether a condition reads nothing but its inputs, and calls nobody.
func (c *condition) plain() bool { return !c.callsHost && (c.op == testing || c.op == evaluating) }

// check runs a condition. A failure does not end the match: an item further on may
// still be false, and only a match with no false item is a failed one.
func (x *Match) check(s *step) int {
	c := s.cond
	if c.callsHost && x.noHost {
		return x.matched()
	}
	v, err := x.compute(c)
	failed := v == value.Failed
	if failed && errors.Is(err, value.ErrTooLarge) {
		x.runner.Stop(&limit.Error{Kind: limit.ValueBytes, Premise: x.query.Owner})
	}
	switch {
	case x.runner.err != nil:
		return halt
	case v == value.None || failed && !x.lenient:
		return onward
	}
	next := s.next
	switch {
	case c.out == NoReg:
	case failed && !c.binds:
		if s.assigns {
			next = s.orElse
		}
	case s.assigns:
		x.regs[c.out] = v
	case x.regs[c.out] != v:
		return onward
	}
	if !failed {
		return x.run(next)
	}
	outer := x.fault
	if x.failed++; x.failed == 1 || x.fault.Err == nil {
		x.fault = Fault{c.item, err}
	}
	resume := x.run(next)
	x.failed, x.fault = x.failed-1, outer
	return resume
}

// compute returns a condition's value: value.None if it is false, value.Failed if it fails.
func (x *Match) compute(c *condition) (value.ID, error) {
	for _, input := range c.inputs {
		if x.regs[input] == value.Failed {
			return value.Failed, nil
		}
	}
	values := x.runner.Values
	switch c.op {
	case testing:
		ok, err := values.Test(c.test, x.regs[c.left], x.regs[c.right])
		if err != nil {
			return value.Failed, err
		}
		if c.test >= value.Includes {
			_ = x.runner.Poll() // a long text may have taken any time; check sees the error
		}
		return truth(ok), nil
	case evaluating:
		v, err := x.evaluate(&c.expr)
		if c.out == NoReg && v != value.Failed {
			return truth(values.Truthy(v)), nil
		}
		return v, err
	case folding:
		return x.foldOnce(c.guard)
	}
	return c.guard.Memo.Recall(x.runner, x.nodes[0]), nil
}

func truth(ok bool) value.ID {
	if ok {
		return holds
	}
	return value.None
}

func (x *Match) evaluate(e *expr) (value.ID, error) {
	if e.reg != NoReg {
		return x.regs[e.reg], nil
	}
	base := len(x.stack)
	for i := range e.args {
		v, err := x.evaluate(&e.args[i])
		if v == value.Failed {
			x.stack = x.stack[:base]
			return v, err
		}
		x.stack = append(x.stack, v)
	}
	args := x.stack[base:]
	x.stack = x.stack[:base]
	if e.host != "" {
		return x.runner.call(e.host, args)
	}
	v, err := x.runner.Values.Apply(e.fn, args)
	if !v.Inline() {
		_ = x.runner.Poll() // a large value takes both time and memory
	}
	return v, err
}
