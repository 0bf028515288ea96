package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/profile"
)

// loop is the state of a settle in progress.
type loop struct {
	level  chain.Level
	passes int
	task   *chain.Task
	enter  func(literal int)

	settled bool // and neither committed nor rolled back
	region  int  // for the profiler: the nodes that it changed,
	cause   profile.Cause
}

// Settle brings belief up to date with the premises. It visits only the levels that
// have work queued, in order. Defeats and guards read only earlier levels, and
// withdrawal reaches only later ones, so no level is reopened and nothing oscillates.
func (e *Engine) Settle() error {
	prof := e.profiler
	e.level, e.passes, e.withdrawer.account = 0, 0, account{}
	defer e.unwind(prof.Depth())
	prof.BeginSettle()
	if err := e.Install(); err != nil {
		return err
	}
	if e.Rules.Rechosen() {
		e.withdrawer.restart()
	} else {
		e.chainer.Agenda.Schedule()
	}
	if e.lookout != nil {
		e.chainer.Agenda.Resume()
	}
	prof.Enter(e.firstCentre())
	e.nogoods.ChallengeFresh()
	for e.withdraw(); e.next(); e.withdraw() {
		switch t := e.task; t.Work {
		case chain.Supporting:
			prof.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
			e.gate.support(t.Relation, t.Class, t.Rows)
		case chain.Joining:
			e.chainer.Join(t, e.enter)
		case chain.Reviewing:
			e.enterLiteral(profile.NoLiteral)
			e.chainer.Review(t)
		case chain.Challenging:
			prof.Switch(profile.Discovery, profile.NoRule, profile.NoLiteral)
			e.nogoods.Challenge(t.Relation, t.Class, t.Rows)
		case chain.Choosing:
			prof.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
			e.chooser.Step(t.Relation)
		}
	}
	return e.finish()
}

// Install gives the program the transaction's net changes to rules, nogoods and declarations, and makes every
// refusal that [Engine.Settle] would. That starts with it, so any other caller must go on to roll back.
func (e *Engine) Install() error {
	if contexts := &e.Beliefs.Premises.Contexts; contexts.Edited() {
		if cycle := contexts.Cycle(); cycle != nil {
			return &CycleError{[]Fault{{Place{cycle.Source, cycle.Pos}, cycle.String()}}}
		}
	}
	cycles, err := e.Rules.Install(e.SourceName)
	switch {
	case e.writer.Err() != nil:
		return e.stopped(e.writer.Err())
	case len(cycles) > 0:
		return e.refuse(cycles)
	}
	return err
}

// withdraw takes out what has lost its support, or starts again from the first level.
func (e *Engine) withdraw() {
	if e.net.Undermined() && e.withdrawer.withdraw() {
		e.level = 0
	}
}

// next moves on to the next task, and reports whether there is one.
func (e *Engine) next() bool {
	if e.writer.Err() != nil || e.lookout != nil && (Sandbox{e}).halts() {
		return false
	}
	if e.task != nil {
		e.chainer.Agenda.Done(e.task)
	}
	if e.task = e.chainer.Agenda.Next(); e.task == nil {
		return false
	}
	if e.task.Level != e.level {
		e.checks.ascending(e)
		e.level = e.task.Level
		e.passes++
		e.nogoods.NewLevel()
	}
	return e.writer.Spend(16)
}

// firstCentre saves a settle that has no new rules a reading of the clock.
func (e *Engine) firstCentre() profile.Centre {
	if len(e.Program.Fresh()) > 0 {
		return profile.Discovery
	}
	return profile.Belief
}

// enterLiteral charges what follows to the rule of the current task.
func (e *Engine) enterLiteral(literal int) {
	if e.profiler == nil {
		return
	}
	r, centre := e.task.Rule, profile.Chaining
	if r.Head.Role == chain.Nogoods {
		centre = profile.Discovery
	}
	e.profiler.Switch(centre, profile.RuleID(r.Premise.ID), r.WrittenLiteral(literal))
}

// finish brings the marks of doubt up to date. The settle stays open for the
// profiler until the commit or rollback has cleared the logs.
func (e *Engine) finish() error {
	if e.writer.Poll() == nil { // a small transaction may not have met a poll
		e.profiler.Switch(profile.Finish, profile.NoRule, profile.NoLiteral)
		if e.net.Prepared() {
			e.net.Link() // otherwise a reader's question about doubt might do this, and change the order of a later withdrawal
		}
		e.doubts.Update(e.writer, e.withdrawer.restarted)
	}
	if err := e.writer.Err(); err != nil {
		return e.stopped(err)
	}
	e.checks.settled(e)
	e.settled = true
	if e.profiler != nil {
		e.region, e.cause = e.net.Changed(), e.describeEdits()
	}
	return nil
}

// unwind closes the spans of a settle that did not finish.
func (e *Engine) unwind(depth int) {
	e.writer.Rest()
	e.chooser.Reset()
	e.task = nil
	if !e.settled {
		e.profiler.Unwind(depth)
	}
}
