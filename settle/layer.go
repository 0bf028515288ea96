package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// An engine can be a layer over another: it then holds only the rows, labels and index entries that differ,
// and a transaction in it costs what it changes. The engine below must not change while the layer is used. It
// may be read, and may have any number of layers, each for a goroutine of its own.
//
//	layer := e.Copy(nil); layer.Lay(e)     a layer
//	e.Absorb(layer)                        folds it in again, if it has changed no rule
//	f := layer.Copy(e); f.Absorb(layer)    or whatever it has changed; f takes the place of e
//	f := e.Copy(nil); f.Absorb(e)          a copy that shares nothing
//
// Each reads an engine that is between transactions. Copy and Lay also take one that has settled, as if committed.

// Copy returns an engine with the rules of e. It takes over the data of another engine, whose rules e's have
// grown from, and which may be read until the copy changes. If that is nil, it has no data yet.
func (e *Engine) Copy(data *Engine) *Engine {
	var taken *chain.Program
	if data != nil {
		taken = data.Program
	}
	copier := chain.Copy(e.Program, taken)
	c := assemble(copier.To, e.threads)
	c.Rules.Copy(e.Rules, copier)
	if c.prepared = e.prepared; data != nil {
		c.sources, c.sourceID, c.Beliefs.Premises.Layouts.Of = data.sources, data.sourceID, data.Beliefs.Premises.Layouts.Of
		c.takeTotals(data)
		c.doubts.TakeOver(data.doubts)
	}
	return c
}

// Alike reports whether two engines have the same rules and relations, whatever their facts.
func (e *Engine) Alike(other *Engine) bool { return chain.Alike(e.Program, other.Program) }

// Lay makes e a layer over an engine whose rules its own have grown from, in place of all its data.
func (e *Engine) Lay(under *Engine) {
	chain.Lay(e.Program, under.Program)
	e.sources.Over(&under.sources, under.sources.Len())
	e.sourceID.Over(&under.sourceID)
	e.Beliefs.Premises.Layouts.Of.Over(&under.Beliefs.Premises.Layouts.Of)
	e.takeTotals(under)
	e.doubts.Lay(under.doubts)
}

// Absorb gives e the data of an engine whose rules its own have grown from. If that is a layer, e must
// equal what is below it, and the cost is [Engine.Size]. Otherwise e must have no data.
func (e *Engine) Absorb(from *Engine) {
	chain.Absorb(e.Program, from.Program)
	e.sources.Extend(&from.sources)
	e.sourceID.Absorb(&from.sourceID)
	e.Beliefs.Premises.Layouts.Of.Absorb(&from.Beliefs.Premises.Layouts.Of)
	e.takeTotals(from)
	e.doubts.Absorb(from.doubts)
}

// Reclaim does for an engine that has absorbed a layer what a commit would have done: it frees the rows that were left
// with no support, and sets SweepDue. No layer over it may be used or absorbed afterwards. A layer frees nothing.
func (e *Engine) Reclaim() {
	if !e.Program.Store.Layered() {
		e.Program.Garbage.FreeTombstones()
		e.SweepDue = e.Program.Garbage.Due() || e.Program.Garbage.Sparse()
	}
}

// Compact is [Engine.Sweep] for an engine that has absorbed layers. Those use no row's number again,
// so if most numbers are free it gives the rows new ones, and new nodes.
func (e *Engine) Compact() {
	if e.Sweep(); e.Program.Garbage.Sparse() {
		renumber(e, e.Program.Garbage.Compact())
	}
}

// renumber tells all else that knows of nodes where they have moved.
func renumber(e *Engine, moved []jtms.Node) {
	e.Rules.Renumber()
	e.Beliefs.Premises.Layouts.Of.Rekey(func(n jtms.Node) jtms.Node { return moved[n] })
	if e.checks = (checks{}); e.edits.registrar != nil {
		e.edits.registrar.Renumber(moved)
	}
}

// takeTotals is for an engine whose data has just become that of another.
func (e *Engine) takeTotals(from *Engine) {
	e.counts, e.keptCounts, e.checks = from.counts, from.counts, checks{}
	e.chainer.Agenda.Unfinished = from.chainer.Agenda.Unfinished
	e.Beliefs.Premises.Contexts.Follow(&from.Beliefs.Premises.Contexts)
	e.nogoods.Follow(from.nogoods)
}

// Size counts what the engine holds itself, in units of about one row. It is for the writer, or for an engine that does not change.
func (e *Engine) Size() int {
	return e.Program.Store.Size() + e.Program.Garbage.Stranded() + e.sourceID.Size() + e.Beliefs.Premises.Layouts.Of.Size() + e.doubts.Size()
}

// GiveWay has the engine call should, perhaps from several goroutines, when its transaction has stopped being brief
// or is about to. Once that returns true it must go on doing so, and the transaction must be rolled back whether
// or not it fails. That holds until the next commit or rollback begins.
func (e *Engine) GiveWay(should func() bool) {
	e.Program.Store.GiveWay, e.briefUntil = should, e.writer.Work()+tuning.BriefRows
}

// check holds the writer to the limits that are not its own.
func (e *Engine) check() error {
	if e.writer.Work() > e.briefUntil && e.Program.Store.GivesWay() {
		return relation.ErrGaveWay
	}
	return e.Program.CheckSize()
}

// goesOnWith reports whether to go on with work on so many rows, which cannot be stopped.
func (c *core) goesOnWith(rows int) bool {
	if rows > tuning.BriefRows && c.Program.Store.GivesWay() {
		c.writer.Stop(relation.ErrGaveWay)
		return false
	}
	return true
}
