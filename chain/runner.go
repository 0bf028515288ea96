package chain

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Runner runs joins for one goroutine. Once it has been stopped, by its context or
// by a limit, every join ends early and what they found is incomplete: check
// [Runner.Err] before believing it.
type Runner struct {
	// Values is the program's table for the writer, and a private overlay for a reader.
	Values *value.Table

	p        *Program
	gate     Gate // nil for a reader
	question func(*Match) bool

	ctx     context.Context
	err     error
	work    uint64 // rows examined
	held    int    // rows that the caller keeps
	weighed weight

	passedOver bool // a join has turned down a belief for its rank, or a blocker that has gone

	crew  crew
	spare []*Match
	found []jtms.Node
	rules []*Rule
	text  []byte
}

// pollEvery rows take well under a millisecond.
const pollEvery = 1 << 11

// NewWriter returns the runner of the program's writer, which may share its joins between so many goroutines.
func (p *Program) NewWriter(gate Gate, threads int) *Runner {
	return &Runner{Values: p.Values, p: p, gate: gate, crew: crew{threads: threads}, question: func(x *Match) bool {
		n, r := x.Conclusion()
		return n == jtms.None || gate.Question(n, r)
	}}
}

// NewReader returns a runner that changes nothing but what is built by need.
func (p *Program) NewReader() *Runner { return &Runner{Values: p.Values.Overlay(), p: p} }

// Begin readies the runner for work under ctx. A reader forgets the values that it has computed.
func (r *Runner) Begin(ctx context.Context) {
	r.ctx, r.err, r.held = ctx, nil, 0
	if r.gate == nil {
		r.Values.Reset()
	}
}

// Err returns what stopped the runner, or nil.
func (r *Runner) Err() error { return r.err }

// Stop stops the runner, unless it is stopped already.
func (r *Runner) Stop(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Poll checks the context and the limits on size, and returns [Runner.Err].
func (r *Runner) Poll() error {
	if r.err == nil && r.ctx.Err() != nil {
		r.err = context.Cause(r.ctx)
	}
	r.weigh()
	return r.err
}

// Spend counts work done outside a join, polls now and then, and reports whether to go on.
func (r *Runner) Spend(work int) bool {
	before := r.work
	if r.work += uint64(work); r.work/pollEvery != before/pollEvery {
		return r.Poll() == nil
	}
	return r.err == nil
}

// Work returns how many rows the runner has examined.
func (r *Runner) Work() uint64 { return r.work }

// open returns a join of a rule over its beliefs. Joins nest, so each has its own state.
func (r *Runner) open(rl *Rule, p purpose) *Match {
	var x *Match
	if last := len(r.spare) - 1; last >= 0 {
		x, r.spare = r.spare[last], r.spare[:last]
	} else {
		x = &Match{runner: r, net: &r.p.Store.Net}
	}
	x.rule, x.purpose, x.limit, x.trust, x.blockers = rl, p, jtms.RankBelow(rl.Floor), rl.Floor, now
	x.enough, x.best, x.lenient, x.fired, x.plan = jtms.Out, jtms.Out, false, 0, nil
	x.regs = append(x.regs[:0], rl.regs...)
	for _, c := range rl.foreign {
		x.regs[c.reg] = r.Values.Intern(c.value)
	}
	x.nodes = slices.Grow(x.nodes[:0], rl.Literals())[:rl.Literals()]
	x.reads = x.reads[:0]
	for _, rel := range rl.Reads {
		x.reads = append(x.reads, read{rel: rel, end: everyRow})
	}
	return x
}

func (r *Runner) close(x *Match) {
	if r.gate != nil {
		for i := range x.reads {
			x.reads[i].rel.Probes += x.reads[i].probes
		}
	}
	x.visit, x.admit, x.ghost, x.folded, x.noHost = nil, nil, ghost{}, nil, false
	r.spare = append(r.spare, x)
}
