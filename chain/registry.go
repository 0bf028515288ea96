package chain

import (
	"iter"
	"slices"
)

// registry numbers things densely, and reuses the numbers of those that go.
type registry[T any] struct {
	items []*T
	free  []uint32
	count int
}

// reserve keeps the first n numbers from being given out.
func (r *registry[T]) reserve(n int) { r.items = make([]*T, n, 16) }

func (r *registry[T]) add(x *T) uint32 {
	r.count++
	if last := len(r.free) - 1; last >= 0 {
		id := r.free[last]
		r.items[id], r.free = x, r.free[:last]
		return id
	}
	r.items = append(r.items, x)
	return uint32(len(r.items) - 1)
}

// at returns the item with a number, or nil.
func (r *registry[T]) at(id uint32) *T {
	if int(id) >= len(r.items) {
		return nil
	}
	return r.items[id]
}

// clone returns a registry with a shallow copy of each item, under the same number.
func (r *registry[T]) clone() registry[T] {
	c, copies := registry[T]{make([]*T, len(r.items)), slices.Clone(r.free), r.count}, make([]T, 0, r.count)
	for id, x := range r.items {
		if x != nil {
			copies = append(copies, *x)
			c.items[id] = &copies[len(copies)-1]
		}
	}
	return c
}

func (r *registry[T]) remove(id uint32) {
	r.items[id], r.free = nil, append(r.free, id)
	r.count--
}

func (r *registry[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, x := range r.items {
			if x != nil && !yield(x) {
				return
			}
		}
	}
}
