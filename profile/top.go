package profile

import (
	"cmp"
	"slices"

	"github.com/emirpasic/gods/trees/binaryheap"
)

// top keeps the k heaviest values in a heap with the lightest at its root. Of
// equal weights the earlier wins. Turning a value away is one comparison; only
// admitting one, O(log k), touches the heap and allocates.
type top[T any] struct {
	k     int
	heap  *binaryheap.Heap // of weighted[T]
	bar   int64            // the weight to beat: -1 until there are k values
	added int64
}

type weighted[T any] struct {
	weight, arrival int64
	value           T
}

func lighterFirst[T any](a, b weighted[T]) int {
	return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(b.arrival, a.arrival))
}

func newTop[T any](k int) top[T] {
	return top[T]{k: k, bar: -1, heap: binaryheap.NewWith(func(a, b any) int {
		return lighterFirst(a.(weighted[T]), b.(weighted[T]))
	})}
}

func (t *top[T]) admits(weight int64) bool { return weight > t.bar }

func (t *top[T]) add(weight int64, value T) {
	t.added++
	t.heap.Push(weighted[T]{weight, t.added, value})
	if t.heap.Size() > t.k {
		t.heap.Pop()
	}
	if t.heap.Size() == t.k {
		lightest, _ := t.heap.Peek()
		t.bar = lightest.(weighted[T]).weight
	}
}

// values returns what is kept, heaviest first.
func (t *top[T]) values() []T {
	var kept []weighted[T]
	for _, w := range t.heap.Values() {
		kept = append(kept, w.(weighted[T]))
	}
	slices.SortFunc(kept, lighterFirst)
	var out []T
	for _, w := range slices.Backward(kept) {
		out = append(out, w.value)
	}
	return out
}
