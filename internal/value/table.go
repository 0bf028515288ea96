package value

// Interning is a probe of an open-addressing table, with linear probing and a
// load of at most three quarters: expected constant time. A slot holds a hash
// and an id, the id indexes an entry, and the entry locates the bytes, which
// alone decide equality. Only the list of chunks holds pointers.

import (
	"hash/maphash"
	"runtime"
	"slices"

	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/slab"
)

const (
	defaultMaxValueBytes = 16 << 20
	minSlots             = 16
	maxScratch           = 4 << 10
	batch                = 64      // the probes whose cache misses InternAll overlaps
	cachedSlots          = 1 << 13 // a table up to this size has no misses to overlap
)

// A slot is empty when its id is None.
type slot struct {
	hash uint32
	id   ID
}

// A Table gives each distinct value an [ID]. Ids depend only on the order of
// calls, never on the seed of the hash.
type Table struct {
	slots   []slot  // none, or a power of two of them
	entries []entry // entries[i] belongs to the id first+i
	free    []ID    // the ids whose entries are vacant, descending
	arena   arena
	first   ID
	seed    maphash.Seed // an overlay shares its base's, so a key is hashed once
	base    *Table       // nil unless this is an overlay

	maxValueBytes int
	patterns      patternCache
	scratch       []byte // where str builds its result
}

// NewTable returns an empty table whose [Table.Apply] makes no value longer
// than maxValueBytes. Zero means 16 MiB.
func NewTable(maxValueBytes int) *Table {
	if maxValueBytes <= 0 {
		maxValueBytes = defaultMaxValueBytes
	}
	return &Table{first: firstID, seed: maphash.MakeSeed(), maxValueBytes: maxValueBytes}
}

// Overlay returns a private table that finds t's values under t's ids and keeps
// new values to itself. Once t changes, the overlay needs a [Table.Reset].
func (t *Table) Overlay() *Table {
	o := &Table{seed: t.seed, base: t, maxValueBytes: t.maxValueBytes}
	o.Reset()
	return o
}

// Reset forgets the table's own values and keeps its memory. It does not allocate.
func (t *Table) Reset() {
	// One large use must not make every later Reset clear a large table.
	if len(t.slots) > 1024+16*len(t.entries) {
		t.slots, t.entries = nil, nil
	}
	if len(t.entries) > 0 {
		clear(t.slots)
	}
	t.entries, t.free = t.entries[:0], nil
	t.arena.reset()
	if t.base != nil {
		t.first = max(firstOverlay, ID(t.base.bound()))
	}
}

// Len returns the number of stored values, with those of an overlay's base.
func (t *Table) Len() int {
	n := len(t.entries) - len(t.free)
	if t.base != nil {
		n += t.base.Len()
	}
	return n
}

// bound returns a number above every id that is not inline.
func (t *Table) bound() int { return int(t.first) + len(t.entries) }

// Bytes returns the memory that the table's own values take.
func (t *Table) Bytes() int {
	return 8*cap(t.slots) + 8*cap(t.entries) + 4*cap(t.free) + t.arena.size
}

// Intern returns the id of v, adding a copy of v if it is new.
func (t *Table) Intern(v *edn.Value) ID { return t.intern(keyOf(v)) }

// Int returns the id of the integer n.
func (t *Table) Int(n int64) ID {
	if fitsInline(n) {
		return inline(n)
	}
	return t.intern(intKey(n))
}

// Lookup returns the id of v, or None if the table does not hold it.
func (t *Table) Lookup(v *edn.Value) ID {
	k := keyOf(v)
	if id := k.inline(); id != None {
		return id
	}
	return t.find(k, k.hash(t.seed))
}

