package settle

import (
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/profile"
)

// Where a withdrawal would take out a large part of the knowledge base, working everything out
// afresh is cheaper, so that no edit costs much more than a load. Costs are counted in falls: a
// belief that needs no search for another support falls for about what deriving it cost.

const (
	searchCost = 8 // falls
	reviewCost = 2 // more, for a belief that a guard reads, since its going may open matches

	// worthForecasting is the fewest rows at which a withdrawal that is given up is felt.
	worthForecasting = 1 << 14 / invariants.Shrink / invariants.Shrink
)

// withdrawal is the account of a settle's withdrawals.
type withdrawal struct {
	spent     int
	questions int  // rows that may have rested on a retracted rule, or on a guard that has shut
	forecast  bool // it has been forecast with the evidence of a large region
	restarted bool
}

// largeRegion reports whether a withdrawal costs a good part of what a restart would.
func largeRegion(falls, rows int) bool { return falls > rows/4+2048*searchCost }

// withdraw takes out what has lost its support, at every level at once, or restarts.
func (e *Engine) withdraw() {
	if !e.net.Undermined() || e.writer.Err() != nil {
		return
	}
	e.profiler.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
	if !e.overwhelmed() && !e.foreseen() {
		e.net.Withdraw((*supporter)(e))
	}
	if e.restarted && e.writer.Err() == nil {
		e.counts, e.level = Counts{}, 0
		e.Program.Restart()
	}
}

// overwhelmed reports whether the settle is to restart, for what has been withdrawn and what is waiting to be.
func (e *Engine) overwhelmed() bool {
	suspects, doomed := e.net.Waiting()
	falls, rows := e.spent+suspects*searchCost+doomed, e.Program.Store.Rows()
	e.restarted = e.restarted || e.largeRegion(falls, rows)
	if !e.restarted && !e.forecast && falls > rows/32 {
		e.forecast, e.restarted = true, e.reaches(searchCost)
	}
	return e.restarted
}

// questioned counts a row whose support has been looked at, and reports whether to go on.
func (e *Engine) questioned() bool {
	const every = 256 / invariants.Shrink
	e.questions++
	return !e.restarted && (e.questions%every != 0 || !e.net.Undermined() || !e.overwhelmed())
}

// foreseen looks ahead where that costs little beside what the edit costs anyway: a pass over what a
// retracted rule or a guard supports, or building the lists of dependents. Most of what rests on a fact
// is not searched, since the first repairs cut the region short.
func (e *Engine) foreseen() bool {
	switch {
	case !e.forecast && e.questions > e.Program.Store.Rows()/1024:
		e.forecast, e.restarted = true, e.reaches(searchCost)
	case !e.net.Linked() && !e.needlessRestart:
		e.restarted = e.reaches(1)
	}
	e.needlessRestart = false
	return e.restarted
}

// judgeRestart notes a restart that has lost few beliefs. A forecast cannot see that one repair
// would save a whole region, and a restart leaves no lists of dependents, so each such edit
// would be forecast, and cost a load. The next withdrawal builds the lists instead.
func (e *Engine) judgeRestart() {
	if e.restarted {
		e.needlessRestart = e.counts.Beliefs > e.keptCounts.Beliefs-e.keptCounts.Beliefs/8
	}
}

// reaches reports whether the withdrawal is likely to be large, given the cost of a belief that may have another support.
func (e *Engine) reaches(rivalled int) bool {
	rows := e.Program.Store.Rows()
	weight := func(n jtms.Node) int {
		if e.sole(n) {
			return 1
		}
		return rivalled
	}
	return rows >= worthForecasting && e.largeRegion(e.net.Forecast(weight, rows/16), rows)
}
