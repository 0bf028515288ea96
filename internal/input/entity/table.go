package entity

import "github.com/tms/tms/internal/store/slab"

// A table maps hashes to values. A load puts every entity in one, so the part that is probed at
// random has only four bytes a slot, and the entries are appended in order. The zero table is empty.
type table[V any] struct {
	// Linear probing in a power of two of slots. A slot has the number of an entry, from 1, in the
	// bits that can index the slots, and bits of the entry's hash in the others. A free one is zero.
	slots  []uint32
	blocks [][]entry[V]
	used   uint32
}

type entry[V any] struct {
	hash  uint64
	value V
}

const blockEntries = 1 << 10

func (t *table[V]) entry(i uint32) *entry[V] { return &t.blocks[i/blockEntries][i%blockEntries] }

// probe returns the entry of a hash, or else the free slot for it.
func (t *table[V]) probe(hash uint64) (found *entry[V], free *uint32) {
	mask := uint32(len(t.slots) - 1)
	for i := uint32(hash>>32) & mask; ; i = (i + 1) & mask {
		slot := t.slots[i]
		if slot == 0 {
			return nil, &t.slots[i]
		}
		if (slot^uint32(hash))&^mask == 0 && t.entry(slot&mask-1).hash == hash {
			return t.entry(slot&mask - 1), nil
		}
	}
}

// touch reads the memory that a probe for a hash will.
func (t *table[V]) touch(hash uint64) uint64 {
	if t.used == 0 {
		return 0
	}
	return uint64(t.slots[int(hash>>32)&(len(t.slots)-1)])
}

// get returns the value of a hash, or the zero value.
func (t *table[V]) get(hash uint64) (v V) {
	if t.used > 0 {
		if e, _ := t.probe(hash); e != nil {
			v = e.value
		}
	}
	return v
}

// at returns the place of a hash's value, which is good until the next call.
func (t *table[V]) at(hash uint64) *V {
	if 2*int(t.used) >= len(t.slots) {
		t.slots = slab.Make[uint32](max(32, 4*len(t.slots)))
		for i := range t.used {
			_, free := t.probe(t.entry(i).hash)
			*free = t.slotOf(t.entry(i).hash, i)
		}
	}
	e, free := t.probe(hash)
	if e == nil {
		if t.used%blockEntries == 0 {
			t.blocks = append(t.blocks, make([]entry[V], 0, min(t.used, blockEntries)))
		}
		last := &t.blocks[len(t.blocks)-1]
		*last = append(*last, entry[V]{hash: hash})
		e, *free = t.entry(t.used), t.slotOf(hash, t.used)
		t.used++
	}
	return &e.value
}

func (t *table[V]) slotOf(hash uint64, i uint32) uint32 {
	return uint32(hash)&^uint32(len(t.slots)-1) | (i + 1)
}
