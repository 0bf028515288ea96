package seq

// Heap is a binary heap, whose first element is a least by the order that every call is given.
// Unlike container/heap, it boxes no element.
type Heap[T any] []T

// Push adds v.
func (h *Heap[T]) Push(v T, before func(a, b T) bool) {
	*h = append(*h, v)
	h.lift(len(*h)-1, v, before)
}

// lift puts v in the gap at i, or above it.
func (h *Heap[T]) lift(i int, v T, before func(a, b T) bool) {
	s := *h
	for ; i > 0 && before(v, s[(i-1)/2]); i = (i - 1) / 2 {
		s[i] = s[(i-1)/2]
	}
	s[i] = v
}

// Pop takes out the first element. It moves the gap down to a leaf, and fills it with the last element.
func (h *Heap[T]) Pop(before func(a, b T) bool) T {
	s, first, last, gap := *h, (*h)[0], len(*h)-1, 0
	for child := 1; child < last; gap, child = child, 2*child+1 {
		if child+1 < last && before(s[child+1], s[child]) {
			child++
		}
		s[gap] = s[child]
	}
	h.lift(gap, s[last], before)
	clear(s[last:])
	*h = s[:last]
	return first
}
