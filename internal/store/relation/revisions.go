package relation

import (
	"slices"

	"github.com/tms/tms/internal/tuning"
)

// revisions lists the tables of a store that have lately changed, so that laying a
// layer again, or absorbing one, need not visit the others.
type revisions struct {
	tables []TableID
	first  int // how many have been dropped from before them
}

func (r *revisions) end() int { return r.first + len(r.tables) }

func (r *revisions) add(id TableID) {
	if len(r.tables) == tuning.MostRevisions {
		r.first, r.tables = r.end(), r.tables[:0]
	}
	r.tables = append(r.tables, id)
}

// since appends the tables from some point on, if it still has them all.
func (r *revisions) since(into []TableID, point int) ([]TableID, bool) {
	if point < r.first {
		return nil, false
	}
	into = append(into, r.tables[point-r.first:]...)
	slices.Sort(into)
	return slices.Compact(into), true
}

// Revise notes a change to the table, or to what is kept by its rows.
func (p *rowStore) Revise() { p.store.revisions.add(p.id) }

// Revised returns the tables that a layer has changed, or false if any may have.
func (s *Store) Revised() ([]TableID, bool) {
	if s.under == nil {
		return nil, false
	}
	return s.revisions.since(nil, s.laidAt)
}

// Over makes s a layer with what another store has now, which counts as its last commit. The other must not change
// while the layer is used, but may be read. It calls lay, which must call [Table.Over] for the tables that it is given or,
// with false, for all.
func (s *Store) Over(under *Store, lay func([]TableID, bool)) {
	tables, known := s.Revised()
	if known = known && s.under == under; known {
		tables, known = under.revisions.since(tables, s.underAt)
	}
	s.Net.Over(&under.Net)
	s.Values.Over(under.Values)
	s.pages.Over(&under.pages, under.pages.Len())
	s.under, s.freePages, s.rows = under, nil, under.rows
	s.copied.Store(0)
	lay(tables, known)
	s.laidAt, s.underAt = s.revisions.end(), under.revisions.end()
}
