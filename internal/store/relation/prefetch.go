package relation

import (
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// A batch of rows whose clusters lie all over memory would wait for three cache misses each: the
// cluster, the slot and the row. Going down one step at a time for them all lets those overlap.

// far reports whether a batch is worth loading ahead.
func (s *rowSet) far(rows int) bool {
	return s.rows.end-s.rows.own() >= tuning.CachedSlots && rows >= slab.WorthLoading
}

// inSmallRuns reports whether a batch seems to have long runs in small clusters, as a load does.
func (s *rowSet) inSmallRuns(args []value.ID) bool {
	const long = 8
	middle := len(args) / s.rows.arity / 2
	key := middle*s.rows.arity + s.column
	if middle < long || args[key] != args[key-long*s.rows.arity] {
		return false
	}
	at := s.clusters.Get(uint32(args[key]))
	return int32(at) <= 0 || len(s.arena.Block(at)) < tuning.CachedSlots
}

// prepare hashes some rows that are about to be placed, and loads their slots.
func (s *rowSet) prepare(args []value.ID, hashes []uint64) {
	s.hashAll(args, hashes)
	if !s.far(len(hashes)) || s.inSmallRuns(args) {
		return
	}
	var clusters [slab.Together]Row
	for start := 0; start < len(hashes); start += slab.Together {
		part := hashes[start:min(start+slab.Together, len(hashes))]
		s.touchSlots(args[start*s.rows.arity:], part, clusters[:len(part)])
	}
}

// touchSlots finds the clusters of some rows, and loads them and then their slots.
func (s *rowSet) touchSlots(args []value.ID, hashes []uint64, clusters []Row) {
	var places [slab.Together]*Row
	count := 0
	for i := range clusters {
		clusters[i] = Row(args[i*s.rows.arity+s.column])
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

func (s *rowSet) touchGuesses(guesses []Row) {
	var places [slab.Together]*value.ID
	for i, guess := range guesses {
		r := guess - Row(bit(guess != 0))
		places[i] = &s.rows.pages.At(uint32(r / pageSize))[int(r%pageSize)*s.rows.arity]
	}
	slab.Load(places[:len(guesses)])
}
