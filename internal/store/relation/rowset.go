package relation

import (
	"math/bits"
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// rowSet finds a row from its values, and so keeps a table from holding it twice.
//
// A row of one column, or none, is found in a plain map. For the others, cache misses are the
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
	rows  *rowStore
	unary keymap.Map // to row+1

	column   int
	clusters keymap.Map
	rowMask  Row
	arena    slab.Arena[Row]

	saving  saving
	novelty int // the share of the last batch that was new, out of fullNovelty
}

type cluster = slab.Block[Row]

const (
	single      = 1 << 31
	fullNovelty = 16
)

func home(slots []Row, h uint64) int { return int(h >> 32 * uint64(len(slots)) >> 32) }
func room(c cluster) int             { return len(c.Slots())*3/4 - c.Count() }
func (s *rowSet) tag(h uint64) Row   { return Row(h) &^ s.rowMask }
func (s *rowSet) row(slot Row) Row   { return slot&s.rowMask - 1 }
func (s *rowSet) bytes() int         { return s.unary.Bytes() + s.clusters.Bytes() + 4*s.arena.Words() }

func clusterSize(rows int) int { return 1 << bits.Len(uint(rows*4/3)|3) }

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
		return hashValue(args[^s.column&1])
	}
	return hashRow(args)
}

func hashValue(v value.ID) uint64 { return uint64(v) * golden }

// hashAll is [rowSet.hash] for rows laid end to end.
func (s *rowSet) hashAll(args []value.ID, hashes []uint64) {
	if k := s.rows.arity; k == 2 {
		for i, j := 0, ^s.column&1; i < len(hashes); i, j = i+1, j+2 {
			hashes[i] = hashValue(args[j])
		}
	} else {
		for i := range hashes {
			hashes[i] = hashRow(args[i*k : (i+1)*k])
		}
	}
}

// tagged returns the first slot for a hash that is empty or has its tag. Which of the two it
// is would be mispredicted, so one test covers both.
func tagged(slots []Row, h uint64, rowMask Row) int {
	i := home(slots, h)
	for uint64(slots[i])*uint64((slots[i]^Row(h))&^rowMask) != 0 {
		i = (i + 1) & (len(slots) - 1)
	}
	return i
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

// probe returns the slot that holds args, or the empty one where they would go.
func (s *rowSet) probe(slots []Row, args []value.ID, h uint64) *Row {
	rowMask, tag := s.rowMask, s.tag(h)
	for i := home(slots, h); ; i++ {
		slot := &slots[i&(len(slots)-1)]
		if *slot == 0 || *slot&^rowMask == tag && slices.Equal(args, s.rows.Args(*slot&rowMask-1)) {
			return slot
		}
	}
}

// grow moves a cluster, or a single row, to one that has room for another row, and for
// as many more as are coming, since moving is dear.
func (s *rowSet) grow(at *uint32, coming int) {
	old := *at
	moving := []Row{only(old) + 1}
	if old&single == 0 {
		// Packing the rows leaves no branch on whether a slot is empty to mispredict.
		slots, packed := s.arena.Block(old).Slots(), 0
		for _, slot := range slots {
			slots[packed] = slot
			packed += int(min(slot, 1))
		}
		moving = slots[:packed]
		defer s.arena.Release(old)
	}
	*at = s.arena.New(&s.rows.store.pool, clusterSize(len(moving)+1+coming))
	c := s.arena.Block(*at)
	var hashes [64]uint64
	for part := range slices.Chunk(moving, len(hashes)) {
		for i, slot := range part {
			hashes[i] = s.hash(s.rows.Args(s.row(slot)))
		}
		for i, slot := range part {
			s.place(c.Slots(), s.row(slot), hashes[i])
		}
	}
	c.SetCount(len(moving))
}

// place puts a row that is not there into slots that have room.
func (s *rowSet) place(slots []Row, r Row, h uint64) {
	i := home(slots, h)
	for slots[i] != 0 {
		i = (i + 1) & (len(slots) - 1)
	}
	slots[i] = s.tag(h) | (r + 1)
}

// remove closes the gap that a row leaves, so that no probe stops short.
func (s *rowSet) remove(r Row) {
	if s.rows.arity <= 1 {
		s.unary.Delete(unaryKey(s.rows.Args(r)))
		return
	}
	key := uint32(s.rows.Args(r)[s.column])
	at := s.clusters.Get(key)
	if at&single != 0 {
		s.clusters.Delete(key)
		return
	}
	c := s.arena.Block(at)
	c.SetCount(c.Count() - 1)
	if c.Count() == 0 {
		s.arena.Release(at)
		s.clusters.Delete(key)
		return
	}
	slots, mask, gap := c.Slots(), len(c.Slots())-1, home(c.Slots(), s.hash(s.rows.Args(r)))
	for s.row(slots[gap]) != r {
		gap = (gap + 1) & mask
	}
	for i := (gap + 1) & mask; slots[i] != 0; i = (i + 1) & mask {
		if start := home(slots, s.hash(s.rows.Args(s.row(slots[i])))); (i-start)&mask >= (i-gap)&mask {
			slots[gap], gap = slots[i], i
		}
	}
	slots[gap] = 0
}
