package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Search says what a join is to match and whom to tell. Each search reports whether it ran to the end.
type Search struct {
	Admit  func(at int, n jtms.Node) bool // nil admits beliefs; otherwise it is asked of every row
	Visit  func(*Match) bool              // false stops the join
	NoHost bool                           // take a match that has only the host's functions left to pass as complete
	Failed bool                           // visit failed matches too
}

func (r *Runner) search(q *Query, s Search) *Match {
	x := r.open(q, visiting)
	x.admit, x.visit, x.lenient, x.noHost = s.Admit, s.Visit, s.Failed, s.NoHost
	return x
}

// All visits every match. The first registers start with the values given, which must bind the parameters.
func (q *Query) All(r *Runner, s Search, given ...value.ID) bool {
	x := r.search(q, s)
	defer r.close(x)
	copy(x.regs, given)
	return x.all()
}

// Through visits the matches that have one of some rows at a literal.
func (q *Query) Through(r *Runner, at int, s Search, rows ...relation.Row) bool {
	x := r.search(q, s)
	defer r.close(x)
	return x.from(at, rows)
}

// Concluding visits the matches that give the head the values args.
func (q *Query) Concluding(r *Runner, args []value.ID, s Search) bool {
	x := r.search(q, s)
	defer r.close(x)
	return x.with(plan.FromHead, args)
}

// Offering visits the matches that give the head some values in all its columns but the last.
func (q *Query) Offering(r *Runner, key []value.ID, s Search) bool {
	x := r.search(q, s)
	defer r.close(x)
	return x.with(plan.FromKey, key)
}

// Unblocked is [Query.Concluding], as if every absence held.
func (q *Query) Unblocked(r *Runner, args []value.ID, s Search) bool {
	x := r.search(q, s)
	defer r.close(x)
	x.blockers = 0
	return x.with(plan.FromHead, args)
}

// Blocked visits a match for each conclusion that some new rows block at an absence, and
// that nothing blocked at the last commit.
func (q *Query) Blocked(r *Runner, at int, rows []relation.Row, visit func(*Match) bool) bool {
	x := r.search(q, Search{Visit: visit, Failed: q.Lenient()})
	defer r.close(x)
	x.blockers, x.enough = before, jtms.Default
	return x.from(at, rows)
}

// Retrace visits the matches that have one of some rows at a literal, among rows of any label and as if every
// absence held, failed matches included. It returns false at once if the query calls a function or a guard,
// since such rows may never have been believed together.
func (q *Query) Retrace(r *Runner, at int, rows []relation.Row, visit func(*Match) bool) bool {
	if slices.ContainsFunc(q.body.Conditions, func(c *plan.Condition) bool { return !c.Plain() || c.Op == plan.Evaluating }) {
		return false
	}
	x := r.search(q, Search{Admit: func(int, jtms.Node) bool { return true }, Visit: visit, Failed: q.Lenient()})
	defer r.close(x)
	x.blockers = 0
	return x.from(at, rows)
}
