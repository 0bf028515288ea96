package relation

import (
	"math/bits"

	"github.com/tms/tms/internal/slab"
)

// arena holds many small arrays that grow, the clusters of a table or the buckets of
// an index, in chunks that are never copied once they are full-sized. A block is named
// by its chunk and its offset, never 0. One that is too large to share a chunk has its own.
type arena struct {
	chunks [][]Row
	open   int        // the chunk being filled
	free   [][]uint32 // released blocks, by the logarithm of their capacity
	vacant []uint32   // chunks that held a large block
	size   int        // in words
}

// block is a view of one array.
//
//	│ count │ capacity │ slot │ slot │ … │
type block []Row

const (
	header     = 2
	offsetBits = 16
	chunkWords = 1 << offsetBits
	ownChunk   = chunkWords / 8 // slots
)

func (b block) slots() []Row { return b[header:] }

func (a *arena) block(at uint32) block {
	b := a.chunks[at>>offsetBits][at%chunkWords:]
	return b[:header+b[1]]
}

// newBlock returns an empty block. Views of the others stay good for reading, but not for writing.
func (a *arena) newBlock(pool *slab.Pool, capacity int) (at uint32) {
	width, words := bits.Len(uint(capacity-1)), header+capacity
	if a.chunks == nil {
		a.chunks = [][]Row{make([]Row, 1, 32)}
	}
	switch {
	case width < len(a.free) && len(a.free[width]) > 0 && capacity == 1<<width:
		last := len(a.free[width]) - 1
		at, a.free[width] = a.free[width][last], a.free[width][:last]
		clear(a.block(at))
	case capacity > ownChunk:
		at = a.newChunk(slab.Make[Row](words)) << offsetBits
		a.size += words
	default:
		if len(a.chunks[a.open])+words > chunkWords {
			a.open = int(a.newChunk(slab.Take[Row](pool, chunkWords)[:0]))
		}
		chunk := a.chunks[a.open]
		if len(chunk)+words > cap(chunk) {
			chunk = resized(chunk, min(chunkWords, 4*(len(chunk)+words)))[:len(chunk)]
		}
		at, a.chunks[a.open] = uint32(a.open<<offsetBits|len(chunk)), chunk[:len(chunk)+words]
		a.size += words
	}
	a.chunks[at>>offsetBits][at%chunkWords+1] = Row(capacity)
	return at
}

func (a *arena) newChunk(chunk []Row) uint32 {
	if last := len(a.vacant) - 1; last >= 0 {
		i := a.vacant[last]
		a.chunks[i], a.vacant = chunk, a.vacant[:last]
		return i
	}
	a.chunks = append(a.chunks, chunk)
	return uint32(len(a.chunks) - 1)
}

func (a *arena) release(at uint32) {
	b := a.block(at)
	if len(b.slots()) > ownChunk {
		a.chunks[at>>offsetBits], a.vacant = nil, append(a.vacant, at>>offsetBits)
		a.size -= len(b)
		return
	}
	width := bits.Len(uint(len(b.slots()))) - 1
	if width >= len(a.free) {
		a.free = resized(a.free, width+1)
	}
	a.free[width] = append(a.free[width], at)
}
