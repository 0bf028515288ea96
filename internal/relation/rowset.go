package relation

import (
	"math/bits"

	"github.com/tms/tms/internal/keymap"
	"github.com/tms/tms/internal/slab"
	"github.com/tms/tms/internal/value"
)

// rowSet finds a row of two or more columns from its values. Cache misses are the
// whole cost of one large hash table, and rows tend to arrive in runs that agree in
// some column. So each value of one column has a small table of its own, a cluster,
// with linear probing. The column is the one in which the arrivals show the longest runs.
//
//	clusters   value → │ 1 │ row │  while it has one row, else  │ 0 │ its cluster in the arena │
//	cluster    a block of a power of two of slots
//	slot       │ bits of the hash │ row+1 │  or 0
//
// The bits that the row's number leaves free in a slot hold more of its hash, so most
// wrong candidates are passed over without reading their row.
type rowSet struct {
	column   int
	clusters keymap.Map
	rowMask  Row
	arena    slab.Arena[Row]

	reviewAt Row // the length at which to think again about the column
	novelty  int // the share of the last batch that was new, out of fullNovelty
}

type cluster = slab.Block[Row]

const (
	single      = 1 << 31
	fullNovelty = 16
)

func home(c cluster, h uint64) int { return int(h >> 32 * uint64(len(c.Slots())) >> 32) }
func room(c cluster) int           { return len(c.Slots())*3/4 - c.Count() }
func (s *rowSet) tag(h uint64) Row { return Row(h) &^ s.rowMask }
func (s *rowSet) row(slot Row) Row { return slot&s.rowMask - 1 }
func (s *rowSet) bytes() int       { return s.clusters.Bytes() + 4*s.arena.Words() }

// only returns the row of a value that has one.
func only(at uint32) Row { return Row(at &^ single) }

func mix(h uint64, v value.ID) uint64 {
	hi, lo := bits.Mul64(h^uint64(v), golden)
	return hi ^ lo
}

const (
	golden   = 0x9E3779B97F4A7C15
	hashSeed = 0x2545F4914F6CDD1D
)

func hashRow(args []value.ID) uint64 {
	h := uint64(hashSeed)
	for _, v := range args {
		h = mix(h, v)
	}
	return h
}

// hash spreads the rows of a cluster. Pairs differ in one value, and multiplying by the
// golden ratio spreads nearby ids more evenly than chance would.
func (s *rowSet) hash(args []value.ID) uint64 {
	if len(args) == 2 {
		return uint64(args[^s.column&1]) * golden
	}
	return hashRow(args)
}

func sameRow(a, b []value.ID) bool {
	for i, v := range a {
		if b[i] != v {
			return false
		}
	}
	return true
}

// number makes room in the slots for rows up to end.
func (s *rowSet) number(end Row) {
	if end > s.rowMask {
		s.widen(1<<max(16, bits.Len32(uint32(end))+2) - 1)
	}
}

func (s *rowSet) widen(rowMask Row) {
	lost := rowMask &^ s.rowMask
	s.rowMask = rowMask
	s.clusters.Each(func(_ uint32, at *uint32) {
		if *at&single == 0 {
			slots := s.arena.Block(*at).Slots()
			for i := range slots {
				slots[i] &^= lost
			}
		}
	})
}

// probe returns the slot of c that holds args, or the empty one where they would go.
func (t *Table) probe(c cluster, args []value.ID, h uint64) *Row {
	slots, rowMask, tag := c.Slots(), t.set.rowMask, t.set.tag(h)
	for i := home(c, h); ; i++ {
		slot := &slots[i&(len(slots)-1)]
		if *slot == 0 || *slot&^rowMask == tag && sameRow(args, t.Args(*slot&rowMask-1)) {
			return slot
		}
	}
}

func (t *Table) findWide(args []value.ID) (Row, bool) {
	s := &t.set
	switch at := s.clusters.Get(uint32(args[s.column])); {
	case at == 0:
		return 0, false
	case at&single != 0:
		return only(at), sameRow(args, t.Args(only(at)))
	default:
		slot := *t.probe(s.arena.Block(at), args, s.hash(args))
		return s.row(slot), slot != 0
	}
}

