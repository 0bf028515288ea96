package relation

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Table is a set of rows of one arity.
type Table struct {
	// The writer keeps these for the planner and the profile.
	Queries int   // the queries that read it, which share the cost of an index
	Probes  int64 // lookups by the writer's joins

	store *Store
	id    TableID
	arity int

	pages [][]value.ID // row-major; a free row starts with value.None
	bases []jtms.Node  // the node of each page's first row
	told  [][]Premise  // by page; nil where nothing was ever told
	end   Row          // no row is numbered this high
	roomy Row          // if above end: the rows from there up to here have memory in one page, and none is free
	free  []Row
	adds  uint64 // rows ever added: an index is current when it has seen as many

	restEnd Row    // its end at a rest of the store,
	restAt  uint64 // and which

	unary keymap.Map // the rows of arity 0 and 1, as row+1
	set   rowSet     // the others

	rivalled  []uint64 // a bit for each row
	indexes   []*Index
	estimates []estimate
	census    Census

	touched    bool // it is in store.touched, and the fields below are set
	keptEnd    Row
	keptCensus Census
	reused     []Row // rows taken from free since the last commit
}

// Census bounds the classes of a table's beliefs, so that a join can often trust
// a row without reading its label. The bounds are loose: they only widen until
// the last belief goes.
type Census struct {
	Believed           int
	Weakest, Strongest jtms.Class
}

// Init readies a zero table.
func (t *Table) Init(s *Store, id TableID, arity int) {
	t.store, t.id, t.arity = s, id, arity
}

// ID returns the number that the table was given.
func (t *Table) ID() TableID { return t.id }

// Arity returns the number of columns.
func (t *Table) Arity() int { return t.arity }

// Len returns how many rows are present.
func (t *Table) Len() int { return int(t.end) - len(t.free) }

// End returns a number above every row's.
func (t *Table) End() Row { return t.end }

// Census returns the count and bounds of the table's beliefs.
func (t *Table) Census() Census { return t.census }

// WasEmpty reports whether the table had no belief at the last commit.
func (t *Table) WasEmpty() bool {
	if t.touched {
		return t.keptCensus.Believed == 0
	}
	return t.census.Believed == 0
}

// AllAtLeast reports whether every present row is known to be believed at c or above.
func (t *Table) AllAtLeast(c jtms.Class) bool {
	return t.census.Believed == t.Len() && (t.census.Weakest >= c || t.census.Believed == 0)
}

// Gain notes that rows have been labelled c, of which fresh were not believed before.
func (t *Table) Gain(fresh int, c jtms.Class) {
	t.touch()
	if t.census.Believed == 0 {
		t.census.Weakest, t.census.Strongest = c, c
	}
	t.census = Census{t.census.Believed + fresh, min(t.census.Weakest, c), max(t.census.Strongest, c)}
}

// Lose notes that count rows are no longer believed.
func (t *Table) Lose(count int) {
	t.touch()
	if t.census.Believed -= count; t.census.Believed == 0 {
		t.census = Census{}
	}
}

// Args returns the values of a row. They are the table's own memory.
func (t *Table) Args(r Row) []value.ID {
	i := int(r%pageSize) * t.arity
	return t.pages[r/pageSize][i : i+t.arity]
}

// Node returns the node of a row.
func (t *Table) Node(r Row) jtms.Node { return t.bases[r/pageSize] + jtms.Node(r%pageSize) }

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

// Present reports whether r, which is below [Table.End], is a row and not a gap.
func (t *Table) Present(r Row) bool {
	return len(t.free) == 0 || t.arity > 0 && t.Args(r)[0] != value.None
}

// All yields the rows that are present.
func (t *Table) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for r := range t.end {
			if t.Present(r) && !yield(r) {
				return
			}
		}
	}
}

// Listed appends the rows from start up to end that are present.
func (t *Table) Listed(into []Row, start, end Row) []Row {
	end = min(end, t.end)
	if start >= end {
		return into
	}
	n := len(into)
	into = slices.Grow(into, int(end-start))[:n+int(end-start)]
	for i := range into[n:] {
		into[n+i] = start + Row(i)
	}
	if len(t.free) > 0 {
		return into[:n+len(slices.DeleteFunc(into[n:], func(r Row) bool { return !t.Present(r) }))]
	}
	return into
}

// Beliefs returns the rows that are believed.
func (t *Table) Beliefs() []Row {
	rows := make([]Row, 0, t.census.Believed)
	for r := Row(0); len(rows) < t.census.Believed; r++ {
		if t.store.Net.Class(t.Node(r)) != jtms.Out {
			rows = append(rows, r)
		}
	}
	return rows
}

func (t *Table) endAtRest() Row {
	if t.restAt == t.store.rests {
		return min(t.restEnd, t.end)
	}
	return t.end
}

// KeepValues marks every value that a row holds.
func (t *Table) KeepValues(m *value.Marks) {
	for _, page := range t.pages {
		m.Keep(page...)
	}
}

// Bytes estimates the memory of the rows, their labels and their indexes.
func (t *Table) Bytes() int {
	const labelBytes = 8
	bytes := int(t.end)*(4*t.arity+labelBytes) + t.unary.Bytes() + t.set.bytes()
	for _, page := range t.told {
		bytes += 8 * len(page)
	}
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	for _, ix := range t.indexes {
		bytes += ix.bytes()
	}
	return bytes
}

func resized[T any](s []T, n int) []T {
	grown := make([]T, n)
	copy(grown, s)
	return grown
}
