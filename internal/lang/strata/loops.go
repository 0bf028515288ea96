package strata

// Loops says which vertices can bear on themselves through a guard, by any path of rules and
// nogoods. The strata rule that out for belief, but not for doubt: a default may be in doubt
// because of a rival of its own class, in whatever stratum.
type Loops struct {
	component []uint32
	guarded   map[uint32]bool
}

// FindLoops takes time linear in the premises.
func FindLoops[P any](g Graph[P]) *Loops {
	s := sorter[P]{adjacency: newAdjacency(g, true)}
	s.late = make([]bool, len(s.first))
	for v := range s.late {
		s.late[v] = true // so that every edge of defeat counts
	}
	s.findComponents()
	l := &Loops{s.component, map[uint32]bool{}}
	for v := range s.vertices {
		for at := s.first[v]; at != 0; at = s.edges[at].next {
			if e := &s.edges[at]; e.kind == Guards && s.component[e.to] == s.component[v] {
				l.guarded[s.component[v]] = true
			}
		}
	}
	return l
}

// Through reports whether such a path leads through v.
func (l *Loops) Through(v Vertex) bool {
	return int(v) < len(l.component)/2 && l.guarded[l.component[v]]
}
