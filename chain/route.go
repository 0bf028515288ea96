package chain

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// Thousands of rules may share a literal, and differ only in the constants of another:
//
//	(person ?x) (has ?x kind k1)   …   (person ?x) (has ?x kind k5000)
//
// A new person would wake them all. So a directory may file a literal under the constants of such a
// sibling, and find it by one probe for the sibling's rows that agree with the row in hand.

// worthRouting is the least company from which a place is worth filing under a sibling.
const worthRouting = manyPlaces / 2

// A route leads from a row to the keys of the places that are filed by it.
type route struct {
	own []int // the columns of the row that hold constants

	sibling  *Relation // or nil, if those are all
	from, to []int     // the columns of the row, and of the sibling, that hold the variables of both
	fixed    []int     // the columns of the sibling that hold constants

	seed  uint64
	keys  []uint64 // of each place, if there is a sibling
	index *relation.Index
	probe []value.ID // scratch
}

func (r *route) same(s *route) bool {
	return r.sibling == s.sibling && slices.Equal(r.own, s.own) && slices.Equal(r.from, s.from) && slices.Equal(r.to, s.to) && slices.Equal(r.fixed, s.fixed)
}

// siblingRoute returns the route to a place from the rule's literal at another, or nil if
// that has no constant or no variable in common.
func (t Trigger) siblingRoute(at int) *route {
	r := &route{own: t.constants(reading, nil), sibling: t.Rule.Reads[at], fixed: Trigger{t.Rule, at}.constants(reading, nil)}
	args, regs := t.literal(reading)
	for column, reg := range t.Rule.body.literals[at].args {
		if from := slices.Index(args, reg); from >= 0 && regs[reg] == value.None {
			r.from, r.to = append(r.from, from), append(r.to, column)
		}
	}
	if at == t.At || len(r.fixed) == 0 || len(r.to) == 0 {
		return nil
	}
	return r
}

// mayBeOwnSibling reports false only if no route to the readers of rel probes rel itself. It builds no directory.
func (rel *Relation) mayBeOwnSibling() bool {
	if rel.directories == nil || rel.directories[reading] == nil {
		return rel.picked && len(rel.triggers) > worthRouting
	}
	return slices.ContainsFunc(rel.directories[reading].routes, func(r *route) bool { return r.sibling == rel })
}

// withConstants adds to a key the constants that a place has in some columns.
func (t Trigger) withConstants(key uint64, l list, columns []int) uint64 {
	args, regs := t.literal(l)
	for _, column := range columns {
		key = mixed(key, regs[args[column]])
	}
	return key
}

// withValues is the same for a row.
func withValues(key uint64, args []value.ID, columns []int) uint64 {
	for _, column := range columns {
		key = mixed(key, args[column])
	}
	return key
}

// prepare brings the route's index up to date.
func (r *route) prepare() {
	if len(r.keys) == 0 {
		return
	}
	if r.index == nil {
		r.index = r.sibling.Index(r.to)
	}
	r.index.Sync()
}

// follow yields the keys that a row leads to, or all that there are if those are fewer.
func (r *route) follow(args []value.ID, yield func(key uint64)) {
	key := withValues(r.seed, args, r.own)
	if r.sibling == nil {
		yield(key)
		return
	}
	if len(r.keys) == 0 {
		return
	}
	r.probe = r.probe[:0]
	for _, column := range r.from {
		r.probe = append(r.probe, args[column])
	}
	var one [1]relation.Row
	rows := r.index.Rows(r.index.Bucket(r.probe), &one)
	if len(rows) > len(r.keys) {
		for _, key := range r.keys {
			yield(key)
		}
		return
	}
	for _, row := range rows {
		yield(withValues(key, r.sibling.Args(row), r.fixed))
	}
}
