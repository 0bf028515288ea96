package chain

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Level is one class of one stratum. Work runs in ascending order of level, and
// reads only what earlier levels, or its own, have made final.
//
//	│ stratum + 1, or 0 above the default class unless late │ phase: 3 bits │ 255 - class │
type Level uint64

// phase orders the work of a stratum.
type phase uint8

const (
	earlyPhase phase = iota // what the guards of inheritance read
	guardPhase              // bringing guards up to date with the strata below
	bestPhase               // choosing best values
	mainPhase
	lastPhase // after the last stratum: the standing nogoods
)

func level(stratum uint32, ph phase, c jtms.Class) Level {
	return Level(stratum)<<11 | Level(ph)<<8 | Level(^c)
}

func (rel *Relation) level(s strata.Position, c jtms.Class) Level {
	switch {
	case rel.phase == lastPhase:
		return level(^uint32(0), lastPhase, c)
	case rel.phase == bestPhase:
		return level(s.Stratum+1, bestPhase, jtms.Monotonic)
	case c > jtms.Default && !s.Late:
		return level(0, rel.phase, c)
	}
	return level(s.Stratum+1, rel.phase, c)
}

// Work is a kind of [Task].
type Work uint8

// The kinds of work.
const (
	Supporting  Work = iota // find each of Rows its strongest support
	Joining                 // join what has changed through Rule
	Reviewing               // bring Rule's guards up to date
	Challenging             // find what Rows, which are newly this strong, defeat
	Choosing                // take the best of the offers to Relation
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
	vertex strata.Vertex
	order  uint32
	number int64   // ascending as they are queued; for a parked task, descending from the top
	steps  counter // of its rule, when it was parked
}

// schedule is what the agenda keeps in each rule.
type schedule struct {
	awaitsFullJoin bool  // so changes need not wake it
	fullJoins      uint8 // those that have stood in for its changes, in this transaction
	tasks          []*Task
	steps          counter // the successive rounds in which it has computed new beliefs
}

// counter counts within one level of one transaction.
type counter struct {
	transaction uint64
	level       Level
	count       int
}

func (c *counter) next(transaction uint64, level Level) int {
	if c.transaction != transaction || c.level != level {
		*c = counter{transaction: transaction, level: level}
	}
	c.count++
	return c.count
}

// Agenda holds the tasks of a settle, and hands them out in order of level. It knows only of levels that have work.
type Agenda struct {
	// Unfinished says that a provisional settle has put off some joins, here or in a program below.
	Unfinished bool

	p           *Program
	queue       taskQueue
	spare       []*Task
	rejoined    []*Rule // those that have had a full join in place of their changes
	level       Level   // of the last task that was taken
	numbered    int64
	transaction uint64
}

// ruleTask returns the queued task for some work on a rule, and queues one if need be.
func (a *Agenda) ruleTask(work Work, c jtms.Class, r *Rule) *Task {
	return a.task(work, c, r.Head, r, r.Vertex())
}

// task is [Agenda.ruleTask] for a rule or else for the rows of rel that have some vertex.
func (a *Agenda) task(work Work, c jtms.Class, rel *Relation, r *Rule, v strata.Vertex) *Task {
	queued := tasksOf(rel, r)
	for _, t := range *queued {
		if t.Work == work && t.Class == c && t.vertex == v {
			return t
		}
	}
	s, t := a.p.Strata.Of(v), a.newTask()
	t.Work, t.Class, t.Relation, t.Rule, t.vertex, t.Level, t.order = work, c, rel, r, v, rel.level(s, c), s.Order
	switch work {
	case Reviewing:
		t.Level = level(s.Stratum+1, guardPhase, c)
	case Choosing:
		t.order = math.MaxUint32
	}
	*queued = append(*queued, t)
	a.enqueue(t)
	return t
}

func tasksOf(rel *Relation, r *Rule) *[]*Task {
	if r != nil {
		return &r.tasks
	}
	return &rel.tasks
}

