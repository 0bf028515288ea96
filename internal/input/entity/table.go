package entity

import "math/bits"

// A table maps hashes to values, by linear probing. A load puts every entity in one, and a probe
// costs one cache miss, where the built-in map has several. The zero table is empty.
type table[V any] struct {
	slots []slot[V] // a power of two of them, in the order of the keys' top bits
	used  int
}

type slot[V any] struct {
	key   uint64 // zero in a free slot, and odd in any other
	value V
}

func (t *table[V]) probe(key uint64) *slot[V] {
	mask := uint64(len(t.slots) - 1)
	for i := key >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		if s := &t.slots[i]; s.key == key || s.key == 0 {
			return s
		}
	}
}

// touch reads the memory that a probe for a key will.
func (t *table[V]) touch(key uint64) uint64 {
	if t.used == 0 {
		return 0
	}
	return t.slots[key>>bits.LeadingZeros64(uint64(len(t.slots)-1))].key
}

// get returns the value of a key, or the zero value.
func (t *table[V]) get(key uint64) (v V) {
	if t.used > 0 {
		v = t.probe(key | 1).value
	}
	return v
}

// at returns the place of a key's value, which is good until the next call.
func (t *table[V]) at(key uint64) *V {
	if 4*t.used >= 3*len(t.slots) {
		old := t.slots
		t.slots = make([]slot[V], max(16, 2*len(old)))
		for _, s := range old {
			if s.key != 0 {
				*t.probe(s.key) = s
			}
		}
	}
	s := t.probe(key | 1)
	if s.key == 0 {
		s.key = key | 1
		t.used++
	}
	return &s.value
}
