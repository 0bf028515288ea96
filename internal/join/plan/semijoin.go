package plan

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// SemiJoin finds, once for many partial matches, the rows of a probe that have a partner at the next step.
//
// A crowded probe is often followed by one that few of its rows pass, and the two may
// read only part of what is bound. In
//
//	(heap ?h ?f ?o), (pointsTo ?b ?h), (load ?v ?b ?f)
//
// every ?o would go through the same rows for the same ?h and ?f.
// A semi-join goes by which rows exist, and not by their labels.
type SemiJoin struct {
	Key [2]Reg // all that the two steps read of what was bound before them

	// The writer's nested loops remember what has passed, until either relation gains or loses a row.
	versions [2]uint64
	passing  map[uint64][]relation.Row
	rows     []relation.Row // memory for those
	credit   int            // remembering is given up if misses use this up
}

// addSemiJoins gives a semi-join to each step from start on that may repay one.
func addSemiJoins(start *Step) {
	var bound []Reg
	for s := start; s.Next != nil; s = s.Next {
		if s.Simple && s.Next.Simple {
			s.SemiJoin = newSemiJoin(s, bound)
		}
		for _, b := range s.Binds {
			bound = append(bound, b.Reg)
		}
		if s.Assigns {
			bound = append(bound, s.Cond.Out)
		}
	}
}

func newSemiJoin(s *Step, bound []Reg) *SemiJoin {
	read := slices.Concat(s.Key, s.Next.Key)
	for _, c := range slices.Concat(s.Checks, s.Next.Checks) {
		read = append(read, c.Reg)
	}
	key := slices.DeleteFunc(slices.Clone(bound), func(r Reg) bool { return !slices.Contains(read, r) })
	if len(key) == 0 || len(key) > 2 || len(key) == len(bound) {
		return nil
	}
	return &SemiJoin{Key: [2]Reg{key[0], key[len(key)-1]}, credit: tuning.SemiJoinMisses}
}

// Spent reports whether the keys have been found not to repeat.
func (v *SemiJoin) Spent() bool { return v.credit < 0 }

// Cached returns the rows that pass at step s, given the registers. Unless it remembers
// them, pass appends them, and they are at most so many. It is for the writer.
func (v *SemiJoin) Cached(s *Step, regs []value.ID, most int, pass func(into []relation.Row) []relation.Row) []relation.Row {
	if versions := [2]uint64{s.Index.Version(), s.Next.Index.Version()}; versions != v.versions || len(v.passing)+len(v.rows) > tuning.MostSemiJoined {
		v.versions, v.passing, v.rows = versions, map[uint64][]relation.Row{}, nil
	}
	key := uint64(regs[v.Key[0]])<<32 | uint64(regs[v.Key[1]])
	if passing, ok := v.passing[key]; ok {
		v.credit = min(v.credit+1, tuning.SemiJoinMisses)
		return passing
	}
	v.credit--
	start := len(v.rows)
	v.rows = pass(slab.Reserve(v.rows, most))
	v.passing[key] = v.rows[start:]
	return v.rows[start:]
}
