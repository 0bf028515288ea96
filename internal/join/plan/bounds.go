package plan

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

// Bounds are the registers between which a scan's column must lie. Either may be NoReg.
type Bounds struct {
	Column    int
	Low, High Reg
	Index     *relation.Index
	Scans     float64 // an estimate, for each row that enters the plan
}

// bounds returns the tightest that the tests put on a literal with no column bound, or nil.
func (pn *planner) bounds(at int) (best *Bounds) {
	b := pn.Body
	once := pn.entry == FromNothing && len(b.Params) == 0 && !slices.Contains(pn.done[:len(b.Literals)], true)
	if once || at >= len(b.Literals) || pn.tables[at].Len() < tuning.WorthOrdering {
		return nil
	}
	for column, r := range b.Literals[at].Args {
		found := Bounds{Column: column, Low: NoReg, High: NoReg, Scans: pn.rows}
		for _, c := range b.Conditions {
			if lesser, greater, ok := c.ordering(); ok && r == greater && pn.bound[lesser] {
				found.Low = lesser
			} else if ok && r == lesser && pn.bound[greater] {
				found.High = greater
			}
		}
		if found.sides() > 0 && (best == nil || found.sides() > best.sides()) {
			best = new(found)
		}
	}
	return best
}

// ordering returns the registers of a test that holds only if one is no greater than the other.
func (c *Condition) ordering() (lesser, greater Reg, ok bool) {
	switch {
	case c.Op != Testing:
	case c.Test == value.Less || c.Test == value.LessEq:
		return c.Left, c.Right, true
	case c.Test == value.Greater || c.Test == value.GreaterEq:
		return c.Right, c.Left, true
	}
	return NoReg, NoReg, false
}

func (b *Bounds) sides() (n int) {
	for _, r := range [...]Reg{b.Low, b.High} {
		if r != NoReg {
			n++
		}
	}
	return n
}

// fanOut guesses how many of some rows lie within the bounds, of which nothing is known yet.
func (b *Bounds) fanOut(rows int) float64 {
	if b.sides() == 2 {
		return 1 + math.Sqrt(float64(rows))
	}
	return 1 + float64(rows)/2
}
