package slab

import (
	"math/bits"
	"slices"

	"github.com/tms/tms/internal/tuning"
)

// Arena holds many small arrays that grow, in chunks that are never copied once they
// are full-sized. An array that is too large to share a chunk has its own, under as
// many consecutive numbers as it would fill. The zero value is empty.
type Arena[T ~uint32] struct {
	chunks [][]T
	open   int        // the chunk being filled
	free   [][]uint32 // released blocks, by the logarithm of their capacity
	vacant []extent   // chunks that held a large block
	words  int

	borrowed bool // chunks is still the list of the arena below
}

type extent struct{ first, count int }

// Block is a view of one array. It is named by a number from 1 to 2³¹-1: its chunk and its offset.
//
//	│ count │ capacity │ slot │ slot │ … │
type Block[T ~uint32] []T

// Header is the words of a block that come before its slots.
const Header = 2

const (
	offsetBits = 16
	chunkWords = 1 << offsetBits
	ownChunk   = chunkWords / 2 // slots
)

// Count returns the block's count, which is its owner's to keep.
func (b Block[T]) Count() int { return int(b[0]) }

// SetCount sets the block's count.
func (b Block[T]) SetCount(n int) { b[0] = T(n) }

// Slots returns all the slots.
func (b Block[T]) Slots() []T { return b[Header:] }

// Filled returns the first Count slots.
func (b Block[T]) Filled() []T { return b[Header : Header+b[0]] }

// Full reports whether every slot is filled.
func (b Block[T]) Full() bool { return b[0] == b[1] }

// Push fills the next slot.
func (b Block[T]) Push(v T) {
	b[Header+b[0]] = v
	b[0]++
}

// Words returns the memory that the arena has handed out, in elements.
func (a *Arena[T]) Words() int { return a.words }

// Block returns a view of a block.
func (a *Arena[T]) Block(at uint32) Block[T] {
	b := a.chunks[at>>offsetBits][at%chunkWords:]
	return b[:Header+b[1]]
}

// New returns a zeroed block. Views of the others stay good for reading, but not for writing.
func (a *Arena[T]) New(pool *Pool, capacity int) (at uint32) {
	width, words := bits.Len(uint(capacity-1)), Header+capacity
	a.init()
	switch {
	case width < len(a.free) && len(a.free[width]) > 0 && capacity == 1<<width:
		last := len(a.free[width]) - 1
		at, a.free[width] = a.free[width][last], a.free[width][:last]
		clear(a.Block(at))
	case capacity > ownChunk:
		at, _ = a.Region(words)
	default:
		if len(a.chunks[a.open])+words > chunkWords {
			a.open = a.newChunk(Take[T](pool, chunkWords))
			a.chunks[a.open] = a.chunks[a.open][:0]
		}
		chunk := a.chunks[a.open]
		if len(chunk)+words > cap(chunk) {
			chunk = Grow(pool, chunk, min(chunkWords, 4*(len(chunk)+words)))[:len(chunk)]
		}
		at, a.chunks[a.open] = uint32(a.open<<offsetBits|len(chunk)), chunk[:len(chunk)+words]
		a.words += words
	}
	a.chunks[at>>offsetBits][at%chunkWords+1] = T(capacity)
	return at
}

// Over makes a an arena in which the blocks of another can be read, but not changed or released.
func (a *Arena[T]) Over(under *Arena[T]) {
	*a = Arena[T]{chunks: slices.Clip(under.chunks), borrowed: true}
}

// init opens the first chunk of the arena's own. It keeps any block from being named 0.
func (a *Arena[T]) init() {
	if a.chunks == nil || a.borrowed {
		a.open, a.chunks, a.borrowed = len(a.chunks), append(a.chunks, make([]T, 1, 8)), false
	}
}

// Region returns memory for the caller to lay out as blocks, each named by its offset plus start.
func (a *Arena[T]) Region(words int) (start uint32, memory []T) {
	a.init()
	memory, a.words = Make[T](words), a.words+words
	return uint32(a.newChunk(memory)) << offsetBits, memory
}

// Begin writes the header of a block at an offset of a region.
func Begin[T ~uint32](region []T, at, count, capacity uint32) {
	region[at], region[at+1] = T(count), T(capacity)
}

// Larger returns a new block that is filled with items, and has room for at least half as many again.
func (a *Arena[T]) Larger(pool *Pool, items []T) uint32 {
	at := a.New(pool, 1<<bits.Len(uint(len(items)+len(items)/2|1)))
	b := a.Block(at)
	b.SetCount(copy(b.Slots(), items))
	return at
}

func numbers(words int) int { return (words + chunkWords - 1) / chunkWords }

// newChunk returns the first of the numbers that it gives to some memory.
func (a *Arena[T]) newChunk(memory []T) int {
	first, count := len(a.chunks), numbers(len(memory))
	if i := slices.IndexFunc(a.vacant, func(e extent) bool { return e.count == count }); i >= 0 {
		first = a.vacant[i].first
		a.vacant = slices.Delete(a.vacant, i, i+1)
	} else if a.chunks = append(a.chunks, make([][]T, count)...); len(a.chunks) > 1<<(31-offsetBits) {
		panic("slab: an arena has run out of chunks")
	}
	for i := range count {
		a.chunks[first+i] = memory[i*chunkWords:]
	}
	return first
}

// Release gives a block back.
func (a *Arena[T]) Release(at uint32) {
	b := a.Block(at)
	if len(b.Slots()) > ownChunk && len(b) == len(a.chunks[at>>offsetBits]) {
		e := extent{int(at >> offsetBits), numbers(len(b))}
		clear(a.chunks[e.first:][:e.count])
		a.vacant, a.words = append(a.vacant, e), a.words-len(b)
		return
	}
	width := bits.Len(uint(len(b.Slots()))) - 1
	a.free = Extended(a.free, width+1)
	a.free[width] = append(a.free[width], at)
}

// Touch loads the start of up to [Together] blocks. A name with its top bit set stands for none.
func Touch[T, Name ~uint32](a *Arena[T], blocks []Name) {
	if len(blocks) < WorthLoading || a.words < tuning.CachedWords {
		return
	}
	var places [Together]*T
	for i, at := range blocks {
		at &^= Name(int32(at) >> 31)
		places[i] = &a.chunks[at>>offsetBits][at%chunkWords]
	}
	Load(places[:len(blocks)])
}
