package chain

import (
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/slab"
)

// Strata come from the strongly connected components of the dependency graph, in
// time linear in the premises. Any numbering that respects the edges gives the same
// beliefs, and so does taking too many vertices for late. So retraction leaves the
// strata as they are, and an added premise lifts only the vertices that it leaves too low.
// They are worked out afresh, exactly, when a defeat could reach down a taxonomy or lifting does not soon end.

// standing is a vertex's place in the order of work.
type standing struct {
	stratum  uint32
	order    uint32 // topological, within a level: upstream work first saves rounds
	late     bool
	rivalled bool // a late vertex could help to defeat it, and so its subtypes
}

func (p *Program) standing(v Vertex) standing {
	if int(v) < len(p.strata) {
		return p.strata[v]
	}
	return standing{}
}

// unplace forgets the standing of a predicate that is freed. The next to take its
// number may be genl, which must never be late.
func (p *Program) unplace(pred *Predicate) {
	if v := pred.Vertex(false); int(v) < len(p.strata) {
		p.strata[v], p.strata[v.opposite()] = standing{}, standing{}
	}
}

// Cycle is a path through a guard that ends where it starts.
type Cycle struct {
	Steps []Step

	// Late are the guarded rules that make the path late, if it has a step of defeat.
	// It is no cycle once they are all defaults.
	Late []*Premise
}

// Step is one edge of a [Cycle]: Premise makes the predicate To depend on the one before.
type Step struct {
	Premise *Premise
	To      *Predicate
	Denied  bool
	Guard   bool // through a guard
	Defeat  bool // by helping to defeat it
}

// Stratify orders the premises added in this transaction among the others. If it
// returns any cycles, the transaction must be rolled back.
func (p *Program) Stratify() []Cycle {
	const afresh = max(1, 8/invariants.Shrink) // premises sorted for the cost of fitting one
	added := p.unsorted
	defer func() { p.unsorted = slab.Emptied(added) }()
	if len(added) == 0 || afresh*len(added) < p.premises.count && p.fit(added) {
		return nil
	}
	var heads []Vertex
	for pr := range p.Premises() {
		pr.lateHeads(func(v Vertex) { heads = append(heads, v) })
	}
	s := sorter{graph: p.graph(len(heads) > 0)}
	s.late = s.reach(heads, func(edgeKind) bool { return true })
	s.findComponents()
	strata, cycles := s.assign(p)
	assign(p, &p.strata, strata)
	return cycles
}

type sorter struct {
	*graph
	late      []bool
	component []uint32 // from 1; every edge leads to the same component or an earlier one
	finished  []Vertex // by component
}

// counts reports whether an edge from v is one of the graph that the language defines.
func (s *sorter) counts(v Vertex, e *edge) bool {
	return e.kind == feeds || e.kind == guards || s.late[v]
}

// findComponents is Tarjan's algorithm, on a stack of its own.
func (s *sorter) findComponents() {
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
func (s *sorter) assign(p *Program) ([]standing, []Cycle) {
	strata := make([]standing, s.vertices)
	stratum := make([]uint32, len(s.finished)+1)
	var cycles []Cycle
	var reported uint32
	for _, v := range slices.Backward(s.finished) {
		c := s.component[v]
		if v < s.vertices {
			strata[v] = standing{stratum[c], uint32(len(stratum)) - c, s.late[v], s.late[s.below(v)]}
		}
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			e := &s.edges[at]
			switch to := s.component[e.to]; {
			case !s.counts(v, e):
			case e.kind != guards:
				stratum[to] = max(stratum[to], stratum[c])
			case to != c:
				stratum[to] = max(stratum[to], stratum[c]+1)
			case reported != c && len(cycles) < mostCycles:
				reported, cycles = c, append(cycles, s.cycle(p, v, e))
			}
		}
	}
	return strata, cycles
}

const mostCycles = 20

type arrival struct {
	from Vertex
	by   *edge
}

// wayBack searches breadth first from the end of a guard edge to its start, by the edges
// that follow accepts. It returns how it came to each vertex, or nil if there is no way.
func (s *sorter) wayBack(start Vertex, guard *edge, follow func(Vertex, *edge) bool) map[Vertex]arrival {
	arrivals := map[Vertex]arrival{guard.to: {start, guard}}
	for queue := []Vertex{guard.to}; arrivals[start].by == nil; queue = queue[1:] {
		if len(queue) == 0 {
			return nil
		}
		v := queue[0]
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			e := &s.edges[at]
			if follow(v, e) && s.component[e.to] == s.component[start] && arrivals[e.to].by == nil {
				arrivals[e.to], queue = arrival{v, e}, append(queue, e.to)
			}
		}
	}
	return arrivals
}

// cycle returns the guard edge from start, and a shortest way back. It takes a step of
// defeat only if every way does, since no change of strength ends a cycle that has none.
func (s *sorter) cycle(p *Program, start Vertex, guard *edge) Cycle {
	var cycle Cycle
	arrivals := s.wayBack(start, guard, func(_ Vertex, e *edge) bool { return e.kind == feeds || e.kind == guards })
	if arrivals == nil {
		arrivals, cycle.Late = s.wayBack(start, guard, s.counts), s.lateRulesBehind(p, start)
	}
	for v, done := start, false; !done; v = arrivals[v].from {
		e := arrivals[v].by
		if done = e == guard; e.premise != nil {
			to := e.to % s.vertices
			cycle.Steps = append(cycle.Steps, Step{e.premise, p.predicates.items[to/2], to%2 == 1, e.kind == guards, e.to >= s.vertices})
		}
	}
	slices.Reverse(cycle.Steps)
	return cycle
}

// lateRulesBehind returns the guarded rules above the default class whose heads lead to a vertex.
func (s *sorter) lateRulesBehind(p *Program, end Vertex) (rules []*Premise) {
	leads := make([]bool, len(s.finished)+1) // by component
	leads[s.component[end]] = true
	for _, v := range s.finished {
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			if e := &s.edges[at]; s.counts(v, e) && leads[s.component[e.to]] {
				leads[s.component[v]] = true
			}
		}
	}
	for pr := range p.Premises() {
		behind := false
		pr.lateHeads(func(v Vertex) { behind = behind || leads[s.component[v]] })
		if behind {
			rules = append(rules, pr)
		}
	}
	return rules
}
