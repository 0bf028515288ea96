package edn

// A tree of Values takes about ten times the memory of its text, and the time to read a large
// document would go on faulting that in. So a document travels from its reader to the table of
// values as one Value of the kind Packed. Its Int counts the values in it, and its Text is a byte that
// says whether they are on several lines, and then a record for each step of a walk:
//
//	a scalar                  │ kind │ a varint, the 8 bytes of a float, or a length and a text │
//	a collection opens        │ kind │
//	it closes                 │ kind + closes │ the number of its items │
//	the line changes          │ newLine │ by how many │
//
// The tag of a tagged value is its first item, as a symbol. Columns are not kept.

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/tms/tms/internal/store/slab"
)

const (
	closes  = 0x80
	newLine = 0xff
)

// A Packer makes one value of the kind Packed at a time, from the steps of a walk.
type Packer struct {
	text  []byte
	start Pos
	line  int32
	count int64
}

// Start begins a value at pos.
func (p *Packer) Start(pos Pos) { *p = Packer{text: append(p.text[:0], 0), start: pos, line: pos.Line} }

// record returns the text with the start of one more record, and room for the rest of it and for more bytes.
func (p *Packer) record(kind Kind, line int32, more int) []byte {
	text := slab.Reserve(p.text, 2*(1+binary.MaxVarintLen64)+more)
	if line != p.line {
		text = binary.AppendVarint(append(text, newLine), int64(line)-int64(p.line))
		text[0] = 1
	}
	p.line, p.count = line, p.count+1
	return append(text, byte(kind))
}

// Open starts a collection, whose items are added next.
func (p *Packer) Open(kind Kind, pos Pos) { p.text = p.record(kind, pos.Line, 0) }

// Close ends a collection that has so many items.
func (p *Packer) Close(kind Kind, items int) {
	p.text = binary.AppendUvarint(append(p.text, byte(kind)+closes), uint64(items))
}

// Add adds a value that is not Packed.
func (p *Packer) Add(v *Value) {
	switch text := p.record(v.Kind, v.Pos.Line, len(v.Text)); v.Kind {
	case Nil, Bool, Int, Char:
		p.text = binary.AppendVarint(text, v.Int)
	case Float:
		p.text = binary.LittleEndian.AppendUint64(text, math.Float64bits(v.Float))
	case List, Vector, Map, Set, Tagged:
		items := v.Items
		if p.text = text; v.Kind == Tagged {
			items = append([]Value{{Kind: Symbol, Pos: v.Pos, Text: v.Text}}, items...)
		}
		for i := range items {
			p.Add(&items[i])
		}
		p.Close(v.Kind, len(items))
	default:
		p.text = append(binary.AppendUvarint(text, uint64(len(v.Text))), v.Text...)
	}
}

// Value returns what has been added since Start. It lasts as long as b's forms.
func (p *Packer) Value(b *Batch) Value {
	v := Value{Kind: Packed, Pos: p.start, Int: p.count}
	if len(p.text) <= usualChunk {
		v.Text = b.Text(p.text)
	} else {
		v.Text, p.text = unsafe.String(&p.text[0], len(p.text)), nil //nolint:gosec // the packer gives these bytes up
	}
	return v
}

// Pack returns v as a value of the kind Packed, which lasts as long as b's forms.
func (p *Packer) Pack(b *Batch, v *Value) Value {
	if v.Kind == Packed {
		return *v
	}
	p.Start(v.Pos)
	p.Add(v)
	return p.Value(b)
}

// A Step is one of those of a walk.
type Step uint8

// The steps.
const (
	Done   Step = iota
	Scalar      // the walker's value is one
	Opens       // a collection of its kind
	Closes      // a collection of its kind, whose items its Int counts
)

// A Walker goes through a Packed value in the order in which it was written.
type Walker struct {
	Value // at the latest step; its text is part of the packed one's

	text []byte
	i    int
}

// Walk returns a walker at the start of v, which is Packed.
func (v *Value) Walk() Walker {
	return Walker{Value{Pos: Pos{Line: v.Pos.Line}}, unsafe.Slice(unsafe.StringData(v.Text), len(v.Text)), 1} //nolint:gosec // they are only read
}

// OnOneLine reports whether all of v, which is Packed, was written on the line that it starts on.
func (v *Value) OnOneLine() bool { return v.Text[0] == 0 }

// Next takes a step.
func (w *Walker) Next() Step {
	if w.i == len(w.text) {
		return Done
	}
	code := w.text[w.i]
	w.i++
	w.Kind, w.Int, w.Float, w.Text = Kind(code&^closes), 0, 0, ""
	switch kind := Kind(code); {
	case code == newLine:
		w.Pos.Line += int32(w.signed())
		return w.Next()
	case code >= closes:
		w.Int = int64(w.unsigned())
		return Closes
	case kind >= List:
		return Opens
	case kind == Float:
		w.Float = math.Float64frombits(binary.LittleEndian.Uint64(w.text[w.i:]))
		w.i += 8
	case kind <= Int || kind == Char:
		w.Int = w.signed()
	default:
		n := int(w.unsigned())
		w.Text, w.i = unsafe.String(unsafe.SliceData(w.text[w.i:]), n), w.i+n //nolint:gosec // they are a string's
	}
	return Scalar
}

func (w *Walker) unsigned() uint64 {
	n, size := binary.Uvarint(w.text[w.i:])
	w.i += size
	return n
}

func (w *Walker) signed() int64 {
	n, size := binary.Varint(w.text[w.i:])
	w.i += size
	return n
}

// Unpack returns the tree that v, which is Packed, stands for.
func (v *Value) Unpack() Value {
	var stack []Value // the collections that are open, each before its items
	for w := v.Walk(); ; {
		switch w.Next() {
		case Scalar, Opens:
			stack = append(slab.Reserve(stack, 1), w.Value)
		case Closes:
			first := len(stack) - int(w.Int)
			whole := &stack[first-1]
			if whole.Items, stack = slices.Clone(stack[first:]), stack[:first]; whole.Kind == Tagged {
				whole.Text, whole.Items = whole.Items[0].Text, whole.Items[1:]
			}
		case Done:
			return stack[0]
		}
	}
}
