package relation

import "math/bits"

// keyMap maps 32-bit keys to values other than zero. Value ids are dense, so the
// keys often fill a good part of their range: then it is a plain array, read in
// the order in which the values were first seen. Otherwise it is an
// open-addressing table with linear probing.
type keyMap struct {
	direct []uint32
	pairs  []pair // a power of two of them; nil while direct is in use
	count  int
	shift  uint8
}

type pair struct{ key, value uint32 }

// sparsest is how many array cells a key may cost before hashing is the smaller.
const sparsest = 16

func (m *keyMap) home(key uint32) int { return int(key * 0x9E3779B1 >> m.shift) }

func (m *keyMap) get(key uint32) uint32 {
	if int(key) < len(m.direct) {
		return m.direct[key]
	}
	if m.pairs == nil {
		return 0
	}
	return m.pairs[m.probe(key)].value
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
func (m *keyMap) slot(key uint32) *uint32 {
	if int(key) >= len(m.direct) && 4*m.count >= 3*len(m.pairs) {
		m.grow(key)
	}
	var place *uint32
	if int(key) < len(m.direct) {
		place = &m.direct[key]
	} else {
		p := &m.pairs[m.probe(key)]
		p.key, place = key, &p.value
	}
	if *place == 0 {
		m.count++
	}
	return place
}

// grow makes room for key, in whichever form suits the keys now.
func (m *keyMap) grow(key uint32) {
	direct, pairs, highest := m.direct, m.pairs, key
	for _, p := range pairs {
		highest = max(highest, p.key)
	}
	if int(highest) < sparsest*(m.count+1) {
		m.direct, m.pairs = resized(direct, int(highest)*3/2+8), nil
	} else {
		width := bits.Len(uint(2*m.count) | 3)
		m.direct, m.pairs, m.shift = nil, make([]pair, 1<<width), uint8(32-width)
		for k, v := range direct {
			if v != 0 {
				m.pairs[m.probe(uint32(k))] = pair{uint32(k), v}
			}
		}
	}
	for _, p := range pairs {
		switch {
		case p.value == 0:
		case m.direct != nil:
			m.direct[p.key] = p.value
		default:
			m.pairs[m.probe(p.key)] = p
		}
	}
}

// delete removes a key that is there, and closes the gap so that no probe stops short.
func (m *keyMap) delete(key uint32) {
	m.count--
	if int(key) < len(m.direct) {
		m.direct[key] = 0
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

// update replaces each value v by f(v), in no particular order.
func (m *keyMap) update(f func(uint32) uint32) {
	for i, v := range m.direct {
		if v != 0 {
			m.direct[i] = f(v)
		}
	}
	for i, p := range m.pairs {
		if p.value != 0 {
			m.pairs[i].value = f(p.value)
		}
	}
}

func (m *keyMap) bytes() int { return 4*len(m.direct) + 8*len(m.pairs) }
