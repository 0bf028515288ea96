package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// addAll is [Table.AddAll].
func (s *rowSet) addAll(args []value.ID, rows []Row, added []bool) {
	if s.rows.arity <= 1 {
		s.addNarrow(args, rows, added)
		return
	}
	before := s.rows.Len()
	s.review(args)
	s.number(s.rows.end + Row(len(rows)))
	if len(rows) > 2 && s.novelty < fullNovelty*3/4 {
		s.findAll(args, rows, added) // which are there would be mispredicted
		s.rows.store.missing.add(args, rows, added, func(args []value.ID, rows []Row, added []bool) { s.addRuns(args, rows, added, fullNovelty/2) })
	} else {
		s.addRuns(args, rows, added, s.novelty)
	}
	s.novelty = fullNovelty * (s.rows.Len() - before) / len(rows)
}

func (s *rowSet) addNarrow(args []value.ID, rows []Row, added []bool) {
	if s.far(len(args)) && int(args[len(args)-1]-args[0]) > 16*len(args) { // they are not in the order of their ids
		s.findAll(args, rows, added)
	}
	for i := range rows {
		row := args[i*s.rows.arity : (i+1)*s.rows.arity]
		slot := s.unary.Slot(&s.rows.store.pool, unaryKey(row))
		added[i] = *slot == 0
		if added[i] {
			*slot = uint32(s.rows.append(row)) + 1
		}
		rows[i] = Row(*slot - 1)
	}
}

// add is for rows that have been looked for, with added saying which were found. It gathers the others
// without branching, and has addAll add them.
func (m *missing) add(args []value.ID, rows []Row, added []bool, addAll func(args []value.ID, rows []Row, added []bool)) {
	k, n := len(args)/len(rows), 0
	places := slab.Sized(&m.places, len(rows))
	for i, found := range added {
		places[n], added[i] = int32(i), false
		n += int(bit(!found))
	}
	missing := slab.Sized(&m.args, n*k)
	for column := range k {
		for i, place := range places[:n] {
			missing[i*k+column] = args[int(place)*k+column]
		}
	}
	if n > 0 {
		addAll(missing, slab.Sized(&m.rows, n), slab.Sized(&m.added, n))
	}
	for i, place := range places[:n] {
		rows[place], added[place] = m.rows[i], m.added[i]
	}
}

// missing is the scratch memory of [missing.add].
type missing struct {
	places []int32
	args   []value.ID
	rows   []Row
	added  []bool
	hashes []uint64
}

func (s *rowSet) addRuns(args []value.ID, rows []Row, added []bool, novelty int) {
	k, hashes := s.rows.arity, slab.Sized(&s.rows.store.missing.hashes, len(rows))
	s.prepare(args, hashes)
	for start := 0; start < len(rows); {
		end := s.runEnd(args, start)
		s.addRun(args[start*k:end*k], hashes[start:end], rows[start:end], added[start:end], novelty)
		start = end
	}
}

// addRun adds rows that all belong to one cluster, and of which some share is likely to be new.
func (s *rowSet) addRun(args []value.ID, hashes []uint64, rows []Row, added []bool, novelty int) {
	k := s.rows.arity
	at := s.clusters.Slot(&s.rows.store.pool, uint32(args[s.column]))
	for i := 0; i < len(rows); {
		row := args[i*k : (i+1)*k]
		switch {
		case *at == 0:
			rows[i], added[i] = s.rows.append(row), true
			*at = single | uint32(rows[i])
			i++
			continue
		case *at&single == 0:
			i += s.fill(s.arena.Block(*at), args[i*k:], hashes[i:], rows[i:], added[i:])
		case slices.Equal(row, s.rows.Args(only(*at))):
			rows[i], added[i] = only(*at), false
			i++
			continue
		}
		if i < len(rows) {
			s.grow(at, (len(rows)-i-1)*novelty/fullNovelty)
		}
	}
}

// fill adds rows to a cluster until it is full, and returns how many it has dealt with.
func (s *rowSet) fill(c cluster, args []value.ID, hashes []uint64, rows []Row, added []bool) (i int) {
	p, k, slots := s.rows, s.rows.arity, c.Slots()
	for left := room(c); i < len(hashes); i++ {
		n := 0
		if p.end < p.allocated {
			n = claim(slots, hashes[i:min(len(hashes), i+left, i+int(p.allocated-p.end))], p.end, s.rowMask)
		}
		if n > 0 {
			copy(p.pages.At(uint32(p.end / pageSize))[int(p.end%pageSize)*k:], args[i*k:(i+n)*k])
			for j := range n {
				rows[i+j], added[i+j] = p.end+Row(j), true
			}
			c.SetCount(c.Count() + n)
			p.end, left, i = p.end+Row(n), left-n, i+n-1
			continue
		}
		row := args[i*k : (i+1)*k]
		slot := s.probe(slots, row, hashes[i])
		added[i] = *slot == 0
		if added[i] {
			if left == 0 {
				break
			}
			*slot, left = s.tag(hashes[i])|(p.append(row)+1), left-1
			c.SetCount(c.Count() + 1)
		}
		rows[i] = s.row(*slot)
	}
	return i
}

// claim gives slots to the rows from next on, until one meets its own tag, and so may be there
// already. It returns how many it has placed.
//
//go:noinline
func claim(slots []Row, hashes []uint64, next, rowMask Row) int {
	for n, h := range hashes {
		i := tagged(slots, h, rowMask)
		if slots[i] != 0 {
			return n
		}
		next++
		slots[i] = Row(h)&^rowMask | next
	}
	return len(hashes)
}
