package relation

import (
	"math/bits"

	"github.com/tms/tms/internal/slab"
)

// keyMap maps 32-bit keys to values other than zero. Value ids are dense, and so are
// many integers, so the keys often fill a good part of their range: then it is a plain
// array, in pages, read in the order in which the values were first seen. Otherwise it
// is an open-addressing table with linear probing.
type keyMap struct {
	pages []*keyPage // nil where no key has been
	pairs []pair     // a power of two of them; nil while pages is in use
	base  uint32     // the key at which the pages start: 0, or the first of the inline integers
	count int
	paged int // pages that are not nil
	shift uint8
}

type (
	pair    struct{ key, value uint32 }
	keyPage [keyPageSize]uint32
)

const (
	keyPageSize = 256
	sparsest    = 16 // array cells that a key may cost before hashing is the smaller
)

func (m *keyMap) home(key uint32) int { return int(key * (golden >> 32) >> m.shift) }

func (m *keyMap) page(key uint32) int { return int((key - m.base) / keyPageSize) }

func (m *keyMap) get(key uint32) uint32 {
	if m.pairs != nil {
		return m.pairs[m.probe(key)].value
	}
	if p := m.page(key); p < len(m.pages) && m.pages[p] != nil {
		return m.pages[p][key%keyPageSize]
	}
	return 0
}

// probe returns where key is, or the gap where it would go.
func (m *keyMap) probe(key uint32) int {
	i := m.home(key)
	for m.pairs[i].value != 0 && m.pairs[i].key != key {
		i = (i + 1) & (len(m.pairs) - 1)
	}
	return i
}

// slot returns the place of key's value. If that is zero the caller must fill it.
func (m *keyMap) slot(pool *slab.Pool, key uint32) *uint32 {
	var place *uint32
	if p := m.page(key); p < len(m.pages) && m.pages[p] != nil {
		place = &m.pages[p][key%keyPageSize]
	} else {
		place = m.place(pool, key)
	}
	if *place == 0 {
		m.count++
	}
	return place
}

// place finds room for a key that has no page, in whichever form suits the keys now.
func (m *keyMap) place(pool *slab.Pool, key uint32) *uint32 {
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
func (m *keyMap) affords(pages int, highest uint32) bool {
	return pages*keyPageSize+2*m.page(highest) <= sparsest*m.count
}

func (m *keyMap) cell(pool *slab.Pool, key uint32) *uint32 {
	p := m.page(key)
	if p >= len(m.pages) {
		m.pages = append(m.pages, make([]*keyPage, p+1-len(m.pages))...)
	}
	if m.pages[p] == nil {
		m.pages[p] = (*keyPage)(slab.Take[uint32](pool, keyPageSize))
		m.paged++
	}
	return &m.pages[p][key%keyPageSize]
}

func (m *keyMap) rebuild(pool *slab.Pool, key uint32) {
	old, lowest, highest := *m, key, key
	old.each(func(k uint32, _ *uint32) { lowest, highest = min(lowest, k), max(highest, k) })
	*m = keyMap{count: old.count, base: lowest &^ (1<<31 - 1)}
	if old.pages == nil && m.affords(int((highest-lowest)/keyPageSize)+1, highest) {
		old.each(func(k uint32, v *uint32) { *m.cell(pool, k) = *v })
		return
	}
	width := bits.Len(uint(2*m.count) | 3)
	m.pairs, m.shift = slab.Make[pair](1<<width), uint8(32-width)
	old.each(func(k uint32, v *uint32) { m.pairs[m.probe(k)] = pair{k, *v} })
}

// delete removes a key that is there, and closes the gap so that no probe stops short.
func (m *keyMap) delete(key uint32) {
	if m.count--; m.pairs == nil {
		m.pages[m.page(key)][key%keyPageSize] = 0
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

// each visits every key and its value, which visit may change, in no particular order.
func (m *keyMap) each(visit func(key uint32, value *uint32)) {
	for p, page := range m.pages {
		for i := 0; page != nil && i < keyPageSize; i++ {
			if page[i] != 0 {
				visit(m.base+uint32(p*keyPageSize+i), &page[i])
			}
		}
	}
	for i := range m.pairs {
		if p := &m.pairs[i]; p.value != 0 {
			visit(p.key, &p.value)
		}
	}
}

func (m *keyMap) bytes() int { return 4*keyPageSize*m.paged + 8*len(m.pages) + 8*len(m.pairs) }
