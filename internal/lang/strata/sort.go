package strata

import "slices"

// sorter finds the strongly connected components of a graph, and from them the strata.
type sorter[P any] struct {
	*adjacency[P]
	late      []bool
	component []uint32 // from 1; every edge leads to the same component or an earlier one
	finished  []Vertex // by component
}

// counts reports whether an edge from v is one of the graph that the language defines.
func (s *sorter[P]) counts(v Vertex, e *edge[P]) bool {
	return e.direct() || s.late[v]
}

// findComponents is Tarjan's algorithm, on a stack of its own.
func (s *sorter[P]) findComponents() {
	type frame struct {
		v         Vertex
		at, index uint32
	}
	low := make([]uint32, len(s.first))
	s.component = make([]uint32, len(s.first))
	var path []frame
	var open []Vertex
	var visited, components uint32
	visit := func(v Vertex) {
		visited++
		low[v], open, path = visited, append(open, v), append(path, frame{v, s.first[v], visited})
	}
	for root := range s.vertices {
		if low[root] == 0 && s.first[root] != 0 {
			visit(root)
		}
		for len(path) > 0 {
			f := &path[len(path)-1]
			if f.at != 0 {
				e := &s.edges[f.at]
				if s.counts(f.v, e) && low[e.to] == 0 {
					visit(e.to)
					continue
				}
				if s.counts(f.v, e) && s.component[e.to] == 0 {
					low[f.v] = min(low[f.v], low[e.to])
				}
				f.at = e.next
				continue
			}
			if low[f.v] == f.index {
				for components++; s.component[f.v] == 0; open = open[:len(open)-1] {
					v := open[len(open)-1]
					s.component[v], s.finished = components, append(s.finished, v)
				}
			}
			path = path[:len(path)-1]
		}
	}
}

// assign takes the components upstream first, and gives each the least stratum that its edges allow.
func (s *sorter[P]) assign() ([]Position, []Cycle[P]) {
	strata := make([]Position, s.vertices)
	stratum := make([]uint32, len(s.finished)+1)
	var cycles []Cycle[P]
	var reported uint32
	for _, v := range slices.Backward(s.finished) {
		c := s.component[v]
		if v < s.vertices {
			strata[v] = Position{stratum[c], uint32(len(stratum)) - c, s.late[v], s.late[s.below(v)]}
		}
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			e := &s.edges[at]
			switch to := s.component[e.to]; {
			case !s.counts(v, e):
			case e.kind != Guards:
				stratum[to] = max(stratum[to], stratum[c])
			case to != c:
				stratum[to] = max(stratum[to], stratum[c]+1)
			case reported != c && len(cycles) < mostCycles:
				reported, cycles = c, append(cycles, s.cycle(v, e))
			}
		}
	}
	return strata, cycles
}
