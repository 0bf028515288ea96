package value

// Interning is a probe of an open-addressing table: expected constant time. Its slots come
// in groups of eight, each with seven bits of its hash, and all eight are compared at once.
// A slot holds an id, and the id indexes a cell. The cell alone decides equality unless
// the key is long, so most probes read two places in memory, and those for a new value one.

import (
	"math/bits"
	"unsafe"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/slab"
)

const (
	maxScratch = 4 << 10
	pageCells  = 1 << 11
)

// A group fills from its first slot on. What finds it full goes to the next.
type group struct {
	tags uint64 // a byte for each slot: zero if it is empty, or else the top bit and seven of the hash
	ids  [8]ID
}

const (
	groupBytes = int(unsafe.Sizeof(group{}))

	lowBits = 0x0101010101010101
	topBits = 0x8080808080808080
)

func tag(hash uint64) uint64 { return hash>>57 | 0x80 }

// matches and gaps return sets of slots, as the top bits of their bytes. A match may be false.
func (g *group) matches(hash uint64) uint64 {
	x := g.tags ^ tag(hash)*lowBits
	return (x - lowBits) &^ x & topBits
}

func (g *group) gaps() uint64 { return ^g.tags & topBits }

func firstSlot(set uint64) int { return bits.TrailingZeros64(set) / 8 & 7 }

// capacity returns how many values so many groups may hold.
func capacity(groups int) int { return groups * 13 / 2 }

// A Table gives each distinct value an [ID]. Ids depend only on the order of
// calls, never on the seed of the hash.
type Table struct {
	groups []group  // none, or a power of two of them
	pages  [][]cell // cell i belongs to the id first+i; only the first page starts small
	end    int      // the cells in use, vacant ones included
	free   []ID     // the ids whose cells are vacant, descending
	texts  arena
	spare  []cell // for the next pages, and after it the pool
	pool   slab.Pool
	bulk   *bulk // nil until it is needed, and once ids have been freed
	first  ID
	base   *Table // nil unless this is an overlay

	limits      edn.Limits // on a computed value
	largestTold int        // the size of the largest collection that was not computed
	scratch     []byte     // where str builds its result
}

// NewTable returns an empty table whose [Table.Apply] makes no value that passes some limits.
func NewTable(limits edn.Limits) *Table { return &Table{first: firstID, limits: limits.OrDefault()} }

// Overlay returns a private table that finds t's values under t's ids and keeps
// new values to itself. Once t changes, the overlay needs a [Table.Reset].
func (t *Table) Overlay() *Table {
	o := &Table{base: t, limits: t.limits}
	o.Reset()
	return o
}

// Reset forgets the table's own values and keeps its memory. It does not allocate.
func (t *Table) Reset() {
	// One large use must not make every later Reset clear a large table.
	if len(t.groups) > 128+2*t.end {
		t.groups, t.pages, t.spare, t.pool = nil, nil, nil, slab.Pool{}
	}
	if t.end > 0 {
		clear(t.groups)
	}
	t.end, t.free, t.bulk = 0, nil, nil
	t.texts.reset()
	if t.base != nil {
		t.first, t.largestTold = max(firstOverlay, ID(t.base.bound())), t.base.largestTold
	}
}

// Len returns the number of stored values, with those of an overlay's base.
func (t *Table) Len() int {
	n := t.end - len(t.free)
	if t.base != nil {
		n += t.base.Len()
	}
	return n
}

// bound returns a number above every id that is not inline.
func (t *Table) bound() int { return int(t.first) + t.end }

// Bytes returns the memory that the table's own values take.
func (t *Table) Bytes() int {
	return groupBytes*len(t.groups) + len(cell{})*(t.cells()+len(t.spare)) + 4*cap(t.free) + t.texts.size
}

// cells returns how many the pages have room for.
func (t *Table) cells() int {
	if len(t.pages) == 1 {
		return len(t.pages[0])
	}
	return len(t.pages) * pageCells
}

func (t *Table) cell(id ID) *cell {
	i := id - t.first
	return &t.pages[i/pageCells][i%pageCells]
}

// Intern returns the id of v, adding a copy of v if it is new.
func (t *Table) Intern(v *edn.Value) ID { return t.idOf(v, true) }

