package jtms

type suspect struct {
	rank     Rank
	node     Node
	expelled bool
}

// suspects is a binary heap, best rank first. It is on the path of every
// retraction, where container/heap would box each element.
type suspects []suspect

func (h *suspects) push(s suspect) {
	heap := append(*h, s)
	i := len(heap) - 1
	for ; i > 0 && s.rank < heap[(i-1)/2].rank; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = s
	*h = heap
}

func (h *suspects) pop() suspect {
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
