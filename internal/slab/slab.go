// Package slab allocates the memory of a large load in pieces that the kernel can
// back with huge pages. Faulting in small ones is otherwise a quarter of a load's time.
//
// It is for element types that hold no pointers.
package slab

import "unsafe"

const (
	hugePage = 2 << 20
	smallest = 4 * hugePage
	largest  = 16 * hugePage
)

// Make is make([]T, n) for a slice that may be large.
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := n * int(unsafe.Sizeof(s[0])); size >= hugePage {
		preferHugePages(aligned(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)))
	}
	return s
}

// aligned returns the whole huge pages within b.
func aligned(b []byte) []byte {
	b = b[min(len(b), int(-uintptr(unsafe.Pointer(&b[0]))%hugePage)):]
	return b[:len(b)/hugePage*hugePage]
}

// Pool hands out many small slices. Once a burst of work has taken a few megabytes,
// it carves them from slabs. A slab lives as long as any slice of it, so slabs are
// for what comes and goes together: call [Pool.End] when a transaction does.
// The zero value is ready to use.
type Pool struct {
	taken int
	rest  []uint64
}

// Take returns a zeroed slice of n elements.
func Take[T any](p *Pool, n int) []T {
	var element T
	words := (n*int(unsafe.Sizeof(element)) + 7) / 8
	if p.taken += 8 * words; p.taken < hugePage || words == 0 || 8*words > hugePage {
		return Make[T](n)
	}
	if words > len(p.rest) {
		p.rest = Make[uint64](min(largest, max(smallest, p.taken/2)) / 8)
	}
	s := unsafe.Slice((*T)(unsafe.Pointer(&p.rest[0])), n)
	p.rest = p.rest[words:]
	return s
}

// End ends a burst.
func (p *Pool) End() { *p = Pool{} }
