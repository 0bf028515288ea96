package query

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// A search joins each branch of a query and gathers the bindings as rows of interned ids.
// Only where an or or a wildcard lets two matches give one answer are the rows hashed.
// An answer has the best status of its matches, and where nothing is contested and
// nothing has failed no status is looked up. The cost is that of the join.

// A Goal says how much of its answers a search is to find.
type Goal uint8

// The goals.
const (
	Count Goal = iota // how many there are
	First             // one that is firm, and count no other
	All
)

// maxFailures bounds the failed matches that a result describes.
const maxFailures = 20

// A Result is what a search found.
type Result struct {
	Count, InDoubt, Failed int
	Failures               []Failure // the first that were met

	// For the goal All.
	Values   []value.ID      // each once; None where a branch binds nothing
	Cells    []value.ID      // indexes into Values, row after row
	Statuses []belief.Status // by row; nil if all are firm
}

type search struct {
	*Reader
	Result
	goal   Goal
	query  *prepared
	branch int

	seen   rowSet
	doubts *doubt.Doubts // nil if all are firm
	sure   map[guardInputs]bool
	inputs []value.ID // scratch
}

type guardInputs struct {
	guard  *join.Clause
	inputs string
}

// Search runs a query, with an argument for each parameter.
func (r *Reader) Search(query *Query, args []edn.Value, goal Goal) (*Result, error) {
	q, err := r.prepare(query)
	if err != nil {
		return nil, err
	}
	params := make([]value.ID, 0, 4)
	for i := range args {
		params = append(params, r.Runner.Values.Intern(&args[i]))
	}
	s := search{Reader: r, goal: goal, query: q, doubts: r.Beliefs.Doubts()}
	if err := r.Err(); err != nil {
		return nil, err
	}
	if l := q.Literal(); l != nil && goal == Count && len(l.Args) == len(q.vars) && len(l.Vars()) == len(q.vars) {
		rel := r.Beliefs.RelationRead(q.branches[0])
		s.Count = rel.Census().Believed
		if s.doubts != nil {
			s.InDoubt = s.doubts.Count(rel)
		}
		return &s.Result, nil
	}
	if q.repeats && goal != First {
		s.seen = newRowSet(7)
	}
	visit := join.Search{Visit: s.visit, Failed: true}
	for s.branch = range q.branches {
		if !q.branches[s.branch].All(r.Runner, visit, params...) {
			break
		}
	}
	if goal == All && r.Runner.Err() == nil {
		s.numberValues()
	}
	return &s.Result, r.Err()
}

func (s *search) visit(m *join.Match) bool {
	if _, failed := m.Failed(); failed {
		s.fail(m)
		return true
	}
	status := belief.Firm
	if s.doubts != nil {
		status = s.judge(m)
	}
	switch {
	case s.goal == First && status == belief.Firm:
		s.Count++
		return false
	case s.goal == First:
	case s.goal == All || s.query.repeats:
		s.add(m, status)
	default:
		s.count(status)
	}
	return true
}

func (s *search) count(status belief.Status) {
	s.Count++
	if status != belief.Firm {
		s.InDoubt++
	}
}

func (s *search) add(m *join.Match, status belief.Status) {
	start, bound := len(s.Cells), s.query.bound[s.branch]
	if cap(s.Cells)-start < len(bound) {
		var fits bool
		if s.Cells, fits = join.Grow(s.Runner, s.Cells, 8*len(bound)); !fits {
			return
		}
	}
	for i, v := range s.query.vars {
		id := value.None
		if bound[i] {
			id = m.Value(v)
		}
		s.Cells = append(s.Cells, id)
	}
	if s.query.repeats {
		if row := s.seen.first(s.Cells, len(bound), s.Count); row < s.Count {
			s.Cells = s.Cells[:start]
			if s.doubts != nil && status > s.Statuses[row] {
				s.Statuses[row] = status
				if status == belief.Firm {
					s.InDoubt--
				}
			}
			return
		}
	}
	s.count(status)
	if s.doubts != nil {
		s.Statuses = append(s.Statuses, status)
	}
	s.Runner.Hold()
}

func (s *search) fail(m *join.Match) {
	s.Failed++
	if len(s.Result.Failures) == maxFailures {
		return
	}
	params := seq.Times(len(s.query.Params), func(i int) value.ID { return m.Value(rule.Var(i)) })
	items := s.query.Form.Branches[s.branch]
	b := s.Beliefs.Prober().Start(s.query.Form, params...).Matched(items, m.Nodes()...)
	b.TakeElements(items, m)
	if f := b.Fault(items); f.Item != nil {
		s.Result.Failures = append(s.Result.Failures, Failure{"", fault.At("", f.Item.Source.Pos), s.sentences(m.Nodes()), f.Item.Source.Brief(), edn.Printable(f.Cause)})
	}
}

// judge returns the status of one match.
func (s *search) judge(m *join.Match) belief.Status {
	status := belief.Firm
	for _, n := range m.Nodes() {
		status = min(status, s.Beliefs.Status(n))
	}
	if status == belief.Firm && slices.ContainsFunc(s.query.guards[s.branch], func(guard *join.Clause) bool { return !s.isSure(m, guard) }) {
		return belief.Doubtful
	}
	return status
}

// isSure reports whether no tie or failure could change what a guard gives for a match.
func (s *search) isSure(m *join.Match, guard *join.Clause) bool {
	s.inputs = m.Inputs(s.inputs[:0], guard)
	if !guard.Aggregate() {
		return s.doubts.Sure(s.Runner, guard, s.inputs)
	}
	key := guardInputs{guard, relation.Key(s.inputs)}
	sure, known := s.sure[key]
	if !known {
		sure = s.doubts.Sure(s.Runner, guard, s.inputs)
		seq.Put(&s.sure, key, sure)
	}
	return sure
}

// numberValues lists the distinct values of the rows, and puts the index of each in its place.
func (s *search) numberValues() {
	likely := min(len(s.Cells), 1024)
	ids, seen := make([]value.ID, 0, likely), newRowSet(likely)
	for i := 0; i < len(s.Cells) && s.Runner.Spend(1); i++ {
		n := len(ids)
		ids = append(ids, s.Cells[i])
		index := seen.first(ids, 1, n)
		ids, s.Cells[i] = ids[:max(n, index+1)], value.ID(index)
	}
	s.Values = ids
}
