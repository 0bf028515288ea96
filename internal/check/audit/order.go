package audit

// Rules take a table's columns by their order. Which column a rule means shows in the values
// that it joins the argument with: they are in that column, and not in the others.

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// A meeting counts the values that one side has in common with a sample of each column of a table.
type meeting []int

// best returns the column with the most in common, of those that are not taken, or -1.
func (m meeting) best(taken []int) int {
	best := -1
	for i, n := range m {
		if n > 0 && !slices.Contains(taken, i) && (best < 0 || n > m[best]) {
			best = i
		}
	}
	return best
}

// meet compares a side with a sample of a table, by the text of their values. It stops at the
// first value that the side has in common with the column enough.
func (c *columns) meet(t *table, with *side, enough int) meeting {
	values, columnsOf := c.values, map[value.ID][]int{}
	var v edn.Value
	for i := range t.Arity {
		s := c.sideOf(t.column(i))
		for _, id := range s.values(1 + int(s.rel.End())/tuning.AuditedForOrder) {
			if values.Parts(id).Len() > 0 { // which no cell spells, and may be a whole document
				continue
			}
			text := schema.Spelling(new(values.Value(id)))
			for kind := range schema.Any {
				if c.kindsOf(with)&kind.Admits() == 0 || !kind.Read(&v, text) {
					continue
				}
				if same := values.Lookup(&v); !slices.Contains(columnsOf[same], i) {
					columnsOf[same] = append(columnsOf[same], i)
				}
			}
		}
	}
	m := make(meeting, t.Arity)
	for _, id := range with.values(1) {
		for _, i := range columnsOf[id] {
			if m[i]++; i == enough {
				return m
			}
		}
		delete(columnsOf, id)
	}
	return m
}

// meantColumns returns the columns of a table that rules most likely mean by so many arguments.
func (c *columns) meantColumns(t *table, arity int) []int {
	meant := slices.Repeat([]int{-1}, arity)
	for i := range meant {
		for with := range c.partnersOf(column{signature{name: t.predicate, arity: arity}, i}) {
			if meant[i] < 0 && c.sideOf(t.column(0)).rel != nil {
				meant[i] = c.meet(t, with, -1).best(meant)
			}
		}
	}
	for i, next := 0, 0; i < arity; i++ {
		for ; meant[i] < 0; next++ {
			if !slices.Contains(meant, next) {
				meant[i] = next
			}
		}
	}
	return meant
}

// checkOrder looks for a column that has no value in common with one that it is joined with,
// while another has. Alone that may be chance, so the other must also be named for what it meets.
func (p *pass) checkOrder(t *table) {
	if t.header == nil || t.Schema != nil || t.Arity < 2 || t.rows == 0 || p.told.sideOf(t.column(0)).rel == nil {
		return
	}
	for i := range t.Arity {
		for with, by := range p.told.partnersOf(t.column(i)) {
			if with.rel == nil || with.name == t.predicate || !p.hasFile && p.told.stepFor(with.rel) > 1 {
				continue
			}
			names := p.namesOf(with)
			j := slices.IndexFunc(t.header, func(cell string) bool { return slices.Contains(names, schema.Fold(cell)) })
			if j < 0 || slices.Contains(names, schema.Fold(t.header[i])) || p.graph.isJoined(t.column(j), with.column) || p.told.kindsOf(p.told.sideOf(t.column(i))) == 0 {
				continue
			}
			if m := p.told.meet(t, with, i); m[i] > 0 || m[j] == 0 || shareAValue(p.told.sideOf(t.column(i)), with) {
				continue
			}
			s := p.schemaOf(t)
			s.Columns[i], s.Columns[j] = s.Columns[j], s.Columns[i]
			p.refuse(t.at(t.Start), "%s joins column %s with %s, whose values are only in column %s; if the columns are out of order, %s; if not, add %s",
				p.cite(by), t.columnName(i), with.name, t.columnName(j), declare(t, s), p.schemaOf(t))
			return
		}
	}
}

// namesOf returns the names, folded, of a side's predicate and of its column.
func (p *pass) namesOf(s *side) []string {
	names := []string{s.name}
	if declared := p.base.Premises.Schemas.Of(s.name); declared != nil && s.index < len(declared.Columns) {
		names = append(names, declared.Columns[s.index].Name)
	}
	for _, t := range slices.Concat(p.tables, p.earlier.tables[s.name]) {
		if t.predicate == s.name && t.Schema == nil && s.index < len(t.header) {
			names = append(names, t.header[s.index])
		}
	}
	return seq.Map(names, schema.Fold)
}

func shareAValue(a, b *side) bool {
	inB := setOf(b)
	for _, id := range a.values(1) {
		if inB[id] {
			return true
		}
	}
	return false
}
