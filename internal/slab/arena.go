package slab

import "math/bits"

// Arena holds many small arrays that grow, in chunks that are never copied once they
// are full-sized. An array that is too large to share a chunk has its own. The zero
// value is empty.
type Arena[T ~uint32] struct {
	chunks  [][]T
	open    int        // the chunk being filled
	free    [][]uint32 // released blocks, by the logarithm of their capacity
	vacant  []uint32   // chunks that held a large block
	filling []filling
	words   int
}

// Block is a view of one array. It is named by a number from 1 to 2³¹-1: its chunk and its offset.
//
//	│ count │ capacity │ slot │ slot │ … │
type Block[T ~uint32] []T

const (
	header     = 2
	offsetBits = 16
	chunkWords = 1 << offsetBits
	ownChunk   = chunkWords / 2 // slots
)

// Count returns the block's count, which is its owner's to keep.
func (b Block[T]) Count() int { return int(b[0]) }

// SetCount sets the block's count.
func (b Block[T]) SetCount(n int) { b[0] = T(n) }

// Slots returns all the slots.
func (b Block[T]) Slots() []T { return b[header:] }

// Filled returns the first Count slots.
func (b Block[T]) Filled() []T { return b[header : header+b[0]] }

// Full reports whether every slot is filled.
func (b Block[T]) Full() bool { return b[0] == b[1] }

// Push fills the next slot.
func (b Block[T]) Push(v T) {
	b[header+b[0]] = v
	b[0]++
}

// Words returns the memory that the arena has handed out, in elements.
func (a *Arena[T]) Words() int { return a.words }

// Block returns a view of a block.
func (a *Arena[T]) Block(at uint32) Block[T] {
	b := a.chunks[at>>offsetBits][at%chunkWords:]
	return b[:header+b[1]]
}

// New returns a zeroed block. Views of the others stay good for reading, but not for writing.
func (a *Arena[T]) New(pool *Pool, capacity int) (at uint32) {
	width, words := bits.Len(uint(capacity-1)), header+capacity
	if a.chunks == nil {
		a.chunks = [][]T{make([]T, 1, 32)}
	}
	switch {
	case width < len(a.free) && len(a.free[width]) > 0 && capacity == 1<<width:
		last := len(a.free[width]) - 1
		at, a.free[width] = a.free[width][last], a.free[width][:last]
		clear(a.Block(at))
	case capacity > ownChunk:
		at = a.newChunk(Make[T](words)) << offsetBits
		a.words += words
	default:
		if len(a.chunks[a.open])+words > chunkWords {
			a.open = int(a.newChunk(Take[T](pool, chunkWords)[:0]))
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

// Larger returns a new block that is filled with items, and has room for at least half as many again.
func (a *Arena[T]) Larger(pool *Pool, items []T) uint32 {
	at := a.New(pool, 1<<bits.Len(uint(len(items)+len(items)/2|1)))
	b := a.Block(at)
	b.SetCount(copy(b.Slots(), items))
	return at
}

func (a *Arena[T]) newChunk(chunk []T) uint32 {
	if last := len(a.vacant) - 1; last >= 0 {
		i := a.vacant[last]
		a.chunks[i], a.vacant = chunk, a.vacant[:last]
		return i
	}
	if len(a.chunks) == 1<<(31-offsetBits) {
		panic("slab: an arena has run out of chunks")
	}
	a.chunks = append(a.chunks, chunk)
	return uint32(len(a.chunks) - 1)
}

// Release gives a block back.
func (a *Arena[T]) Release(at uint32) {
	b := a.Block(at)
	if len(b.Slots()) > ownChunk {
		a.chunks[at>>offsetBits], a.vacant = nil, append(a.vacant, at>>offsetBits)
		a.words -= len(b)
		return
	}
	width := bits.Len(uint(len(b.Slots()))) - 1
	for width >= len(a.free) {
		a.free = append(a.free, nil)
	}
	a.free[width] = append(a.free[width], at)
}

// A counting sort scatters items over many blocks. It fills each from the back through a
// cursor, which for a small block is the place of the next item itself, so that storing
// one need not wait to read the block.
const ownCursor = 1 << 31

// Expect returns the cursor of a new block that is to have count items, and room for spare more.
// It is never 0.
func (a *Arena[T]) Expect(pool *Pool, count, spare uint32) (cursor uint32) {
	at := a.New(pool, int(count+spare))
	if a.Block(at).SetCount(int(count)); count+spare <= ownChunk {
		return at + count
	}
	a.filling = append(a.filling, filling{at, count})
	return ownCursor | uint32(len(a.filling)-1)
}

// filling is the cursor of a block that has a chunk of its own.
type filling struct{ at, left uint32 }

// Prepend stores an item ahead of those that have been stored through the cursor.
func (a *Arena[T]) Prepend(cursor *uint32, item T) {
	if *cursor&ownCursor != 0 {
		f := &a.filling[*cursor&^ownCursor]
		f.left--
		a.chunks[f.at>>offsetBits][header+f.left] = item
		return
	}
	*cursor--
	a.chunks[*cursor>>offsetBits][header+*cursor%chunkWords] = item
}

// Filled returns the block of a cursor through which every item has been stored.
func (a *Arena[T]) Filled(cursor uint32) (at uint32) {
	if cursor&ownCursor != 0 {
		return a.filling[cursor&^ownCursor].at
	}
	return cursor
}
