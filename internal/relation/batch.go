package relation

import (
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/keymap"
	"github.com/tms/tms/internal/slab"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/jtms"
)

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

// FindAll is [Table.Find] for len(rows) rows laid end to end in args. It sets found[i] for
// each, and rows[i] for those that it finds.
func (t *Table) FindAll(args []value.ID, rows []Row, found []bool) {
	switch k := t.arity; {
	case t.Len() == 0:
		clear(found)
	case k <= 1:
		for i := range rows {
			rows[i] = Row(unaryKey(args[i*k : (i+1)*k]))
		}
		keymap.GetAll(&t.unary, rows)
		for i, r := range rows {
			rows[i], found[i] = r-1, r != 0
		}
	default:
		for start := 0; start < len(rows); start += slab.Together {
			end := min(start+slab.Together, len(rows))
			t.findWideAll(args[start*k:end*k], rows[start:end], found[start:end])
		}
	}
}

func (t *Table) findWideAll(args []value.ID, rows []Row, found []bool) {
	var hashes [slab.Together]uint64
	t.hashAll(args, hashes[:len(rows)])
	far := t.far(len(rows))
	if far && !t.inSmallRuns(args) {
		t.guessFar(args, hashes[:len(rows)], rows)
	} else {
		t.guess(args, hashes[:], rows)
	}
	if far {
		t.touchGuesses(rows)
	}
	t.verify(args, rows, found)
}

// runEnd returns the first of some rows after start that belongs to another cluster.
func (t *Table) runEnd(args []value.ID, start int) int {
	end, i := start+1, start*t.arity+t.set.column
	for key := args[i]; i+t.arity < len(args) && args[i+t.arity] == key; i += t.arity {
		end++
	}
	return end
}

// guess finds for each row the first slot that has its tag, and gives that slot's row+1, or 0.
func (t *Table) guess(args []value.ID, hashes []uint64, guesses []Row) {
	s, k := &t.set, t.arity
	for i := 0; i < len(guesses); {
		end, at := t.runEnd(args, i), s.clusters.Get(uint32(args[i*k+s.column]))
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

// guessFar is [Table.guess] for rows whose clusters are all over memory.
func (t *Table) guessFar(args []value.ID, hashes []uint64, guesses []Row) {
	s := &t.set
	t.touchSlots(args, hashes, guesses)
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
func (t *Table) verify(args []value.ID, rows []Row, found []bool) {
	k, pages, found := t.arity, t.pages, found[:len(rows)]
	for i, guess := range rows {
		r := guess - Row(bit(guess != 0))
		page, have, want := pages[r/pageSize], int(r%pageSize)*k, i*k
		differ := page[have+1] ^ args[want+1] | (page[have] ^ args[want])
		for column := 2; column < k; column++ {
			differ |= page[have+column] ^ args[want+column]
		}
		if rows[i], found[i] = r, guess != 0; uint64(guess)*uint64(differ) != 0 {
			rows[i], found[i] = t.findWide(args[want : want+k])
		}
	}
}

// cachedSlots is the size up to which a set is in cache anyway.
const cachedSlots = 1 << 16 / invariants.Shrink / invariants.Shrink

func (t *Table) touchGuesses(guesses []Row) {
	var places [slab.Together]*value.ID
	for i, guess := range guesses {
		r := guess - Row(bit(guess != 0))
		places[i] = &t.pages[r/pageSize][int(r%pageSize)*t.arity]
	}
	slab.Load(places[:len(guesses)])
}

// far reports whether a batch is worth loading ahead.
func (t *Table) far(rows int) bool { return t.end >= cachedSlots && rows >= slab.WorthLoading }

func (t *Table) hashAll(args []value.ID, hashes []uint64) {
	if k := t.arity; k == 2 {
		for i, j := 0, ^t.set.column&1; i < len(hashes); i, j = i+1, j+2 {
			hashes[i] = hashValue(args[j])
		}
	} else {
		for i := range hashes {
			hashes[i] = hashRow(args[i*k : (i+1)*k])
		}
	}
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

// Column writes one value of each of some rows to every stride'th place of dst.
func (t *Table) Column(dst []value.ID, stride int, rows []Row, column int) {
	pages, arity := t.pages, t.arity
	for i, r := range rows {
		dst[i*stride] = pages[r/pageSize][int(r%pageSize)*arity+column]
	}
}

// Nodes writes the node of each of some rows to every stride'th place of dst.
func (t *Table) Nodes(dst []jtms.Node, stride int, rows []Row) {
	bases := t.bases
	for i, r := range rows {
		dst[i*stride] = bases[r/pageSize] + jtms.Node(r%pageSize)
	}
}
