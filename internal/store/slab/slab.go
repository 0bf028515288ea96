// Package slab allocates the memory of a large load in pieces that the kernel can
// back with huge pages. Faulting in small ones is otherwise a quarter of a load's time.
//
// A pool or an arena has one writer. Any number of goroutines may read while it is idle.
package slab

import (
	"runtime"
	"unsafe"
)

const (
	hugePage = 2 << 20
	smallest = 4 * hugePage
	largest  = 16 * hugePage
)

// Make is make([]T, n) for a slice that may be large.
func Make[T any](n int) []T {
	s := make([]T, n)
	if b := bytesOf(s); len(b) >= hugePage {
		preferHugePages(aligned(b))
	}
	return s
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// aligned returns the whole huge pages within b.
func aligned(b []byte) []byte {
	b = b[min(len(b), int(-uintptr(unsafe.Pointer(&b[0]))%hugePage)):]
	return b[:len(b)/hugePage*hugePage]
}

// Pool hands out many small slices. Once a burst of work has taken a few megabytes,
// it carves them from slabs, and has the next page faulted in on another core.
// A slab lives as long as any slice of it, so slabs are
// for what comes and goes together: call [Pool.End] when a transaction does.
// The zero value is ready to use.
type Pool struct {
	taken int
	rest  []uint64
	cold  []byte // the huge pages of rest that have not been asked for; its capacity runs to the end of rest
}

// Take returns a zeroed slice of n elements, which must hold no pointers.
func Take[T any](p *Pool, n int) []T {
	var element T
	words := (n*int(unsafe.Sizeof(element)) + 7) / 8
	p.taken += 8 * words
	if p.taken < hugePage || words == 0 || 8*words > hugePage {
		return Make[T](n)
	}
	if words > len(p.rest) {
		p.rest = Make[uint64](min(largest, max(smallest, p.taken/2)) / 8)
		p.cold = nil
		if p.taken >= smallest && runtime.GOMAXPROCS(0) > 1 {
			p.cold = aligned(bytesOf(p.rest))
		}
	}
	s := unsafe.Slice((*T)(unsafe.Pointer(&p.rest[0])), n)
	ahead := min(max(hugePage/2, p.taken/16), 2*hugePage)
	p.rest = p.rest[words:]
	if len(p.cold) > 0 && 8*len(p.rest) < cap(p.cold)+ahead {
		go populate(p.cold[:hugePage])
		p.cold = p.cold[hugePage:]
	}
	return s
}

// Grow returns a copy of s with n elements, taken from p.
func Grow[T any](p *Pool, s []T, n int) []T {
	grown := Take[T](p, n)
	copy(grown, s)
	return grown
}

// End ends a burst.
func (p *Pool) End() { *p = Pool{} }
