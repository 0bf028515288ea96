package tms

// A search joins each branch of a query and gathers the bindings as rows of interned ids.
// Only where an or or a wildcard lets two matches give one answer are the rows hashed.
// An answer has the best status of its matches, and where nothing is contested and
// nothing has failed no status is looked up. The cost is that of the join.

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

type search struct {
	keep  bool // make answers
	first bool // stop at the first firm match, and count no other

	*reader
	query  *compiledQuery
	branch int

	tally    Tally
	cells    []value.ID // the rows, end to end
	statuses []Status   // by row; nil if all are firm
	seen     rowSet
	doubts   *doubt.Doubts // nil if all are firm
	sure     map[guardInputs]bool
	inputs   []value.ID // scratch
	answers  *Answers
}

type guardInputs struct {
	guard  *join.Clause
	inputs string
}

func (s *search) run(r *reader, q *compiledQuery, params []value.ID) error {
	s.reader, s.query = r, q
	if s.doubts = r.engine.Doubts(r.runner); r.runner.Err() != nil {
		return r.err()
	}
	if l := q.literal(); l != nil && !s.keep && !s.first && len(l.Args) == len(q.vars) {
		rel := r.engine.Program.RelationOf(q.branches[0].Tables[0])
		if s.tally.Count = rel.Census().Believed; s.doubts != nil {
			s.tally.InDoubt = s.doubts.Count(rel)
		}
		return nil
	}
	if q.repeats && !s.first {
		s.seen = newRowSet(7)
	}
	visit := join.Search{Visit: s.visit, Failed: true}
	for s.branch = range q.branches {
		if !q.branches[s.branch].All(r.runner, visit, params...) {
			break
		}
	}
	if s.keep && r.runner.Err() == nil {
		s.answers = s.detach()
	}
	if err := r.err(); err != nil {
		s.answers = nil
		return err
	}
	return nil
}

func (s *search) visit(m *join.Match) bool {
	if _, failed := m.Failed(); failed {
		s.fail(m)
		return true
	}
	status := Believed
	if s.doubts != nil {
		status = s.judge(m)
	}
	switch {
	case s.first && status == Believed:
		s.tally.Count++
		return false
	case s.first:
	case s.keep || s.query.repeats:
		s.add(m, status)
	default:
		s.count(status)
	}
	return true
}

func (s *search) count(status Status) {
	if s.tally.Count++; status != Believed {
		s.tally.InDoubt++
	}
}

func (s *search) add(m *join.Match, status Status) {
	start, bound := len(s.cells), s.query.bound[s.branch]
	if cap(s.cells)-start < len(bound) {
		var fits bool
		if s.cells, fits = join.Grow(s.runner, s.cells, 8*len(bound)); !fits {
			return
		}
	}
	for i, v := range s.query.vars {
		id := value.None
		if bound[i] {
			id = m.Value(v)
		}
		s.cells = append(s.cells, id)
	}
	if s.query.repeats {
		if row := s.seen.first(s.cells, len(bound), s.tally.Count); row < s.tally.Count {
			if s.cells = s.cells[:start]; s.doubts != nil && status > s.statuses[row] {
				if s.statuses[row] = status; status == Believed {
					s.tally.InDoubt--
				}
			}
			return
		}
	}
	if s.count(status); s.doubts != nil {
		s.statuses = append(s.statuses, status)
	}
	s.runner.Hold()
}

func (s *search) fail(m *join.Match) {
	if s.tally.Failed++; len(s.tally.Failures) == maxFailures {
		return
	}
	params := make([]value.ID, len(s.query.params))
	for i := range params {
		params[i] = m.Value(rule.Var(i))
	}
	if item, cause := s.explainer(explain.Options{}).Fault(s.query.form, s.query.form.Branches[s.branch], m.Nodes(), params); item != nil {
		f := Failure{Position: position("", item.Source.Pos), Sentences: s.sentences(m.Nodes())}
		f.describe(item, cause)
		s.tally.Failures = append(s.tally.Failures, f)
	}
}

