package chain

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// A recursive rule often carries one column through unchanged: in
//
//	(path ?a ?c) ← (edge ?a ?b), (path ?b ?c)
//
// the paths to each ?c are a closure of their own. A round that is too large for the
// cache is therefore grouped by that column, and all but its first few values are
// parked until everything that those lead to is done. Each closure is still found
// breadth first, so its proofs stay short, and it is found while its rows are in cache.

// carried returns a column that the rule's one recursive literal, at a place, passes to
// the same column of the head, or -1.
func (r *Rule) carried(at int) int {
	if at >= r.Literals() || slices.Index(r.Reads, r.Head) != at || slices.Contains(r.Reads[at+1:], r.Head) {
		return -1
	}
	for column, reg := range r.Args(at) {
		if r.Args(join.Head)[column] == reg && r.Constant(reg) == value.None {
			return column
		}
	}
	return -1
}

func (t *Task) parked() bool { return t.number > math.MaxInt64/2 }

// split parks most of a large round that t would join.
func (a *Agenda) split(t *Task) {
	switches := &a.p.Store.Switches
	if switches.Off&tuning.SplitClosures != 0 {
		return
	}
	if t.parked() {
		t.Rule.steps = t.steps // the parts lie side by side, so their steps are not successive
	}
	if r := t.Rule; r.awaitsFullJoin && r.Head.Census().Believed > tuning.LargeRound {
		// Its first join can be split too: every match has a belief at the recursive literal.
		if at := slices.Index(r.Reads, r.Head); at >= 0 && r.carried(at) >= 0 && r.WorthListing(at) {
			r.listen()
			t.add(at, r.Head.Beliefs())
		}
	}
	at := slices.IndexFunc(t.deltas, func(rows []relation.Row) bool { return len(rows) > tuning.LargeRound })
	if at < 0 || t.Rule.carried(at) < 0 {
		return
	}
	rel, column, rows := t.Rule.Head, t.Rule.carried(at), t.deltas[at]
	if !t.parked() {
		rel.GroupBy(column, rows)
	}
	end := tuning.ClosurePart
	for end < len(rows) && rel.Args(rows[end])[column] == rel.Args(rows[end-1])[column] {
		end++
	}
	if end == len(rows) || !switches.Use(tuning.SplitClosures) {
		return
	}
	parked := a.newTask()
	parked.Work, parked.Class, parked.Relation, parked.Rule = t.Work, t.Class, t.Relation, t.Rule
	parked.Level, parked.order, parked.number = t.Level, t.order, math.MaxInt64-parked.number
	parked.steps = t.Rule.steps
	parked.add(at, rows[:end])
	t.deltas[at], parked.deltas[at] = parked.deltas[at], rows[end:]
	a.enqueue(parked)
}
