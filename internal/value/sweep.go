package value

// Values are reclaimed by mark and sweep. The caller marks the ids it holds, and
// the sweep copies those values to a new arena, in time linear in the table's size.

import "slices"

// Marks is a set of ids that [Table.Sweep] must keep.
type Marks struct {
	first ID
	bits  []uint64 // bit i stands for the id first+i
}

// NewMarks returns an empty set for t's ids.
func (t *Table) NewMarks() *Marks {
	return &Marks{first: t.first, bits: make([]uint64, (len(t.entries)+63)/64)}
}

// exempt reports whether id is one that the table does not store itself.
func (m *Marks) exempt(id ID) bool { return !id.stored() || id < m.first }

// Keep adds ids to the set. It ignores inline ids, None and Failed.
func (m *Marks) Keep(ids ...ID) {
	for _, id := range ids {
		if m.exempt(id) {
			continue
		}
		i := int(id - m.first)
		for i/64 >= len(m.bits) {
			m.bits = append(m.bits, 0)
		}
		m.bits[i/64] |= 1 << (i % 64)
	}
}

// has reports whether id survives a sweep. Inline ids, None and Failed always do.
func (m *Marks) has(id ID) bool {
	if m.exempt(id) {
		return true
	}
	i := int(id - m.first)
	return i/64 < len(m.bits) && m.bits[i/64]>>(i%64)&1 != 0
}

// Sweep frees every value that is not in m. The others keep their ids, and the
// freed ids are used again, least first.
func (t *Table) Sweep(m *Marks) {
	var kept arena
	live, end := 0, 0
	for i, e := range t.entries {
		if e == vacant || !m.has(t.first+ID(i)) {
			t.entries[i] = vacant
			continue
		}
		t.entries[i] = kept.add(t.arena.key(e))
		live, end = live+1, i+1
	}
	t.arena, t.entries = kept, t.entries[:end]
	if end < cap(t.entries)/4 {
		t.entries = append([]entry(nil), t.entries...)
	}

	t.free = make([]ID, 0, end-live)
	for i, e := range slices.Backward(t.entries) {
		if e == vacant {
			t.free = append(t.free, t.first+ID(i))
		}
	}

	for i, s := range t.slots {
		if !m.has(s.id) {
			t.slots[i] = slot{}
		}
	}
	size := minSlots
	for size < 2*live && size < len(t.slots) {
		size *= 2
	}
	t.rehash(size)
}
