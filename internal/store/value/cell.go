package value

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/tms/tms/internal/lang/edn"
)

// A packed is a key in two words. Most keys are short enough to lie in them whole, so
// that they are hashed, compared and copied without a loop or a pointer.
//
//	byte    0 … 7             8 … 11    12, 13    14        15
//	short │ the word, or the text and then zeros │ length │ kind │
//	long  │ where its text is │ its hash │ zeros │ isLong │ kind │
type packed struct{ low, high uint64 }

const (
	longestShort = 14
	isLong       = 0xff

	lengthShift = 48 // within high
	kindShift   = 56

	golden = 0x9E3779B97F4A7C15
)

// The seeds are the process's, so a key can be hashed before it meets its table.
var (
	textSeed  = maphash.MakeSeed()
	wordSeeds = [2]uint64{rand.Uint64(), rand.Uint64()} //nolint:gosec // the generator is seeded by the system
)

// pack leaves the place of a long key's text for the caller to fill in.
func (k key) pack() packed {
	if isWord(k.kind) {
		return packed{k.word, uint64(k.kind) << kindShift}
	}
	return packText(k.kind, k.text)
}

// packText reads a short text by two loads that overlap.
func packText(kind edn.Kind, text string) packed {
	b, n := unsafe.Slice(unsafe.StringData(text), len(text)), uint(len(text))
	p := packed{high: uint64(kind)<<kindShift | uint64(n)<<lengthShift}
	switch {
	case n > longestShort:
		p.high = uint64(kind)<<kindShift | isLong<<lengthShift | uint64(uint32(maphash.String(textSeed, text)))
	case n >= 8:
		p.low = binary.LittleEndian.Uint64(b)
		p.high |= binary.LittleEndian.Uint64(b[n-8:]) >> 8 >> (8 * (15 - n) & 63)
	case n >= 4:
		p.low = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4)&63)
	case n > 0:
		p.low = uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)&63) | uint64(b[n-1])<<(8*(n-1)&63)
	}
	return p
}

func (p packed) kind() edn.Kind { return edn.Kind(p.high >> kindShift) }
func (p packed) long() bool     { return uint8(p.high>>lengthShift) == isLong }

// inline returns the id of a small integer, and None for any other key.
func (p packed) inline() ID {
	if p.high == uint64(edn.Int)<<kindShift && fitsInline(int64(p.low)) {
		return inline(int64(p.low))
	}
	return None
}

func (p packed) hash() uint64 {
	if p.long() {
		p.low = 0
	}
	return fold(fold(p.low^wordSeeds[0], p.high^wordSeeds[1]), golden)
}

func fold(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// A cell is a packed key as a table stores it, with a short text in the order of its bytes.
type cell [16]byte

// vacant is in the cell of a freed id. Its kind is no edn.Kind.
var vacant = packed{high: 0xff << kindShift}

func (c *cell) get() packed {
	return packed{binary.LittleEndian.Uint64(c[:8]), binary.LittleEndian.Uint64(c[8:])}
}

func (c *cell) set(p packed) {
	binary.LittleEndian.PutUint64(c[:8], p.low)
	binary.LittleEndian.PutUint64(c[8:], p.high)
}

// key returns the key in c. Its text is the memory of the cell, or of the arena.
func (c *cell) key(texts *arena) key {
	switch p := c.get(); {
	case isWord(p.kind()):
		return key{kind: p.kind(), word: p.low}
	case p.long():
		return key{kind: p.kind(), text: texts.text(span(p.low))}
	default:
		return key{kind: p.kind(), text: unsafe.String(&c[0], uint8(p.high>>lengthShift))}
	}
}
