package jtms

import (
	"github.com/tms/tms/internal/slab"
)

// An edge is one antecedent of one support: a place in a chunked array. The edges of a
// support are one run, and no run straddles a chunk. Edge 0 is never used.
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
	if int(r.count) >= len(*f) {
		*f = resized(*f, int(r.count)+1)
	}
	if r.count > 0 {
		(*f)[r.count] = append(slab.Roomy((*f)[r.count], 1), r.first)
	}
}

type edges struct {
	antecedents [][]Node
	pool        slab.Pool
	end, kept   edge // the arena's end, now and at the last commit
	free        freeRuns
	taken       []span // runs taken from free since the last commit
	released    []span // runs given up since then; a rollback still needs them
}

func (e *edges) run(first edge, count uint16) []Node {
	if count == 0 {
		return nil
	}
	i := int(first % chunkSize)
	return e.antecedents[first>>chunkBits][i : i+int(count) : i+int(count)]
}

func (e *edges) store(antecedents []Node) edge {
	count := len(antecedents)
	if count >= len(e.free) || len(e.free[count]) == 0 {
		return e.append(antecedents)
	}
	last := len(e.free[count]) - 1
	run := span{e.free[count][last], uint16(count)}
	e.free[count], e.taken = e.free[count][:last], append(e.taken, run)
	copy(e.run(run.first, run.count), antecedents)
	return run.first
}

func (e *edges) append(antecedents []Node) edge {
	c, count := int(e.end>>chunkBits), len(antecedents)
	if e.end == 0 || c >= len(e.antecedents) || int(e.end%chunkSize)+count > len(e.antecedents[c]) {
		e.makeRoom(count)
	}
	first := e.end
	e.end += edge(count)
	copy(e.antecedents[first>>chunkBits][first%chunkSize:], antecedents)
	return first
}

// makeRoom leaves count free edges at the end. Only the first chunk starts small.
func (e *edges) makeRoom(count int) {
	if count > MaxAntecedents {
		panic("jtms: a support has more than MaxAntecedents antecedents")
	}
	e.end = max(e.end, 1)
	if int(e.end%chunkSize)+count > chunkSize {
		e.end += chunkSize - e.end%chunkSize
	}
	c, size := int(e.end>>chunkBits), chunkSize
	if c == 0 {
		size = min(size, 4*(int(e.end)+count)+64)
	}
	if c == len(e.antecedents) {
		e.antecedents = append(e.antecedents, nil)
	}
	if len(e.antecedents[c]) < size {
		e.antecedents[c] = slab.Grow(&e.pool, e.antecedents[c], size)
	}
}

func (e *edges) release(first edge, count uint16) {
	e.released = append(slab.Roomy(e.released, 1), span{first, count})
}

func (e *edges) recycle(runs []span) {
	for _, r := range runs {
		e.free.add(r)
	}
	e.pool.End()
	e.taken, e.released = slab.Emptied(e.taken), slab.Emptied(e.released)
}

func (e *edges) commit() {
	e.recycle(e.released)
	e.kept = e.end
}

func (e *edges) rollback() {
	e.recycle(e.taken)
	e.end = e.kept
	if keep := int(e.end>>chunkBits) + 1; keep < len(e.antecedents) {
		clear(e.antecedents[keep:])
		e.antecedents = e.antecedents[:keep]
	}
}
