// Package heap is a binary heap with integer keys, for the paths where container/heap, which
// boxes each element and calls through an interface to compare two, is too slow. A heap is for one goroutine.
package heap

// Entry is an item and its key.
type Entry[T any] struct {
	Key  uint64
	Item T
}

// Heap has an entry of the least key first. The zero Heap is empty.
type Heap[T any] []Entry[T]

// Push adds an entry.
func (h *Heap[T]) Push(key uint64, item T) {
	heap := append(*h, Entry[T]{})
	i := len(heap) - 1
	for ; i > 0 && key < heap[(i-1)/2].Key; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *h = Entry[T]{key, item}, heap
}

// Pop removes the first entry.
func (h *Heap[T]) Pop() Entry[T] {
	heap := *h
	top, last := heap[0], heap[len(heap)-1]
	heap = heap[:len(heap)-1]
	*h = heap
	if len(heap) == 0 {
		return top
	}
	i := 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].Key < heap[child].Key {
			child++
		}
		if last.Key <= heap[child].Key {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = last
	return top
}
