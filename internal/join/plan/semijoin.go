package plan

import (
	"slices"
)

// SemiJoin finds, once for many partial matches, the rows of a probe that have a partner at the next step.
//
// A crowded probe is often followed by one that few of its rows pass, and the two may
// read only part of what is bound. In
//
//	(heap ?h ?f ?o), (pointsTo ?b ?h), (load ?v ?b ?f)
//
// every ?o would go through the same rows for the same ?h and ?f.
// A semi-join goes by which rows exist, and not by their labels. Its registers are its key:
// all that the two steps read of what was bound before them.
type SemiJoin [2]Reg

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
	return &SemiJoin{key[0], key[len(key)-1]}
}