// Int returns the id of the integer n.
func (t *Table) Int(n int64) ID {
	if fitsInline(n) {
		return inline(n)
	}
	return t.intern(intKey(n))
}

// Lookup returns the id of v, or None if the table does not hold it.
func (t *Table) Lookup(v *edn.Value) ID { return t.idOf(v, false) }

func (t *Table) lookup(k key) ID {
	p := k.pack()
	if id := p.inline(); id != None {
		return id
	}
	return t.find(p, k.text, p.hash())
}

func (t *Table) intern(k key) ID {
	p := k.pack()
	if id := p.inline(); id != None {
		return id
	}
	hash := p.hash()
	if id := t.find(p, k.text, hash); id != None {
		return id
	}
	return t.add(p, k.text, hash)
}

// find returns the id of a key that is not inline, or None. It needs the text of a long one.
func (t *Table) find(p packed, text string, hash uint64) ID {
	for ; t != nil; t = t.base {
		mask := uint64(len(t.groups) - 1)
		for i := hash & mask; i < uint64(len(t.groups)); i = (i + 1) & mask {
			g := &t.groups[i]
			for m := g.matches(hash); m != 0; m &= m - 1 {
				id := g.ids[firstSlot(m)]
				switch held := t.cell(id).get(); {
				case held.high != p.high:
				case p.long() && t.texts.text(span(held.low)) == text, !p.long() && held.low == p.low:
					return id
				}
			}
			if g.gaps() != 0 {
				break
			}
		}
	}
	return None
}

// add stores a key that find has not found.
func (t *Table) add(p packed, text string, hash uint64) ID {
	if t.end-len(t.free) >= capacity(len(t.groups)) {
		t.grow()
	}
	if p.long() {
		p.low = uint64(t.texts.add(text))
	}
	id := ID(t.bound())
	if last := len(t.free) - 1; last >= 0 {
		id, t.free = t.free[last], t.free[:last]
	} else if t.end++; t.end > t.cells() {
		t.makeRoom()
	}
	t.cell(id).set(p)
	t.place(id, hash)
	return id
}

// grow doubles the groups. The old ones become cells, since memory that is new to the
// process costs more than all that is done with it.
func (t *Table) grow() {
	old := t.groups
	t.rehash(max(2, 2*len(old)))
	if len(old) > 0 {
		t.spare = unsafe.Slice((*cell)(unsafe.Pointer(&old[0])), len(old)*groupBytes/len(cell{})) //nolint:gosec // neither holds a pointer
	}
}

func (t *Table) makeRoom() {
	limit := inlineBit
	if t.base == nil {
		limit = firstOverlay
	}
	switch n := t.cells(); {
	case int(t.first)+n+pageCells > int(limit):
		panic("value: more than 2^30 distinct values")
	case n == 0:
		t.pages = append(t.pages, make([]cell, pageCells>>8))
	case n < pageCells:
		t.pages[0] = append(make([]cell, 0, 4*n), t.pages[0]...)[:4*n]
	case len(t.spare) >= pageCells:
		t.pages, t.spare = append(t.pages, t.spare[:pageCells]), t.spare[pageCells:]
	default:
		t.pages = append(t.pages, slab.Take[cell](&t.pool, pageCells))
	}
}

func (t *Table) place(id ID, hash uint64) {
	mask := uint64(len(t.groups) - 1)
	g := &t.groups[hash&mask]
	for i := hash + 1; g.gaps() == 0; i++ {
		g = &t.groups[i&mask]
	}
	slot := firstSlot(g.gaps())
	g.tags |= tag(hash) << (8 * slot)
	g.ids[slot] = id
}

// rehash finds the values places in so many groups. It needs only their cells.
func (t *Table) rehash(groups int) {
	t.groups = slab.Make[group](groups)
	var (
		ids    [together]ID
		hashes [together]uint64
	)
	for id, end := t.first, ID(t.bound()); id < end; {
		n := 0
		for ; n < together && id < end; id++ {
			if p := t.cell(id).get(); p != vacant {
				ids[n], hashes[n] = id, p.hash()
				n++
			}
		}
		t.touchGroups(hashes[:n])
		for i, hash := range hashes[:n] {
			t.place(ids[i], hash)
		}
	}
}