func (a *Agenda) newTask() (t *Task) {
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
	t.deltas[at] = append(slab.Reserve(t.deltas[at], len(rows)), rows...)
}

// Next takes the first task off the agenda, or returns nil. Give it back with [Agenda.Done].
func (a *Agenda) Next() *Task {
	a.p.Store.Quiesce()
	t := a.pop()
	if t != nil && t.Work == Joining {
		a.split(t)
	}
	return t
}

func (a *Agenda) pop() *Task {
	if len(a.queue) == 0 {
		return nil
	}
	t := a.queue.Pop(queued.before).task
	a.level = t.Level
	queued := tasksOf(t.Relation, t.Rule)
	if i := slices.Index(*queued, t); i >= 0 {
		*queued = slices.Delete(*queued, i, i+1)
	}
	return t
}

// Final reports whether a monotonic belief is of a level that has been reached, so that the settle cannot withdraw it.
func (a *Agenda) Final(n jtms.Node) bool {
	rel, row := a.p.Locate(n)
	l := rel.level(a.p.Strata.Of(rel.VertexOf(rel.Args(row))), jtms.Monotonic)
	return l < a.level || l == a.level && !rel.HasBest()
}

// Done recycles a task.
func (a *Agenda) Done(t *Task) {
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

func (a *Agenda) clear() {
	for t := a.pop(); t != nil; t = a.pop() {
		a.Done(t)
	}
	a.level = 0
}

// End empties the agenda. It comes before each commit and rollback of the program.
func (a *Agenda) End() {
	a.clear()
	for _, r := range a.rejoined {
		r.awaitsFullJoin, r.fullJoins = false, 0
	}
	a.rejoined = slab.Emptied(a.rejoined)
	a.transaction++
}

// Schedule queues what the transaction has told, each row at the level of its strength, and the
// first join of each rule that it has added.
func (a *Agenda) Schedule() {
	for _, rel := range a.p.Facts.pending {
		for _, span := range rel.told {
			for start := span.start; start < span.end; {
				strength, end := rel.ToldAlike(start, span.end)
				switch {
				case strength == jtms.Out:
				case rel.partition() != nil:
					a.add(Supporting, strength, rel, rel.Listed(nil, start, end))
				default:
					t := a.task(Supporting, strength, rel, nil, rel.vertex)
					t.Rows = rel.Listed(slab.Reserve(t.Rows, int(end-start)), start, end)
				}
				start = end
			}
		}
	}
	a.p.Facts.clear()
	for _, r := range a.p.fresh {
		if r.awaitsFullJoin && !r.removed {
			a.ruleTask(Joining, r.Strength, r)
		}
	}
}

// Restart takes every row out, empties the agenda and schedules every premise afresh.
func (a *Agenda) Restart() {
	p := a.p
	p.Store.Net.Reset()
	a.clear()
	p.Garbage.restarted = true
	for rel := range p.relations.all() {
		rel.Lose(rel.Census().Believed)
		for row := range rel.Premises() {
			p.Facts.note(rel, row)
		}
		if rel.Role == Demands {
			Assign(&p.Undo, &rel.Guard.groups, new(groups))
		}
	}
	for r := range p.Rules() {
		if !r.fresh {
			p.fresh = append(p.fresh, r)
		}
		r.fresh, r.awaitsFullJoin, r.steps = true, r.Kind != Failure, counter{}
	}
	a.Schedule()
}

// Reconsider queues rows to be given their strongest support, if that is of class c or weaker.
func (a *Agenda) Reconsider(rel *Relation, c jtms.Class, rows ...relation.Row) {
	a.add(Supporting, c, rel, rows)
}

// Challenge queues rows that are newly of class c, to see what they defeat.
func (a *Agenda) Challenge(rel *Relation, c jtms.Class, rows []relation.Row) {
	a.add(Challenging, c, rel, rows)
}
