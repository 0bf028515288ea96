package jtms

import (
	"slices"

	"github.com/tms/tms/internal/store/heap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/tuning"
)

type suspect struct {
	node     Node
	expelled bool
}

// suspects wait their turn in order of rank. The next few are taken from the heap together,
// so that the memory of their searches can be loaded just before it is needed.
type suspects struct {
	heap     heap.Heap[suspect]    // by rank
	upcoming []heap.Entry[suspect] // best rank last
	nodes    []Node                // scratch
}

func (s *suspects) len() int { return len(s.heap) + len(s.upcoming) }

func (s *suspects) clear() { s.heap, s.upcoming = slab.Emptied(s.heap), s.upcoming[:0] }

// takeUpcoming returns the next few suspects, unless it has already, or they are too few to matter.
func (s *suspects) takeUpcoming() []Node {
	s.nodes = s.nodes[:0]
	if len(s.upcoming) > 0 || len(s.heap) < tuning.FewestPrefetched {
		return nil
	}
	for i := range slices.Backward(slab.Sized(&s.upcoming, min(len(s.heap), tuning.MostPrefetched))) {
		s.upcoming[i] = s.heap.Pop()
		s.nodes = append(s.nodes, s.upcoming[i].Item.node)
	}
	return s.nodes
}

// next takes the suspect of the best rank.
func (s *suspects) next() heap.Entry[suspect] {
	last := len(s.upcoming) - 1
	if last < 0 || len(s.heap) > 0 && s.heap[0].Key < s.upcoming[last].Key {
		return s.heap.Pop()
	}
	next := s.upcoming[last]
	s.upcoming = s.upcoming[:last]
	return next
}
