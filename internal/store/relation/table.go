package relation

import (
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Table is a set of rows of one arity, with what is told and believed of them. It keeps its
// parts in step as rows come and go. It must not be copied.
type Table struct {
	rowStore
	set          rowSet
	Indexes      Indexes
	Alternatives Alternatives

	told   [][]Premise // by page; nil where nothing was ever told
	census Census

	Queries int   // the queries that read it, which share the cost of an index
	Probes  int64 // lookups by the writer's joins

	touched    bool // it is in store.touched, and the fields below are set
	keptEnd    Row
	keptCensus Census
}

// Census bounds the classes of a table's beliefs, so that a join can often trust
// a row without reading its label. The bounds are loose: they only widen until
// the last belief goes.
type Census struct {
	Believed           int
	Weakest, Strongest jtms.Class
}

// NewTable returns an empty table of the store.
func (s *Store) NewTable(id TableID, arity int) *Table {
	t := new(Table)
	t.Init(s, id, arity)
	return t
}

// Init readies a zero table.
func (t *Table) Init(s *Store, id TableID, arity int) {
	t.store, t.id, t.arity = s, id, arity
	t.set.rows, t.Indexes.rows, t.Alternatives.rows = &t.rowStore, &t.rowStore, &t.rowStore
}

// Add returns the row that holds args, and whether it had to add it.
func (t *Table) Add(args []value.ID) (r Row, added bool) {
	var rows [1]Row
	var were [1]bool
	t.AddAll(args, rows[:], were[:])
	return rows[0], were[0]
}

// AddAll is [Table.Add] for len(rows) rows laid end to end in args. It sets rows[i] and added[i] for each.
func (t *Table) AddAll(args []value.ID, rows []Row, added []bool) {
	before := t.Len()
	t.quietEnd, t.quietAt = t.endWhenQuiet(), t.store.quiescences
	t.touch()
	if t.layer == nil {
		t.set.addAll(args, rows, added)
	} else if len(rows) > 0 {
		t.layer.under.FindAll(args, rows, added)
		t.store.missingBelow.add(args, rows, added, t.set.addAll)
	}
	t.adds += uint64(t.Len() - before)
	t.store.rows += t.Len() - before
}

// Find returns the row that holds args.
func (t *Table) Find(args []value.ID) (Row, bool) {
	r, found := t.set.find(args)
	if found || t.layer == nil {
		return r, found
	}
	return t.layer.under.Find(args)
}

// FindAll is [Table.Find] for len(rows) rows laid end to end in args. It sets found[i] for
// each, and rows[i] for those that it finds.
func (t *Table) FindAll(args []value.ID, rows []Row, found []bool) {
	if t.layer != nil {
		t.layer.findAll(t, args, rows, found)
	} else {
		t.set.findAll(args, rows, found)
	}
}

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
	t.census.Believed -= count
	if t.census.Believed == 0 {
		t.census = Census{}
	}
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

// Bytes estimates the memory of the rows, their labels and their indexes.
func (t *Table) Bytes() int {
	const labelBytes = 8
	bytes := int(t.end)*(4*t.arity+labelBytes) + t.set.bytes() + t.Indexes.bytes()
	for _, page := range t.told {
		bytes += 8 * len(page)
	}
	if t.layer != nil {
		bytes += t.layer.under.Bytes() - int(t.layer.first)*(4*t.arity+labelBytes)
	}
	return bytes
}
