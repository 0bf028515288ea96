package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// pass appends those of the rows of a step's probe that have a partner at the next step.
func (x *Match) pass(into []relation.Row, s *plan.Step, rows []relation.Row) []relation.Row {
	t, partners := x.reads[s.At].table, x.reads[s.Next.At].table
	passes := func(partner relation.Row) bool { return s.Next.Unify(x.regs, partners.Args(partner)) }
	for _, row := range rows {
		if s.Unify(x.regs, t.Args(row)) && slices.ContainsFunc(x.probe(s.Next), passes) {
			into = append(into, row)
		}
	}
	x.runner.Spend(len(rows))
	return into
}

// filterCached returns what passes a step's semi-join, or all the rows. The parts of a join may be
// run by anyone, so they leave its memory alone.
func (x *Match) filterCached(s *plan.Step, rows []relation.Row) []relation.Row {
	v := s.SemiJoin
	mayRemember := x.runner.side == relation.Writer && !x.inParts && x.assumed.table == nil
	if len(rows) < tuning.CrowdedKey || !mayRemember || v.Spent() || !x.runner.store.Switches.Use(tuning.SemiJoinCache) {
		return rows
	}
	return v.Cached(s, x.regs, len(rows), func(into []relation.Row) []relation.Row { return x.pass(into, s, rows) })
}

// semiJoinRun is the state of a semi-join in bulk, where it serves runs of partial matches that agree on its key.
type semiJoinRun struct {
	keys    []value.ID // of each partial match, once one has a crowded bucket
	passing []relation.Row
	end     int // of the run that passing is for
}

// filterRun is [Match.filterCached] for the i'th partial match of g's parent.
func (x *bulk) filterRun(g *frame, i int, rows []relation.Row) []relation.Row {
	v, regs := &g.semiJoinRun, g.step.SemiJoin.Key
	if i < v.end {
		return v.passing
	}
	if len(v.keys) == 0 {
		v.keys = append(v.keys, x.tuples(g.parent, regs[:])...)
	}
	key := [2]value.ID(v.keys[2*i:])
	for v.end = i + 1; 2*v.end < len(v.keys) && [2]value.ID(v.keys[2*v.end:]) == key; {
		v.end++
	}
	if v.end == i+1 || !x.runner.store.Switches.Use(tuning.SemiJoinCache) {
		v.end = i + 1
		return rows
	}
	x.regs[regs[0]], x.regs[regs[1]] = key[0], key[1]
	v.passing = x.pass(v.passing[:0], g.step, rows)
	return v.passing
}
