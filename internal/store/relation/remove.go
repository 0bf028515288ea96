package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Remove frees rows that are out, untold and no belief's antecedent. A row may be named
// twice. It cannot be rolled back, so it is for just after a commit.
func (t *Table) Remove(rows []Row) { t.remove(rows, len(rows) > t.Len()/3+64) }

// remove takes most of the rows out by finding the others afresh.
func (t *Table) remove(rows []Row, most bool) {
	t.roomy = 0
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
		t.free = append(slab.Roomy(t.free, 1), r)
	}
	if most {
		t.refind()
	}
}

// Purge is [Table.Remove] for every row that is neither believed nor barred. It gives back
// the nodes of the pages that it leaves empty at the end, so nothing may still name them.
func (t *Table) Purge() {
	net, end := &t.store.Net, t.end
	for end > 0 && net.Offered(t.Node(end-1)) == jtms.Out {
		end--
		net.Forget(t.Node(end))
	}
	t.store.rows -= t.Len()
	t.free = slices.DeleteFunc(t.free, func(r Row) bool { return r >= end })
	t.cut(end)
	t.store.rows += t.Len()
	var rows []Row
	for r := end; r > 0; r-- {
		if net.Offered(t.Node(r-1)) == jtms.Out {
			rows = append(slab.Roomy(rows, 1), r-1)
		}
	}
	t.remove(rows, true)
}

// cut drops the rows from end on, and leaves the set and the indexes to the caller.
func (t *Table) cut(end Row) {
	t.end = end
	t.dropPages((int(end) + pageSize - 1) / pageSize)
	if p := int(end / pageSize); p < len(t.pages) {
		clear(t.pages[p][min(len(t.pages[p]), int(end%pageSize)*t.arity):])
	}
	t.rivalled = t.rivalled[:min(len(t.rivalled), int(end/64)+1)]
}

func (t *Table) forget(r Row) {
	for _, ix := range t.indexes {
		ix.remove(r)
	}
	args := t.Args(r)
	if t.arity > 1 {
		t.removeWide(r)
	} else {
		t.unary.Delete(unaryKey(args))
	}
	t.blank(r)
}

func (t *Table) blank(r Row) {
	clear(t.Args(r))
	t.unmark(r)
	t.store.rows--
}

// Release gives back the memory and the nodes of a table that has no rows.
func (t *Table) Release() {
	t.dropPages(0)
	t.end, t.free, t.rivalled, t.unary, t.set = 0, nil, nil, keymap.Map{}, rowSet{}
	for _, ix := range t.indexes {
		ix.reset()
	}
}

func (t *Table) dropPages(keep int) {
	t.roomy = 0
	t.store.freePages = append(t.store.freePages, t.bases[keep:]...)
	t.pages, t.bases = slices.Delete(t.pages, keep, len(t.pages)), t.bases[:keep]
	t.told = slices.Delete(t.told, min(keep, len(t.told)), len(t.told))
}

// refind builds the set of rows again, and leaves the indexes to be.
func (t *Table) refind() {
	for _, ix := range t.indexes {
		ix.reset()
	}
	if t.arity > 1 {
		t.recluster(t.set.column)
		return
	}
	t.unary = keymap.Map{}
	for r := range t.end {
		if args := t.Args(r); t.arity == 0 && len(t.free) == 0 || t.arity > 0 && args[0] != value.None {
			*t.unary.Slot(&t.store.pool, unaryKey(args)) = uint32(r) + 1
		}
	}
}
