package chain

import (
	"math"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Gate decides what becomes of what the rules conclude.
type Gate interface {
	// Offer presents conclusions of a rule at the class of the current level.
	Offer(r *Rule, b *join.Batch)

	// Settled reports whether Offer, at class c, would do nothing with a row that rel has but mark
	// that it has another justification, and would run no join for the others.
	Settled(rel *Relation, c jtms.Class) bool

	// Postpone presents a conclusion of class c, to be looked for again at its own level.
	Postpone(rel *Relation, args []value.ID, c jtms.Class)

	// Question says that r may no longer justify n. It returns false if everything
	// will be worked out afresh, so that there is no need to hear of more.
	Question(n jtms.Node, r *Rule) bool

	// Audit says that n may rest on a rule that has been removed. Its result means the same as that of Question.
	Audit(n jtms.Node) bool
}

// Chainer does the tasks of an agenda that need joins.
//
// Chaining is semi-naive: a task joins the rows that changed, at each literal, with everything
// believed. Conclusions go to the gate in batches while the join runs, and come back as the next
// task's changes. A match of two changed rows may be found from each, which the gate ignores: that
// costs less than reading every partner's age.
type Chainer struct {
	Agenda Agenda
	Runner *join.Runner // the writer's

	p        *Program
	gate     Gate
	question func(*join.Match) bool
}

// NewChainer returns the chainer of a program. It may share its joins between so many goroutines.
func NewChainer(p *Program, gate Gate, threads int) *Chainer {
	c := &Chainer{Agenda: Agenda{p: p}, p: p, gate: gate}
	c.Runner = join.NewWriter(p.Store, p.Limits, p.hosts, sink{p, gate}, threads)
	c.question = func(x *join.Match) bool {
		n, by := x.Conclusion()
		return n == jtms.None || gate.Question(n, p.Rule(by))
	}
	return c
}

// sink passes what joins conclude on to the gate.
type sink struct {
	p    *Program
	gate Gate
}

func (s sink) Offer(b *join.Batch) { s.gate.Offer(s.p.Rule(b.Query.ID), b) }

func (s sink) Settled(q *join.Query, c jtms.Class) bool {
	return s.gate.Settled(s.p.RelationOf(q.Into), c)
}

func (s sink) Reindexes(q *join.Query) bool {
	ix := s.p.RelationOf(q.Into).indexes[reading]
	return ix != nil && ix.Probes(q.Into)
}

func (s sink) Postpone(q *join.Query, args []value.ID, c jtms.Class) {
	s.gate.Postpone(s.p.RelationOf(q.Into), args, c)
}

// Join runs a task's rule over what has changed, or over everything if the rule is
// new or nearly all of a relation has changed, when the planner can do better.
// Before each part it calls enter with the literal that drives it, or -1.
func (c *Chainer) Join(t *Task, enter func(literal int)) {
	r, pr := t.Rule, t.Rule.Premise
	if c.putsOff(r) {
		return
	}
	work, concluded := c.Runner.Work(), pr.New
	f := r.Forward(c.Runner, t.Class)
	if r.awaitsFullJoin || t.changesNearlyAll() {
		r.listen()
		enter(-1)
		f.All()
	} else {
		for at, rows := range t.deltas {
			if len(rows) > 0 && c.Runner.Err() == nil {
				enter(at)
				t.leavePending(f, at)
				f.From(at, rows)
			}
		}
	}
	fired, order := f.Close()
	work = c.Runner.Work() - work
	pr.Tried, pr.Fired = pr.Tried+int64(work), pr.Fired+fired
	if r.Items != nil && work > pr.busiest.work {
		pr.busiest = busiest{order.Items(), work}
	}
	if most := c.p.Limits.Steps; pr.New > concluded && r.Computes() && r.steps.next(c.Agenda.transaction, t.Level) > most {
		c.Runner.Stop(&limit.Error{Kind: limit.Steps, Max: int64(most)})
	}
}

func (t *Task) changesNearlyAll() bool {
	for at, rows := range t.deltas {
		if len(rows) >= tuning.WorthPlanning && at < t.Rule.Literals() && t.Rule.Literals() > 1 && 10*len(rows) >= 9*t.Rule.Reads[at].Len() {
			return true
		}
	}
	return false
}

// leavePending keeps a large round from finding matches twice, where that is free. If the
// rows that have yet to be joined at another literal are the last of their relation, as in
// a load, they are left out now: their own turn will find these matches.
func (t *Task) leavePending(f join.Forward, at int) {
	for other := 0; other < t.Rule.Literals() && len(t.deltas[at]) >= tuning.WorthPlanning; other++ {
		rel := t.Rule.Reads[other]
		end := rel.End()
		for _, queued := range t.Rule.tasks {
			if queued.Work == Joining && queued.Class == t.Class {
				end = queued.before(other, end)
			}
		}
		if other > at {
			end = t.before(other, end)
		}
		if other != at && end < rel.End() {
			f.Before(other, end)
		}
	}
}

// before returns the first of the task's rows at a literal, if they are just those from there up to end; else end.
func (t *Task) before(at int, end relation.Row) relation.Row {
	if at >= len(t.deltas) {
		return end
	}
	first := end - relation.Row(len(t.deltas[at]))
	for i, row := range t.deltas[at] {
		if row != first+relation.Row(i) {
			return end
		}
	}
	return first
}

// Unwire finishes the removal of rules, and tells the gate of every node that they may have
// supported. It must come before any rule is added or run.
func (c *Chainer) Unwire() {
	spent := map[*Relation]float64{}
	for _, r := range c.p.unwire() {
		if !c.audit(r, spent) {
			return
		}
	}
}

// audit tells the gate of the nodes that a removed rule may support: those that it concludes now, until
// joining the removed rules of a relation has cost as much as going through all its rows.
// It returns false if there is no need to go on.
func (c *Chainer) audit(r *Rule, spent map[*Relation]float64) bool {
	head, rows := r.Head, float64(r.Head.Len())
	if spent[head] >= rows {
		return true
	}
	spent[head] += r.rerunCost()
	if spent[head] < rows {
		return r.All(c.Runner, join.Search{Visit: func(x *join.Match) bool {
			n, _ := x.Conclusion()
			return n == jtms.None || c.gate.Audit(n)
		}})
	}
	return !seq.Some(head.All(), func(row relation.Row) bool { return !c.gate.Audit(head.Node(row)) })
}

// rerunCost estimates a full join of the rule, in rows of a relation gone through.
func (r *Rule) rerunCost() float64 {
	if r.Kind == Genl {
		return tuning.ProbeCost * float64(r.Reads[0].Len())
	}
	if r.Head.Len() > tuning.PlanningCost {
		if cost := r.Cost(); !math.IsInf(cost, 1) {
			return tuning.PlanningCost + tuning.ProbeCost*cost
		}
	}
	return math.Inf(1)
}
