package cover

import (
	"context"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
	"github.com/tms/tms/internal/seq"
)

// formula is a SAT solver with a deadline. Nothing else here knows which solver.
type formula struct {
	ctx      context.Context
	deadline time.Time
	solver   *gini.Gini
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

func (f *formula) expired() bool { return f.ctx.Err() != nil || !time.Now().Before(f.deadline) }

func (f *formula) clause(lits ...z.Lit) {
	for _, m := range lits {
		f.solver.Add(m)
	}
	f.solver.Add(z.LitNull)
}

func (f *formula) try(assumptions ...z.Lit) outcome {
	for !f.expired() {
		f.solver.Assume(assumptions...)
		if result := outcome(f.solver.Try(slice)); result != unfinished {
			return result
		}
	}
	return unfinished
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
