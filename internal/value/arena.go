package value

import (
	"encoding/binary"
	"unsafe"

	"github.com/tms/tms/internal/edn"
)

// An entry says where a key lies in an arena.
//
//	63     59 58      40 39       20 19        0
//	|  kind  |  chunk   |  offset   |  length  |
//
// The length wholeChunk stands for a chunk that holds one long key.
type entry uint64

const (
	offsetShift = 20
	chunkShift  = 40
	kindShift   = 59

	wholeChunk = 1<<offsetShift - 1
	vacant     = ^entry(0) // the entry of a freed id; its kind is no edn.Kind

	minChunk = 256
	maxChunk = 1 << (chunkShift - offsetShift)
	longKey  = maxChunk / 4
)

func newEntry(kind edn.Kind, chunk, offset, length int) entry {
	return entry(kind)<<kindShift | entry(chunk)<<chunkShift | entry(offset)<<offsetShift | entry(length)
}

func (e entry) kind() edn.Kind { return edn.Kind(e >> kindShift) }
func (e entry) chunk() int     { return int(e >> chunkShift & (1<<(kindShift-chunkShift) - 1)) }
func (e entry) offset() int    { return int(e >> offsetShift & (maxChunk - 1)) }
func (e entry) length() int    { return int(e & wholeChunk) }

// An arena holds the bytes of keys in chunks that double in size up to maxChunk.
// Bytes once written do not move or change until reset.
type arena struct {
	chunks [][]byte
	open   int // the chunk that short keys are appended to
	size   int // the capacity of all chunks
}

func (a *arena) add(k key) entry {
	if isWord(k.kind) {
		e, room := a.reserve(k.kind, 8)
		binary.LittleEndian.PutUint64(room, k.word)
		return e
	}
	e, room := a.reserve(k.kind, len(k.text))
	copy(room, k.text)
	return e
}

func (a *arena) reserve(kind edn.Kind, n int) (entry, []byte) {
	if n >= longKey {
		i := a.addChunk(n, n)
		return newEntry(kind, i, 0, wholeChunk), a.chunks[i]
	}
	// A chunk is never filled to the last byte, so the offset of an empty key fits too.
	if len(a.chunks) == 0 || len(a.chunks[a.open])+n >= cap(a.chunks[a.open]) {
		a.open = a.addChunk(0, min(max(a.size, minChunk, 2*n), maxChunk))
	}
	chunk := a.chunks[a.open]
	start := len(chunk)
	a.chunks[a.open] = chunk[:start+n]
	return newEntry(kind, a.open, start, n), chunk[start : start+n]
}

func (a *arena) addChunk(length, capacity int) int {
	a.chunks = append(a.chunks, make([]byte, length, capacity))
	a.size += capacity
	return len(a.chunks) - 1
}

func (a *arena) bytes(e entry) []byte {
	chunk := a.chunks[e.chunk()]
	if e.length() == wholeChunk {
		return chunk
	}
	return chunk[e.offset():][:e.length()]
}

// key returns the key at e. Its text is the arena's own memory.
func (a *arena) key(e entry) key {
	b := a.bytes(e)
	if isWord(e.kind()) {
		return key{kind: e.kind(), word: binary.LittleEndian.Uint64(b)}
	}
	return key{kind: e.kind(), text: unsafe.String(unsafe.SliceData(b), len(b))}
}

// reset empties the arena and keeps its open chunk for the keys to come.
func (a *arena) reset() {
	if len(a.chunks) == 0 {
		return
	}
	kept := a.chunks[a.open]
	kept = kept[:0:min(cap(kept), maxChunk)]
	clear(a.chunks)
	*a = arena{chunks: append(a.chunks[:0], kept), size: cap(kept)}
}
