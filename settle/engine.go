// Package settle keeps belief right as premises change. An [Engine] takes a
// transaction's edits, visits the levels that they leave work at, and then commits
// or rolls back:
//
//	e.Begin(ctx)
//	e.Apply(source, forms)   // any number of times; no belief moves yet
//	e.Settle()               // the outcome can be read now, as a what-if
//	e.Commit()               // or e.Rollback(), which must follow any error
//
// An engine has one writer or many readers. Its API is for this module's other packages, and may change.
package settle

import (
	"context"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/best"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/profile"
)

// Options configure an [Engine]. The zero value works.
type Options struct {
	Limits  limit.Limits
	Values  edn.Limits          // on a computed value
	Threads int                 // the most goroutines that may work on one settle; it changes no result
	Without tuning.Optimisation // switched off; it changes no belief
	Hosts   map[string]join.HostFunc
}

// Engine is a knowledge base.
type Engine struct {
	// Beliefs is how to read it.
	Beliefs *belief.Base
	// PutOffSweeps leaves it to the caller to call [Engine.Sweep], once a transaction has set SweepDue.
	PutOffSweeps, SweepDue bool
	// PutOffDoubt is for a layer that may be absorbed without being read. Its transactions then have
	// the doubts below built only if someone has asked about doubt, there or in another layer.
	PutOffDoubt bool

	core
	gate       gate
	withdrawer withdrawer
	edits      editor
	loop

	sources    slab.Shelf[string]
	sourceID   keymap.Layered[string, relation.SourceID]
	threads    int
	profiled   **Engine // the engine whose rules the profiler describes
	aside      aside
	briefUntil uint64 // the work after which the transaction is no longer brief

	prepared bool // so its next update is not to pay for the lists of dependents
	checks   checks
}

// core is what the parts of an engine all work on.
type core struct {
	// Only the engine changes Program and Rules.
	Program *chain.Program
	Rules   *lower.Installer

	net      *jtms.Network
	chainer  *chain.Chainer
	writer   *join.Runner
	chooser  *best.Chooser
	nogoods  *nogood.Finder
	doubts   *doubt.Doubts
	profiler *profile.Profiler // nil when off
	lookout  *nogood.Lookout   // nil but in a trial

	counts, keptCounts belief.Counts
}

// tally adds n beliefs of a relation with some role to the running totals.
func tally(c *belief.Counts, role chain.Role, n int) {
	switch role {
	case chain.Sentences:
		c.Beliefs += n
	case chain.Nogoods:
		c.Nogoods += n
	case chain.Failures:
		c.Failures += n
	}
}

// New returns an empty engine.
func New(o Options) *Engine {
	var hosts *join.Hosts
	if len(o.Hosts) > 0 {
		hosts = join.NewHosts(o.Hosts)
	}
	p := chain.NewProgram(value.NewTable(o.Values), o.Limits, hosts)
	p.Store.Net.Parallel, p.Store.Switches.Off = o.Threads > 1, o.Without
	return assemble(p, o.Threads)
}

// assemble returns the engine of a program.
func assemble(p *chain.Program, threads int) *Engine {
	e := &Engine{core: core{Program: p, net: &p.Store.Net}, threads: threads}
	e.edits.core, e.withdrawer, e.gate = &e.core, withdrawer{core: &e.core, large: isLarge}, gate{core: &e.core, withdrawer: &e.withdrawer}
	e.chainer = chain.NewChainer(p, &e.gate, threads)
	e.writer, e.Rules, e.enter = e.chainer.Runner, lower.NewInstaller(p, e.chainer), e.enterLiteral
	e.writer.Check = e.check
	e.chooser = best.NewChooser(p, e.chainer, choices{&e.gate})
	e.nogoods = nogood.NewFinder(p, e.writer)
	e.doubts = doubt.New(p, e.nogoods, e.state)
	e.Beliefs = belief.NewBase(p, e.Rules, e.doubts, &e.counts, &e.sources)
	e.edits.layouts, e.edits.premises = &e.Beliefs.Premises.Layouts, &e.Beliefs.Premises
	return e
}