func (t *Table) addWide(args []value.ID) (Row, bool) {
	var row [1]Row
	var added [1]bool
	t.addRun(args, row[:], added[:])
	return row[0], added[0]
}

// addRun adds rows that all belong to one cluster.
func (t *Table) addRun(args []value.ID, rows []Row, added []bool) {
	s, k := &t.set, t.arity
	at := s.clusters.Slot(&t.store.pool, uint32(args[s.column]))
	i := 0
	for ; i < len(rows) && (*at == 0 || *at&single != 0); i++ {
		if added[i] = *at == 0; added[i] {
			*at = single | uint32(t.append(args[i*k:(i+1)*k]))
		} else if !sameRow(args[i*k:(i+1)*k], t.Args(only(*at))) {
			t.grow(at, len(rows)-i)
			break
		}
		rows[i] = only(*at)
	}
	for i < len(rows) {
		c := s.arena.Block(*at)
		for left := room(c); i < len(rows); i++ {
			row := args[i*k : (i+1)*k]
			h := s.hash(row)
			slot := t.probe(c, row, h)
			if added[i] = *slot == 0; added[i] {
				if left--; left < 0 {
					t.grow(at, len(rows)-i)
					break
				}
				*slot = s.tag(h) | (t.append(row) + 1)
				c.SetCount(c.Count() + 1)
			}
			rows[i] = s.row(*slot)
		}
	}
}

// grow moves a cluster, or a single row, to a larger cluster. Moving is dear, so it
// allows for as many of the coming rows as have lately turned out to be new.
func (t *Table) grow(at *uint32, coming int) {
	s, old, count := &t.set, *at, 1
	if old&single == 0 {
		count = s.arena.Block(old).Count()
	}
	need := count + 1 + coming*s.novelty/fullNovelty
	size := 1 << bits.Len(uint(need*4/3)|3)
	*at = s.arena.New(&t.store.pool, size)
	c := s.arena.Block(*at)
	if old&single != 0 {
		t.place(c, only(old))
		return
	}
	// Packing the rows first leaves no branch on whether a slot is empty to mispredict.
	moving, packed := s.arena.Block(old).Slots(), 0
	for _, slot := range moving {
		moving[packed] = slot
		packed += int(min(slot, 1))
	}
	for _, slot := range moving[:packed] {
		t.place(c, s.row(slot))
	}
	s.arena.Release(old)
}

// enter puts a row that is not there into the set.
func (t *Table) enter(r Row) {
	s := &t.set
	at := s.clusters.Slot(&t.store.pool, uint32(t.Args(r)[s.column]))
	switch {
	case *at == 0:
		*at = single | uint32(r)
		return
	case *at&single != 0 || room(s.arena.Block(*at)) == 0:
		t.grow(at, 0)
	}
	t.place(s.arena.Block(*at), r)
}

// place puts a row that is not there into a cluster that has room.
func (t *Table) place(c cluster, r Row) {
	h, slots := t.set.hash(t.Args(r)), c.Slots()
	i := home(c, h)
	for slots[i] != 0 {
		i = (i + 1) & (len(slots) - 1)
	}
	slots[i] = t.set.tag(h) | (r + 1)
	c.SetCount(c.Count() + 1)
}

// removeWide closes the gap that a row leaves, so that no probe stops short.
func (t *Table) removeWide(r Row) {
	s, key := &t.set, uint32(t.Args(r)[t.set.column])
	at := s.clusters.Get(key)
	if at&single != 0 {
		s.clusters.Delete(key)
		return
	}
	c := s.arena.Block(at)
	if c.SetCount(c.Count() - 1); c.Count() == 0 {
		s.arena.Release(at)
		s.clusters.Delete(key)
		return
	}
	slots, mask, gap := c.Slots(), len(c.Slots())-1, home(c, s.hash(t.Args(r)))
	for s.row(slots[gap]) != r {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; slots[i] != 0; i = (i + 1) & mask {
		if start := home(c, s.hash(t.Args(s.row(slots[i])))); (i-start)&mask >= (i-gap)&mask {
			slots[gap], gap = slots[i], i
		}
	}
	slots[gap] = 0
}
