package ruleindex

import (
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// A route leads from a row to the keys of the places that are filed by it.
//
// Thousands of rules may share a literal, and differ only in the constants of another:
//
//	(person ?x) (has ?x kind k1)   …   (person ?x) (has ?x kind k5000)
//
// A new person would wake them all. So a literal may be filed under the constants of such a
// sibling, and found by one probe for the sibling's rows that agree with the row in hand.
type route struct {
	own []int // the columns of the row that hold constants

	sibling  *relation.Table // or nil, if those are all
	from, to []int           // the columns of the row, and of the sibling, that hold the variables of both
	fixed    []int           // the columns of the sibling that hold constants

	seed  uint64
	keys  []uint64        // of each place, if there is a sibling
	index *relation.Index // once there is such a place
}

func (r *route) same(s *route) bool {
	return r.sibling == s.sibling && slices.Equal(r.own, s.own) && slices.Equal(r.from, s.from) && slices.Equal(r.to, s.to) && slices.Equal(r.fixed, s.fixed)
}

func (r *route) add(key uint64) { r.keys, r.index = append(r.keys, key), r.sibling.Indexes.On(r.to) }

func (r *route) sync() {
	if r.index != nil {
		r.index.Sync(relation.Reader) // a lookup sorts what it finds
	}
}

// follow yields the keys that a row leads to, or all that there are if those are fewer.
func (r *route) follow(args []value.ID, yield func(key uint64)) {
	key := withValues(r.seed, args, r.own)
	if r.sibling == nil {
		yield(key)
	}
	if r.index == nil {
		return
	}
	probe := make([]value.ID, 0, 8)
	for _, column := range r.from {
		probe = append(probe, args[column])
	}
	var one [1]relation.Row
	rows := r.index.Rows(r.index.Bucket(probe), &one)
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

// literal is a place of a query.
type literal struct {
	query *join.Query
	at    int
}

// constants returns the columns that hold constants.
func (l literal) constants() (columns []int) {
	for column, reg := range l.query.Args(l.at) {
		if l.query.Constant(reg) != value.None {
			columns = append(columns, column)
		}
	}
	return columns
}

// routeFrom returns the route to l through the literal at another place, or nil if
// that has no constant, or no variable in common with l.
func (l literal) routeFrom(at int) *route {
	r := &route{own: l.constants(), sibling: l.query.Tables[at], fixed: literal{l.query, at}.constants()}
	for column, reg := range l.query.Args(at) {
		if from := slices.Index(l.query.Args(l.at), reg); from >= 0 && l.query.Constant(reg) == value.None {
			r.from, r.to = append(r.from, from), append(r.to, column)
		}
	}
	if at == l.at || len(r.fixed) == 0 || len(r.to) == 0 {
		return nil
	}
	return r
}

// withConstants adds to a key the constants in some columns.
func (l literal) withConstants(key uint64, columns []int) uint64 {
	for _, column := range columns {
		key = mixed(key, l.query.Constant(l.query.Args(l.at)[column]))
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

// mixed adds a value to a key. Keys that collide only make a lookup find too much.
func mixed(key uint64, v value.ID) uint64 { return (key + uint64(v) + 1) * 0x9e3779b97f4a7c15 }
