package chain

import (
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
)

// Alternatives must be sought one belief at a time, in order of rank, and each search is a
// chain of cache misses. Taking the first steps of many searches in bulk beforehand lets
// those misses overlap. It finds nothing, and changes no result.

const (
	firstTried = 4 // the rows of each probe that a search is likely to reach
	fewRules   = 8
	uncached   = 1 << 15 / invariants.Shrink / invariants.Shrink // rows
)

// Expect loads what [Runner.Alternative] will read first for some rows.
func (r *Runner) Expect(rel *Relation, rows []relation.Row) {
	if len(rows) < firstTried || rel.Len() < uncached || len(rel.Concluders) > fewRules {
		return
	}
	for _, rl := range rel.Concluders {
		x := r.open(rl, seeking)
		if !rl.fresh && x.prepare(fromHead, 0) {
			for part := range slices.Chunk(rows, batchLen/firstTried) {
				f := x.frame(x.plan.start, nil)
				f.rows = append(f.rows, part...)
				x.rehearse(f)
			}
		}
		r.close(x)
	}
}

func (x *Match) rehearse(f *frame) {
	for s := f.step.next; s != nil && len(f.rows) > 0; s = s.next {
		switch {
		case s.access == lookingUp:
			f = x.lookUp(f, s)
		case s.access == probing && !s.absent:
			f = x.sample(f, s)
		default:
			return
		}
	}
	for g := f; g.parent != nil && len(f.rows) > 0; g = g.parent {
		if rel := x.source(g.step); rel.Len() >= uncached {
			nodes := slab.Sized(&x.columns.nodes, len(f.rows))
			rel.Nodes(nodes, 1, x.rowsAt(f, g))
			x.net.TouchSupports(nodes)
		}
	}
}

// sample extends each partial match by the first few rows that a probe finds for it.
func (x *Match) sample(f *frame, s *step) *frame {
	g := x.frame(s, f)
	s.index.Buckets(x.tuples(f, s.key), slab.Sized(&g.buckets, len(f.rows)))
	var one [1]relation.Row
	for i, b := range g.buckets {
		for n, row := range s.index.Rows(b, &one) {
			if n == firstTried || len(g.rows) == batchLen {
				break
			}
			g.rows, g.from = append(g.rows, row), append(g.from, int32(i))
		}
	}
	return g
}
