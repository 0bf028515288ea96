package slab

import "slices"

// A Shelf is a list that a layer can extend without copying it. The zero value is empty.
type Shelf[T any] struct {
	lower []T // all of it, unless it is a layer's; then that which never changes
	upper []T
	// layered says that it grows in upper, and borrowed that upper is still the memory of the shelf below.
	layered, borrowed bool
}

// Len returns the number of items.
func (s *Shelf[T]) Len() int { return len(s.lower) + len(s.upper) }

// At returns an item.
func (s *Shelf[T]) At(i uint32) T {
	if int(i) < len(s.lower) {
		return s.lower[i]
	}
	return s.upper[int(i)-len(s.lower)]
}

// Whole returns the items, if they are in one piece, for a loop that cannot afford [Shelf.At].
func (s *Shelf[T]) Whole() ([]T, bool) { return s.lower, len(s.upper) == 0 }

// Over makes s a layer with the items of another shelf, of which the first few will not be set or dropped.
func (s *Shelf[T]) Over(under *Shelf[T], fixed int) {
	if *s = *under; !under.layered {
		s.lower, s.upper = under.lower[:fixed], under.lower[fixed:]
	}
	s.layered, s.borrowed = true, true
}

// own returns the part that may change, and the index of its first item.
func (s *Shelf[T]) own() (*[]T, int) {
	if !s.layered {
		return &s.lower, 0
	}
	if s.borrowed {
		s.upper, s.borrowed = slices.Clone(s.upper), false
	}
	return &s.upper, len(s.lower)
}

// Set replaces an item.
func (s *Shelf[T]) Set(i int, item T) {
	items, first := s.own()
	(*items)[i-first] = item
}

// Append adds an item.
func (s *Shelf[T]) Append(item T) {
	items, _ := s.own()
	*items = append(*items, item)
}

// Extend appends the items of a longer shelf that s lacks.
func (s *Shelf[T]) Extend(longer *Shelf[T]) {
	for s.Len() < longer.Len() {
		s.Append(longer.At(uint32(s.Len())))
	}
}

// Truncate drops the items from n on.
func (s *Shelf[T]) Truncate(n int) {
	if n < s.Len() {
		items, first := s.own()
		*items = slices.Delete(*items, n-first, len(*items))
	}
}
