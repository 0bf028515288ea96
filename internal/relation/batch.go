package relation

import (
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/keymap"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/jtms"
)

// AddAll is [Table.Add] for len(rows) rows laid end to end in args. It sets
// rows[i] and added[i] for each.
func (t *Table) AddAll(args []value.ID, rows []Row, added []bool) {
	k, s := t.arity, &t.set
	if k <= 1 {
		for i := range rows {
			rows[i], added[i] = t.Add(args[i*k : (i+1)*k])
		}
		return
	}
	t.review(args)
	s.number(t.end + Row(len(rows)))
	if t.end > cachedSlots && len(rows) > 1 {
		t.touchSlots(args, rows)
	}
	before := t.adds
	for start, end := 0, 1; start < len(rows); start, end = end, end+1 {
		for key := args[start*k+s.column]; end < len(rows) && args[end*k+s.column] == key; {
			end++
		}
		t.addRun(args[start*k:end*k], rows[start:end], added[start:end])
	}
	s.novelty = fullNovelty * int(t.adds-before) / len(rows)
}

// FindAll is [Table.Find] for len(rows) rows laid end to end in args. It sets found[i] for
// each, and rows[i] for those that it finds.
func (t *Table) FindAll(args []value.ID, rows []Row, found []bool) {
	k := t.arity
	if k == 1 {
		for i, v := range args {
			rows[i] = Row(v)
		}
		keymap.GetAll(&t.unary, rows)
		for i, r := range rows {
			rows[i], found[i] = r-1, r != 0
		}
		return
	}
	if k > 1 && t.end > cachedSlots {
		t.touchSlots(args, rows)
	}
	for i := range rows {
		rows[i], found[i] = t.Find(args[i*k : (i+1)*k])
	}
}

// cachedSlots is the size up to which a set is in cache anyway.
const cachedSlots = 1 << 18 / invariants.Shrink / invariants.Shrink

// touchSlots reads the memory that a batch will probe, unless it is a load's long runs
// in small clusters. It goes down one step at a time for all the rows, so that no load in a loop
// depends on another and their cache misses overlap. It returns a sum of what it read,
// and is not inlined, so that the compiler keeps the loads.
//
//go:noinline
func (t *Table) touchSlots(args []value.ID, found []Row) (sum Row) {
	const long = 8
	s, k := &t.set, t.arity
	if mid := len(found) / 2; mid >= long && args[mid*k+s.column] == args[(mid-long)*k+s.column] && t.AllAtLeast(jtms.Default) {
		if at := s.clusters.Get(uint32(args[mid*k+s.column])); at == 0 || at&single != 0 || len(s.arena.Block(at)) < cachedSlots {
			return 0
		}
	}
	for i := range found {
		found[i] = Row(args[i*k+s.column])
	}
	keymap.GetAll(&s.clusters, found)
	for _, at := range found {
		if at != 0 && at&single == 0 {
			sum += Row(s.arena.Block(uint32(at)).Count())
		}
	}
	for i, at := range found {
		if at != 0 && at&single == 0 {
			c := s.arena.Block(uint32(at))
			found[i] = c.Slots()[home(c, s.hash(args[i*k:(i+1)*k]))] & s.rowMask
		} else if at != 0 {
			found[i] = only(uint32(at)) + 1
		}
	}
	for _, r := range found {
		if r != 0 {
			sum += Row(t.Args(r - 1)[0])
		}
	}
	return sum
}

// review clusters by another column if a batch has much longer runs there. It looks
// again each time the table has quadrupled, so rebuilding costs a constant for each row.
func (t *Table) review(args []value.ID) {
	const telling = max(3, 256/invariants.Shrink) // rows
	s, k := &t.set, t.arity
	if len(args) < telling*k || t.end < s.reviewAt {
		return
	}
	runs := func(column int) (n int) {
		for i := column + k; i < len(args); i += k {
			if args[i] != args[i-k] {
				n++
			}
		}
		return n + 1
	}
	best, fewest := s.column, runs(s.column)/2
	for column := range k {
		if n := runs(column); n < fewest && fewest > telling/16 {
			best, fewest = column, n
		}
	}
	if best != s.column {
		t.recluster(best)
	}
	s.reviewAt = 4*t.end + 4096
}

func (t *Table) recluster(column int) {
	t.set = rowSet{column: column, rowMask: t.set.rowMask}
	for r := range t.All() {
		t.enter(r)
	}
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
