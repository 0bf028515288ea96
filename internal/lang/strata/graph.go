package strata

import (
	"iter"
	"slices"
)

// EdgeKind says how one vertex bears on another.
type EdgeKind uint8

// The kinds of edge.
const (
	Feeds       EdgeKind = iota // through a literal
	Generalises                 // it feeds it, and whatever could defeat the end could defeat the start
	Guards                      // through a guard
	Defeats                     // it could help to defeat it; this counts only from a late vertex

	narrows // from below(v) to below(w), where w is a subtype of v
	lands   // from below(v) to v
)

// Graph is the dependencies that premises of type P give.
type Graph[P any] interface {
	// Premises yields them all, and Len counts them.
	Premises() iter.Seq[P]
	Len() int

	// Predicates returns a number above every predicate's.
	Predicates() uint32

	// Edges reports the edges that a premise gives.
	Edges(p P, add func(from, to Vertex, kind EdgeKind))

	// LateHeads reports the heads of a premise's guarded rules above the default class.
	LateHeads(p P, add func(Vertex))

	// Defeasible reports whether a vertex exists, and its sentences can be defeated. If so, its
	// opposite can defeat it, by the premise that Negation returns.
	Defeasible(v Vertex) bool
	Negation() P

	// Leaving yields every premise that gives an edge from v, and maybe others. It may leave out
	// edges of defeat unless v is late. It returns false if it cannot tell them all.
	Leaving(v Vertex, late bool) (iter.Seq[P], bool)

	// Isolated reports true only if no other premise can pass on or answer a defeat of the predicate
	// than those that Leaving yields: it has no subtypes, and no declaration names it from outside.
	Isolated(predicate uint32) bool
}

// adjacency is a graph as lists of edges. Besides each vertex v it has below(v), which leads to v
// and, against the edges that generalise, to v's subtypes. An edge from a vertex to below(w) says
// that it could help to defeat w, so the edges of defeat grow with the taxonomy and not with its closure.
type adjacency[P any] struct {
	graph    Graph[P]
	vertices Vertex    // the vertices from here on are below(v), for each v
	first    []uint32  // each vertex's first edge, or 0
	edges    []edge[P] // edges[0] is unused
}

type edge[P any] struct {
	to      Vertex
	next    uint32
	kind    EdgeKind
	premise P
}

// direct reports whether the edge is no part of a defeat.
func (e *edge[P]) direct() bool { return e.kind < Defeats }

func (a *adjacency[P]) below(v Vertex) Vertex { return a.vertices + v }

func (a *adjacency[P]) add(from, to Vertex, kind EdgeKind, p P) {
	a.edges = append(a.edges, edge[P]{to, a.first[from], kind, p})
	a.first[from] = uint32(len(a.edges) - 1)
}

// newAdjacency lists the edges of a graph, with those of defeat only if asked.
func newAdjacency[P any](g Graph[P], withDefeat bool) *adjacency[P] {
	n := VertexOf(g.Predicates(), false)
	a := &adjacency[P]{graph: g, vertices: n, first: make([]uint32, 2*n), edges: make([]edge[P], 1, 2*g.Len()+1)}
	var p P
	add := func(from, to Vertex, kind EdgeKind) {
		if kind != Defeats {
			a.add(from, to, kind, p)
		}
		switch {
		case withDefeat && kind == Defeats:
			a.add(from, a.below(to), kind, p)
		case withDefeat && kind == Generalises:
			a.add(a.below(to), a.below(from), narrows, p)
		}
	}
	for p = range g.Premises() {
		g.Edges(p, add)
	}
	for v := Vertex(0); withDefeat && v < n; v++ {
		if g.Defeasible(v) {
			a.add(v.opposite(), a.below(v), Defeats, g.Negation())
			a.add(a.below(v), v, lands, g.Negation())
		}
	}
	return a
}

// reach returns which vertices the seeds lead to, themselves included.
func (a *adjacency[P]) reach(seeds []Vertex) []bool {
	reached := make([]bool, len(a.first))
	for stack := slices.Clone(seeds); len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if reached[v] {
			continue
		}
		reached[v] = true
		for at := a.first[v]; at != 0; at = a.edges[at].next {
			stack = append(stack, a.edges[at].to)
		}
	}
	return reached
}
