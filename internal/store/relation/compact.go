package relation

import (
	"iter"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Gaps counts the numbers of rows and nodes that are free, given all the tables of a store. Only
// a write in place uses them again, so they mount up in a store that absorbs layers.
func Gaps(s *Store, tables iter.Seq[*Table]) int {
	gaps := pageSize * len(s.freePages)
	for t := range tables {
		gaps += len(t.free)
	}
	return gaps
}

// Compact numbers the rows of all the tables of a store afresh, in the same order and with no gaps. It
// returns the new node for each old one. It is for between transactions, and not for a layer.
func Compact(s *Store, tables iter.Seq[*Table]) (moved []jtms.Node) {
	moved = make([]jtms.Node, max(1, s.pages.Len())*pageSize)
	s.pages, s.freePages, s.rows = slab.Shelf[page]{}, nil, 0
	for t := range tables {
		was := &Table{rowStore: t.rowStore, told: t.told}
		was.Alternatives = Alternatives{&was.rowStore, t.Alternatives.bits}
		t.Over(&Table{set: rowSet{column: t.set.column}, census: t.census})
		for old := range was.All() {
			r, _ := t.Add(was.Args(old))
			moved[was.Node(old)] = t.Node(r)
			if p := was.Told(old); p != (Premise{}) {
				t.Tell(r, p)
			}
			if was.Alternatives.marked(old) {
				t.Alternatives.Mark(r)
			}
		}
	}
	jtms.Renumber(&s.Net, moved)
	s.Commit()
	return moved
}
