package jtms

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/tuning"
)

type suspect struct {
	rank     Rank
	node     Node
	expelled bool
}

// suspects wait their turn in order of rank. The next few are taken from the heap together,
// so that the memory of their searches can be loaded just before it is needed.
type suspects struct {
	heap     suspectHeap
	upcoming []suspect // best rank last
	nodes    []Node    // scratch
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
		s.upcoming[i] = s.heap.pop()
		s.nodes = append(s.nodes, s.upcoming[i].node)
	}
	return s.nodes
}

// next takes the suspect of the best rank.
func (s *suspects) next() suspect {
	last := len(s.upcoming) - 1
	if last < 0 || len(s.heap) > 0 && s.heap[0].rank < s.upcoming[last].rank {
		return s.heap.pop()
	}
	next := s.upcoming[last]
	s.upcoming = s.upcoming[:last]
	return next
}

// suspectHeap is a binary heap, best rank first. It is on the path of every
// retraction, where container/heap would box each element.
type suspectHeap []suspect

func (h *suspectHeap) push(s suspect) {
	heap := append(*h, s)
	i := len(heap) - 1
	for ; i > 0 && s.rank < heap[(i-1)/2].rank; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = s
	*h = heap
}

func (h *suspectHeap) pop() suspect {
	heap := *h
	top, last := heap[0], heap[len(heap)-1]
	heap = heap[:len(heap)-1]
	*h = heap
	if len(heap) == 0 {
		return top
	}
	i := 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].rank < heap[child].rank {
			child++
		}
		if last.rank <= heap[child].rank {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = last
	return top
}
