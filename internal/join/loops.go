package join

import (
	"math"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A join is nested loops over a plan's steps, depth first, with the bindings in
// registers. Each step returns the depth at which the search is to go on, so a
// match can leave all the loops that could only repeat its head.
const (
	onward = math.MaxInt
	halt   = -1
)

// prepare picks the plan for so many rows to enter. It returns false if the query can have no match.
func (x *Match) prepare(e plan.Entry, rows int) bool {
	for at, t := range x.query.Tables[:len(x.nodes)] {
		if (t.Len() == 0 || x.admit == nil && t.Census().Believed == 0) && at != int(e) && t != x.assumed.table {
			return false
		}
	}
	x.plan = x.query.body.Plan(x.query.Tables, e, x.runner.side)
	x.order(rows)
	x.batch.Pruned = x.batch.Pruned || x.plan.Prunes
	x.retrust()
	return true
}

// retrust notes which relations can be read without their labels. Adding rows calls for it again.
func (x *Match) retrust() {
	x.readsLabels = false
	for i := range x.nodes {
		r := &x.reads[i]
		r.trusted = r.verified || x.admit == nil && r.table.AllAtLeast(x.trust)
		x.readsLabels = x.readsLabels || !r.trusted
	}
}

// all runs the whole join.
func (x *Match) all() bool {
	if !x.prepare(plan.FromNothing, 1) {
		return true
	}
	first := x.plan.Start.Next
	if x.plan.GroupBy < 0 || x.purpose != offering {
		return x.run(first) != halt
	}
	t := x.reads[first.At].table
	rows := t.Listed(nil, 0, t.End())
	t.GroupBy(x.plan.GroupBy, rows)
	return x.rows(first, rows) != halt
}

// from runs the join from rows of the relation that the query reads at a place.
func (x *Match) from(at int, rows []relation.Row) bool {
	if !x.prepare(plan.Entry(at), len(rows)) {
		return true
	}
	if at < len(x.nodes) {
		return x.rows(x.plan.Start, rows) != halt
	}
	for _, row := range rows {
		if x.given(x.plan.Start, x.reads[at].table.Args(row)) == halt {
			return false
		}
	}
	return true
}

// with runs the join from values for its head, or for a literal.
func (x *Match) with(e plan.Entry, args []value.ID) bool {
	return !x.prepare(e, 1) || x.given(x.plan.Start, args) != halt
}

// given takes args, which need be no row, as the match of a step.
func (x *Match) given(s *plan.Step, args []value.ID) int {
	if !s.Unify(x.regs, args) {
		return onward
	}
	if s.At >= 0 {
		x.nodes[s.At], x.reads[s.At].class = jtms.None, jtms.Monotonic
	}
	return x.run(s.Next)
}

func (x *Match) run(s *plan.Step) int {
	if s == nil {
		return x.matched()
	}
	if s.Access == plan.Computing {
		return x.check(s)
	}
	r := &x.reads[s.At]
	r.probes++
	var rows []relation.Row
	switch s.Access {
	case plan.Probing:
		if rows = x.probe(s); s.Swapped != nil && len(rows) > len(x.probe(s.Swapped)) {
			return x.run(s.Swapped)
		}
		if s.SemiJoin != nil {
			rows = x.filterCached(s, rows)
		}
		rows = r.trim(rows)
	case plan.LookingUp:
		var found bool
		if r.one[0], found = r.table.Find(x.key(s.Key)); found {
			rows = r.one[:]
		}
	}
	resume := onward
	switch {
	case s.Absent && x.blocked(s, rows):
	case s.Absent:
		resume = x.run(s.Next)
	case s.Access == plan.Scanning:
		resume = x.scan(s)
	case len(rows) > 0:
		resume = x.rows(s, rows)
	}
	if r.table == x.assumed.table && resume >= s.Depth && x.keyFits(s, x.assumed.args) {
		return x.given(s, x.assumed.args)
	}
	return resume
}

// probe returns the candidates of a step that has an index.
func (x *Match) probe(s *plan.Step) []relation.Row {
	return s.Index.Rows(s.Index.Bucket(x.key(s.Key)), &x.reads[s.At].one)
}

func (x *Match) keyFits(s *plan.Step, args []value.ID) bool {
	for i, column := range s.Columns {
		if column < len(args) && args[column] != x.regs[s.Key[i]] { // conditions check the inner ones
			return false
		}
	}
	return true
}

func (x *Match) scan(s *plan.Step) int {
	t, f, together := x.reads[s.At].table, x.bulk.frame(s, nil), relation.Row(64)
	if s.Bounds != nil && x.reads[s.At].ordered {
		var narrowed bool
		if f.listed, narrowed = x.within(s, f.listed[:0]); narrowed {
			return x.rows(s, f.listed)
		}
	}
	if x.purpose == offering && s.Bulk {
		together = 64 * tuning.BatchLen // enough to share between goroutines
	}
	for start, end := relation.Row(0), t.End(); start < end; start += together {
		f.listed = t.Listed(f.listed[:0], start, min(start+together, end))
		if resume := x.rows(s, f.listed); resume < s.Depth {
			return resume
		}
	}
	return onward
}

// rows is the inner loop of the engine. Where the next step probes one column it does
// that itself, and first, since most rows of a selective join go no further.
func (x *Match) rows(s *plan.Step, rows []relation.Row) int {
	if len(rows) >= tuning.WorthBulk && s.Bulk && x.purpose == offering && x.bulk.ordinary(s) {
		if !x.bulk.start(s, rows) {
			return halt
		}
		return onward
	}
	r, runner, regs, next := &x.reads[s.At], x.runner, x.regs, s.Next
	peek := next != nil && next.Simple && x.assumed.table == nil
	for _, row := range rows {
		runner.work++
		if runner.work%tuning.PollEvery == 0 && runner.Poll() != nil {
			return halt
		}
		if s.Access == plan.Scanning && !r.trusted && x.admit == nil && x.net.Class(r.table.Node(row)) == jtms.Out || !s.Unify(regs, r.table.Args(row)) {
			continue
		}
		var partners []relation.Row
		if peek {
			x.reads[next.At].probes++
			if partners = next.Index.Rows(next.Index.BucketOf(regs[next.Key[0]]), &x.reads[next.At].one); next.SemiJoin != nil {
				partners = x.filterCached(next, partners)
			}
			if partners = x.reads[next.At].trim(partners); len(partners) == 0 {
				continue
			}
		}
		n := r.table.Node(row)
		if r.trusted {
			r.class = x.trust
		} else if !x.admits(s.At, n) {
			continue
		}
		x.nodes[s.At] = n
		failures := x.failures
		var resume int
		if peek {
			resume = x.rows(next, partners)
		} else {
			resume = x.run(next)
		}
		if resume < s.Depth {
			return resume
		}
		if s.Once && x.failures == failures && x.suffices(r.class) {
			return s.Depth - 1
		}
	}
	return onward
}

// suffices reports whether a row of class c, at a literal whose variables nothing else reads, makes its
// other rows needless: they could give no stronger match, and no failed one that this did not. A repair
// needs them all, since it goes by rank, and so does a search that wants every match.
func (x *Match) suffices(c jtms.Class) bool {
	return x.enough != jtms.Out && x.purpose != repairing && c >= x.enough
}

func (x *Match) admits(at int, n jtms.Node) bool {
	rank := x.net.Rank(n)
	x.reads[at].class = rank.Class()
	if x.admit != nil {
		return x.admit(at, n)
	}
	if rank < x.limit {
		return true
	}
	x.runner.passedOver = x.runner.passedOver || rank.Class() != jtms.Out
	return false
}

// blocked reports whether an absence has a match among the given rows, or any row if it
// scans. Once the runner is stopped, it may say so falsely.
func (x *Match) blocked(s *plan.Step, rows []relation.Row) bool {
	t := x.reads[s.At].table
	if s.Access != plan.Scanning {
		for i, row := range rows {
			if x.blocks(s, t, row) || (i+1)%tuning.PollEvery == 0 && !x.runner.Spend(tuning.PollEvery) {
				return true
			}
		}
		return false
	}
	if len(s.Columns) == 0 {
		return x.blockers&now != 0 && t.Census().Believed > 0 || x.blockers&before != 0 && x.blockedBefore(!t.WasEmpty())
	}
	for row := range t.End() {
		if t.Present(row) && x.blocks(s, t, row) {
			return true
		}
	}
	return false
}

func (x *Match) blocks(s *plan.Step, t *relation.Table, row relation.Row) bool {
	if len(s.Checks) > 0 && !s.Unify(x.regs, t.Args(row)) {
		return false
	}
	n := t.Node(row)
	return x.blockers&now != 0 && x.net.Class(n) != jtms.Out || x.blockers&before != 0 && x.blockedBefore(x.net.WasIn(n))
}

func (x *Match) blockedBefore(blocked bool) bool {
	x.runner.passedOver = x.runner.passedOver || blocked
	return blocked
}

// class returns the class of the current match, as far as the join needs to know it.
func (x *Match) class() jtms.Class {
	c := x.enough
	if x.readsLabels {
		for i := range x.nodes {
			c = min(c, x.reads[i].class)
		}
	}
	return c
}

func (x *Match) precedes() bool {
	for at, n := range x.nodes {
		if ranked := x.query.Ranked; (ranked == nil || ranked(at)) && !x.net.Precede(n, x.before) {
			x.runner.passedOver = true
			return false
		}
	}
	return true
}

func (x *Match) matched() int {
	x.fired++
	if x.failed > 0 {
		x.failures++
	}
	c := x.class()
	switch x.purpose {
	case offering:
		if !x.offer(c) {
			return halt
		}
	case seeking, repairing:
		if x.query.OnlyFailures && x.failed == 0 || x.purpose == repairing && !x.precedes() {
			return onward
		}
		if c > x.best {
			x.best, x.bestNodes = c, append(x.bestNodes[:0], x.nodes...)
		}
		if c == x.enough {
			return halt
		}
	case visiting:
		if !x.visit(x) {
			return halt
		}
	}
	if c == x.enough && c != jtms.Out && x.failed == 0 {
		return x.plan.Cut
	}
	return onward
}
