// Package settle keeps belief right as premises change. An [Engine] takes a
// transaction's edits, visits the levels that they leave work at, and then commits
// or rolls back:
//
//	e.Begin(ctx)
//	e.Apply(source, forms)   // any number of times; no belief moves yet
//	e.Settle()               // the outcome can be read now, as a what-if
//	e.Commit()               // or e.Rollback(), which must follow any error
//
// An engine has one writer or many readers. Its API is for package tms, and may change.
package settle

import (
	"context"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/profile"
)

// Options configure an [Engine]. The zero value works.
type Options struct {
	Limits     chain.Limits
	ValueBytes int // the limit on a computed value
	Threads    int // the most goroutines that may work on one settle; it changes no result
	Hosts      map[string]chain.HostFunc
}

// Engine is a knowledge base.
type Engine struct {
	// Program is for reading: only the engine changes it.
	Program *chain.Program

	net      *jtms.Network
	writer   *chain.Runner
	nogoods  *nogood.Finder
	doubts   *doubt.Doubts
	profiler *profile.Profiler // nil when off

	schema
	sources  []string
	sourceID map[string]relation.SourceID

	prepared           bool // so its next update is not to pay for the lists of dependents
	counts, keptCounts Counts
	swept              struct{ rows, others int } // the program's size when garbage was last collected

	edits
	settling
	checks checks
}

// Counts are running totals.
type Counts struct {
	Beliefs  int
	Defeated int
	Nogoods  int // matches that stand; several may have the same members
	Failures int // likewise
}

// New returns an empty engine.
func New(o Options) *Engine {
	var hosts *chain.Hosts
	if len(o.Hosts) > 0 {
		hosts = chain.NewHosts(o.Hosts)
	}
	p := chain.NewProgram(value.NewTable(o.ValueBytes), o.Limits, hosts)
	e := &Engine{Program: p, net: &p.Store.Net, sourceID: map[string]relation.SourceID{}}
	e.net.Parallel = o.Threads > 1
	e.writer = p.NewWriter((*gate)(e), o.Threads)
	e.nogoods = nogood.NewFinder(p, e.writer)
	e.doubts = doubt.New(p, e.nogoods, e.state)
	e.largeRegion, e.enter = largeRegion, e.enterLiteral
	e.written, e.declared = map[string]*chain.Premise{}, map[jtms.Node]*chain.Premise{}
	return e
}

// Counts returns the running totals.
func (e *Engine) Counts() Counts { return e.counts }

// Source returns the number of a source of premises, such as a file, by its name.
func (e *Engine) Source(name string) (relation.SourceID, error) {
	if last := len(e.sources) - 1; last >= 0 && e.sources[last] == name {
		return relation.SourceID(last), nil
	}
	id, ok := e.sourceID[name]
	if !ok {
		if len(e.sources) == relation.MaxSources {
			return 0, ErrTooManySources
		}
		id = relation.SourceID(len(e.sources))
		e.sourceID[name], e.sources = id, append(e.sources, name)
	}
	return id, nil
}

// SourceName returns the name of a source.
func (e *Engine) SourceName(id relation.SourceID) string { return e.sources[id] }

// Begin starts a transaction, whose work ctx can stop.
func (e *Engine) Begin(ctx context.Context) {
	e.writer.Begin(ctx)
	e.doubts.Begin(e.writer)
}

// Commit keeps a transaction that has settled.
func (e *Engine) Commit() {
	e.profiler.Enter(profile.Finish)
	e.doubts.Commit()
	e.Program.Commit()
	e.keptCounts = e.counts
	e.end(e.retired)
	e.profiler.Leave()
	e.endSettle()
}

// Rollback leaves the engine as it was at the last commit, whatever has happened since.
func (e *Engine) Rollback() {
	e.profiler.Enter(profile.Finish)
	e.doubts.Rollback()
	e.Program.Rollback()
	e.refile()
	e.counts, e.recent = e.keptCounts, recentRelations{}
	e.end(e.added)
	e.profiler.Leave()
	e.endSettle()
}

// end frees the premises that the transaction's outcome leaves unused.
func (e *Engine) end(unused []*chain.Premise) {
	for _, pr := range unused {
		e.profiler.Forget(profile.RuleID(pr.ID))
		e.Program.FreePremise(pr)
	}
	e.added, e.retired = nil, nil
	if e.collect(); e.prepared && !e.restarted {
		e.net.Link() // a transaction that adds much drops the lists
	}
	e.checks.kept(e)
}

// collect sweeps the program once it may hold as much garbage as a sweep must walk,
// so that the cost for each edit is constant.
func (e *Engine) collect() {
	const slack = 1 << 13
	rows, others := e.Program.Size()
	if e.swept.others == 0 && rows > 0 {
		e.swept.others = others // a first load has little garbage
	}
	if e.swept.rows = max(e.swept.rows, rows); others > 2*e.swept.others+rows/4+slack || 4*rows+slack < e.swept.rows {
		e.sweep()
	}
}

func (e *Engine) sweep() {
	e.doubts.Discard() // they hold values and rules that the sweep may free
	e.Program.Sweep()
	e.recent = recentRelations{}
	e.swept.rows, e.swept.others = e.Program.Size()
}

// Prepare builds what is otherwise built by need, so that the next update or
// question pays for none of it. It is for the writer, between transactions.
func (e *Engine) Prepare(ctx context.Context) error {
	e.prepared = true
	e.Program.Prepare()
	return e.TrackDoubt(ctx)
}
