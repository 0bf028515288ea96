package chain

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A join is nested loops over a plan's steps, depth first, with the bindings in
// registers. Each step returns the depth at which the search is to go on, so a
// match can leave all the loops that could only repeat its head.
const (
	onward = math.MaxInt
	halt   = -1
)

// prepare picks the plan for so many rows to enter. It returns false if the rule can have no match.
func (x *Match) prepare(e entry, rows int) bool {
	for at, rel := range x.rule.Reads[:len(x.nodes)] {
		if (rel.Len() == 0 || x.admit == nil && rel.Census().Believed == 0) && at != int(e) && rel != x.ghost.rel {
			return false
		}
	}
	x.plan = x.rule.plan(e)
	x.order(rows)
	x.batch.Pruned = x.batch.Pruned || x.plan.prunes
	x.retrust()
	return true
}

// retrust notes which relations can be read without their labels. Adding rows calls for it again.
func (x *Match) retrust() {
	x.wary = false
	for i := range x.nodes {
		r := &x.reads[i]
		r.trusted = r.vetted || x.admit == nil && r.rel.AllAtLeast(x.trust)
		x.wary = x.wary || !r.trusted
	}
}

// all runs the whole join.
func (x *Match) all() bool {
	if at := slices.IndexFunc(x.rule.Reads[:len(x.nodes)], mostlyOut); at >= 0 && x.purpose == offering && x.rule.worthListing(at) {
		return x.from(at, x.reads[at].rel.Beliefs())
	}
	if !x.prepare(fromNothing, 1) {
		return true
	}
	first := x.plan.start.next
	if x.plan.groupBy < 0 || x.purpose != offering {
		return x.run(first) != halt
	}
	rel := x.reads[first.at].rel
	rows := rel.Listed(nil, 0, rel.End())
	rel.SortBy(x.plan.groupBy, rows)
	return x.rows(first, rows) != halt
}

// mostlyOut reports whether a relation is as a restart leaves it. A join then starts from its few beliefs.
func mostlyOut(rel *Relation) bool { return 8*rel.Census().Believed < rel.Len() }

// worthListing reports whether starting from all the beliefs at a literal costs no more than a
// full join would. Many rules may read one relation, each through an index and for a few of its rows.
func (r *Rule) worthListing(at int) bool {
	const labelsPerRow = 8 // that can be read for the cost of joining one
	rel := r.Reads[at]
	return float64(max(rel.Len()/labelsPerRow, rel.Census().Believed)) <= r.bestPlan(fromNothing).cost
}

// from runs the join from rows of the relation that the rule reads at a place.
func (x *Match) from(at int, rows []relation.Row) bool {
	if !x.prepare(entry(at), len(rows)) {
		return true
	}
	if at < len(x.nodes) {
		return x.rows(x.plan.start, rows) != halt
	}
	for _, row := range rows {
		if x.given(x.plan.start, x.reads[at].rel.Args(row)) == halt {
			return false
		}
	}
	return true
}

// with runs the join from values for its head, or for a literal.
func (x *Match) with(e entry, args []value.ID) bool {
	return !x.prepare(e, 1) || x.given(x.plan.start, args) != halt
}

// given takes args, which need be no row, as the match of a step.
func (x *Match) given(s *step, args []value.ID) int {
	if !s.unify(x.regs, args) {
		return onward
	}
	if s.at >= 0 {
		x.nodes[s.at], x.reads[s.at].class = jtms.None, jtms.Monotonic
	}
	return x.run(s.next)
}

func (s *step) unify(regs, args []value.ID) bool {
	for _, b := range s.binds {
		regs[b.reg] = args[b.column]
	}
	for _, c := range s.checks {
		if regs[c.reg] != args[c.column] {
			return false
		}
	}
	return true
}

func (x *Match) run(s *step) int {
	if s == nil {
		return x.matched()
	}
	if s.access == computing {
		return x.check(s)
	}
	r := &x.reads[s.at]
	r.probes++
	var rows []relation.Row
	switch s.access {
	case probing:
		if rows = x.probe(s); s.rather != nil && len(rows) > len(x.probe(s.rather)) {
			return x.run(s.rather)
		}
		if s.sieve != nil {
			rows = x.sift(s, rows)
		}
		rows = r.trim(rows)
	case lookingUp:
		var found bool
		if r.one[0], found = r.rel.Find(x.key(s.key)); found {
			rows = r.one[:]
		}
	}
	resume := onward
	switch {
	case s.absent && x.blocked(s, rows):
	case s.absent:
		resume = x.run(s.next)
	case s.access == scanning:
		resume = x.scan(s)
	case len(rows) > 0:
		resume = x.rows(s, rows)
	}
	if r.rel == x.ghost.rel && resume >= s.depth && x.keyFits(s, x.ghost.args) {
		return x.given(s, x.ghost.args)
	}
	return resume
}

