package strata

import "slices"

// Cycle is a path through a guard that ends where it starts.
type Cycle[P any] struct {
	Steps []Step[P]

	// Late are the guarded rules that make the path late, if it has a step of defeat.
	// It is no cycle once they are all defaults.
	Late []P
}

// Step is one edge of a [Cycle]: Premise makes To depend on the vertex before.
type Step[P any] struct {
	Premise P
	To      Vertex
	Guard   bool // through a guard
	Defeat  bool // by helping to defeat it
}

const mostCycles = 20

type arrival[P any] struct {
	from Vertex
	by   *edge[P]
}

// wayBack searches breadth first from the end of a guard edge to its start, by the edges
// that follow accepts. It returns how it came to each vertex, or nil if there is no way.
func (s *sorter[P]) wayBack(start Vertex, guard *edge[P], follow func(Vertex, *edge[P]) bool) map[Vertex]arrival[P] {
	arrivals := map[Vertex]arrival[P]{guard.to: {start, guard}}
	for queue := []Vertex{guard.to}; arrivals[start].by == nil; queue = queue[1:] {
		if len(queue) == 0 {
			return nil
		}
		v := queue[0]
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			e := &s.edges[at]
			if follow(v, e) && s.component[e.to] == s.component[start] && arrivals[e.to].by == nil {
				arrivals[e.to], queue = arrival[P]{v, e}, append(queue, e.to)
			}
		}
	}
	return arrivals
}

// cycle returns the guard edge from start, and a shortest way back. It takes a step of
// defeat only if every way does, since no change of strength ends a cycle that has none.
func (s *sorter[P]) cycle(start Vertex, guard *edge[P]) Cycle[P] {
	var cycle Cycle[P]
	arrivals := s.wayBack(start, guard, func(_ Vertex, e *edge[P]) bool { return e.direct() })
	if arrivals == nil {
		arrivals, cycle.Late = s.wayBack(start, guard, s.counts), s.lateRulesBehind(start)
	}
	for v, done := start, false; !done; v = arrivals[v].from {
		e := arrivals[v].by
		done = e == guard
		if e.kind != lands {
			cycle.Steps = append(cycle.Steps, Step[P]{e.premise, e.to % s.vertices, e.kind == Guards, e.to >= s.vertices})
		}
	}
	slices.Reverse(cycle.Steps)
	return cycle
}

// lateRulesBehind returns the guarded rules above the default class whose heads lead to a vertex.
func (s *sorter[P]) lateRulesBehind(end Vertex) (rules []P) {
	leads := make([]bool, len(s.finished)+1) // by component
	leads[s.component[end]] = true
	for _, v := range s.finished {
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			if e := &s.edges[at]; s.counts(v, e) && leads[s.component[e.to]] {
				leads[s.component[v]] = true
			}
		}
	}
	for pr := range s.graph.Premises() {
		behind := false
		s.graph.LateHeads(pr, func(v Vertex) { behind = behind || leads[s.component[v]] })
		if behind {
			rules = append(rules, pr)
		}
	}
	return rules
}
