package cover

import (
	"context"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
	"github.com/tms/tms/internal/seq"
)

// formula is a SAT solver with a deadline. Nothing else here knows which solver.
type formula struct {
	ctx      context.Context
	deadline time.Time // or zero
	solver   *gini.Gini

	// premise, unless null, is a condition of every clause, and is always assumed. A formula that
	// may come to have no model needs one: the solver cannot be used after it has refuted its clauses.
	premise z.Lit

	counters map[z.Lit]*counter // behind the wishes that have a next bound
}

type outcome int

// The outcomes, numbered as the solver does.
const (
	unsatisfiable outcome = iota - 1
	unfinished
	satisfiable
)

// slice is how long the solver runs between two looks at the context.
const slice = 4 * time.Millisecond

func (f *formula) expired() bool {
	return f.ctx.Err() != nil || !f.deadline.IsZero() && !time.Now().Before(f.deadline)
}

func (f *formula) clause(lits ...z.Lit) {
	for _, m := range lits {
		f.solver.Add(m)
	}
	if f.premise != z.LitNull {
		f.solver.Add(f.premise.Not())
	}
	f.solver.Add(z.LitNull)
}

func (f *formula) try(assumptions ...z.Lit) outcome {
	for !f.expired() {
		if f.premise != z.LitNull {
			f.solver.Assume(f.premise)
		}
		f.solver.Assume(assumptions...)
		if result := outcome(f.solver.Try(slice)); result != unfinished {
			return result
		}
	}
	return unfinished
}

// core returns, ascending, some assumptions that have just been found unsatisfiable. It asks
// the solver for a core within a core, for as long as that gives a smaller one.
func (f *formula) core() []z.Lit {
	core := f.solver.Why(nil)
	for len(core) > 2 && f.try(core...) == unsatisfiable {
		smaller := f.solver.Why(nil)
		if len(smaller) >= len(core) {
			break
		}
		core = smaller
	}
	slices.Sort(core)
	return core
}

// among returns the test of whether a literal is one of some ascending ones.
func among(lits []z.Lit) func(z.Lit) bool {
	return func(m z.Lit) bool {
		_, in := slices.BinarySearch(lits, m)
		return in
	}
}

// relax returns the wishes that take the place of some of which one must fail: that no second does.
func (f *formula) relax(core []z.Lit) (wishes []z.Lit) {
	for _, wish := range core {
		if c := f.counters[wish]; c != nil && c.bound < len(c.inputs) {
			next := f.raise(c).Not()
			f.counters[next], wishes = c, append(wishes, next)
		}
	}
	if len(core) > 1 {
		c, one := f.atMostOne(negated(core))
		seq.Put(&f.counters, one, c)
		wishes = append(wishes, one)
	}
	return wishes
}

// some returns a literal that implies one of some others.
func (f *formula) some(lits []z.Lit) z.Lit {
	m := f.solver.Lit()
	f.clause(append(lits, m.Not())...)
	return m
}

// counter is a sequential counter (Sinz, 2005) that grows by one bound at a time.
type counter struct {
	inputs []z.Lit
	bound  int
	row    []z.Lit // row[i] is implied when bound of the first bound+i inputs hold
}

// raise adds one to the counter's bound, which must be below the number of inputs, and
// returns a literal that is implied when that many of them hold.
func (f *formula) raise(c *counter) z.Lit {
	row := make([]z.Lit, len(c.inputs)-c.bound)
	for i := range row {
		if row[i] = f.solver.Lit(); i > 0 {
			f.clause(row[i-1].Not(), row[i])
		}
		if input := c.inputs[c.bound+i]; c.bound == 0 {
			f.clause(input.Not(), row[i])
		} else {
			f.clause(input.Not(), c.row[i].Not(), row[i])
		}
	}
	c.row, c.bound = row, c.bound+1
	return row[len(row)-1]
}

// atMostOne returns a counter of two or more inputs, and a literal that lets at most one hold.
func (f *formula) atMostOne(inputs []z.Lit) (*counter, z.Lit) {
	c := &counter{inputs: inputs}
	f.raise(c)
	return c, f.raise(c).Not()
}

func negated(lits []z.Lit) []z.Lit { return seq.Map(lits, z.Lit.Not) }
