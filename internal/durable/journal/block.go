package journal

// Premises are stored in order of key, in blocks of under two kilobytes: a row holds those
// from its own low key up to the next row's. A driver takes longer over a row than the
// engine does over a fact, so blocks are what lets opening keep up with a plain load. An
// edit rewrites one block. One that grows too large is split, and an empty one is deleted.
//
//	block   = telling… crc32
//	telling = origin strength line column key form
//
// The strength is a byte, the other numbers are varints, and each text follows its length.
// The form is empty if it is the key. The checksum covers the low key too.

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/tms/tms/internal/premise"
)

const (
	firstLow   = " "  // below every key; this block is never deleted
	splitAbove = 1900 // bytes; PostgreSQL would compress more
	splitAt    = 1400 // leaves the parts room to grow
)

func blockSum(low, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(low), crc32.IEEETable, data)
}

func seal(low, data []byte) []byte { return binary.BigEndian.AppendUint32(data, blockSum(low, data)) }

func appendText(dst, text []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func appendTelling(dst []byte, t *premise.Telling, key []byte) []byte {
	dst = append(binary.AppendUvarint(dst, uint64(t.Origin)), t.Strength)
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(t.Line)), uint64(t.Column))
	return appendText(appendText(dst, key), t.Form)
}

func (d *decoder) telling() premise.Telling {
	return premise.Telling{
		Origin: premise.OriginID(d.number()), Strength: d.byte(), Line: int32(d.number()), Column: int32(d.number()),
		Key: d.text(), Form: d.text(),
	}
}

// unseal returns a decoder of what precedes a checksum, if that is right.
func unseal(low, sealed []byte) (d decoder, ok bool) {
	end := len(sealed) - crc32.Size
	if end < 0 || blockSum(low, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		return d, false
	}
	return decoder{rest: sealed[:end]}, true
}

// decodeBlock returns the tellings of a block, whose origins must be in d, in the memory of scratch. They point into the block.
func decodeBlock(scratch []premise.Telling, low, block []byte, d *premise.Directory) ([]premise.Telling, error) {
	tellings := scratch[:0]
	data, ok := unseal(low, block)
	for len(data.rest) > 0 {
		tellings = append(tellings, data.telling())
	}
	if !ok || data.short {
		return nil, Damagedf("the premises from %.60q on fail their checksum", low)
	}
	for i := range tellings {
		if t := &tellings[i]; (i == 0 || t.Origin != tellings[i-1].Origin) && d.Origin(t.Origin) == nil {
			return nil, Damagedf("the source of %.60q is missing", t.Key)
		}
	}
	return tellings, nil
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

// add appends a telling to the block at hand. Those of one key stay together.
func (r *rewrite) add(t *premise.Telling) {
	if r.tail == 0 && len(r.data) >= splitAt && !bytes.Equal(t.Key, r.last) {
		r.tail, r.tailLow = len(r.data), bytes.Clone(t.Key)
	}
	r.data, r.last = appendTelling(r.data, t, t.Key), t.Key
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
