// Package strata orders predicates so that a guard reads only what is final, and finds the cycles
// that forbid any such order. It sees premises only as the edges of a [Graph].
//
// Strata come from the strongly connected components of the dependency graph, in time linear in the
// premises. Any numbering that respects the edges gives the same beliefs, and so does marking too many
// vertices as [Position.Late]. So retraction leaves the strata as they are, and an added premise lifts
// only the vertices that it leaves too low. The strata are worked out afresh, exactly, when a defeat
// could reach down a taxonomy or lifting does not soon end.
//
// An [Order] has one writer or many readers.
package strata

import "slices"

// Vertex is a node of the dependency graph: a predicate, or its denial.
type Vertex uint32

// VertexOf returns the vertex of a predicate's atoms, or of their denials.
func VertexOf(predicate uint32, denied bool) Vertex {
	if denied {
		return Vertex(2*predicate + 1)
	}
	return Vertex(2 * predicate)
}

// Predicate returns the number of the vertex's predicate.
func (v Vertex) Predicate() uint32 { return uint32(v / 2) }

// Denied reports whether the vertex is that of denials.
func (v Vertex) Denied() bool { return v%2 == 1 }

func (v Vertex) opposite() Vertex { return v ^ 1 }

// Position is a vertex's place in the order of work.
type Position struct {
	Stratum uint32
	Order   uint32 // topological, within a stratum: upstream work first saves rounds
	Late    bool   // it may depend on a guarded rule above the default class, so all its classes wait for its stratum

	threatened bool // a late vertex could help to defeat it, and so its subtypes
}

// Order has the position of each vertex. The zero Order has them all in the first stratum.
type Order struct{ positions []Position }

// Clone returns an order that shares nothing with o.
func (o *Order) Clone() Order { return Order{slices.Clone(o.positions)} }

// Of returns the position of a vertex.
func (o *Order) Of(v Vertex) Position {
	if int(v) < len(o.positions) {
		return o.positions[v]
	}
	return Position{}
}

// Forget clears the positions of a predicate whose number is freed. The next to take it may be one that must never be late.
func (o *Order) Forget(predicate uint32) {
	if v := VertexOf(predicate, false); int(v) < len(o.positions) {
		o.positions[v], o.positions[v.opposite()] = Position{}, Position{}
	}
}

// Sort orders a graph afresh. It gives onRollback the steps that undo that. If it returns any
// cycles, they must be taken, unless it is sorted again.
func Sort[P any](o *Order, g Graph[P], onRollback func(func())) []Cycle[P] {
	var heads []Vertex
	for p := range g.Premises() {
		g.LateHeads(p, func(v Vertex) { heads = append(heads, v) })
	}
	s := sorter[P]{adjacency: newAdjacency(g, len(heads) > 0)}
	s.late = s.reach(heads)
	s.findComponents()
	was := o.positions
	onRollback(func() { o.positions = was })
	var cycles []Cycle[P]
	o.positions, cycles = s.assign()
	return cycles
}
