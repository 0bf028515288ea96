package join

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// A literal that shares no variable with what is bound would be scanned for each partial match.
// If tests compare one of its columns with what is bound, as in
//
//	(bracket ?b ?low ?high), (income ?p ?n), (>= ?n ?low), (< ?n ?high)
//
// an ordered index narrows the scan. It leaves out only rows for which a test is certainly
// false, and the tests still run, so a value that does not compare is a failure as ever.

// bounds are the registers between which a scan's column must lie. Either may be NoReg.
type bounds struct {
	column    int
	low, high Reg
	index     *relation.Index
	scans     float64 // an estimate, for each row that enters the plan
}

// order pays that share for so many rows that enter the plan, and notes which scans can be narrowed.
// Where a plan branches on a failure, it may scan one literal by several columns, and needs them all.
func (x *Match) order(rows int) {
	for _, s := range x.plan.bounded {
		x.reads[s.at].ordered = true
	}
	for _, s := range x.plan.bounded {
		r := &x.reads[s.at]
		share := min(1, (1+float64(rows)*s.bounds.scans)/(tuning.OrderingCost+1))
		r.ordered = s.bounds.index.Advance(int(share*float64(r.table.End()))) && r.ordered
	}
}

// bounds returns the tightest that the tests put on a literal with no column bound, or nil.
func (pn *planner) bounds(at int) (best *bounds) {
	b := pn.query.body
	once := pn.entry == fromNothing && len(b.params) == 0 && !slices.Contains(pn.done[:len(b.literals)], true)
	if once || at >= len(b.literals) || pn.query.Tables[at].Len() < tuning.WorthOrdering {
		return nil
	}
	for column, r := range b.literals[at].args {
		found := bounds{column: column, low: NoReg, high: NoReg, scans: pn.rows}
		for _, c := range b.conditions {
			if lesser, greater, ok := c.ordering(); ok && r == greater && pn.bound[lesser] {
				found.low = lesser
			} else if ok && r == lesser && pn.bound[greater] {
				found.high = greater
			}
		}
		if found.sides() > 0 && (best == nil || found.sides() > best.sides()) {
			best = new(found)
		}
	}
	return best
}

// ordering returns the registers of a test that holds only if one is no greater than the other.
func (c *condition) ordering() (lesser, greater Reg, ok bool) {
	switch {
	case c.op != testing:
	case c.test == value.Less || c.test == value.LessEq:
		return c.left, c.right, true
	case c.test == value.Greater || c.test == value.GreaterEq:
		return c.right, c.left, true
	}
	return NoReg, NoReg, false
}

func (b *bounds) sides() (n int) {
	for _, r := range [...]Reg{b.low, b.high} {
		if r != NoReg {
			n++
		}
	}
	return n
}

// fanOut guesses how many of some rows lie within the bounds, of which nothing is known yet.
func (b *bounds) fanOut(rows int) float64 {
	if b.sides() == 2 {
		return 1 + math.Sqrt(float64(rows))
	}
	return 1 + float64(rows)/2
}

// within lists the rows that a scan must take, unless they are so many that all is as quick.
func (x *Match) within(s *step, into []relation.Row) ([]relation.Row, bool) {
	position := func(r Reg) value.Position {
		if r == NoReg {
			return value.Position{}
		}
		return x.runner.Values.Position(x.regs[r])
	}
	return s.bounds.index.Within(into, position(s.bounds.low), position(s.bounds.high), x.reads[s.at].table.Len()/4+tuning.WorthOrdering)
}
