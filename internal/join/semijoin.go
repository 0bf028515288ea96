package join

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// A crowded probe is often followed by one that few of its rows pass, and the two may
// read only part of what is bound. In
//
//	(heap ?h ?f ?o), (pointsTo ?b ?h), (load ?v ?b ?f)
//
// every ?o would go through the same rows for the same ?h and ?f. A semi-join finds the rows that
// pass once for them all. It goes by which rows exist, and not by their labels.
type semiJoin struct {
	key [2]Reg // all that the two steps read of what was bound before them

	// The writer's nested loops remember what has passed, until either relation gains or loses a row.
	versions [2]uint64
	passing  map[uint64][]relation.Row
	rows     []relation.Row // memory for those
	credit   int            // remembering is given up if misses use this up
}

// addSemiJoins gives a semi-join to each step from start on that may repay one.
func addSemiJoins(start *step) {
	var bound []Reg
	for s := start; s.next != nil; s = s.next {
		if s.simple && s.next.simple {
			s.semiJoin = newSemiJoin(s, bound)
		}
		for _, b := range s.binds {
			bound = append(bound, b.reg)
		}
		if s.assigns {
			bound = append(bound, s.cond.out)
		}
	}
}

func newSemiJoin(s *step, bound []Reg) *semiJoin {
	read := slices.Concat(s.key, s.next.key)
	for _, c := range slices.Concat(s.checks, s.next.checks) {
		read = append(read, c.reg)
	}
	key := slices.DeleteFunc(slices.Clone(bound), func(r Reg) bool { return !slices.Contains(read, r) })
	if len(key) == 0 || len(key) > 2 || len(key) == len(bound) {
		return nil
	}
	return &semiJoin{key: [2]Reg{key[0], key[len(key)-1]}, credit: tuning.SemiJoinMisses}
}

// pass appends those of the rows of a step's probe that have a partner at the next step.
func (x *Match) pass(into []relation.Row, s *step, rows []relation.Row) []relation.Row {
	t, partners := x.reads[s.at].table, x.reads[s.next.at].table
	passes := func(partner relation.Row) bool { return s.next.unify(x.regs, partners.Args(partner)) }
	for _, row := range rows {
		if s.unify(x.regs, t.Args(row)) && slices.ContainsFunc(x.probe(s.next), passes) {
			into = append(into, row)
		}
	}
	x.runner.Spend(len(rows))
	return into
}

// filterCached returns what passes a step's semi-join, or all the rows. The parts of a join may be
// run by anyone, so they leave its memory alone.
func (x *Match) filterCached(s *step, rows []relation.Row) []relation.Row {
	v := s.semiJoin
	if len(rows) < tuning.CrowdedKey || x.runner.sink == nil || x.inParts || x.assumed.table != nil || v.credit < 0 || !x.runner.store.Switches.Use(tuning.SemiJoinCache) {
		return rows
	}
	if versions := [2]uint64{s.index.Version(), s.next.index.Version()}; versions != v.versions || len(v.passing)+len(v.rows) > tuning.MostSemiJoined {
		v.versions, v.passing, v.rows = versions, map[uint64][]relation.Row{}, nil
	}
	key := uint64(x.regs[v.key[0]])<<32 | uint64(x.regs[v.key[1]])
	if passing, ok := v.passing[key]; ok {
		v.credit = min(v.credit+1, tuning.SemiJoinMisses)
		return passing
	}
	v.credit--
	start := len(v.rows)
	v.rows = x.pass(slab.Roomy(v.rows, len(rows)), s, rows)
	v.passing[key] = v.rows[start:]
	return v.rows[start:]
}

// semiJoinRun is the state of a semi-join in bulk, where it serves runs of partial matches that agree on its key.
type semiJoinRun struct {
	keys    []value.ID // of each partial match, once one has a crowded bucket
	passing []relation.Row
	end     int // of the run that passing is for
}

// filterRun is [Match.filterCached] for the i'th partial match of g's parent.
func (x *bulk) filterRun(g *frame, i int, rows []relation.Row) []relation.Row {
	v, regs := &g.semiJoinRun, g.step.semiJoin.key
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
		return rows
	}
	x.regs[regs[0]], x.regs[regs[1]] = key[0], key[1]
	v.passing = x.pass(v.passing[:0], g.step, rows)
	return v.passing
}
