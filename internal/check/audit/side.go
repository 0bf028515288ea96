package audit

import (
	"cmp"
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A load looks at so many values of a column for each row that it read, and a file counts as sampleOfAFile rows more.
const samplePerRow, sampleOfAFile = 64, 1 << 10

// A side is what one side of a join holds: the told values of a column, or constants. It
// lasts as long as its graph, so that a small load need not look its partners up again.
type side struct {
	column
	predicate *chain.Predicate
	constants []constant
	ids       []value.ID // of the constants

	pass  int             // that the next two are for
	rel   *chain.Relation // nil for constants
	kinds schema.Kinds
}

// An occurrence is a value and where it was written.
type occurrence struct {
	id    value.ID
	kind  edn.Kind
	place Place
}

// values yields the side's values, or those of every step'th row, each after its index.
func (s *side) values(step int) iter.Seq2[int, value.ID] {
	return func(yield func(int, value.ID) bool) {
		for i, id := range s.ids {
			if !yield(i, id) {
				return
			}
		}
		for i := 0; s.rel != nil && i < int(s.rel.End()); i += step {
			if row := relation.Row(i); s.rel.Told(row).Strength() != jtms.Out && !yield(i, s.rel.Args(row)[s.index]) {
				return
			}
		}
	}
}

// find returns the index of a value.
func (s *side) find(id value.ID) (int, bool) {
	for i, held := range s.values(1) {
		if held == id {
			return i, true
		}
	}
	return 0, false
}

func (p *pass) occurrence(s *side, i int) occurrence {
	if s.rel == nil {
		k := s.constants[i]
		if k.in == p.query {
			return occurrence{id: s.ids[i], kind: k.value.Kind}
		}
		return occurrence{s.ids[i], k.value.Kind, Place{p.e.SourceName(k.in.Source), edn.Pos{Line: cmp.Or(k.value.Pos.Line, k.in.Line)}}}
	}
	id, told := s.rel.Args(relation.Row(i))[s.index], s.rel.Told(relation.Row(i))
	return occurrence{id, p.values.Kind(id), Place{p.e.SourceName(told.Source()), edn.Pos{Line: told.Line()}}}
}

func (p *pass) brief(id value.ID) string { return new(p.values.Value(id)).Brief() }

// stepFor returns the stride that keeps a look at a relation in proportion to the load.
func (p *pass) stepFor(rel *chain.Relation) int {
	return 1 + int(rel.End())/(samplePerRow*(1+p.rows))
}

func (p *pass) sideOf(c column) *side { return p.current(p.graph.side(c)) }

// current brings the side of a column up to date.
func (p *pass) current(s *side) *side {
	if s.pass == p.passes {
		return s
	}
	if s.predicate == nil {
		s.predicate = predicateOf(p.e.Program, s.name)
	}
	if s.pass, s.rel, s.kinds = p.passes, nil, 0; s.predicate != nil {
		s.rel = s.predicate.Relation(s.arity, s.denied)
	}
	return s
}

func (p *pass) kindsOf(s *side) schema.Kinds {
	if s.kinds == 0 && s.rel != nil && isTold(s.rel) {
		for _, id := range s.values(p.stepFor(s.rel)) {
			s.kinds |= schema.KindsOf(p.values.Kind(id))
		}
	}
	return s.kinds.WithoutNil()
}

// partnersOf yields the other sides of a column's joins that hold anything, each with a premise that joins them.
func (p *pass) partnersOf(c column) iter.Seq2[*side, *chain.Premise] {
	return func(yield func(*side, *chain.Premise) bool) {
		all := p.graph.partners(c, p.e.Program.Negation)
		for _, with := range all.columns {
			if s := p.current(with.side); s.rel != nil && !yield(s, with.by) {
				return
			}
		}
		written := &all.written
		for _, k := range written.constants[len(written.ids):] {
			written.ids, written.kinds = append(written.ids, p.values.Lookup(k.value)), written.kinds|schema.KindsOf(k.value.Kind)
		}
		if len(written.ids) > 0 {
			yield(written, nil)
		}
	}
}
