package join

import (
	"slices"
	"sync/atomic"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
)

// A query has a plan for each way into it: from nothing, from its head, and from a
// row of each relation that it reads. A plan is made when it is first needed, and
// again when a relation has doubled or quartered.

// entry is a way into a query: one of these, or a place.
type entry int

const (
	fromNothing entry = -2
	fromHead    entry = Head
)

type plans struct {
	byEntry []atomic.Pointer[plan] // readers may race to fill one; either plan will do
	shared  bool                   // between queries, so the plans depend on no relation
}

func newPlans(b *body) plans {
	return plans{byEntry: make([]atomic.Pointer[plan], 2+len(b.literals)+len(b.absences))}
}

func (ps *plans) forget(e entry) {
	if !ps.shared {
		ps.byEntry[e-fromNothing].Store(nil)
	}
}

type plan struct {
	start   *step // it takes the row that the join is entered with, if any
	cut     int   // after a match, the steps deeper than this can give no other head
	groupBy int   // a column to sort the first step's rows by, or -1
	prunes  bool  // the cut, or a step that is taken once, may pass over matches
	sizes   []int // of the relations, when it was made
	indexes []*relation.Index
	bounded []*step
}

type access uint8

const (
	entering  access = iota
	scanning         // every row
	probing          // the rows of key in index
	lookingUp        // the one row that key spells
	computing        // cond
)

// step extends a partial match in every way that it can, and hands each to next.
type step struct {
	access access
	absent bool // it goes on only if there is no such row
	at     int  // in Query.Tables, or -1
	depth  int
	next   *step

	columns       []int // those that are bound already
	key           []Reg // and their registers
	index         *relation.Index
	binds, checks []slot
	simple        bool  // it is a literal, and probes one column
	bulk          bool  // many partial matches can take it together
	ahead         []int // the literals that have been matched before it
	once          bool  // nothing reads what it binds, so one row is as good as all

	semiJoin *semiJoin
	bounds   *bounds // of a scan, if it can be narrowed
	swapped  *step   // in place of this probe and the lookup after it, if it finds fewer rows

	cond    *condition
	assigns bool  // cond.out is not bound yet
	orElse  *step // in place of next, if cond fails to give a value that a literal was to check
}

type slot struct {
	column int
	reg    Reg
}

// Prepare builds the plan that is entered at a place, with its indexes and what their first removal
// would build. It is for the writer.
func (q *Query) Prepare(at int) { q.plan(entry(at)).prepare() }

// PrepareAll is [Query.Prepare] for the plan of a full join.
func (q *Query) PrepareAll() { q.plan(fromNothing).prepare() }

func (pl *plan) prepare() {
	for _, ix := range pl.indexes {
		ix.Prepare()
	}
	for _, s := range pl.bounded {
		s.bounds.index.Sync()
	}
}

// plan returns a current plan whose indexes are up to date.
func (q *Query) plan(e entry) *plan {
	place := &q.body.plans.byEntry[e-fromNothing]
	pl := place.Load()
	if pl == nil || pl.outgrown(q) {
		pl = q.makePlan(e)
		place.Store(pl)
	}
	for _, ix := range pl.indexes {
		ix.Sync()
	}
	return pl
}

func (pl *plan) outgrown(q *Query) bool {
	for i, then := range pl.sizes {
		if now := q.Tables[i].Len(); now > 2*then+tuning.SmallTable || 4*now+tuning.SmallTable < then {
			return true
		}
	}
	return false
}

func (q *Query) bestPlan(e entry) *planner {
	start := newPlanner(q, e)
	best := start
	if choices := start.firstChoices(); len(choices) > 0 {
		best = nil
		for _, first := range choices {
			pn := start.clone()
			pn.match(first)
			if pn.complete(); best == nil || pn.cost < best.cost {
				best = pn
			}
		}
	}
	best.complete()
	return best
}

func (q *Query) makePlan(e entry) *plan {
	best := q.bestPlan(e)
	pl := new(plan)
	pl.start = pl.link(q, best.steps, 0, nil)
	for i := range best.steps {
		if best.steps[i].decides(q.body) {
			pl.cut = i
		}
	}
	pl.prunes = slices.ContainsFunc(best.steps, func(d draft) bool {
		return (d.access == scanning || d.access == probing) && !d.absent && (d.once || d.depth > pl.cut)
	})
	if q.body.projects {
		pl.markBulk(pl.start, nil)
	}
	if pl.groupBy = best.grouping(); len(q.body.params) == 0 {
		addSemiJoins(pl.start)
	}
	if !q.body.plans.shared {
		pl.sizes = make([]int, len(q.Tables))
		for i, t := range q.Tables {
			pl.sizes[i] = t.Len()
		}
	}
	return pl
}

// link chains drafts into steps from a depth on, ahead of next, and finds their indexes.
func (pl *plan) link(q *Query, drafts []draft, depth int, next *step) *step {
	for i := range slices.Backward(drafts) {
		d := &drafts[i]
		d.depth, d.next, d.orElse = depth+i, next, pl.link(q, d.fallback, depth+i+1, nil)
		if d.other != nil {
			d.swapped = pl.link(q, d.other, d.depth, next.next)
		}
		if d.access == probing {
			d.index, d.simple = q.Tables[d.at].Index(d.columns), !d.absent && len(d.columns) == 1 && d.swapped == nil
			pl.indexes = append(pl.indexes, d.index)
		}
		if d.bounds != nil {
			d.bounds.index, pl.bounded = q.Tables[d.at].Ordered(d.bounds.column), append(pl.bounded, &d.step)
		}
		next = &d.step
	}
	return next
}

// decides reports whether another way through the step could give another head, or a failed match.
func (s *step) decides(b *body) bool {
	if s.cond != nil {
		return s.cond.fallible || s.assigns
	}
	return slices.ContainsFunc(s.binds, func(bind slot) bool { return slices.Contains(b.head, bind.reg) })
}
