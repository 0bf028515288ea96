package join

import (
	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// order builds a share of each ordered index, in proportion to the rows that enter the plan, and notes
// which scans can be narrowed. Where a plan branches on a failure, it may scan one literal by several
// columns, and needs them all.
func (x *Match) order(rows int) {
	for _, s := range x.plan.Bounded {
		x.reads[s.At].ordered = true
	}
	for _, s := range x.plan.Bounded {
		r := &x.reads[s.At]
		share := min(1, (1+float64(rows)*s.Bounds.Scans)/(tuning.OrderingCost+1))
		r.ordered = s.Bounds.Index.Advance(x.runner.side, int(share*float64(r.table.End()))) && r.ordered
	}
}

// within lists the rows that a scan must take, unless they are so many that all is as quick.
func (x *Match) within(s *plan.Step, into []relation.Row) ([]relation.Row, bool) {
	position := func(r Reg) value.Position {
		if r == NoReg {
			return value.Position{}
		}
		return x.runner.Values.Position(x.regs[r])
	}
	return s.Bounds.Index.Within(into, position(s.Bounds.Low), position(s.Bounds.High), x.reads[s.At].table.Len()/4+tuning.WorthOrdering)
}
