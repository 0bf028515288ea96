// Package layout records on which line of its source each part of a fact was written.
// A [Layout] is immutable, so any goroutine may read it.
package layout

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/slab"
)

// A Layout has a block for each list or map that is written over several lines, that of the atom first:
//
//	│ count │ part │ part │ … │
//
// It holds no text and no pointer, and that of a fact on one line is empty.
type Layout []Part

// A Part is an element of a list, or an entry of a map, whose line is that of its key.
type Part struct {
	Line int32
	key  uint32 // a hash of an entry's key

	// block says where its own parts are. If they are all on one line it is 0 for this one, or else
	// that line's negation. At the start of a block it is the count.
	block int32
}

// A Maker makes layouts, in memory that it uses again. It is for one goroutine, and the zero Maker is ready to use.
type Maker struct {
	items  []Part // the collections that are open, each before its items
	blocks Layout
	packer edn.Packer
	batch  edn.Batch
}

// Of returns the layout of an atom that is told at a line.
func (m *Maker) Of(atom *edn.Value, line int32) Layout {
	if isOn(atom, line) {
		return nil
	}
	m.batch.Reset()
	m.items, m.blocks = m.items[:0], append(m.blocks[:0], make(Layout, 1+len(atom.Items))...)
	for i := range atom.Items {
		m.walk(new(m.packer.Pack(&m.batch, &atom.Items[i])))
	}
	m.blocks[0].block = int32(copy(m.blocks[1:], m.items))
	l := slices.Clone(m.blocks)
	m.items, m.blocks = slab.Emptied(m.items), slab.Emptied(m.blocks)
	return l
}

// isOn reports whether a value that starts on a line ends on it.
func isOn(v *edn.Value, line int32) bool {
	for len(v.Items) > 0 {
		v = &v.Items[len(v.Items)-1]
	}
	return v.Pos.Line == line && (v.Kind != edn.Packed || v.OnOneLine())
}

// walk adds the item of a packed value, and the blocks within it.
func (m *Maker) walk(v *edn.Value) {
	for w := v.Walk(); ; {
		switch w.Next() {
		case edn.Scalar, edn.Opens:
			m.items = append(m.items, Part{Line: w.Pos.Line, key: hash(&w.Value)})
		case edn.Closes:
			first := len(m.items) - int(w.Int)
			m.items[first-1].block, m.items = m.addBlock(m.items[first-1].Line, w.Kind, m.items[first:]), m.items[:first]
		case edn.Done:
			return
		}
	}
}

// addBlock returns where the block of a collection that starts on a line is, or 0 if it needs none.
func (m *Maker) addBlock(line int32, kind edn.Kind, items []Part) int32 {
	if !slices.ContainsFunc(items, func(p Part) bool { return p.Line != line || p.block != 0 }) {
		return 0
	}
	if kind == edn.Map {
		for i := range len(items) / 2 {
			key, value := items[2*i], items[2*i+1]
			items[i] = Part{key.Line, key.key, value.block}
			if value.block == 0 && value.Line != key.Line {
				items[i].block = -value.Line
			}
		}
		items = items[:len(items)/2]
	}
	start := len(m.blocks)
	m.blocks = append(append(slab.Reserve(m.blocks, 1+len(items)), Part{block: int32(len(items))}), items...)
	return int32(start)
}

var seed = maphash.MakeSeed()

func hash(key *edn.Value) uint32 {
	if key.Kind >= edn.List {
		return 0
	}
	return uint32(maphash.String(seed, key.Text) + uint64(key.Int))
}

// Argument returns an argument, from 0, of the atom that is told at a line.
func (l Layout) Argument(line int32, i int) Part {
	if len(l) == 0 {
		return Part{Line: line}
	}
	return l.parts(0)[1+i]
}

func (l Layout) parts(block int32) []Part { return l[block+1:][:l[block].block] }

// onlyLine returns any part of what has no block.
func (p Part) onlyLine() Part { return Part{Line: cmp.Or(-p.block, p.Line)} }

// Element returns the i'th element of a list, which must have one.
func (l Layout) Element(list Part, i int) Part {
	if list.block <= 0 {
		return list.onlyLine()
	}
	return l.parts(list.block)[i]
}

// Entry returns that of a key in a map, which must have the key. So the only entry with the key's
// hash is the right one. If there are several, it returns the zero Part.
func (l Layout) Entry(m Part, key *edn.Value) Part {
	if m.block <= 0 {
		return m.onlyLine()
	}
	found, count, wanted := Part{}, 0, hash(key)
	for _, p := range l.parts(m.block) {
		if p.key == wanted {
			found, count = p, count+1
		}
	}
	if count != 1 {
		return Part{}
	}
	return found
}
