package value

import (
	"unsafe"

	"github.com/tms/tms/internal/store/slab"
)

// A span says where a text lies in an arena.
//
//	63        40 39       20 19        0
//	|   chunk   |  offset   |  length  |
//
// The length wholeChunk stands for a chunk that holds one large text.
type span uint64

const (
	offsetShift = 20
	chunkShift  = 40

	wholeChunk = 1<<offsetShift - 1

	minChunk  = 256
	maxChunk  = 1 << (chunkShift - offsetShift)
	largeText = maxChunk / 4
)

func newSpan(chunk, offset, length int) span {
	return span(chunk)<<chunkShift | span(offset)<<offsetShift | span(length)
}

// An arena holds the texts of long keys, in chunks that double in size up to maxChunk.
// Bytes once written do not move or change until reset.
type arena struct {
	chunks [][]byte
	open   int // the chunk that texts are appended to
	size   int // the capacity of all chunks
	pool   slab.Pool
}

func (a *arena) add(text string) span {
	n := len(text)
	if n >= largeText {
		i := a.addChunk(n)
		a.chunks[i] = append(a.chunks[i], text...)
		return newSpan(i, 0, wholeChunk)
	}
	if len(a.chunks) == 0 || len(a.chunks[a.open])+n > cap(a.chunks[a.open]) {
		a.open = a.addChunk(min(max(a.size, minChunk, 2*n), maxChunk))
	}
	chunk := a.chunks[a.open]
	a.chunks[a.open] = append(chunk, text...)
	return newSpan(a.open, len(chunk), n)
}

func (a *arena) addChunk(capacity int) int {
	a.chunks = append(a.chunks, slab.Take[byte](&a.pool, capacity)[:0])
	a.size += capacity
	return len(a.chunks) - 1
}

// text returns the arena's own memory.
func (a *arena) text(s span) string {
	b := a.chunks[s>>chunkShift]
	if length := s & wholeChunk; length != wholeChunk {
		b = b[s>>offsetShift&(maxChunk-1):][:length]
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// reset empties the arena and keeps its open chunk for the texts to come.
func (a *arena) reset() {
	if len(a.chunks) == 0 {
		return
	}
	kept := a.chunks[a.open]
	kept = kept[:0:min(cap(kept), maxChunk)]
	clear(a.chunks)
	*a = arena{chunks: append(a.chunks[:0], kept), size: cap(kept)}
}
