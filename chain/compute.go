package chain

import (
	"errors"

	"github.com/tms/tms/internal/store/value"
)

// holds is what a condition that is true, and has no other result, gives.
const holds = ^value.ID(0)

// plain reports whether a condition reads nothing but its inputs, and calls nobody.
func (c *condition) plain() bool { return !c.costly && (c.op == testing || c.op == evaluating) }

// check runs a condition. A failure does not end the match: an item further on may
// still be false, and only a match with no false item is a failed one.
func (x *Match) check(s *step) int {
	c := s.cond
	if c.costly && x.noHost {
		return x.matched()
	}
	v, err := x.compute(c)
	failed := v == value.Failed
	if failed && errors.Is(err, value.ErrTooLarge) {
		x.runner.Stop(&LimitError{Limit: ValueBytes, Premise: x.rule.Premise})
	}
	switch {
	case x.runner.err != nil:
		return halt
	case v == value.None || failed && !x.lenient:
		return onward
	}
	next := s.next
	switch {
	case c.out == noReg:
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
		if c.out == noReg && v != value.Failed {
			return truth(values.Truthy(v)), nil
		}
		return v, err
	case folding:
		return x.foldOnce(c.guard)
	}
	return c.guard.recall(x), nil
}

func truth(ok bool) value.ID {
	if ok {
		return holds
	}
	return value.None
}

func (x *Match) evaluate(e *expr) (value.ID, error) {
	if e.reg != noReg {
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
