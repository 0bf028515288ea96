package chain

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// groups has the group of each row of a guard's Demands whose result has been asked for.
type groups struct {
	byRow []group

	// In a layer, which copies a group when it first changes it.
	under *groups
	own   map[relation.Row]*group
}

type group struct {
	acc     value.Accumulator
	result  value.ID
	live    bool
	touched bool // its result is to be worked out again
}

func (g *group) clone() group { return group{acc: g.acc.Clone(), result: g.result, live: g.live} }

// find returns the group of a row for reading, or nil.
func (gs *groups) find(row relation.Row) (g *group) {
	if int(row) < len(gs.byRow) {
		g = &gs.byRow[row]
	} else if g = gs.own[row]; g == nil && gs.under != nil {
		return gs.under.find(row)
	}
	if g == nil || !g.live {
		return nil
	}
	return g
}

// edit returns the place of a row's group, for changing. Rows up to end may be asked for soon.
func (gs *groups) edit(row, end relation.Row) *group {
	if gs.under == nil {
		if int(row) >= len(gs.byRow) {
			gs.byRow = slices.Grow(gs.byRow, int(end)-len(gs.byRow))[:end]
		}
		return &gs.byRow[row]
	}
	if gs.own[row] == nil {
		seq.Put(&gs.own, row, new(cmp.Or(gs.under.find(row), new(group)).clone()))
	}
	return gs.own[row]
}

func (gs *groups) forget(row relation.Row) {
	if gs.find(row) != nil {
		*gs.edit(row, 0) = group{}
	}
}

func (gs *groups) over(under *groups) {
	if *gs = (groups{}); under.under != nil || len(under.byRow) > 0 {
		gs.under = under
	}
}

// absorb makes gs equal to other groups. If those are a layer, gs must equal what is below them.
func (gs *groups) absorb(from *groups) {
	if from.under == nil {
		*gs = groups{byRow: seq.Times(len(from.byRow), func(row int) group { return from.byRow[row].clone() })}
	}
	for row, g := range from.own {
		*gs.edit(row, row+1) = g.clone()
	}
}

// compact keeps the groups of some rows, which ascend, and numbers them from zero.
func (gs *groups) compact(rows iter.Seq[relation.Row]) {
	var kept []group
	for row := range rows {
		if int(row) < len(gs.byRow) {
			kept = append(kept, gs.byRow[row])
		}
	}
	gs.byRow = kept
}

func (g *group) change(values *value.Table, member value.ID, add bool) {
	if add {
		g.acc.Add(values, member)
	} else {
		g.acc.Remove(values, member)
	}
}

// groupLog rolls groups back.
type groupLog []groupChange

type groupChange struct {
	groups *groups
	row    relation.Row
	member value.ID // None if the group was created
	result value.ID // before the change
	added  bool
}

func (l *groupLog) undo(values *value.Table) {
	for _, e := range slices.Backward(*l) {
		if e.member == value.None {
			e.groups.forget(e.row)
			continue
		}
		g := e.groups.edit(e.row, 0)
		g.result, g.touched = e.result, false
		g.change(values, e.member, !e.added)
	}
}
