package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

func unaryKey(args []value.ID) uint32 {
	if len(args) == 0 {
		return 0
	}
	return uint32(args[0])
}

func (s *rowSet) find(args []value.ID) (Row, bool) {
	if s.rows.arity > 1 {
		return s.findWide(args)
	}
	found := s.unary.Get(unaryKey(args))
	return Row(found - 1), found != 0
}

func (s *rowSet) findWide(args []value.ID) (Row, bool) {
	switch at := s.clusters.Get(uint32(args[s.column])); {
	case at == 0:
		return 0, false
	case at&single != 0:
		return only(at), slices.Equal(args, s.rows.Args(only(at)))
	default:
		slot := *s.probe(s.arena.Block(at).Slots(), args, s.hash(args))
		return s.row(slot), slot != 0
	}
}

func (s *rowSet) findAll(args []value.ID, rows []Row, found []bool) {
	switch k := s.rows.arity; {
	case s.rows.Len() == 0:
		clear(found)
	case k <= 1:
		for i := range rows {
			rows[i] = Row(unaryKey(args[i*k : (i+1)*k]))
		}
		keymap.GetAll(&s.unary, rows)
		for i, r := range rows {
			rows[i], found[i] = r-1, r != 0
		}
	default:
		for start := 0; start < len(rows); start += slab.Together {
			end := min(start+slab.Together, len(rows))
			s.findWideAll(args[start*k:end*k], rows[start:end], found[start:end])
		}
	}
}

func (s *rowSet) findWideAll(args []value.ID, rows []Row, found []bool) {
	var hashes [slab.Together]uint64
	s.hashAll(args, hashes[:len(rows)])
	far := s.far(len(rows))
	if far && !s.inSmallRuns(args) {
		s.guessFar(args, hashes[:len(rows)], rows)
	} else {
		s.guess(args, hashes[:], rows)
	}
	if far {
		s.touchGuesses(rows)
	}
	s.verify(args, rows, found)
}

// guess finds for each row the first slot that has its tag, and gives that slot's row+1, or 0.
func (s *rowSet) guess(args []value.ID, hashes []uint64, guesses []Row) {
	k := s.rows.arity
	for i := 0; i < len(guesses); {
		end, at := s.runEnd(args, i), s.clusters.Get(uint32(args[i*k+s.column]))
		if int32(at) <= 0 {
			for ; i < end; i++ {
				guesses[i] = only(at) + Row(at/single)
			}
			continue
		}
		slots, rowMask := s.arena.Block(at).Slots(), s.rowMask
		for ; i < end; i++ {
			guesses[i] = slots[tagged(slots, hashes[i], rowMask)] & rowMask
		}
	}
}

// guessFar is [rowSet.guess] for rows whose clusters are all over memory.
func (s *rowSet) guessFar(args []value.ID, hashes []uint64, guesses []Row) {
	s.touchSlots(args, hashes, guesses)
	for i, at := range guesses {
		if int32(at) > 0 {
			slots := s.arena.Block(uint32(at)).Slots()
			guesses[i] = slots[tagged(slots, hashes[i], s.rowMask)] & s.rowMask
		} else {
			guesses[i] = only(uint32(at)) + at/single
		}
	}
}

// verify turns guesses into rows.
func (s *rowSet) verify(args []value.ID, rows []Row, found []bool) {
	k, pages, found := s.rows.arity, &s.rows.pages, found[:len(rows)]
	for i, guess := range rows {
		r := guess - Row(bit(guess != 0))
		page, have, want := pages.At(uint32(r/pageSize)), int(r%pageSize)*k, i*k
		differ := page[have+1] ^ args[want+1] | (page[have] ^ args[want])
		for column := 2; column < k; column++ {
			differ |= page[have+column] ^ args[want+column]
		}
		if rows[i], found[i] = r, guess != 0; uint64(guess)*uint64(differ) != 0 {
			rows[i], found[i] = s.findWide(args[want : want+k])
		}
	}
}

// runEnd returns the first of some rows after start that belongs to another cluster.
func (s *rowSet) runEnd(args []value.ID, start int) int {
	end, i := start+1, start*s.rows.arity+s.column
	for key := args[i]; i+s.rows.arity < len(args) && args[i+s.rows.arity] == key; i += s.rows.arity {
		end++
	}
	return end
}
