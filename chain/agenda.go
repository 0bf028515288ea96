package chain

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Level is one class of one stratum. Work runs in ascending order of level, and
// reads only what earlier levels, or its own, have made final.
//
//	│ stratum + 1, or 0 above the default class unless late │ phase: 2 bits │ 255 - class │
type Level uint64

// phase orders the work of a stratum.
type phase uint8

const (
	earlyPhase phase = iota // what the guards of inheritance read
	guardPhase              // bringing guards up to date with the strata below
	mainPhase
	lastPhase // after every stratum: the standing nogoods
)

func level(stratum uint32, ph phase, c jtms.Class) Level {
	return Level(stratum)<<10 | Level(ph)<<8 | Level(^c)
}

func (p *Program) level(rel *Relation, c jtms.Class) Level {
	s := p.standing(rel.vertex)
	switch {
	case rel.phase == lastPhase:
		return level(^uint32(0), lastPhase, c)
	case c > jtms.Default && !s.late:
		return level(0, rel.phase, c)
	}
	return level(s.stratum+1, rel.phase, c)
}

// Work is a kind of [Task].
type Work uint8

// The kinds of work.
const (
	Supporting  Work = iota // find each of Rows its strongest support
	Joining                 // join what has changed through Rule
	Reviewing               // bring Rule's guards up to date
	Challenging             // find what Rows, which are newly this strong, defeat
)

// Task is a batch of like work at one level.
type Task struct {
	Work     Work
	Level    Level
	Class    jtms.Class
	Rule     *Rule
	Relation *Relation
	Rows     []relation.Row

	deltas [][]relation.Row // by Trigger.At
	order  uint32
	number int64   // ascending as they are queued; for a parked task, descending from the top
	steps  counter // of its rule, when it was parked
}

// agenda holds the tasks of a settle. It knows only of levels that have work.
type agenda struct {
	queue       taskQueue
	spare       []*Task
	numbered    int64
	transaction uint64
}

// task returns the queued task for some work on a rule, or else on rel, and queues one if need be.
func (p *Program) task(work Work, c jtms.Class, rel *Relation, r *Rule) *Task {
	queued := &rel.tasks
	if r != nil {
		queued = &r.tasks
	}
	for _, t := range *queued {
		if t.Work == work && t.Class == c {
			return t
		}
	}
	a, s := &p.agenda, p.standing(rel.vertex)
	t := a.newTask()
	t.Work, t.Class, t.Relation, t.Rule, t.Level, t.order = work, c, rel, r, p.level(rel, c), s.order
	if work == Reviewing {
		t.Level = level(s.stratum+1, guardPhase, c)
	}
	*queued = append(*queued, t)
	a.queue.push(t)
	return t
}

func (a *agenda) newTask() (t *Task) {
	if last := len(a.spare) - 1; last >= 0 {
		t, a.spare = a.spare[last], a.spare[:last]
	} else {
		t = new(Task)
	}
	a.numbered++
	t.number = a.numbered
	return t
}

func (t *Task) add(at int, rows []relation.Row) {
	if at >= len(t.deltas) {
		t.deltas = append(t.deltas, make([][]relation.Row, at+1-len(t.deltas))...)
	}
	t.deltas[at] = append(slab.Roomy(t.deltas[at], len(rows)), rows...)
}

// Next takes the first task off the agenda, or returns nil. Give it back with [Program.Done].
func (p *Program) Next() *Task {
	p.Store.Rest()
	t := p.agenda.next()
	if t != nil && t.Work == Joining {
		p.agenda.split(t)
	}
	return t
}

func (a *agenda) next() *Task {
	if len(a.queue) == 0 {
		return nil
	}
	t := a.queue.pop()
	queued := &t.Relation.tasks
	if t.Rule != nil {
		queued = &t.Rule.tasks
	}
	if i := slices.Index(*queued, t); i >= 0 {
		*queued = slices.Delete(*queued, i, i+1)
	}
	return t
}

// Done recycles a task.
func (p *Program) Done(t *Task) { p.agenda.done(t) }

func (a *agenda) done(t *Task) {
	const mostSpare = 64
	if len(a.spare) == mostSpare {
		return
	}
	t.Rule, t.Relation, t.Rows = nil, nil, slab.Emptied(t.Rows)
	for i, rows := range t.deltas {
		t.deltas[i] = slab.Emptied(rows)
	}
	a.spare = append(a.spare, t)
}

func (a *agenda) clear() {
	for t := a.next(); t != nil; t = a.next() {
		a.done(t)
	}
}

// Schedule queues what the transaction has told, and the first join of each rule that it has added.
func (p *Program) Schedule() {
	p.scheduleTold()
	for _, r := range p.fresh {
		if r.unrun && !r.removed {
			p.task(Joining, r.Strength, r.Head, r)
		}
	}
}

// Restart takes every row out, empties the agenda and schedules every premise afresh.
func (p *Program) Restart() {
	p.Store.Net.Reset()
	p.agenda.clear()
	p.restarted = true
	for rel := range p.relations.all() {
		rel.Lose(rel.Census().Believed)
		for row := range rel.Premises() {
			p.noteTold(rel, row)
		}
		if rel.Role == Demands {
			assign(p, &rel.Guard.groups, new(groups))
		}
	}
	for r := range p.Rules() {
		if !r.fresh {
			p.fresh = append(p.fresh, r)
		}
		r.fresh, r.unrun, r.steps = true, r.Kind != Failure, counter{}
	}
	p.Schedule()
}

// Fresh returns the rules added in this transaction, with any that it removed again.
func (p *Program) Fresh() []*Rule { return p.fresh }

// Removed reports whether the rule is out of service.
func (r *Rule) Removed() bool { return r.removed }

// Reconsider queues rows to be given their strongest support, if that is of class c or weaker.
func (p *Program) Reconsider(rel *Relation, c jtms.Class, rows ...relation.Row) {
	t := p.task(Supporting, c, rel, nil)
	t.Rows = append(t.Rows, rows...)
}

// Challenge queues rows that are newly of class c, to see what they defeat.
func (p *Program) Challenge(rel *Relation, c jtms.Class, rows []relation.Row) {
	t := p.task(Challenging, c, rel, nil)
	t.Rows = append(t.Rows, rows...)
}

// Announce queues rows that are newly of class c for the rules and guards that read them.
func (p *Program) Announce(rel *Relation, c jtms.Class, rows []relation.Row) {
	p.wakeReaders(rel, c, rows)
	p.Alert(rel, rows...)
}

// wake queues a join at the strongest class that it could conclude.
func (p *Program) wake(t Trigger, c jtms.Class, rows []relation.Row) {
	if r := t.Rule; !r.unrun && c >= r.Floor {
		p.task(Joining, min(c, r.Strength), r.Head, r).add(t.At, rows)
	}
}
