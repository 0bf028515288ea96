package chain

import (
	"iter"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// holders says which of the enrolled relations may have a row of given values. It lists each
// row that was there at enrolment or has been believed since. It forgets nothing, so it outlives
// a rollback, and it is dropped whole once it is mostly stale.
type holders struct {
	latest  map[uint64]uint32 // by the values of a row; nil once it is dropped
	entries []holding         // entries[0] is unused
	distant map[heldRow]bool  // the entries that were added to a list too long to search
}

type holding struct {
	relation relation.TableID
	earlier  uint32
}

type heldRow struct {
	key      uint64
	relation relation.TableID
}

func (p *Program) currentHolders() *holders {
	if p.holders == nil {
		p.holders = &holders{map[uint64]uint32{}, make([]holding, 1), map[heldRow]bool{}}
	}
	return p.holders
}

func (p *Program) dropHolders() {
	if p.holders != nil {
		*p.holders, p.holders = holders{}, nil
	}
}

func (h *holders) dropped() bool { return h.latest == nil }

func (h *holders) enrol(rel *Relation) {
	if rel.listing != h {
		rel.listing = h
		for row := range rel.All() {
			h.add(rel, row)
		}
	}
}

// noteRows lists rows that a relation has come to believe, if it is enrolled.
func (p *Program) noteRows(rel *Relation, rows []relation.Row) {
	h := p.holders
	if h == nil || rel.listing != h {
		return
	}
	for _, row := range rows {
		h.add(rel, row)
	}
	if len(h.entries) > 2*(p.Store.Rows()+manyPlaces) {
		p.dropHolders()
	}
}

func rowKey(args []value.ID) (key uint64) {
	for _, v := range args {
		key = mixed(key, v)
	}
	return key
}

// add lists a row. However often it comes and goes, it is listed twice at the most.
func (h *holders) add(rel *Relation, row relation.Row) {
	const recent = 32
	key := rowKey(rel.Args(row))
	latest := h.latest[key]
	at := latest
	for left := recent; at != 0 && left > 0; at, left = h.entries[at].earlier, left-1 {
		if h.entries[at].relation == rel.ID() {
			return
		}
	}
	if held := (heldRow{key, rel.ID()}); at != 0 {
		if h.distant[held] {
			return
		}
		h.distant[held] = true
	}
	h.latest[key], h.entries = uint32(len(h.entries)), append(slab.Roomy(h.entries, 1), holding{rel.ID(), latest})
}

// of yields the relations that may have a row, some perhaps twice.
func (h *holders) of(args []value.ID) iter.Seq[relation.TableID] {
	return func(yield func(relation.TableID) bool) {
		for at := h.latest[rowKey(args)]; at != 0 && yield(h.entries[at].relation); {
			at = h.entries[at].earlier
		}
	}
}
