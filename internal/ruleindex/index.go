// Package ruleindex finds, among the many places where rules name one relation, the few that a row may fit.
//
// An index files each place under its constants, or else as open to every row. Where that would
// crowd a literal in with many others, it goes under the constants of a sibling literal: see [route].
// A lookup may find too much but never too little, and a place is never taken out: its owner
// passes over those that have gone, and builds a new index once they are many.
//
// An [Index] has one writer or many readers.
package ruleindex

import (
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// Index holds places of type P. The zero Index is empty.
type Index[P any] struct {
	places  []P      // oldest first
	filings []filing // by place
	latest  map[uint64]int32
	open    []int32
	routes  []*route
}

type filing struct {
	earlier int32 // the place before it under the same key, or -1
	crowd   int32 // the places under that key, up to this one
}

// Len returns how many places have been added.
func (ix *Index[P]) Len() int { return len(ix.places) }

// Add files p, which stands for a place of a query. If routes is not nil, a row needs to find
// it only where the query's other literals have rows to join with it, and routes says whether to make use of that.
func (ix *Index[P]) Add(p P, q *join.Query, at int, routes *tuning.Switches) {
	place, pl := int32(len(ix.places)), literal{q, at}
	ix.places, ix.filings = append(ix.places, p), append(ix.filings, filing{earlier: -1})
	var key uint64
	own, crowd := pl.constants(), len(ix.open)
	if len(own) > 0 {
		key = pl.withConstants(ix.route(&route{own: own}).seed, own)
		crowd = ix.crowd(key)
	}
	var by *route
	if routes != nil && crowd >= tuning.WorthRouting && routes.Use(tuning.SiblingRoutes) {
		by, key = ix.leastCrowdedSibling(pl, crowd, key)
	}
	switch {
	case by != nil:
		by.add(key)
	case len(own) == 0:
		ix.open = append(ix.open, place)
		return
	}
	if before, ok := ix.latest[key]; ok {
		ix.filings[place].earlier = before
	}
	ix.filings[place].crowd = int32(ix.crowd(key) + 1)
	seq.Put(&ix.latest, key, place)
}

// HasConstant reports whether a place of a query has a constant. An index of places that have none finds them all.
func HasConstant(q *join.Query, at int) bool {
	return slices.ContainsFunc(q.Args(at), func(r join.Reg) bool { return q.Constant(r) != value.None })
}

func (ix *Index[P]) crowd(key uint64) int {
	if place, ok := ix.latest[key]; ok {
		return int(ix.filings[place].crowd)
	}
	return 0
}

// route returns the index's route that is like r. If there is none, r becomes it.
func (ix *Index[P]) route(r *route) *route {
	if i := slices.IndexFunc(ix.routes, r.same); i >= 0 {
		return ix.routes[i]
	}
	r.seed, ix.routes = mixed(0, ^value.ID(len(ix.routes))), append(ix.routes, r)
	return r
}

// leastCrowdedSibling returns a route and a key under which a place has less company than crowd, or else nil and key.
func (ix *Index[P]) leastCrowdedSibling(pl literal, crowd int, key uint64) (best *route, _ uint64) {
	for at := range pl.query.Literals() {
		r := pl.routeFrom(at)
		if r == nil || len(ix.routes) >= tuning.MostRoutes && !slices.ContainsFunc(ix.routes, r.same) {
			continue
		}
		r = ix.route(r)
		if k := (literal{pl.query, at}).withConstants(pl.withConstants(r.seed, r.own), r.fixed); ix.crowd(k) < crowd {
			best, key, crowd = r, k, ix.crowd(k)
		}
	}
	return best, key
}

// Probes reports false only if no lookup reads the indexes of a table.
func (ix *Index[P]) Probes(t *relation.Table) bool {
	return slices.ContainsFunc(ix.routes, func(r *route) bool { return r.sibling == t })
}

// Prepare builds the indexes that lookups read.
func (ix *Index[P]) Prepare() {
	for _, r := range ix.routes {
		r.sync()
	}
}
