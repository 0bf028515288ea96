package journal

// Premises are stored in order of key, in blocks of under two kilobytes: a row holds those
// from its own low key up to the next row's. A driver takes longer over a row than the
// engine does over a fact, so blocks are what lets opening keep up with a plain load. An
// edit rewrites one block. One that grows too large is split, and an empty one is deleted.
//
//	block = entry… crc32
//	entry = source strength line column key form
//
// The strength is a byte, the other numbers are varints, and each text follows its length.
// The form is empty if it is the key. The checksum covers the low key too.

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

const (
	firstLow   = " "  // below every key; this block is never deleted
	splitAbove = 1900 // bytes; PostgreSQL would compress more
	splitAt    = 1400 // leaves the parts room to grow
)

// An entry is a premise as one source told it.
type entry struct {
	key, form    []byte
	source       int64
	line, column int32
	strength     uint8
}

func blockSum(low, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(low), crc32.IEEETable, data)
}

func seal(low, data []byte) []byte { return binary.BigEndian.AppendUint32(data, blockSum(low, data)) }

func appendText(dst, text []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func (e *entry) append(dst []byte) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(e.source)), e.strength)
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(e.line)), uint64(e.column))
	return appendText(appendText(dst, e.key), e.form)
}

// unseal returns a decoder of what precedes a checksum, if that is right.
func unseal(low, sealed []byte) (d decoder, ok bool) {
	end := len(sealed) - crc32.Size
	if end < 0 || blockSum(low, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		return d, false
	}
	return decoder{rest: sealed[:end]}, true
}

// decodeBlock appends the entries of a block, which point into it.
func decodeBlock(entries []entry, low, block []byte) ([]entry, error) {
	d, ok := unseal(low, block)
	for len(d.rest) > 0 {
		entries = append(entries, entry{
			source: int64(d.number()), strength: d.byte(), line: int32(d.number()), column: int32(d.number()),
			key: d.text(), form: d.text(),
		})
	}
	if !ok || d.short {
		return nil, Damagedf("the premises from %.60q on fail their checksum", low)
	}
	return entries, nil
}

// A rewrite is what is to become of some blocks.
type rewrite struct {
	put, deleted []any

	low, data []byte // the block at hand
	last      []byte // its latest key
	tail      int    // where it would be split, if it should grow too large; zero for nowhere
	tailLow   []byte
}

func (r *rewrite) begin(low []byte) {
	r.low, r.data, r.last, r.tail = bytes.Clone(low), nil, nil, 0
}

// add appends an entry to the block at hand. The entries of one key stay together.
func (r *rewrite) add(e *entry) {
	if r.tail == 0 && len(r.data) >= splitAt && !bytes.Equal(e.key, r.last) {
		r.tail, r.tailLow = len(r.data), bytes.Clone(e.key)
	}
	r.data, r.last = e.append(r.data), e.key
	if r.tail > 0 && len(r.data) > splitAbove {
		rest := append(make([]byte, 0, splitAbove), r.data[r.tail:]...)
		r.put = append(r.put, r.low, seal(r.low, r.data[:r.tail]))
		r.low, r.data, r.tail = r.tailLow, rest, 0
	}
}

func (r *rewrite) end() {
	if len(r.data) == 0 && string(r.low) != firstLow {
		r.deleted = append(r.deleted, r.low)
	} else {
		r.put = append(r.put, r.low, seal(r.low, r.data))
	}
}

// A decoder reads bytes until they run short, and from then on gives zeros.
type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) fail() { d.rest, d.short = nil, true }

func (d *decoder) byte() (b byte) {
	if len(d.rest) == 0 {
		d.fail()
		return 0
	}
	b, d.rest = d.rest[0], d.rest[1:]
	return b
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) text() (text []byte) {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.fail()
		return nil
	}
	text, d.rest = d.rest[:n], d.rest[n:]
	return text
}
