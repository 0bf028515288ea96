package relation

import (
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// A batch of rows whose clusters lie all over memory would wait for three cache misses each: the
// cluster, the slot and the row. Going down one step at a time for them all lets those overlap.

// cachedSlots is the size up to which a set is in cache anyway.
const cachedSlots = 1 << 16 / invariants.Shrink / invariants.Shrink

// far reports whether a batch is worth loading ahead.
func (t *Table) far(rows int) bool { return t.end >= cachedSlots && rows >= slab.WorthLoading }

// inSmallRuns reports whether a batch seems to have long runs in small clusters, as a load does.
func (t *Table) inSmallRuns(args []value.ID) bool {
	const long = 8
	s, middle := &t.set, len(args)/t.arity/2
	key := middle*t.arity + s.column
	if middle < long || args[key] != args[key-long*t.arity] {
		return false
	}
	at := s.clusters.Get(uint32(args[key]))
	return int32(at) <= 0 || len(s.arena.Block(at)) < cachedSlots
}

// prepare hashes some rows that are about to be placed, and loads their slots.
func (t *Table) prepare(args []value.ID, hashes []uint64) {
	if t.hashAll(args, hashes); !t.far(len(hashes)) || t.inSmallRuns(args) {
		return
	}
	var clusters [slab.Together]Row
	for start := 0; start < len(hashes); start += slab.Together {
		part := hashes[start:min(start+slab.Together, len(hashes))]
		t.touchSlots(args[start*t.arity:], part, clusters[:len(part)])
	}
}

// touchSlots finds the clusters of some rows, and loads them and then their slots.
func (t *Table) touchSlots(args []value.ID, hashes []uint64, clusters []Row) {
	var places [slab.Together]*Row
	s, count := &t.set, 0
	for i := range clusters {
		clusters[i] = Row(args[i*t.arity+s.column])
	}
	keymap.GetAll(&s.clusters, clusters)
	slab.Touch(&s.arena, clusters)
	for i, at := range clusters {
		if int32(at) > 0 {
			slots := s.arena.Block(uint32(at)).Slots()
			places[count] = &slots[home(slots, hashes[i])]
			count++
		}
	}
	slab.Load(places[:count])
}

func (t *Table) touchGuesses(guesses []Row) {
	var places [slab.Together]*value.ID
	for i, guess := range guesses {
		r := guess - Row(bit(guess != 0))
		places[i] = &t.pages[r/pageSize][int(r%pageSize)*t.arity]
	}
	slab.Load(places[:len(guesses)])
}
