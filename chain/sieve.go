package chain

import (
	"slices"

	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/slab"
)

// A crowded probe is often followed by one that few of its rows pass, and the two may
// read only part of what is bound. In
//
//	(heap ?h ?f ?o), (pointsTo ?b ?h), (load ?v ?b ?f)
//
// every ?o would go through the same rows for the same ?h and ?f. A sieve remembers which
// rows pass. It goes by which rows exist, and not by their labels, so it holds for as long
// as the two relations gain and lose no row. Only the writer uses it.
type sieve struct {
	key      [2]reg    // all that the two steps read of what was bound before them
	versions [2]uint64 // of their relations
	passing  map[uint64][]relation.Row
	rows     []relation.Row // memory for those
	credit   int            // it is given up if misses use this up
}

const (
	sieveCredit = 1 << 12
	mostSifted  = 1 << 16 // keys, and rows
)

// addSieves gives a sieve to each step from start on that may repay one.
func addSieves(start *step) {
	var bound []reg
	for s := start; s.next != nil; s = s.next {
		if s.simple && s.next.simple {
			s.sieve = newSieve(s, bound)
		}
		for _, b := range s.binds {
			bound = append(bound, b.reg)
		}
		if s.assigns {
			bound = append(bound, s.cond.out)
		}
	}
}

func newSieve(s *step, bound []reg) *sieve {
	read := slices.Concat(s.key, s.next.key)
	for _, c := range slices.Concat(s.checks, s.next.checks) {
		read = append(read, c.reg)
	}
	key := slices.DeleteFunc(slices.Clone(bound), func(r reg) bool { return !slices.Contains(read, r) })
	if len(key) == 0 || len(key) > 2 || len(key) == len(bound) {
		return nil
	}
	return &sieve{key: [2]reg{key[0], key[len(key)-1]}, credit: sieveCredit}
}

// sift returns those of the rows of a step's probe that have a partner at the next step, or all of them.
func (x *Match) sift(s *step, rows []relation.Row) []relation.Row {
	v := s.sieve
	if len(rows) < crowded || x.runner.gate == nil || x.ghost.rel != nil || v.credit < 0 {
		return rows
	}
	rel, partners := x.reads[s.at].rel, x.reads[s.next.at].rel
	if versions := [2]uint64{s.index.Version(), s.next.index.Version()}; versions != v.versions || len(v.passing)+len(v.rows) > mostSifted {
		v.versions, v.passing, v.rows = versions, map[uint64][]relation.Row{}, nil
	}
	key := uint64(x.regs[v.key[0]])<<32 | uint64(x.regs[v.key[1]])
	if passing, ok := v.passing[key]; ok {
		v.credit = min(v.credit+1, sieveCredit)
		return passing
	}
	v.credit--
	v.rows = slab.Roomy(v.rows, len(rows))
	start := len(v.rows)
	passes := func(partner relation.Row) bool { return s.next.unify(x.regs, partners.Args(partner)) }
	for _, row := range rows {
		if s.unify(x.regs, rel.Args(row)) && slices.ContainsFunc(x.probe(s.next), passes) {
			v.rows = append(v.rows, row)
		}
	}
	x.runner.Spend(len(rows))
	v.passing[key] = v.rows[start:]
	return v.rows[start:]
}
