package audit

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// columns reads the told values of columns, for one pass.
type columns struct {
	*graph
	values *value.Table // the engine's, or an overlay with the constants of a query
	sample int          // how many values of a column are worth a look, for the size of the load
}

func newColumns(g *graph, values *value.Table, rows int) *columns {
	return &columns{g, values, tuning.AuditedPerRow * (1 + rows)}
}

// A side is what one side of a join holds: the told values of a column, or constants. It
// lasts as long as its graph, so that a small load need not look its partners up again.
type side struct {
	column
	constants []constant
	ids       []value.ID // of the constants

	readBy *columns         // the pass that the next two are for
	rel    *belief.Relation // nil for constants
	kinds  schema.Kinds
}

// An occurrence is a value and where it was written.
type occurrence struct {
	id    value.ID
	kind  edn.Kind
	place Place
}

// columnKind returns the narrowest kind of column that admits the value.
func (o occurrence) columnKind() schema.Kind { return schema.Narrowest(schema.KindsOf(o.kind)) }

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

func (c *columns) occurrence(s *side, i int) occurrence {
	if s.rel == nil {
		k := s.constants[i]
		if k.in == c.query {
			return occurrence{id: s.ids[i], kind: k.value.Kind}
		}
		return occurrence{s.ids[i], k.value.Kind, Place{c.base.Premises.SourceName(k.in.Source), edn.Pos{Line: cmp.Or(k.value.Pos.Line, k.in.Line)}}}
	}
	id, told := s.rel.Args(relation.Row(i))[s.index], s.rel.Told(relation.Row(i))
	return occurrence{id, c.values.Kind(id), Place{c.base.Premises.SourceName(told.Source()), edn.Pos{Line: told.Line()}}}
}

func (c *columns) brief(id value.ID) string { return c.values.Brief(id) }

// stepFor returns the stride that keeps a look at a relation in proportion to the load.
func (c *columns) stepFor(rel *belief.Relation) int {
	return 1 + int(rel.End())/c.sample
}

func (c *columns) sideOf(col column) *side { return c.current(c.side(col)) }

// current brings the side of a column up to date.
func (c *columns) current(s *side) *side {
	if s.readBy != c {
		s.readBy, s.rel, s.kinds = c, relationOf(c.base, s.signature), 0
	}
	return s
}

func (c *columns) kindsOf(s *side) schema.Kinds {
	if s.kinds == 0 && s.rel != nil && isTold(s.rel) {
		for _, id := range s.values(c.stepFor(s.rel)) {
			s.kinds |= schema.KindsOf(c.values.Kind(id))
		}
	}
	return s.kinds.WithoutNil()
}

// partnersOf yields the other sides of a column's joins that hold anything, each with a premise that joins them.
func (c *columns) partnersOf(col column) iter.Seq2[*side, *belief.Premise] {
	return func(yield func(*side, *belief.Premise) bool) {
		all := c.partners(col)
		for _, with := range all.columns {
			if s := c.current(with.side); s.rel != nil && !yield(s, with.by) {
				return
			}
		}
		written := &all.written
		for _, k := range written.constants[len(written.ids):] {
			written.ids, written.kinds = append(written.ids, c.values.Lookup(k.value)), written.kinds|schema.KindsOf(k.value.Kind)
		}
		if len(written.ids) > 0 {
			yield(written, nil)
		}
	}
}

// sourcesOf returns the sources that tell a fact of a predicate.
func (c *columns) sourcesOf(name string) map[string]bool {
	sources, last := map[string]bool{}, relation.SourceID(relation.MaxSources)
	pred := predicateOf(c.base, name)
	if pred == nil {
		return nil
	}
	for _, rel := range pred.Relations {
		for row := range rel.Premises() {
			if source := rel.Told(row).Source(); source != last {
				sources[c.base.Premises.SourceName(source)], last = true, source
			}
		}
	}
	return sources
}

// rowAt returns the fact of a table's relation that is still told at a place.
func (c *columns) rowAt(t *table, at Place) (*belief.Relation, relation.Row, bool) {
	if rel := relationOf(c.base, t.signature()); rel != nil {
		for row := range rel.Premises() {
			if told := rel.Told(row); told.Line() == at.Line && c.base.Premises.SourceName(told.Source()) == at.Source {
				return rel, row, true
			}
		}
	}
	return nil, 0, false
}

// findSpelling returns a value that a text spells, of whatever kind, among those that a column is joined with.
func (c *columns) findSpelling(col column, text string) (occurrence, *belief.Premise, bool) {
	var v edn.Value
	for kind := range schema.Any {
		if !kind.Read(&v, text) {
			continue
		}
		id := c.values.Lookup(&v)
		for s, by := range c.partnersOf(col) {
			if id == value.None || !c.kindsOf(s).Has(v.Kind) {
				continue
			}
			for i, held := range s.values(1) {
				if held == id {
					return c.occurrence(s, i), by, true
				}
			}
		}
	}
	return occurrence{}, nil, false
}

// canRead reports whether each value of a column spells one of some kind.
func (c *columns) canRead(col column, kind schema.Kind) bool {
	for _, id := range c.sideOf(col).values(1) {
		if v := c.values.Value(id); v.Kind != edn.Nil && !kind.Read(new(edn.Value), schema.Spelling(&v)) {
			return false
		}
	}
	return true
}

// hasOwnLabel reports whether a table's last row is still told, and could be a total by its
// other cells: it is none if it has some text, and earlier rows have each of its texts too.
func (c *columns) hasOwnLabel(t *table) bool {
	rel, last, ok := c.rowAt(t, t.at(t.Last))
	if !ok {
		return false
	}
	labels := 0
	for i, id := range rel.Args(last) {
		if schema.Number.Admits().Has(c.values.Kind(id)) {
			continue
		}
		recurs := false
		for row := range rel.Premises() {
			if recurs = row != last && rel.Args(row)[i] == id; recurs {
				break
			}
		}
		labels++
		if !recurs || c.values.Kind(id) == edn.Nil {
			return true
		}
	}
	return labels == 0
}

func isTold(rel *belief.Relation) bool { return belief.Any(rel.Premises()) }

func setOf(s *side) map[value.ID]bool {
	set := map[value.ID]bool{}
	for _, id := range s.values(1) {
		set[id] = true
	}
	return set
}

func predicateOf(base *belief.Base, printed string) *belief.Predicate {
	kind := edn.Symbol
	if printed[0] == ':' {
		kind = edn.Keyword
	}
	return base.Predicate(base.Interned.LookupFlat(kind, 0, printed))
}

func relationOf(base *belief.Base, s signature) *belief.Relation {
	if pred := predicateOf(base, s.name); pred != nil {
		return pred.Relation(s.arity, s.denied)
	}
	return nil
}

// withDenial returns those of a relation and its denial that exist.
func withDenial(base *belief.Base, s signature) []*belief.Relation {
	both := []*belief.Relation{relationOf(base, s), relationOf(base, signature{s.name, s.arity, !s.denied})}
	return slices.DeleteFunc(both, func(rel *belief.Relation) bool { return rel == nil })
}
