package join

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// Runner runs joins for one goroutine, within a [Budget].
type Runner struct {
	Budget

	hosts *Hosts
	sink  Sink // nil for a reader
	side  relation.Side

	passedOver bool // a join has turned down a belief for its rank, or a blocker that has gone

	searched map[searchedList]elementIndex

	pool  workerPool
	spare []*Match
	found []jtms.Node
	text  []byte
}

// NewReader returns a runner that changes nothing but what is built by need. hosts may be nil.
func NewReader(s *relation.Store, limits limit.Limits, hosts *Hosts) *Runner {
	return &Runner{Budget: Budget{Values: s.Values.Overlay(), store: s, limits: limits}, hosts: hosts}
}

// NewWriter returns the runner of the store's writer. Its forward joins hand their conclusions to
// sink, and may be shared between so many goroutines.
func NewWriter(s *relation.Store, limits limit.Limits, hosts *Hosts, sink Sink, threads int) *Runner {
	return &Runner{Budget: Budget{Values: s.Values, store: s, limits: limits}, hosts: hosts, sink: sink, side: relation.Writer, pool: workerPool{threads: threads}}
}

// Begin readies the runner for work under ctx. A reader forgets the values that it has computed.
func (r *Runner) Begin(ctx context.Context) {
	r.ctx, r.err, r.held, r.searched = ctx, nil, 0, nil
	if r.sink == nil {
		r.Values.Reset()
	}
}

// Context returns that of its work.
func (r *Runner) Context() context.Context { return r.ctx }

// AsReader runs f, in which even the writer's runner leaves no trace on the plans and indexes of later writes.
func (r *Runner) AsReader(f func()) {
	defer func(side relation.Side) { r.side = side }(r.side)
	r.side = relation.Reader
	f()
}

// open returns a join of a query over the beliefs. Joins nest, so each has its own state.
func (r *Runner) open(q *Query, p purpose) *Match {
	var x *Match
	if last := len(r.spare) - 1; last >= 0 {
		x, r.spare = r.spare[last], r.spare[:last]
	} else {
		x = &Match{runner: r, net: &r.store.Net}
		x.bulk.Match = x
	}
	x.query, x.purpose, x.limit, x.trust, x.blockers = q, p, jtms.RankBelow(q.Floor), q.Floor, now
	x.enough, x.best, x.lenient, x.fired, x.plan = jtms.Out, jtms.Out, false, 0, nil
	x.regs = append(x.regs[:0], q.body.Regs...)
	for _, c := range q.body.foreign {
		x.regs[c.reg] = r.Values.Intern(c.value)
	}
	x.nodes = slices.Grow(x.nodes[:0], q.Literals())[:q.Literals()]
	x.reads = x.reads[:0]
	for _, t := range q.Tables {
		x.reads = append(x.reads, read{table: t, end: everyRow})
	}
	return x
}

func (r *Runner) close(x *Match) {
	if r.sink != nil {
		for i := range x.reads {
			x.reads[i].table.Probes += x.reads[i].probes
		}
	}
	x.visit, x.admit, x.assumed, x.folded, x.noHost = nil, nil, assumption{}, nil, false
	r.spare = append(r.spare, x)
}
