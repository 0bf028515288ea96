package value

// Values are reclaimed by mark and sweep. The caller marks the ids it holds, and
// the sweep copies their long texts to a new arena, in time linear in the table's size.

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
)

// Marks is a set of ids that [Table.Sweep] must keep.
type Marks struct {
	first ID
	bits  []uint64 // bit i stands for the id first+i
}

// NewMarks returns an empty set for t's ids.
func (t *Table) NewMarks() *Marks {
	return &Marks{first: t.first, bits: make([]uint64, (t.end+63)/64)}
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

// keepParts adds the parts of the collections in m, at every depth.
func (t *Table) keepParts(m *Marks) {
	var stack []ID
	for id := t.first; id < ID(t.bound()); id++ {
		if m.has(id) && isCollection(t.Kind(id)) {
			stack = append(stack, id)
		}
	}
	for len(stack) > 0 {
		parts := t.Parts(stack[len(stack)-1])
		stack = stack[:len(stack)-1]
		for i := range parts.Len() {
			if part := parts.At(i); !m.has(part) {
				m.Keep(part)
				stack = append(stack, part)
			}
		}
	}
}

// Sweep frees every value that is not in m, or a part of one that is. The others keep their ids, and the
// freed ids are used again, least first.
func (t *Table) Sweep(m *Marks) {
	t.keepParts(m)
	var kept arena
	live, end := 0, 0
	for i := range t.end {
		id := t.first + ID(i)
		c := t.cell(id)
		p := c.get()
		if p == vacant || !m.has(id) {
			c.set(vacant)
			continue
		}
		if p.long() {
			c.set(packed{uint64(kept.add(t.texts.text(span(p.low)))), p.high})
		}
		live, end = live+1, i+1
	}
	t.texts, t.end, t.bulk = kept, end, nil
	if pages := end/pageCells + 1; pages < len(t.pages) {
		t.pages, t.spare, t.pool = slices.Delete(t.pages, pages, len(t.pages)), nil, slab.Pool{}
	}

	t.free = make([]ID, 0, end-live)
	for id := ID(t.bound()) - 1; id >= t.first; id-- {
		if t.cell(id).get() == vacant {
			t.free = append(t.free, id)
		}
	}

	groups := 2
	for 4*groups < live && groups < len(t.groups) {
		groups *= 2
	}
	t.rehash(groups)
}
