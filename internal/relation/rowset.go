package relation

import (
	"math/bits"

	"github.com/tms/tms/internal/value"
)

// rowSet finds a row of two or more columns from its values: open addressing with
// linear probing, four bytes a slot. A table of 2^k slots has fewer than 2^k rows,
// so the bits that the row's number leaves free hold more of its hash, and most
// wrong candidates are passed over without reading their row.
//
//	slot  │ 32-k bits of hash │ k bits: row+1 │
//
// Cache misses are the whole cost of a large table. The batch operations touch
// what they will need in loops of independent loads, so that the misses overlap.
type rowSet struct {
	slots []uint32
	shift uint8
}

func (s *rowSet) mask() uint32         { return uint32(len(s.slots) - 1) }
func (s *rowSet) home(h uint64) uint32 { return uint32(h >> s.shift) }
func (s *rowSet) tag(h uint64) uint32  { return uint32(h) &^ s.mask() }

func mix(h uint64, v value.ID) uint64 {
	hi, lo := bits.Mul64(h^uint64(v), 0x9E3779B97F4A7C15)
	return hi ^ lo
}

const hashSeed = 0x2545F4914F6CDD1D

func hashRow(args []value.ID) uint64 {
	h := uint64(hashSeed)
	for _, v := range args {
		h = mix(h, v)
	}
	return h
}

func sameRow(a, b []value.ID) bool {
	for i, v := range a {
		if b[i] != v {
			return false
		}
	}
	return true
}

// probe returns the slot that holds args, or the empty one where they would go.
func (t *Table) probe(args []value.ID, h uint64) *uint32 {
	s := &t.set
	mask, tag := s.mask(), s.tag(h)
	for i := s.home(h); ; i = (i + 1) & mask {
		slot := &s.slots[i]
		if *slot == 0 || *slot&^mask == tag && sameRow(args, t.Args(Row(*slot&mask-1))) {
			return slot
		}
	}
}

func (t *Table) findWide(args []value.ID, h uint64) (Row, bool) {
	if t.set.slots == nil {
		return 0, false
	}
	slot := *t.probe(args, h)
	return Row(slot&t.set.mask() - 1), slot != 0
}

func (t *Table) addWide(args []value.ID, h uint64) (Row, bool) {
	slot := t.probe(args, h)
	if *slot != 0 {
		return Row(*slot&t.set.mask() - 1), false
	}
	r := t.append(args)
	*slot = t.set.tag(h) | uint32(r+1)
	return r, true
}

func (t *Table) removeWide(r Row) {
	s := &t.set
	mask, gap := s.mask(), s.home(hashRow(t.Args(r)))
	for s.slots[gap]&mask != uint32(r+1) {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; s.slots[i] != 0; i = (i + 1) & mask {
		home := s.home(hashRow(t.Args(Row(s.slots[i]&mask - 1))))
		if (i-home)&mask >= (i-gap)&mask {
			s.slots[gap], gap = s.slots[i], i
		}
	}
	s.slots[gap] = 0
}

// stride is how many rows have their cache misses overlapped.
const stride = 128

// reserve makes room for more rows, and keeps a quarter of the slots empty.
func (t *Table) reserve(more int) {
	if need := int(t.end) + more; 4*need > 3*len(t.set.slots) {
		t.rehash(bits.Len(uint(need*3/2) | 7))
	}
}

func (t *Table) rehash(width int) {
	t.set = rowSet{make([]uint32, 1<<width), uint8(64 - width)}
	s, mask := &t.set, t.set.mask()
	var hashes [stride]uint64
	for first := Row(0); first < t.end; first += stride {
		batch := hashes[:min(stride, t.end-first)]
		for i := range batch {
			batch[i] = hashRow(t.Args(first + Row(i)))
		}
		t.touchSlots(batch)
		for i, h := range batch {
			if r := first + Row(i); t.Present(r) {
				at := s.home(h)
				for s.slots[at] != 0 {
					at = (at + 1) & mask
				}
				s.slots[at] = s.tag(h) | uint32(r+1)
			}
		}
	}
}

// touchSlots and touchRows return a sum of what they load, and are not inlined,
// so that the compiler keeps the loads.
//
//go:noinline
func (t *Table) touchSlots(hashes []uint64) (sum uint32) {
	slots, shift := t.set.slots, t.set.shift&63
	for _, h := range hashes {
		sum += slots[h>>shift]
	}
	return sum
}

//go:noinline
func (t *Table) touchRows(hashes []uint64) (sum value.ID) {
	s, mask := &t.set, t.set.mask()
	var likely [stride]Row
	count := 0
	for _, h := range hashes {
		at, tag := s.home(h), s.tag(h)
		for s.slots[at] != 0 && s.slots[at]&^mask != tag {
			at = (at + 1) & mask
		}
		if s.slots[at] != 0 {
			likely[count] = Row(s.slots[at]&mask - 1)
			count++
		}
	}
	for _, r := range likely[:count] {
		sum += t.pages[r/pageSize][int(r%pageSize)*t.arity]
	}
	return sum
}

// cachedSlots is the size up to which a set is in cache anyway.
const cachedSlots = 1 << 14

// AddAll is [Table.Add] for len(rows) rows laid end to end in args. It sets
// rows[i] and added[i] for each.
func (t *Table) AddAll(args []value.ID, rows []Row, added []bool) {
	k := t.arity
	if k <= 1 || len(rows) < 4 || len(t.set.slots) <= cachedSlots {
		for i := range rows {
			rows[i], added[i] = t.Add(args[i*k : (i+1)*k])
		}
		return
	}
	t.reserve(len(rows))
	var hashes [stride]uint64
	for first := 0; first < len(rows); first += stride {
		batch := hashes[:min(stride, len(rows)-first)]
		for i := range batch {
			batch[i] = hashRow(args[(first+i)*k : (first+i+1)*k])
		}
		t.touchSlots(batch)
		t.touchRows(batch)
		for i, h := range batch {
			i += first
			rows[i], added[i] = t.addWide(args[i*k:(i+1)*k], h)
		}
	}
}
