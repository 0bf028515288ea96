package plan

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// Entry is a way into a body: one of these, or a place.
type Entry int

// The entries that are no places.
const (
	FromKey     Entry = -3 // the head but for its last column
	FromNothing Entry = -2
	FromHead    Entry = -1
)

// Plan is the steps of a join, in order.
type Plan struct {
	Start   *Step // it takes the row that the join is entered with, if any
	Cut     int   // after a match, the steps deeper than this can give no other head
	GroupBy int   // a column to sort the first step's rows by, or -1
	Prunes  bool  // the cut, or a step that is taken once, may pass over matches
	sizes   []int // of the tables, when it was made
	indexes []*relation.Index
	Bounded []*Step
}

// Access says how a step finds its rows.
type Access uint8

// The ways.
const (
	Entering  Access = iota
	Scanning         // every row
	Probing          // the rows of Key in Index
	LookingUp        // the one row that Key spells
	Computing        // Cond
)

// Step extends a partial match in every way that it can, and hands each to Next.
type Step struct {
	Access Access
	Absent bool // it goes on only if there is no such row
	At     int  // its place, or -1
	Depth  int
	Next   *Step

	Columns       []int // those that are bound already
	Key           []Reg // and their registers
	Index         *relation.Index
	Binds, Checks []Slot
	Simple        bool  // it is a literal, and probes one column
	Bulk          bool  // many partial matches can take it together
	Ahead         []int // the literals that have been matched before it
	Once          bool  // nothing reads what it binds, so one row is as good as all

	SemiJoin *SemiJoin
	Bounds   *Bounds // of a scan, if it can be narrowed
	Swapped  *Step   // in place of this probe and the lookup after it, if it finds fewer rows

	Cond    *Condition
	Inner   []Inner // of an each: what is bound in its pattern
	Assigns bool    // Cond.Out is not bound yet
	OrElse  *Step   // in place of Next, if Cond fails to give a value that a literal was to check
}

// Slot pairs a column with a register.
type Slot struct {
	Column int
	Reg    Reg
}

// Prepare builds the plan's indexes, and what their first removal would build. It is for the writer.
func (pl *Plan) Prepare() {
	for _, ix := range pl.indexes {
		ix.Prepare()
	}
	for _, s := range pl.Bounded {
		s.Bounds.Index.Sync(relation.Writer)
	}
}

// A query is a body and its tables, as one side sees them.
type query struct {
	*Body
	tables []*relation.Table
	side   relation.Side
}

// Forget has the writer's plan for an entry made again when it is next needed.
func (b *Body) Forget(e Entry) {
	if !b.Shared {
		b.plans[e-FromKey][relation.Writer].Store(nil)
	}
}

// Cost estimates how many rows the writer's full join would examine. It builds no index.
func (b *Body) Cost(tables []*relation.Table) float64 {
	return query{b, tables, relation.Writer}.bestPlan(FromNothing).cost
}

// Plan returns a current plan whose indexes are up to date. A reader may use the writer's, but the writer never uses a reader's.
func (b *Body) Plan(tables []*relation.Table, e Entry, by relation.Side) *Plan {
	q, bySide := query{b, tables, by}, &b.plans[e-FromKey]
	pl := bySide[relation.Writer].Load()
	if pl == nil || pl.outgrown(q) {
		if pl = bySide[by].Load(); pl == nil || pl.outgrown(q) {
			pl = q.makePlan(e)
			bySide[by].Store(pl)
		}
	}
	for _, ix := range pl.indexes {
		ix.Sync(by)
	}
	return pl
}

func (pl *Plan) outgrown(q query) bool {
	for i, then := range pl.sizes {
		if now := q.tables[i].Len(); now > 2*then+tuning.SmallTable || 4*now+tuning.SmallTable < then {
			return true
		}
	}
	return false
}

func (q query) bestPlan(e Entry) *planner {
	start := newPlanner(q, e)
	best := start
	if choices := start.firstChoices(); len(choices) > 0 {
		best = nil
		if start.ranging() >= 0 {
			best = start.clone()
			best.complete()
		}
		for _, first := range choices {
			pn := start.clone()
			pn.match(first)
			pn.complete()
			if best == nil || pn.cost < best.cost {
				best = pn
			}
		}
	}
	best.complete()
	return best
}

func (q query) makePlan(e Entry) *Plan {
	best := q.bestPlan(e)
	pl := new(Plan)
	pl.Start = pl.link(q, best.steps, 0, nil)
	for i := range best.steps {
		if best.steps[i].decides(q.Body) {
			pl.Cut = i
		}
	}
	pl.Prunes = slices.ContainsFunc(best.steps, func(d draft) bool {
		return (d.Access == Scanning || d.Access == Probing) && !d.Absent && (d.Once || d.Depth > pl.Cut)
	})
	if q.Projects {
		pl.markBulk(pl.Start, nil)
	}
	if pl.GroupBy = best.grouping(); len(q.Params) == 0 {
		addSemiJoins(pl.Start)
	}
	if !q.Shared {
		pl.sizes = make([]int, len(q.tables))
		for i, t := range q.tables {
			pl.sizes[i] = t.Len()
		}
	}
	return pl
}

// link chains drafts into steps from a depth on, ahead of next, and finds their indexes.
func (pl *Plan) link(q query, drafts []draft, depth int, next *Step) *Step {
	for i := range slices.Backward(drafts) {
		d := &drafts[i]
		d.Depth, d.Next, d.OrElse = depth+i, next, pl.link(q, d.fallback, depth+i+1, nil)
		if d.other != nil {
			d.Swapped = pl.link(q, d.other, d.Depth, next.Next)
		}
		if d.Access == Probing {
			d.Index, d.Simple = q.tables[d.At].Indexes.On(d.Columns), !d.Absent && len(d.Columns) == 1 && d.Swapped == nil
			pl.indexes = append(pl.indexes, d.Index)
		}
		if d.Bounds != nil {
			d.Bounds.Index, pl.Bounded = q.tables[d.At].Indexes.Ordered(d.Bounds.Column), append(pl.Bounded, &d.Step)
		}
		next = &d.Step
	}
	return next
}

// decides reports whether another way through the step could give another head, or a failed match.
func (s *Step) decides(b *Body) bool {
	if s.Cond != nil {
		return s.Cond.Fallible || s.Assigns
	}
	return slices.ContainsFunc(s.Binds, func(bind Slot) bool { return slices.Contains(b.Head, bind.Reg) })
}

// Unify binds the registers that a step binds to the values of a row, and reports whether the others agree with it.
func (s *Step) Unify(regs, args []value.ID) bool {
	for _, b := range s.Binds {
		regs[b.Reg] = args[b.Column]
	}
	for _, c := range s.Checks {
		if regs[c.Reg] != args[c.Column] {
			return false
		}
	}
	return true
}

// markBulk marks the steps from s on that can be taken in bulk, given the literals ahead of them.
func (pl *Plan) markBulk(s *Step, ahead []int) {
	for ; s != nil; s = s.Next {
		switch s.Ahead = ahead; {
		case s.Cond != nil:
			s.Bulk = s.Cond.Plain()
		case s.Absent:
			s.Bulk = s.Access == LookingUp
		case s.At >= 0:
			s.Bulk = s.Access == LookingUp || !s.Once && s.Depth <= pl.Cut
			ahead = append(slices.Clip(ahead), s.At)
		}
		if other := s.Swapped; other != nil {
			other.Bulk, other.Next.Bulk, other.Ahead = s.Bulk, true, s.Ahead
		}
	}
}
