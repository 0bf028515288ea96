package relation

import (
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// Add returns the row that holds args, and whether it had to add it.
func (t *Table) Add(args []value.ID) (r Row, added bool) {
	var rows [1]Row
	var were [1]bool
	t.AddAll(args, rows[:], were[:])
	return rows[0], were[0]
}

// AddAll is [Table.Add] for len(rows) rows laid end to end in args. It sets
// rows[i] and added[i] for each.
func (t *Table) AddAll(args []value.ID, rows []Row, added []bool) {
	before := t.Len()
	t.restEnd, t.restAt = t.endAtRest(), t.store.rests
	if t.touch(); t.arity <= 1 {
		t.addNarrow(args, rows, added)
		t.count(t.Len() - before)
		return
	}
	t.review(args)
	if t.set.number(t.end + Row(len(rows))); len(rows) > 2 && t.set.novelty < fullNovelty*3/4 {
		t.addMissing(args, rows, added)
	} else {
		t.addRuns(args, rows, added, t.set.novelty)
	}
	t.count(t.Len() - before)
	t.set.novelty = fullNovelty * (t.Len() - before) / len(rows)
}

func (t *Table) addNarrow(args []value.ID, rows []Row, added []bool) {
	if t.far(len(args)) && int(args[len(args)-1]-args[0]) > 16*len(args) { // they are not in the order of their ids
		t.FindAll(args, rows, added)
	}
	for i := range rows {
		row := args[i*t.arity : (i+1)*t.arity]
		slot := t.unary.Slot(&t.store.pool, unaryKey(row))
		if added[i] = *slot == 0; added[i] {
			*slot = uint32(t.append(row)) + 1
		}
		rows[i] = Row(*slot - 1)
	}
}

// addMissing is for rows of which many are there already. Which those are is a coin
// toss, so it finds them all first, without branching, and then adds the others.
func (t *Table) addMissing(args []value.ID, rows []Row, added []bool) {
	t.FindAll(args, rows, added)
	m, k, n := &t.store.missing, t.arity, 0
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
	t.addRuns(missing, slab.Sized(&m.rows, n), slab.Sized(&m.added, n), fullNovelty/2)
	for i, place := range places[:n] {
		rows[place], added[place] = m.rows[i], m.added[i]
	}
}

// missing is the scratch memory of [Table.addMissing].
type missing struct {
	places []int32
	args   []value.ID
	rows   []Row
	added  []bool
	hashes []uint64
}

func (t *Table) addRuns(args []value.ID, rows []Row, added []bool, novelty int) {
	k, hashes := t.arity, slab.Sized(&t.store.missing.hashes, len(rows))
	t.prepare(args, hashes)
	for start := 0; start < len(rows); {
		end := t.runEnd(args, start)
		t.addRun(args[start*k:end*k], hashes[start:end], rows[start:end], added[start:end], novelty)
		start = end
	}
}

// addRun adds rows that all belong to one cluster, and of which some share is likely to be new.
func (t *Table) addRun(args []value.ID, hashes []uint64, rows []Row, added []bool, novelty int) {
	s, k := &t.set, t.arity
	at := s.clusters.Slot(&t.store.pool, uint32(args[s.column]))
	for i := 0; i < len(rows); {
		row := args[i*k : (i+1)*k]
		switch {
		case *at == 0:
			rows[i], added[i] = t.append(row), true
			*at = single | uint32(rows[i])
			i++
			continue
		case *at&single == 0:
			i += t.fill(s.arena.Block(*at), args[i*k:], hashes[i:], rows[i:], added[i:])
		case sameRow(row, t.Args(only(*at))):
			rows[i], added[i] = only(*at), false
			i++
			continue
		}
		if i < len(rows) {
			t.grow(at, (len(rows)-i-1)*novelty/fullNovelty)
		}
	}
}

// fill adds rows to a cluster until it is full, and returns how many it has dealt with.
func (t *Table) fill(c cluster, args []value.ID, hashes []uint64, rows []Row, added []bool) (i int) {
	s, k, slots := &t.set, t.arity, c.Slots()
	for left := room(c); i < len(hashes); i++ {
		n := 0
		if t.end < t.roomy {
			n = claim(slots, hashes[i:min(len(hashes), i+left, i+int(t.roomy-t.end))], t.end, s.rowMask)
		}
		if n > 0 {
			copy(t.pages[t.end/pageSize][int(t.end%pageSize)*k:], args[i*k:(i+n)*k])
			for j := range n {
				rows[i+j], added[i+j] = t.end+Row(j), true
			}
			c.SetCount(c.Count() + n)
			t.end, left, i = t.end+Row(n), left-n, i+n-1
			continue
		}
		row := args[i*k : (i+1)*k]
		slot := t.probe(slots, row, hashes[i])
		if added[i] = *slot == 0; added[i] {
			if left == 0 {
				break
			}
			*slot, left = s.tag(hashes[i])|(t.append(row)+1), left-1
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

// count notes that rows have been appended.
func (t *Table) count(rows int) {
	t.adds += uint64(rows)
	t.store.rows += rows
}

// append stores a row. The caller must have touched the table, and must count it.
func (t *Table) append(args []value.ID) Row {
	r := t.end
	switch last := len(t.free) - 1; {
	case r < t.roomy:
		t.end++
	case last >= 0:
		r, t.free = t.free[last], t.free[:last]
		t.reused = append(t.reused, r)
		for _, ix := range t.indexes {
			ix.revisit(r)
		}
	default:
		t.makeRoom()
		t.end++
	}
	row := t.Args(r)
	for i, v := range args { //nolint:staticcheck // for a few words, calling copy costs more than the loop
		row[i] = v
	}
	return r
}

// makeRoom gives row t.end its memory. Only the first page starts small.
func (t *Table) makeRoom() {
	p := int(t.end / pageSize)
	if p == len(t.pages) {
		t.pages = append(t.pages, nil)
		t.bases = append(t.bases, t.store.newPage(page{t.id, t.end}))
	}
	switch {
	case int(t.end%pageSize)*t.arity < len(t.pages[p]) || t.arity == 0:
	case p == 0:
		t.pages[p] = resized(t.pages[p], min(pageSize, 4*int(t.end)+4)*t.arity)
	default:
		t.store.Net.Reserve(t.bases[p])
		t.pages[p] = slab.Take[value.ID](&t.store.pool, pageSize*t.arity)
	}
	t.roomy = Row(p*pageSize + len(t.pages[p])/max(t.arity, 1))
}
