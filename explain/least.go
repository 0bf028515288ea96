package explain

import (
	"slices"
	"strings"

	"github.com/emirpasic/gods/trees/binaryheap"
)

// least keeps the k things with the least keys among those that it is offered, so
// that what is shown of a long list does not depend on the order of the rows. An
// offer that is not kept costs one comparison.
type least[T any] struct {
	k, seen int
	first   []*keyed[T]      // until there are more than k
	heap    *binaryheap.Heap // from then on, with the greatest on top
}

type keyed[T any] struct {
	key   string
	thing T
}

func newLeast[T any](k int) *least[T] { return &least[T]{k: k} }

// offer calls thing at once, if it is to be kept for now.
func (l *least[T]) offer(key []byte, thing func() T) {
	if l.seen++; l.seen <= l.k {
		l.first = append(l.first, &keyed[T]{string(key), thing()})
		return
	}
	if l.heap == nil {
		l.heap = binaryheap.NewWith(func(a, b any) int { return strings.Compare(b.(*keyed[T]).key, a.(*keyed[T]).key) })
		for _, kept := range l.first {
			l.heap.Push(kept)
		}
	}
	top, _ := l.heap.Peek()
	if greatest := top.(*keyed[T]); string(key) < greatest.key {
		l.heap.Pop()
		*greatest = keyed[T]{string(key), thing()} // first holds it too
		l.heap.Push(greatest)
	}
}

func (l *least[T]) sorted() []T {
	slices.SortStableFunc(l.first, func(a, b *keyed[T]) int { return strings.Compare(a.key, b.key) })
	things := make([]T, len(l.first))
	for i, kept := range l.first {
		things[i] = kept.thing
	}
	return things
}

func (l *least[T]) omitted() int { return l.seen - len(l.first) }