// probe returns the candidates of a step that has an index.
func (x *Match) probe(s *step) []relation.Row {
	return s.index.Rows(s.index.Bucket(x.key(s.key)), &x.reads[s.at].one)
}

func (x *Match) keyFits(s *step, args []value.ID) bool {
	for i, column := range s.columns {
		if args[column] != x.regs[s.key[i]] {
			return false
		}
	}
	return true
}

func (x *Match) scan(s *step) int {
	rel, f, together := x.reads[s.at].rel, x.frame(s, nil), relation.Row(64)
	if s.bounds != nil && x.reads[s.at].ordered {
		var narrowed bool
		if f.listed, narrowed = x.within(s, f.listed[:0]); narrowed {
			return x.rows(s, f.listed)
		}
	}
	if x.purpose == offering && s.bulk {
		together = 64 * batchLen // enough to share between goroutines
	}
	for start, end := relation.Row(0), rel.End(); start < end; start += together {
		f.listed = rel.Listed(f.listed[:0], start, min(start+together, end))
		if resume := x.rows(s, f.listed); resume < s.depth {
			return resume
		}
	}
	return onward
}

// rows is the inner loop of the engine. Where the next step probes one column it does
// that itself, and first, since most rows of a selective join go no further.
func (x *Match) rows(s *step, rows []relation.Row) int {
	if len(rows) >= worthBulk && s.bulk && x.purpose == offering && x.ordinary(s) {
		if !x.inBulk(s, rows) {
			return halt
		}
		return onward
	}
	r, runner, regs, next := &x.reads[s.at], x.runner, x.regs, s.next
	peek := next != nil && next.simple && x.ghost.rel == nil
	for _, row := range rows {
		if runner.work++; runner.work%pollEvery == 0 && runner.Poll() != nil {
			return halt
		}
		if s.access == scanning && !r.trusted && x.admit == nil && x.net.Class(r.rel.Node(row)) == jtms.Out || !s.unify(regs, r.rel.Args(row)) {
			continue
		}
		var partners []relation.Row
		if peek {
			x.reads[next.at].probes++
			if partners = next.index.Rows(next.index.BucketOf(regs[next.key[0]]), &x.reads[next.at].one); next.sieve != nil {
				partners = x.sift(next, partners)
			}
			if partners = x.reads[next.at].trim(partners); len(partners) == 0 {
				continue
			}
		}
		n := r.rel.Node(row)
		if r.trusted {
			r.class = x.trust
		} else if !x.admits(s.at, n) {
			continue
		}
		x.nodes[s.at] = n
		failures := x.failures
		var resume int
		if peek {
			resume = x.rows(next, partners)
		} else {
			resume = x.run(next)
		}
		if resume < s.depth {
			return resume
		}
		if s.once && x.enough != jtms.Out && x.purpose != repairing && r.class >= x.enough && x.failures == failures {
			return s.depth - 1
		}
	}
	return onward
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
func (x *Match) blocked(s *step, rows []relation.Row) bool {
	rel := x.reads[s.at].rel
	if s.access != scanning {
		for i, row := range rows {
			if x.blocks(s, rel, row) || (i+1)%pollEvery == 0 && !x.runner.Spend(pollEvery) {
				return true
			}
		}
		return false
	}
	if len(s.columns) == 0 {
		return x.blockers&now != 0 && rel.Census().Believed > 0 || x.blockers&before != 0 && x.blockedBefore(!rel.WasEmpty())
	}
	for row := range rel.End() {
		if rel.Present(row) && x.blocks(s, rel, row) {
			return true
		}
	}
	return false
}

func (x *Match) blocks(s *step, rel *Relation, row relation.Row) bool {
	if len(s.checks) > 0 && !s.unify(x.regs, rel.Args(row)) {
		return false
	}
	n := rel.Node(row)
	return x.blockers&now != 0 && x.net.Class(n) != jtms.Out || x.blockers&before != 0 && x.blockedBefore(x.net.WasIn(n))
}

func (x *Match) blockedBefore(blocked bool) bool {
	x.runner.passedOver = x.runner.passedOver || blocked
	return blocked
}

// class returns the class of the current match, as far as the join needs to know it.
func (x *Match) class() jtms.Class {
	c := x.enough
	if x.wary {
		for i := range x.nodes {
			c = min(c, x.reads[i].class)
		}
	}
	return c
}

func (x *Match) precedes() bool {
	for _, n := range x.nodes {
		if !x.net.Precede(n, x.before) {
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
		if x.rule.Kind == Failure && x.failed == 0 || x.purpose == repairing && !x.precedes() {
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
		return x.plan.cut
	}
	return onward
}
