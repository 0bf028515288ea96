// Package keymap maps 32-bit keys, such as the ids of values and nodes, to numbers and
// to lists of them, in memory that holds next to no pointers. Each has one writer or many readers.
package keymap

import (
	"math/bits"

	"github.com/tms/tms/internal/store/slab"
)

// Map maps 32-bit keys to values other than zero. Value ids are dense, and so are
// many integers, so the keys often fill a good part of their range: then it is a plain
// array, in pages, read in the order in which the values were first seen. Otherwise it
// is an open-addressing table with linear probing. The zero value is empty.
type Map struct {
	pages []*page // nil where no key has been
	pairs []pair  // a power of two of them; nil while pages is in use
	base  uint32  // the key at which the pages start: 0 or highHalf
	count int
	paged int // pages that are not nil
	shift uint8
}

type (
	pair struct{ key, value uint32 }
	page [pageSize]uint32
)

const (
	golden   = 0x9E3779B9
	pageSize = 256
	highHalf = 1 << 31 // the first of the inline integers
	sparsest = 16      // array cells that a key may cost before hashing is the smaller
)

func (m *Map) home(key uint32) int { return int(key * golden >> m.shift) }

func (m *Map) pageOf(key uint32) int { return int((key - m.base) / pageSize) }

// Get returns the value of a key, or zero.
func (m *Map) Get(key uint32) uint32 {
	if m.pairs != nil {
		return m.pairs[m.probe(key)].value
	}
	if p := m.pageOf(key); p < len(m.pages) && m.pages[p] != nil {
		return m.pages[p][key%pageSize]
	}
	return 0
}

// GetAll replaces each of some keys with its value. No load depends on another, so their cache misses overlap.
func GetAll[K ~uint32](m *Map, keys []K) {
	for len(keys) >= slab.WorthLoading && m.count > 0 {
		part := keys[:min(len(keys), slab.Together)]
		if keys = keys[len(part):]; m.pairs != nil {
			loadPairs(m, part)
			for i, key := range part {
				part[i] = K(m.pairs[m.probe(uint32(key))].value)
			}
			continue
		}
		var places [slab.Together]*uint32
		for i, key := range part {
			places[i] = m.cellOf(uint32(key))
		}
		for i, place := range places[:len(part)] {
			part[i] = K(*place)
		}
	}
	for i, key := range keys {
		keys[i] = K(m.Get(uint32(key)))
	}
}

// loadPairs loads where the probes for up to [slab.Together] keys will start.
func loadPairs[K ~uint32](m *Map, keys []K) {
	var places [slab.Together]*uint32
	for i, key := range keys {
		places[i] = &m.pairs[m.home(uint32(key))].value
	}
	slab.Load(places[:len(keys)])
}

// cellOf returns where the value of a key is in the pages, without loading it.
func (m *Map) cellOf(key uint32) *uint32 {
	if p := m.pageOf(key); p < len(m.pages) {
		if cells := m.pages[p]; cells != nil {
			return &cells[key%pageSize]
		}
	}
	return &absent
}

// absent is the value of every key that has no page. Nothing writes to it.
var absent uint32

// probe returns where key is, or the gap where it would go.
func (m *Map) probe(key uint32) int {
	i := m.home(key)
	for m.pairs[i].value != 0 && m.pairs[i].key != key {
		i = (i + 1) & (len(m.pairs) - 1)
	}
	return i
}

// Slot returns the place of key's value. If that is zero the caller must fill it.
func (m *Map) Slot(pool *slab.Pool, key uint32) *uint32 {
	var place *uint32
	if p := m.pageOf(key); p < len(m.pages) && m.pages[p] != nil {
		place = &m.pages[p][key%pageSize]
	} else {
		place = m.place(pool, key)
	}
	if *place == 0 {
		m.count++
	}
	return place
}

// place finds room for a key that has no page, in whichever form suits the keys now.
func (m *Map) place(pool *slab.Pool, key uint32) *uint32 {
	switch {
	case m.pages != nil && m.affords(m.paged/2+1, key):
	case 4*m.count >= 3*len(m.pairs):
		m.rebuild(pool, key)
	}
	if m.pairs == nil {
		return m.cell(pool, key)
	}
	p := &m.pairs[m.probe(key)]
	p.key = key
	return &p.value
}

// affords reports whether so many pages, and a list of them that reaches highest, are worth their memory.
func (m *Map) affords(pages int, highest uint32) bool {
	return pages*pageSize+2*m.pageOf(highest) <= sparsest*m.count
}

func (m *Map) cell(pool *slab.Pool, key uint32) *uint32 {
	p := m.pageOf(key)
	m.pages = slab.Extended(m.pages, p+1)
	if m.pages[p] == nil {
		m.pages[p] = (*page)(slab.Take[uint32](pool, pageSize))
		m.paged++
	}
	return &m.pages[p][key%pageSize]
}

func (m *Map) rebuild(pool *slab.Pool, key uint32) {
	old, lowest, highest := *m, key, key
	old.Each(func(k uint32, _ *uint32) { lowest, highest = min(lowest, k), max(highest, k) })
	*m = Map{count: old.count, base: lowest & highHalf}
	if old.pages == nil && m.affords(int((highest-lowest)/pageSize)+1, highest) {
		old.Each(func(k uint32, v *uint32) { *m.cell(pool, k) = *v })
		return
	}
	width := bits.Len(uint(2*m.count) | 3)
	m.pairs, m.shift = slab.Make[pair](1<<width), uint8(32-width)
	old.Each(func(k uint32, v *uint32) { m.pairs[m.probe(k)] = pair{k, *v} })
}

// Delete removes a key that is there, and closes the gap so that no probe stops short.
func (m *Map) Delete(key uint32) {
	m.count--
	if m.pairs == nil {
		m.pages[m.pageOf(key)][key%pageSize] = 0
		return
	}
	gap, mask := m.probe(key), len(m.pairs)-1
	for i := (gap + 1) & mask; m.pairs[i].value != 0; i = (i + 1) & mask {
		if (i-m.home(m.pairs[i].key))&mask >= (i-gap)&mask {
			m.pairs[gap], gap = m.pairs[i], i
		}
	}
	m.pairs[gap] = pair{}
}

// Each visits every key and its value, which visit may change, in no particular order.
func (m *Map) Each(visit func(key uint32, value *uint32)) {
	for p, cells := range m.pages {
		for i := 0; cells != nil && i < pageSize; i++ {
			if cells[i] != 0 {
				visit(m.base+uint32(p*pageSize+i), &cells[i])
			}
		}
	}
	for i := range m.pairs {
		if p := &m.pairs[i]; p.value != 0 {
			visit(p.key, &p.value)
		}
	}
}

// Bytes returns the memory that the map takes.
func (m *Map) Bytes() int { return 4*pageSize*m.paged + 8*len(m.pages) + 8*len(m.pairs) }
