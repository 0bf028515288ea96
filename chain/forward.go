package chain

import (
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Chaining is semi-naive: a task joins the rows that changed, at each literal, with
// everything believed. Conclusions go to the gate in batches while the join runs, and
// come back as the next task's changes. A match of two changed rows may be found from
// each, which the gate ignores: that costs less than reading every partner's age.

// Gate decides what becomes of what the rules conclude.
type Gate interface {
	// Offer presents conclusions at the class of the current level.
	Offer(b *Batch)

	// Settled reports whether Offer, at class c, would do nothing with a row that rel has but mark it
	// as rivalled, and would run no join for the others.
	Settled(rel *Relation, c jtms.Class) bool

	// Postpone presents a conclusion of class c, to be looked for again at its own level.
	Postpone(rel *Relation, args []value.ID, c jtms.Class)

	// Question says that r may no longer justify n. It returns false if everything
	// will be worked out afresh, so that there is no need to hear of more.
	Question(n jtms.Node, r *Rule) bool

	// Audit says that n may rest on a rule that has been removed. Its result is as Question's.
	Audit(n jtms.Node) bool
}

// Batch is conclusions of one rule and class, each with the nodes that it matched.
// The gate may overwrite it.
type Batch struct {
	Rule        *Rule
	Class       jtms.Class
	Len         int
	Pruned      bool        // the join may have passed over other matches with the same heads
	Args        []value.ID  // Len rows of the head
	Antecedents []jtms.Node // Len times Rule.Literals()
}

// batchLen keeps a batch in the first-level cache.
const batchLen = max(5, 512/invariants.Shrink)

// Join runs a task's rule over what has changed, or over everything if the rule is
// new or nearly all of a relation has changed, when the planner can do better.
// Before each part it calls enter with the literal that drives it, or -1.
func (r *Runner) Join(t *Task, enter func(literal int)) {
	rl, work, concluded := t.Rule, r.work, t.Rule.Premise.New
	x := r.open(rl, offering)
	x.trust, x.enough, x.lenient = t.Class, t.Class, rl.lenient()
	x.batch.Rule, x.batch.Class, x.batch.Pruned, x.head = rl, t.Class, false, rl.body.head
	if rl.unrun || t.sweeping() {
		rl.start()
		rl.plans.forget(fromNothing)
		enter(-1)
		x.all()
	} else {
		for at, rows := range t.deltas {
			if len(rows) > 0 && r.err == nil {
				enter(at)
				x.leavePending(t, at)
				x.reads[at].vetted = x.allTrusted(at, rows)
				x.from(at, rows)
				x.reads[at].vetted = false
			}
		}
	}
	x.flush()
	rl.Premise.Tried += int64(r.work - work)
	rl.Premise.Fired += x.fired
	if rl.Items != nil && x.plan != nil && r.work-work > rl.Premise.busiest.work {
		rl.Premise.busiest = busiest{rl, x.plan, r.work - work}
	}
	r.close(x)
	if rl.Premise.New > concluded && rl.computes() && rl.steps.next(r.p.agenda.transaction, t.Level) > r.p.limits.Steps {
		r.Stop(&LimitError{Limit: Steps, Max: int64(r.p.limits.Steps)})
	}
}

// allTrusted reports whether the changed rows at a literal all still have the level's class.
func (x *Match) allTrusted(at int, rows []relation.Row) bool {
	rel := x.reads[at].rel
	return rel.AllAtLeast(x.trust) || !slices.ContainsFunc(rows, func(row relation.Row) bool { return x.net.Class(rel.Node(row)) < x.trust })
}

// leavePending keeps a large round from finding matches twice, where that is free. If the
// rows that have yet to be joined at another literal are the last of their relation, as in
// a load, they are left out now: their own turn will find these matches.
func (x *Match) leavePending(t *Task, at int) {
	for other := range x.nodes {
		r := &x.reads[other]
		if r.end = everyRow; other == at || len(t.deltas[at]) < worthPlanning {
			continue
		}
		end := r.rel.End()
		for _, queued := range t.Rule.tasks {
			if queued.Work == Joining && queued.Class == t.Class {
				end = queued.before(other, end)
			}
		}
		if other > at {
			end = t.before(other, end)
		}
		if end < r.rel.End() {
			r.end = end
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

// worthPlanning is the fewest changed rows that repay any thought about how to join them.
const worthPlanning = max(3, 64/invariants.Shrink)

// tolerant reports whether the rule concludes its head from failed matches too.
func (r *Rule) tolerant() bool { return r.Kind == Demand || r.Kind == Fold || r.Kind == Failure }

// lenient reports whether the rule, or its twin, concludes anything from a failed match.
func (r *Rule) lenient() bool { return r.Failure != nil || r.tolerant() }

// computes reports whether the rule's head holds a value that it computes.
func (r *Rule) computes() bool {
	return slices.ContainsFunc(r.body.conditions, func(c *condition) bool {
		return c.binds && slices.Contains(r.body.head, c.out)
	})
}

func (t *Task) sweeping() bool {
	for at, rows := range t.deltas {
		if len(rows) >= worthPlanning && at < t.Rule.Literals() && t.Rule.Literals() > 1 && 10*len(rows) >= 9*t.Rule.Reads[at].Len() {
			return true
		}
	}
	return false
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

// offer adds the current match, which is of class c, to the batch. It returns false if the work is to stop.
func (x *Match) offer(c jtms.Class) bool {
	b := &x.batch
	if r := x.concluder(); c < b.Class || r != b.Rule {
		if x.helper != nil {
			x.runner.Stop(errNeedsWriter)
			return false
		}
		x.runner.gate.Postpone(r.Head, x.key(r.body.head), c)
		x.retrust()
		return x.runner.err == nil
	}
	args, antecedents := x.extend(1)
	gather(args[:0], x.regs, x.head)
	copy(antecedents, x.nodes)
	if b.Len >= batchLen {
		x.flush()
	}
	return x.runner.err == nil
}

// extend adds room for more conclusions to the batch, and returns it.
func (x *Match) extend(more int) ([]value.ID, []jtms.Node) {
	b := &x.batch
	args, antecedents := len(b.Args), len(b.Antecedents)
	b.Len += more
	b.Args = slices.Grow(b.Args, more*len(x.head))[:b.Len*len(x.head)]
	b.Antecedents = slices.Grow(b.Antecedents, more*len(x.nodes))[:b.Len*len(x.nodes)]
	return b.Args[args:], b.Antecedents[antecedents:]
}

func (x *Match) flush() {
	b := &x.batch
	switch {
	case b.Len == 0 || x.runner.err != nil:
	case x.helper != nil:
		x.helper.keep(b)
	default:
		x.runner.gate.Offer(b)
		x.retrust()
	}
	b.Len, b.Args, b.Antecedents, b.Pruned = 0, b.Args[:0], b.Antecedents[:0], x.plan != nil && x.plan.prunes
}

// Search says what a join is to match and whom to tell.
type Search struct {
	Admit  func(at int, n jtms.Node) bool // nil admits beliefs; otherwise it is asked of every row
	Visit  func(*Match) bool              // false stops the join
	NoHost bool                           // take a match that has only the host's functions left to pass as complete
	Failed bool                           // visit failed matches too
}

func (r *Runner) search(rl *Rule, s Search) *Match {
	x := r.open(rl, visiting)
	x.admit, x.visit, x.lenient, x.noHost = s.Admit, s.Visit, s.Failed, s.NoHost
	return x
}

// All visits every match of a rule. Like the other searches, it reports whether it ran to the end.
func (r *Runner) All(rl *Rule, s Search) bool {
	x := r.search(rl, s)
	defer r.close(x)
	return x.all()
}

// Through visits the matches that have one of the given rows at a literal.
func (r *Runner) Through(t Trigger, s Search, rows ...relation.Row) bool {
	x := r.search(t.Rule, s)
	defer r.close(x)
	return x.from(t.At, rows)
}
