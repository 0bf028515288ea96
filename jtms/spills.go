package jtms

import (
	"slices"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/slab"
)

// The antecedents that do not fit in their record are spilled to a chunked array. An edge is
// a place there. The edges of a support are one run, and no run straddles a chunk.
type edge uint32

const (
	chunkBits = 16
	chunkSize = 1 << chunkBits
)

type span struct {
	first edge
	count uint16
}

// freeRuns has the runs that can be used again, by length.
type freeRuns [][]edge

func (f *freeRuns) add(r span) {
	if r.count == 0 {
		return
	}
	*f = slab.Extended(*f, int(r.count)+1)
	(*f)[r.count] = append(slab.Reserve((*f)[r.count], 1), r.first)
}

type spills struct {
	antecedents [][]Node
	first       edge // those before it are the table below's
	end, kept   edge // the arena's end, now and at the last commit
	free        freeRuns
	taken       []span // runs taken from free since the last commit
	released    []span // runs given up since then; a rollback still needs them
}

// over makes s a layer in which the runs of another can be read.
func (s *spills) over(under *spills) {
	first := edge(len(under.antecedents)) << chunkBits
	*s = spills{antecedents: slices.Clip(under.antecedents), first: first, end: first, kept: first}
}

func (s *spills) clone() spills {
	return spills{antecedents: seq.Map(s.antecedents, slices.Clone), end: s.end, kept: s.end, free: seq.Map(s.free, slices.Clone)}
}

func (s *spills) run(first edge, count int) []Node {
	i := int(first % chunkSize)
	return s.antecedents[first>>chunkBits][i : i+count : i+count]
}

func (s *spills) store(pool *slab.Pool, antecedents []Node) (first edge) {
	count := len(antecedents)
	if count < len(s.free) && len(s.free[count]) > 0 {
		last := len(s.free[count]) - 1
		first = s.free[count][last]
		s.free[count], s.taken = s.free[count][:last], append(s.taken, span{first, uint16(count)})
	} else {
		if c := int(s.end >> chunkBits); c >= len(s.antecedents) || int(s.end%chunkSize)+count > len(s.antecedents[c]) {
			s.makeRoom(pool, count)
		}
		first, s.end = s.end, s.end+edge(count)
	}
	copy(s.run(first, count), antecedents)
	return first
}

// makeRoom leaves count free edges at the end. Only the first chunk starts small.
func (s *spills) makeRoom(pool *slab.Pool, count int) {
	if count > MaxAntecedents {
		panic("jtms: a support has more than MaxAntecedents antecedents")
	}
	if int(s.end%chunkSize)+count > chunkSize {
		s.end += chunkSize - s.end%chunkSize
	}
	c, size := int(s.end>>chunkBits), chunkSize
	if c == int(s.first>>chunkBits) {
		size = min(size, 4*(int(s.end-s.first)+count)+64)
	}
	s.antecedents = slab.Extended(s.antecedents, c+1)
	if len(s.antecedents[c]) < size {
		s.antecedents[c] = slab.Grow(pool, s.antecedents[c], size)
	}
}

func (s *spills) release(run span) {
	if run.first >= s.first {
		s.released = append(slab.Reserve(s.released, 1), run)
	}
}

func (s *spills) recycle(runs []span) {
	for _, r := range runs {
		s.free.add(r)
	}
	s.taken, s.released = slab.Emptied(s.taken), slab.Emptied(s.released)
}

func (s *spills) commit() {
	s.recycle(s.released)
	s.kept = s.end
}

func (s *spills) rollback() {
	s.recycle(s.taken)
	s.end = s.kept
	if keep := int(s.end>>chunkBits) + 1; keep < len(s.antecedents) {
		clear(s.antecedents[keep:])
		s.antecedents = s.antecedents[:keep]
	}
}
