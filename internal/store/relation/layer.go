package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A table in a layer has the rows of the table below under their numbers, and numbers its own after them.
// It removes no row but by a rollback. So the two agree on every row that both have, and differ only in this:
//
//	rows          the layer's own follow; the last page below is copied if it is to take more
//	set           the layer's has its own rows, and is searched beside the one below
//	indexes       a bucket is copied when it gains a row; the others are read below
//	premises      those that the layer has changed are in a map
//	alternatives  and so are the marks that it has made
//
// A table with no rows below it is an ordinary one.
type layer struct {
	under  *Table
	first  Row  // of its own rows
	copied bool // the page of that row is its own

	places   keymap.Map // from a row to its index in premises, plus one
	premises []toldRow
	marks    keymap.Map // from a row's number over 32 to a bit for each such row
}

type toldRow struct {
	row Row
	Premise
}

// Layered reports whether the store is a layer, which frees nothing.
func (s *Store) Layered() bool { return s.under != nil }

// Size counts the labels and values that the store holds itself, and what its indexes have copied, in units of about one row.
func (s *Store) Size() int {
	return s.Net.Size() + s.Values.Size() + int(s.copied.Load())/8
}

// Absorb gives s the labels and values of another store. If that is a layer, s must equal what is
// below it, and otherwise be empty. [Table.Absorb] must follow for each table that is [Store.Revised], and then a commit.
func (s *Store) Absorb(from *Store) {
	s.Quiesce()
	s.Net.Absorb(&from.Net)
	s.Values.Absorb(from.Values)
	s.pages.Extend(&from.pages)
	s.freePages = append(s.freePages, from.freePages...)
}

// Over makes t a layer over a table of the store below, in place of all that it has. Its indexes stay, and start afresh.
func (t *Table) Over(under *Table) {
	t.rowStore = rowStore{store: t.store, id: t.id, arity: t.arity}
	t.set, t.told, t.Alternatives.bits, t.census = rowSet{rows: &t.rowStore, column: under.set.column}, nil, nil, under.census
	t.Indexes.reset()
	t.Revise()
	if under.end > 0 {
		t.layer, t.end, t.free, t.adds = &layer{under: under, first: under.end}, under.end, slices.Clip(under.free), uint64(under.end)
		t.pages.Over(&under.pages, int(under.end/pageSize))
		t.bases.Over(&under.bases, under.bases.Len())
	}
}

// Absorb gives t the rows and premises of a table of the store that its own has absorbed.
func (t *Table) Absorb(from *Table) {
	t.Revise()
	t.bases.Extend(&from.bases)
	if t.census = from.census; from.layer == nil {
		t.copyFrom(from)
		return
	}
	var rows [slab.Together]Row
	var added [slab.Together]bool
	for t.end < from.end {
		t.makeRoom() // so that no free row is taken
		t.allocated = max(t.allocated, t.end+1)
		count := int(min(from.end, t.allocated, t.end+slab.Together) - t.end)
		t.AddAll(from.pages.At(uint32(t.end / pageSize))[int(t.end%pageSize)*t.arity:][:count*t.arity], rows[:count], added[:count])
		t.allocated = 0
	}
	for _, p := range from.layer.premises {
		if p.row < t.end && p.Premise != t.Told(p.row) {
			t.Tell(p.row, p.Premise)
		}
	}
	from.layer.marks.Each(func(word uint32, bits *uint32) {
		for r := Row(32 * word); r < min(t.end, Row(32*word+32)); r++ {
			if *bits>>(r%32)&1 != 0 {
				t.Alternatives.Mark(r)
			}
		}
	})
}

// copyFrom fills an empty table from one that is no layer.
func (t *Table) copyFrom(from *Table) {
	if from.end == 0 {
		return
	}
	for i := range from.pages.Len() {
		page := from.pages.At(uint32(i))
		t.pages.Append(slab.Grow(&t.store.pool, page, len(page)))
	}
	t.told = make([][]Premise, len(from.told))
	for i, page := range from.told {
		t.told[i] = slab.Grow(&t.store.pool, page, len(page))
	}
	t.end, t.free, t.Alternatives.bits = from.end, slices.Clone(from.free), slices.Clone(from.Alternatives.bits)
	t.adds, t.store.rows = t.adds+uint64(t.end), t.store.rows+t.Len()
	t.Indexes.reset()
	t.set.number(t.end)
	t.set.rebuild(from.set.column)
}

// own returns the first row that is not the table below's.
func (p *rowStore) own() Row {
	if p.layer == nil {
		return 0
	}
	return p.layer.first
}

// findAll is [Table.FindAll] in a layer.
func (l *layer) findAll(t *Table, args []value.ID, rows []Row, found []bool) {
	l.under.FindAll(args, rows, found)
	for i := 0; i < len(rows) && t.end > l.first; i++ {
		if !found[i] {
			rows[i], found[i] = t.set.find(args[i*t.arity:][:t.arity])
		}
	}
}

func (l *layer) told(r Row) Premise {
	if at := l.places.Get(uint32(r)); at != 0 {
		return l.premises[at-1].Premise
	}
	return l.under.Told(r)
}

// premise returns the layer's own place for the premise of a row.
func (l *layer) premise(pool *slab.Pool, r Row) *Premise {
	at := l.places.Slot(pool, uint32(r))
	if *at == 0 {
		l.premises = append(slab.Reserve(l.premises, 1), toldRow{r, l.under.Told(r)})
		*at = uint32(len(l.premises))
	}
	return &l.premises[*at-1].Premise
}

// toldRows yields the rows that are told.
func (l *layer) toldRows(yield func(Row) bool) {
	for r := range l.under.Premises() {
		if l.told(r).Strength() != jtms.Out && !yield(r) {
			return
		}
	}
	for i := range l.premises {
		if p := l.premises[i]; p.Strength() != jtms.Out && l.under.Told(p.row).Strength() == jtms.Out && !yield(p.row) {
			return
		}
	}
}

func (l *layer) marked(r Row) bool {
	// The table below may have marks from rows that it has rolled back, which a copy of it would not keep.
	return l.marks.Get(uint32(r/32))>>(r%32)&1 != 0 || r < l.first && l.under.Alternatives.marked(r)
}

// below returns the indexes of the table below, and their numbers for some columns. It returns nil if
// there is no such table, or if a column is under a key that it has never seen, so that no probe finds its rows.
func (x *Indexes) below(columns []int, fields []field) (*Indexes, []int) {
	if x.rows.layer == nil {
		return nil, nil
	}
	under := &x.rows.layer.under.Indexes
	if fields == nil {
		return under, columns
	}
	columns = slices.Clone(columns)
	for i, f := range fields {
		if !under.rows.store.Values.Knows(f.path) {
			return nil, nil
		} else if columns[i] >= x.rows.arity {
			columns[i] = under.Inner(f.column, f.path)
		}
	}
	return under, columns
}

// borrow starts an empty index in a layer from that of the table below, which it builds as far as so many rows.
// It reports whether that is complete.
func (ix *Index) borrow(most Row) bool {
	l := ix.rows.layer
	if under, columns := ix.owner.below(ix.columns, ix.fields); under != nil {
		if ix.under = under.index(columns, ix.order != nil); ix.order == nil {
			most = l.first
		}
		if !ix.under.Advance(Reader, int(most)) {
			return false
		}
		ix.buckets.Over(&ix.under.buckets)
	}
	ix.end = [sides]Row{l.first, l.first}
	return true
}