// judge returns the status of one match.
func (s *search) judge(m *join.Match) Status {
	status := Believed
	for _, n := range m.Nodes() {
		status = min(status, s.status(n))
	}
	if status == Believed && slices.ContainsFunc(s.query.guards[s.branch], func(guard *join.Clause) bool { return !s.isSure(m, guard) }) {
		return Doubtful
	}
	return status
}

// isSure reports whether no tie or failure could change what a guard gives for a match.
func (s *search) isSure(m *join.Match, guard *join.Clause) bool {
	if s.inputs = m.Inputs(s.inputs[:0], guard); !guard.Aggregate() {
		return s.doubts.Sure(s.runner, guard, s.inputs)
	}
	key := guardInputs{guard, relation.Key(s.inputs)}
	sure, known := s.sure[key]
	if !known {
		if sure = s.doubts.Sure(s.runner, guard, s.inputs); s.sure == nil {
			s.sure = map[guardInputs]bool{}
		}
		s.sure[key] = sure
	}
	return sure
}

// detach returns the rows as answers that hold their own copy of each distinct value.
func (s *search) detach() *Answers {
	a := &Answers{Tally: s.tally, names: s.query.names, cells: s.cells, statuses: s.statuses}
	likely := min(len(a.cells), 1024)
	ids, seen := make([]value.ID, 0, likely), newRowSet(likely)
	a.values = make([]Value, 0, likely)
	for i, id := range a.cells {
		if !s.runner.Spend(1) {
			return nil
		}
		ids = append(ids, id)
		index := seen.first(ids, 1, len(a.values))
		if index == len(a.values) {
			a.values = append(a.values, peek(s.runner.Values, id))
		}
		ids, a.cells[i] = ids[:len(a.values)], value.ID(index)
	}
	for some := range slices.Chunk(a.values, 128) {
		if ownTexts(some); !s.runner.Spend(len(some)) {
			return nil
		}
	}
	return a
}

// ownTexts copies the texts of a few values to one allocation.
func ownTexts(values []Value) {
	size := 0
	for _, v := range values {
		size += len(v.text)
	}
	var texts strings.Builder
	texts.Grow(size)
	for i, v := range values {
		texts.WriteString(v.text)
		values[i].text = texts.String()[texts.Len()-len(v.text):]
	}
}

// A rowSet finds equal rows among some that are laid end to end, by open addressing.
type rowSet struct {
	slots []rowSlot // a power of two of them, at most half in use
	seed  maphash.Seed
}

type rowSlot struct{ hash, next uint32 } // next is the row plus one, or 0 if the slot is free

func newRowSet(rows int) rowSet {
	return rowSet{make([]rowSlot, 2<<bits.Len(uint(rows))), maphash.MakeSeed()}
}

// first returns the first row that equals row n, which follows the n distinct rows of the set.
// If that is n itself, it has been added.
func (t *rowSet) first(cells []value.ID, width, n int) int {
	if 2*n >= len(t.slots) {
		t.grow()
	}
	row, hash := cells[n*width:], uint64(0)
	for _, id := range row {
		hash = maphash.Comparable(t.seed, hash<<32|uint64(id))
	}
	for mask, i := uint32(len(t.slots)-1), uint32(hash); ; i++ {
		switch slot := &t.slots[i&mask]; {
		case slot.next == 0:
			*slot = rowSlot{uint32(hash), uint32(n + 1)}
			return n
		case slot.hash == uint32(hash) && slices.Equal(row, cells[int(slot.next-1)*width:][:width]):
			return int(slot.next - 1)
		}
	}
}

func (t *rowSet) grow() {
	old := t.slots
	t.slots = make([]rowSlot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, slot := range old {
		for i := slot.hash; slot.next != 0; i++ {
			if free := &t.slots[i&mask]; free.next == 0 {
				*free = slot
				break
			}
		}
	}
}
