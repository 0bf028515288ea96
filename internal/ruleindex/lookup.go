package ruleindex

import (
	"slices"
	"sync"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// Fit is those of some rows that a place may match.
type Fit struct {
	Rows    []relation.Row
	indexes []int32 // nil if it is all of them
}

// Index returns where Rows[i] is among all the rows.
func (f Fit) Index(i int) int {
	if f.indexes == nil {
		return i
	}
	return int(f.indexes[i])
}

// lookup is the memory of one lookup.
type lookup struct {
	hits  []uint64 // the pairs (latest place of a key, index of a row)
	found []uint64 // the pairs (place, its first hit)
	fit   Fit
}

var lookups = sync.Pool{New: func() any { return new(lookup) }}

// Matching yields the places that a row with these values may match, oldest first.
func (ix *Index[P]) Matching(args []value.ID, yield func(P) bool) {
	l := ix.begin()
	defer lookups.Put(l)
	ix.look(l, 0, args)
	ix.visit(l, func(p P, _ []uint64) bool { return yield(p) })
}

// Fitting yields the wanted places that some rows of a table may match, oldest first. A fit is good until the next.
func (ix *Index[P]) Fitting(t *relation.Table, rows []relation.Row, wanted func(P) bool, yield func(P, Fit) bool) {
	l := ix.begin()
	defer lookups.Put(l)
	for i, row := range rows {
		ix.look(l, i, t.Args(row))
	}
	ix.visit(l, func(p P, hits []uint64) bool {
		switch {
		case !wanted(p):
			return true
		case len(hits) == 0:
			return yield(p, Fit{Rows: rows})
		}
		l.fit = Fit{l.fit.Rows[:0], l.fit.indexes[:0]}
		for _, hit := range hits {
			l.fit = Fit{append(l.fit.Rows, rows[uint32(hit)]), append(l.fit.indexes, int32(hit))}
		}
		return yield(p, l.fit)
	})
}

func (ix *Index[P]) begin() *lookup {
	ix.Prepare()
	l := lookups.Get().(*lookup)
	l.hits, l.found = slab.Emptied(l.hits), l.found[:0]
	return l
}

// look notes the keys of the i'th row of a lookup.
func (ix *Index[P]) look(l *lookup, i int, args []value.ID) {
	for _, r := range ix.routes {
		r.follow(args, func(key uint64) {
			if place, ok := ix.latest[key]; ok {
				l.hits = append(l.hits, uint64(place)<<32|uint64(i))
			}
		})
	}
}

// visit yields the places that a lookup has found, oldest first, each with its hits. A
// place that is open to every row has none.
func (ix *Index[P]) visit(l *lookup, yield func(P, []uint64) bool) {
	slices.Sort(l.hits)
	hits := slices.Compact(l.hits)
	for _, place := range ix.open {
		l.found = append(l.found, uint64(place)<<32|uint64(len(hits)))
	}
	for i, hit := range hits {
		if i == 0 || hit>>32 != hits[i-1]>>32 {
			for place := int32(hit >> 32); place >= 0; place = ix.filings[place].earlier {
				l.found = append(l.found, uint64(place)<<32|uint64(i))
			}
		}
	}
	slices.Sort(l.found)
	for _, found := range l.found {
		own, n := hits[uint32(found):], 0
		for n < len(own) && own[n]>>32 == own[0]>>32 {
			n++
		}
		if !yield(ix.places[found>>32], own[:n]) {
			return
		}
	}
}
