package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A belief stores one support. Its other justifications are found again by running
// the queries that conclude it with their heads bound. The antecedents that these
// searches return are good until the runner's next one.

// MayConclude is a quick test that spares most of a table's many queries a search.
func (q *Query) MayConclude(args []value.ID) bool {
	for column, reg := range q.body.Head {
		if constant := q.body.Regs[reg]; constant != value.None && constant != args[column] {
			return false
		}
	}
	return q.Literals() == 0 || q.Tables[0].Census().Believed > 0
}

// Strongest looks for the strongest match that concludes args, up to the class enough. If there
// is none stronger than best, it returns best.
func (q *Query) Strongest(r *Runner, args []value.ID, best, enough jtms.Class) ([]jtms.Node, jtms.Class) {
	x := r.open(q, seeking)
	x.enough, x.best, x.trust = enough, best, max(enough, q.Floor)
	r.seek(x, args)
	return r.found, x.best
}

// Repair looks for a match that concludes args at the class of limit, and whose antecedents rank before
// limit. It takes a blocker that is out for the moment as standing, so it can be asked at any level.
// If it finds none, passedOver says whether it turned anything down for its rank, or for such a blocker.
func (q *Query) Repair(r *Runner, args []value.ID, limit jtms.Rank) (antecedents []jtms.Node, found, passedOver bool) {
	x, c := r.open(q, repairing), limit.Class()
	if q.Ranked != nil {
		c = jtms.Default
	}
	x.before, x.blockers, r.passedOver = limit, now|before, false
	x.enough, x.limit, x.trust = c, min(jtms.RankBelow(c), x.limit), max(c, q.Floor)
	r.seek(x, args)
	return r.found, x.best == c, r.passedOver
}

// seek runs and closes x, and leaves its best match in r.found if it bettered x.best.
func (r *Runner) seek(x *Match, head []value.ID) {
	best := x.best
	x.lenient = x.query.Tolerant
	x.with(plan.FromHead, head)
	if x.best > best {
		r.found, x.bestNodes = x.bestNodes, r.found
	}
	r.close(x)
}

// Prefetch loads the memory that [Query.Repair] will read first for some rows of the head.
//
// Repairs are sought one belief at a time, in order of rank, and each is a chain of cache misses.
// Taking the first steps of many of them in bulk lets those misses overlap. It changes no result.
func (q *Query) Prefetch(r *Runner, rows []relation.Row) {
	x := r.open(q, prefetching)
	defer r.close(x)
	if !x.prepare(plan.FromHead, 0) {
		return
	}
	for part := range slices.Chunk(rows, tuning.BatchLen/tuning.PrefetchedRows) {
		f := x.bulk.frame(x.plan.Start, nil)
		f.rows = append(f.rows, part...)
		x.bulk.advance(f, f.step.Next)
	}
}

// Opposition searches one nogood for what would defeat sentences at one class.
type Opposition struct{ x *Match }

// Oppose returns a search for the matches that have a given sentence at one literal, and at the
// others that sentence again or beliefs stronger than c: those that admit accepts, unless it is nil.
// No row may be added until it is closed.
func (q *Query) Oppose(r *Runner, at int, c jtms.Class, admit func(at int, n jtms.Node) bool) Opposition {
	x := r.open(q, seeking)
	x.admit = admit
	x.enough, x.trust, x.limit, x.assumed.table = c+1, c+1, jtms.RankBelow(c+1), q.Tables[at]
	x.prepare(plan.Entry(at), 1)
	return Opposition{x}
}

// Against returns the members of such a match, with None for the sentence args
// itself, or nil. They are good until the next call.
func (o Opposition) Against(args []value.ID) []jtms.Node {
	x := o.x
	if x.plan == nil {
		return nil
	}
	x.assumed.args, x.best = args, jtms.Out
	x.given(x.plan.Start, args)
	if x.best == jtms.Out {
		return nil
	}
	return x.bestNodes
}

// Close ends the search.
func (o Opposition) Close() { o.x.runner.close(o.x) }