func (e *Engine) state() doubt.State {
	return doubt.State{Troubled: e.counts.Troubled(), Defeats: e.counts.Defeated > 0, Pending: e.settled, PutOff: e.PutOffDoubt}
}

// Source returns the number of a source of premises, such as a file, by its name.
func (e *Engine) Source(name string) (relation.SourceID, error) {
	if last := e.sources.Len() - 1; last >= 0 && e.sources.At(uint32(last)) == name {
		return relation.SourceID(last), nil
	}
	id, ok := e.sourceID.Get(name)
	if !ok {
		if e.sources.Len() == relation.MaxSources {
			return 0, ErrTooManySources
		}
		id = relation.SourceID(e.sources.Len())
		e.sources.Append(name)
		e.sourceID.Set(name, id)
	}
	return id, nil
}

// SourceName returns the name of a source.
func (e *Engine) SourceName(id relation.SourceID) string { return e.sources.At(uint32(id)) }

// Begin starts a transaction, whose work ctx can stop.
func (e *Engine) Begin(ctx context.Context) {
	e.writer.Begin(ctx)
	e.doubts.Begin(e.writer)
}

// Commit keeps a transaction that has settled.
func (e *Engine) Commit() {
	e.profiler.Enter(profile.Finish)
	e.Program.Store.GiveWay = nil
	e.doubts.Commit()
	e.chainer.Agenda.End()
	e.Program.Commit()
	e.keptCounts = e.counts
	e.end(true)
}

// Rollback leaves the engine as it was at the last commit, whatever has happened since.
func (e *Engine) Rollback() {
	e.profiler.Enter(profile.Finish)
	e.Program.Store.GiveWay = nil
	e.doubts.Rollback()
	e.chainer.Agenda.End()
	e.Program.Rollback()
	e.counts, e.edits.recent = e.keptCounts, recentRelations{}
	e.end(false)
}

// end frees what the transaction's outcome leaves unused, and closes its spans.
func (e *Engine) end(committed bool) {
	for _, pr := range e.Rules.End(committed) {
		e.aside.forget(pr, e.profiler)
		e.Program.FreePremise(pr)
	}
	e.Beliefs.Premises.Contexts.End(committed)
	if e.SweepDue = !e.Program.Store.Layered() && e.Program.Garbage.Due(); e.SweepDue && !e.PutOffSweeps {
		e.Sweep()
	}
	if e.prepared && !e.withdrawer.restarted && !e.Program.Store.Layered() {
		e.net.Link() // a transaction that adds much drops the lists
	}
	e.checks.kept(e)
	e.profiler.Leave()
	if e.settled {
		e.profiler.EndSettle(e.region, e.passes, e.cause)
	}
	e.settled = false
	e.edits.clear()
}

// Sweep frees the values, relations and rules that nothing needs. It takes a pass over all the rows,
// and is for between transactions. It is not for a layer.
func (e *Engine) Sweep() {
	e.SweepDue = false
	e.doubts.Discard() // they hold values and rules that the sweep may free
	e.Program.Garbage.Sweep()
	e.edits.recent = recentRelations{}
}

// Prepare builds what is otherwise built by need, so that the next update or
// question pays for none of it. It is for the writer, between transactions.
func (e *Engine) Prepare(ctx context.Context) error {
	e.prepared = true
	e.Program.Prepare()
	return e.TrackDoubt(ctx)
}

// Prepared reports whether the lists of dependents are ready for the next update.
func (e *Engine) Prepared() bool { return e.net.Prepared() }

// TrackDoubt builds the doubts, which [belief.Base.Changes] needs from before its
// transaction. It is for the writer, between transactions.
func (e *Engine) TrackDoubt(ctx context.Context) error {
	e.writer.Begin(ctx)
	return e.doubts.Ensure(e.writer)
}
