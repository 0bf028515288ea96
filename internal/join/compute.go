package join

import (
	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/store/value"
)

// holds is what a condition that is true, and has no other result, gives.
const holds = ^value.ID(0)

// check runs a condition.
func (x *Match) check(s *plan.Step) int {
	c := s.Cond
	if c.CallsHost && x.noHost {
		return x.matched()
	}
	if c.Op == plan.Ranging {
		return x.each(s)
	}
	v, err := x.compute(c)
	return x.accept(s, v, err)
}

// accept goes on with a condition's value. A failure does not end the match: an item further on may
// still be false, and only a match with no false item is a failed one.
func (x *Match) accept(s *plan.Step, v value.ID, err error) int {
	c, failed := s.Cond, v == value.Failed
	if failed {
		x.runner.StopAtLimit(err, x.query.Owner)
	}
	switch {
	case x.runner.err != nil:
		return halt
	case v == value.None || failed && !x.lenient:
		return onward
	}
	next := s.Next
	switch {
	case c.Out == NoReg:
	case failed && !c.Binds:
		if s.Assigns {
			next = s.OrElse
		}
	case s.Assigns:
		x.regs[c.Out] = v
	case x.regs[c.Out] != v:
		return onward
	}
	if !failed {
		return x.run(next)
	}
	outer := x.fault
	x.failed++
	if x.failed == 1 || x.fault.Err == nil {
		x.fault = Fault{c.Item, err}
	}
	resume := x.run(next)
	x.failed, x.fault = x.failed-1, outer
	return resume
}

// compute returns a condition's value: value.None if it is false, value.Failed if it fails.
func (x *Match) compute(c *plan.Condition) (value.ID, error) {
	for _, input := range c.Inputs {
		if x.regs[input] == value.Failed {
			return value.Failed, nil
		}
	}
	values := x.runner.Values
	switch c.Op {
	case plan.Testing:
		if c.Test.Primitive() {
			return verdict(values.Test(c.Test, x.regs[c.Left], x.regs[c.Right]))
		}
		if !builtin.Tests.Of(c.Test.Positive()).Quick {
			_ = x.runner.Poll() // a search of a long text takes time; check sees the error
		}
		return verdict(builtin.Holds(values, c.Test, x.regs[c.Left], x.regs[c.Right]))
	case plan.Unpacking:
		x.stack = x.stack[:0]
		for i := range c.Expr.Args {
			x.stack = append(x.stack, x.regs[c.Expr.Args[i].Reg])
		}
		return values.Apply(c.Expr.Fn, x.stack)
	case plan.Evaluating, plan.Ranging:
		v, err := x.evaluate(&c.Expr)
		if c.Out == NoReg && v != value.Failed {
			return truth(values.Truthy(v)), nil
		}
		return v, err
	case plan.Folding:
		return x.foldOnce(x.query.body.guard(c.Item))
	}
	return x.query.body.guard(c.Item).Memo.Recall(x.runner, x.nodes[0]), nil
}

func verdict(ok bool, err error) (value.ID, error) {
	if err != nil {
		return value.Failed, err
	}
	return truth(ok), nil
}

func truth(ok bool) value.ID {
	if ok {
		return holds
	}
	return value.None
}

func (x *Match) evaluate(e *plan.Expr) (value.ID, error) {
	if e.Reg != NoReg {
		return x.regs[e.Reg], nil
	}
	base := len(x.stack)
	for i := range e.Args {
		v, err := x.evaluate(&e.Args[i])
		if v == value.Failed {
			x.stack = x.stack[:base]
			return v, err
		}
		x.stack = append(x.stack, v)
	}
	args := x.stack[base:]
	x.stack = x.stack[:base]
	if e.Host != "" {
		return x.runner.call(e.Host, args)
	}
	if !e.Fn.Primitive() {
		v, err := builtin.Apply(x.runner.Values, e.Fn, args)
		_ = x.runner.Poll() // whatever the result, it may have taken both time and memory
		return v, err
	}
	v, err := x.runner.Values.Apply(e.Fn, args)
	if !v.Inline() {
		_ = x.runner.Poll() // a large value takes both time and memory
	}
	return v, err
}
