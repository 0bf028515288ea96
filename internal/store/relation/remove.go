package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Remove frees rows that are out, untold and no belief's antecedent. A row may be named
// twice. It cannot be rolled back, so it is for just after a commit, and not for a layer.
func (t *Table) Remove(rows []Row) { t.remove(rows, len(rows) > t.Len()/3+64) }

// remove builds the set afresh if most of the rows are going.
func (t *Table) remove(rows []Row, most bool) {
	t.allocated = 0
	t.Revise()
	if !most {
		t.Indexes.beforeRemoval()
	}
	for _, r := range rows {
		switch {
		case !t.Present(r):
			continue
		case most:
			t.blank(r)
		default:
			t.forget(r)
		}
		t.store.Net.Forget(t.Node(r))
		t.free = append(slab.Reserve(t.free, 1), r)
	}
	if most {
		t.rebuild()
	}
}

// Idle reports whether a row is neither believed, barred nor told.
func (t *Table) Idle(r Row) bool {
	return t.store.Net.Offered(t.Node(r)) == jtms.Out && t.Told(r).Strength() == jtms.Out
}

// Purge is [Table.Remove] for every idle row. It gives back
// the nodes of the pages that it leaves empty at the end, so nothing may still name them.
func (t *Table) Purge() {
	net, end := &t.store.Net, t.end
	for end > 0 && t.Idle(end-1) {
		end--
		net.Forget(t.Node(end))
	}
	t.store.rows -= t.Len()
	t.free = slices.DeleteFunc(t.free, func(r Row) bool { return r >= end })
	t.cut(end)
	t.store.rows += t.Len()
	var rows []Row
	for r := end; r > 0; r-- {
		if t.Idle(r - 1) {
			rows = append(slab.Reserve(rows, 1), r-1)
		}
	}
	t.remove(rows, true)
}

// cut drops the rows from end on, and leaves the set and the indexes to the caller.
func (t *Table) cut(end Row) {
	t.truncate(end)
	t.told = slices.Delete(t.told, min(t.pages.Len(), len(t.told)), len(t.told))
	if p := int(end / pageSize); p < len(t.told) {
		clear(t.told[p][min(len(t.told[p]), int(end%pageSize)):])
	}
	t.Alternatives.bits = t.Alternatives.bits[:min(len(t.Alternatives.bits), int(end/64)+1)]
}

func (t *Table) forget(r Row) {
	for _, ix := range t.Indexes.list {
		ix.remove(r)
	}
	t.set.remove(r)
	t.blank(r)
}

func (t *Table) blank(r Row) {
	clear(t.Args(r))
	t.Alternatives.unmark(r)
	t.store.rows--
}

// Release gives back the memory and the nodes of a table that has no rows.
func (t *Table) Release() {
	t.cut(0)
	t.free, t.Alternatives.bits, t.set = nil, nil, rowSet{rows: &t.rowStore}
	t.Indexes.reset()
}

// rebuild makes the set again, and leaves the indexes to be built by need.
func (t *Table) rebuild() {
	t.Indexes.reset()
	t.set.rebuild(t.set.column)
}