// InternAll sets dst[i] to Intern(vs[i]), in order. dst is at least as long as
// vs. On a table that has outgrown the cache it is faster than one call each.
func (t *Table) InternAll(dst []ID, vs []*edn.Value) {
	for len(vs) > 0 && len(t.slots) <= cachedSlots {
		dst[0] = t.Intern(vs[0])
		dst, vs = dst[1:], vs[1:]
	}
	if len(vs) == 0 {
		return
	}
	var (
		keys   [batch]key
		hashes [batch]uint32
		places [batch]*ID
	)
	for len(vs) > 0 {
		n := 0
		for ; n < batch && len(vs) > 0; dst, vs = dst[1:], vs[1:] {
			k := keyOf(vs[0])
			if dst[0] = k.inline(); dst[0] == None {
				keys[n], hashes[n], places[n] = k, k.hash(t.seed), &dst[0]
				n++
			}
		}
		t.prefetch(hashes[:n])
		for i := range n {
			*places[i] = t.internHashed(keys[i], hashes[i])
		}
	}
}

// prefetch reads the slots, entries and bytes that probes for these hashes will
// most likely need. No load in a loop depends on another, so their misses overlap.
func (t *Table) prefetch(hashes []uint32) {
	var (
		ids     [batch]ID
		entries [batch]entry
		sum     uint32
	)
	mask := uint32(len(t.slots) - 1)
	for _, h := range hashes {
		sum += t.slots[h&mask].hash
	}
	n := 0
	for _, h := range hashes {
		i := h & mask
		for t.slots[i].hash != h && t.slots[i].id != None {
			i = (i + 1) & mask
		}
		if ids[n] = t.slots[i].id; ids[n] != None {
			n++
		}
	}
	for i, id := range ids[:n] {
		entries[i] = t.entries[id-t.first]
	}
	for _, e := range entries[:n] {
		if b := t.arena.bytes(e); len(b) > 0 {
			sum += uint32(b[0])
		}
	}
	runtime.KeepAlive(sum)
}

func (t *Table) intern(k key) ID {
	if id := k.inline(); id != None {
		return id
	}
	return t.internHashed(k, k.hash(t.seed))
}

func (t *Table) internHashed(k key, hash uint32) ID {
	if id := t.find(k, hash); id != None {
		return id
	}
	if live := len(t.entries) - len(t.free); 4*(live+1) > 3*len(t.slots) {
		t.rehash(max(minSlots, 2*len(t.slots)))
	}
	id := t.newID(t.arena.add(k))
	t.place(slot{hash, id})
	return id
}

func (t *Table) find(k key, hash uint32) ID {
	for ; t != nil; t = t.base {
		if len(t.slots) == 0 {
			continue
		}
		mask := uint32(len(t.slots) - 1)
		for i := hash & mask; t.slots[i].id != None; i = (i + 1) & mask {
			if s := t.slots[i]; s.hash == hash && t.arena.key(t.entries[s.id-t.first]) == k {
				return s.id
			}
		}
	}
	return None
}

func (t *Table) newID(e entry) ID {
	if last := len(t.free) - 1; last >= 0 {
		id := t.free[last]
		t.free, t.entries[id-t.first] = t.free[:last], e
		return id
	}
	id := ID(t.bound())
	if id == inlineBit || id == firstOverlay && t.base == nil {
		panic("value: more than 2^30 distinct values")
	}
	if len(t.entries) == cap(t.entries) {
		// Room for all that the slots can take: the entries are copied once for each rehash.
		t.entries = slices.Grow(t.entries, len(t.slots)/4*3-len(t.entries))
	}
	t.entries = append(t.entries, e)
	return id
}

func (t *Table) place(s slot) {
	mask := uint32(len(t.slots) - 1)
	i := s.hash & mask
	for t.slots[i].id != None {
		i = (i + 1) & mask
	}
	t.slots[i] = s
}

// rehash moves the slots that are in use to a table of the given size.
func (t *Table) rehash(size int) {
	old := t.slots
	t.slots = slab.Make[slot](size)
	for _, s := range old {
		if s.id != None {
			t.place(s)
		}
	}
}
