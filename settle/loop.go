package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/profile"
)

// settling is the state of a settle in progress.
type settling struct {
	level    chain.Level
	passes   int
	task     *chain.Task
	hopeless jtms.Node // the node being withdrawn, if it has no support of any rank
	settled  *settleRecord
	record   settleRecord

	largeRegion func(falls, rows int) bool
	enter       func(literal int)
	withdrawal
	needlessRestart bool // the last withdrawal restarted, and to little effect
	scratch
}

type settleRecord struct {
	region int
	cause  profile.Cause
}

// Settle brings belief up to date with the premises. It visits only the levels that
// have work queued, in order. Defeats and guards read only earlier levels, and
// withdrawal reaches only later ones, so no level is reopened and nothing oscillates.
func (e *Engine) Settle() error {
	p, prof := e.Program, e.profiler
	e.level, e.passes, e.withdrawal = 0, 0, withdrawal{}
	defer e.unwind(prof.Depth())
	prof.BeginSettle()
	if err := e.install(); err != nil {
		return err
	}
	p.Schedule()
	prof.Enter(e.firstCentre())
	e.nogoods.ChallengeFresh()
	for e.withdraw(); e.next(); e.withdraw() {
		switch t := e.task; t.Work {
		case chain.Supporting:
			prof.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
			e.support(t.Relation, t.Class, t.Rows)
		case chain.Joining:
			e.writer.Join(t, e.enter)
		case chain.Reviewing:
			e.enterLiteral(profile.NoLiteral)
			e.writer.Review(t)
		case chain.Challenging:
			prof.Switch(profile.Discovery, profile.NoRule, profile.NoLiteral)
			e.nogoods.Challenge(t.Relation, t.Class, t.Rows)
		}
	}
	return e.finish()
}

// next moves on to the next task, and reports whether there is one.
func (e *Engine) next() bool {
	if e.writer.Err() != nil {
		return false
	}
	if e.task != nil {
		e.Program.Done(e.task)
	}
	if e.task = e.Program.Next(); e.task == nil {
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
		e.doubts.Update(e.writer, e.restarted)
	}
	if err := e.writer.Err(); err != nil {
		return e.stopped(err)
	}
	e.checks.settled(e)
	e.judgeRestart()
	if e.settled = &e.record; e.profiler != nil {
		e.record = settleRecord{e.net.Changed(), e.cause()}
	}
	return nil
}

// unwind closes the spans of a settle that did not finish.
func (e *Engine) unwind(depth int) {
	e.writer.Rest()
	if e.task = nil; e.settled == nil {
		e.profiler.Unwind(depth)
	}
}

func (e *Engine) endSettle() {
	if e.settled != nil {
		e.profiler.EndSettle(e.settled.region, e.passes, e.settled.cause)
	}
	e.settled = nil
	e.clearEdits()
}
