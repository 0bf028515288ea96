package value

// Interning is a probe of an open-addressing table: expected constant time. Its slots come
// in groups of eight, each with seven bits of its hash, and all eight are compared at once.
// A slot holds an id, and the id indexes a cell. The cell alone decides equality unless
// the key is long, so most probes read two places in memory, and those for a new value one.

import (
	"math/bits"
	"unsafe"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/slab"
)

const pageCells = 1 << 11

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

// A dictionary is the part of a table that gives each key an id, and finds the key again. It knows nothing of what keys mean.
type dictionary struct {
	groups []group  // none, or a power of two of them
	pages  [][]cell // cell i belongs to the id first+i; only the first page starts small
	end    int      // the cells in use, vacant ones included
	free   []ID     // the ids whose cells are vacant, descending
	texts  arena
	spare  []cell // for the next pages, and after it the pool
	pool   slab.Pool
	bulk   *bulk // nil until it is needed, and once ids have been freed
	first  ID
	base   *dictionary // nil unless this is an overlay or a layer

	// A layer takes the ids that are free below it before it makes any of its own, as a write in place would.
	freeBelow []ID // those that are left, descending
	reused    map[ID]*cell

	largestTold int // the size of the largest collection that was not computed
}

// Reset forgets the table's own values and keeps its memory. It does not allocate.
func (t *dictionary) Reset() {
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
func (t *dictionary) Len() int {
	n := t.own()
	if t.base != nil {
		n += t.base.Len()
	}
	return n
}

// own returns the number of values that the table holds itself.
func (t *dictionary) own() int { return t.end - len(t.free) + len(t.reused) }

// bound returns a number above every id that is not inline.
func (t *dictionary) bound() int { return int(t.first) + t.end }

// Bytes returns the memory that the table's own values take.
func (t *dictionary) Bytes() int {
	return groupBytes*len(t.groups) + len(cell{})*(t.cells()+len(t.spare)) + 4*cap(t.free) + t.texts.size
}

// cells returns how many the pages have room for.
func (t *dictionary) cells() int {
	if len(t.pages) == 1 {
		return len(t.pages[0])
	}
	return len(t.pages) * pageCells
}

func (t *dictionary) cell(id ID) *cell {
	if i := id - t.first; int(i/pageCells) < len(t.pages) { // an id below the first wraps round
		return &t.pages[i/pageCells][i%pageCells]
	}
	return t.reused[id]
}

func (t *dictionary) lookup(k key) ID {
	p := k.pack()
	if id := p.inline(); id != None {
		return id
	}
	return t.find(p, k.text, p.hash())
}

func (t *dictionary) intern(k key) ID {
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
func (t *dictionary) find(p packed, text string, hash uint64) ID {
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
func (t *dictionary) add(p packed, text string, hash uint64) ID {
	if t.own() >= capacity(len(t.groups)) {
		t.grow()
	}
	if p.long() {
		p.low = uint64(t.texts.add(text))
	}
	var id ID
	if last := len(t.free) - 1; last >= 0 {
		id, t.free = t.free[last], t.free[:last]
	} else if last = len(t.freeBelow) - 1; last >= 0 {
		id, t.freeBelow = t.freeBelow[last], t.freeBelow[:last]
		seq.Put(&t.reused, id, new(cell))
	} else {
		id = t.extend()
	}
	t.cell(id).set(p)
	t.place(id, hash)
	return id
}

// extend returns the id of one more cell.
func (t *dictionary) extend() ID {
	if t.end++; t.end > t.cells() {
		t.makeRoom()
	}
	return ID(t.bound() - 1)
}

// grow doubles the groups. The old ones become cells, since memory that is new to the
// process costs more than all that is done with it.
func (t *dictionary) grow() {
	old := t.groups
	t.rehash(max(2, 2*len(old)))
	if len(old) > 0 {
		t.spare = unsafe.Slice((*cell)(unsafe.Pointer(&old[0])), len(old)*groupBytes/len(cell{})) //nolint:gosec // neither holds a pointer
	}
}

func (t *dictionary) makeRoom() {
	limit := inlineBit
	if t.first < firstOverlay {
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

func (t *dictionary) place(id ID, hash uint64) {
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
func (t *dictionary) rehash(groups int) {
	t.groups = slab.Make[group](groups)
	for id, c := range t.reused {
		t.place(id, c.get().hash())
	}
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
