package audit

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/input/repeat"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// A table is what one input showed of one predicate. That of an attribute of entities has only a repeat.
type table struct {
	input.Evidence
	source, predicate string
	format            string // empty for an attribute
	header            []string
	rows              int
	fresh             bool // it is of the load at hand

	repeat *repetition // the first, or nil
}

// A repetition is a fact that inputs gave twice, and that is told once.
type repetition struct {
	first, again Place
	value        string // of an attribute
}

func (t *table) isAttribute() bool { return t.format == "" }

// isWhole reports whether its rows are whole documents.
func (t *table) isWhole() bool { return input.FormatNamed(t.format).Shape == input.Document }

func (t *table) signature() signature { return signature{name: t.predicate, arity: t.Arity} }

func (t *table) column(i int) column { return column{t.signature(), i} }

func (t *table) at(pos edn.Pos) Place { return Place{t.source, pos} }

// columnName names an argument in a message.
func (t *table) columnName(i int) string {
	switch {
	case t.Schema != nil:
		return edn.Excerpt(t.Schema.Columns[i].Name)
	case i < len(t.header) && t.header[i] != "":
		return edn.Excerpt(t.header[i])
	}
	return strconv.Itoa(i + 1)
}

func (p *pass) checkSchema(t *table) {
	s := p.base.Premises.Schemas.Of(t.predicate)
	if t.fresh && !t.isAttribute() && !t.isWhole() && s != nil && (t.Schema == nil || t.Schema.String() != s.String()) {
		p.refuse(t.at(t.Start), "this table was read before the schema of %s was known; name a file with that schema before it", t.predicate)
	}
}

// checkHeaders refuses a table that has the columns of an earlier one of its predicate, in another order.
func (p *pass) checkHeaders(t *table) {
	if !t.fresh || t.header == nil || t.Schema != nil {
		return
	}
	for _, tables := range [][]*table{p.earlier.tables[t.predicate], p.tables} {
		i := slices.IndexFunc(tables, func(other *table) bool {
			return other.predicate == t.predicate && other.header != nil && other.Schema == nil && (other.source != t.source || !p.hasFile)
		})
		if i < 0 || tables[i] == t {
			continue
		}
		first := tables[i]
		a, b := seq.Map(first.header, schema.Fold), seq.Map(t.header, schema.Fold)
		if slices.Equal(a, b) || !slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))) || !p.told.sourcesOf(t.predicate)[first.source] {
			continue
		}
		s := p.schemaOf(first)
		for i := range s.Columns {
			s.Columns[i].Kind, s.Columns[i].Optional = schema.Any, false // the relation has the two orders mixed
		}
		p.refuse(t.at(t.Start), "this header has the columns of %s in another order; add %s to read them by name", first.at(first.Start), s)
		return
	}
}

func (p *pass) checkArity(t *table) {
	readers := p.graph.readersOf(t.predicate)
	if readers[t.Arity] != nil { // then another arity is a slip only if nothing can give it a row
		readers = maps.Clone(p.graph.readers[t.predicate])
		maps.DeleteFunc(readers, func(arity int, by *belief.Premise) bool {
			return arity == t.Arity || !t.fresh && !p.isLoaded(by) || slices.ContainsFunc(withDenial(p.base, signature{name: t.predicate, arity: arity}), isSupplied)
		})
	}
	if t.rows == 0 || len(readers) == 0 {
		return
	}
	read := slices.Min(slices.Collect(maps.Keys(readers)))
	if t.isWhole() {
		p.refuse(t.at(t.Start), `each document here is the one argument of %s, but %s reads that with %s; take a document apart with a pattern, as in (%[1]s {"name" ?name})`,
			t.predicate, p.cite(readers[read]), prose.Count(read, "argument"))
		return
	}
	fix := "add the missing columns, or take them out of the rule"
	switch {
	case read < t.Arity && t.header != nil:
		all, s := p.schemaOf(t), schema.Schema{Predicate: t.predicate}
		for _, i := range p.told.meantColumns(t, read) {
			s.Columns = append(s.Columns, all.Columns[i])
		}
		fix = "add a schema of just the columns that it means, such as " + s.String()
	case read < t.Arity:
		fix = "put a _ in the rule for each column that it does not need"
	case t.Arity == 1 && t.Spaced:
		fix = "if spaces separate the cells, give InputOptions{Delimiter: ' '}"
	}
	p.refuse(t.at(t.Start), "this table has %s, but %s reads %s with %s, and so none of its rows; %s",
		prose.Count(t.Arity, "column"), p.cite(readers[read]), t.predicate, prose.Count(read, "argument"), fix)
}

// isSupplied reports whether a relation is told, or may be concluded.
func isSupplied(rel *belief.Relation) bool { return isTold(rel) || len(rel.Concluders) > 0 }

func (p *pass) checkHeader(t *table) {
	for _, cell := range t.Guessed {
		if cell.Column >= t.Arity || cell.Text == "" {
			continue
		}
		found, by, ok := p.told.findSpelling(t.column(cell.Column), cell.Text)
		if !ok {
			continue
		}
		asData := "give InputOptions{NoHeader: true}"
		if p.hasCompany(t) {
			s := p.schemaOf(&table{Evidence: t.Evidence, predicate: t.predicate, format: t.format})
			if kind := found.columnKind(); p.told.canRead(t.column(cell.Column), kind) {
				s.Columns[cell.Column].Kind = kind
			}
			asData = "add " + s.String()
		}
		p.refuse(t.at(cell.Pos), "this row was not read as data, but %s joins its column with the %s at %s; if the row is data, %s; if it is the header, give InputOptions{Header: true}%s",
			p.cite(by), p.told.brief(found.id), found.place, asData, t.reminder())
		return
	}
}

// hasCompany reports whether the load has another table with a header, which an option would reach too.
func (p *pass) hasCompany(t *table) bool {
	return slices.ContainsFunc(p.tables, func(other *table) bool { return other != t && other.header != nil && other.Schema == nil })
}

// checkSpellings refuses two texts that became one float, in a column or in columns that are joined.
func (p *pass) checkSpellings(t *table) {
	for i := range t.Floats {
		own := t.column(i)
		if t.Floats[i].Places == 0 || p.spelt[own] {
			continue
		}
		p.spelt[own] = true
		owners, logs := p.floatsAround(own)
		a, b, found := repeat.First(logs, func(a, b repeat.Occurrence) bool {
			return a.Tag != b.Tag && owners[b.Log].signature() == own.signature && logs[b.Log] == &owners[b.Log].Floats[i].Log
		})
		if found {
			t := owners[b.Log]
			s := p.schemaOf(t)
			s.Columns[i].Kind = schema.String
			p.refuse(t.at(edn.Pos{Line: b.Line}), "column %s is written in one way here and in another at %s, and both read as %s; "+
				"%s to keep the texts apart, with :number in place of :string if they are one number",
				t.columnName(i), owners[a.Log].at(edn.Pos{Line: a.Line}), edn.NewFloat(math.Float64frombits(a.Key)), declare(t, s))
			return
		}
	}
}

// floatsAround returns the load's floats in a column and in those that it is joined with, or none if no value can have two texts there.
func (p *pass) floatsAround(c column) (owners []*table, logs []*repeat.Log) {
	around := map[column]bool{c: true}
	for _, with := range p.graph.partners(c).columns {
		around[with.column] = true
	}
	var all input.Floats
	for _, t := range p.tables {
		for i := range t.Floats {
			if f := &t.Floats[i]; around[t.column(i)] {
				owners, logs = append(owners, t), append(logs, &f.Log)
				all.Places, all.Padded = all.Places|f.Places, all.Padded || f.Padded
			}
		}
	}
	if !all.Padded || bits.OnesCount64(all.Places) == 1 {
		return nil, nil
	}
	return owners, logs
}

// declare words the edit that gives a table a schema.
func declare(t *table, s *schema.Schema) string {
	text := "add " + s.String()
	if t.Schema != nil {
		text = "change its schema to " + s.String()
	}
	if !t.fresh {
		text += " and load " + t.source + " again"
	}
	return text
}

func (p *pass) checkTotal(t *table) {
	if len(t.Totals) == 0 || p.declares(t, schema.NoTotal) || !p.told.hasOwnLabel(t) {
		return
	}
	const fix = "give InputOptions{Total: true} if it is a total, or InputOptions{NoTotal: true} if it is data"
	for _, i := range t.Totals {
		if tally, ok := p.graph.tallyOf(t.column(i), map[column]bool{}); ok {
			p.refuse(t.at(t.Last), "in column %s this last row is the sum of the others, and %s would take it into %s; %s%s",
				t.columnName(i), p.cite(tally.by), tally.fold, fix, t.reminder())
			return
		}
	}
	const chance = 3 // so few rows add up by chance, as 1, 2 and 3 do
	if t.fresh && t.rows > chance {
		p.warn(t.at(t.Last), "in column %s this last row is the sum of the others, and was read as data; %s", t.columnName(t.Totals[0]), fix)
	}
}

// findRepeats finds the first row that repeats another among a load's tables of each relation.
func findRepeats(tables []*table) {
	groups := map[signature][]*table{}
	for _, t := range tables {
		if t.Rows != nil {
			groups[t.signature()] = append(groups[t.signature()], t)
		}
	}
	for _, tables := range groups {
		logs := seq.Map(tables, func(t *table) *repeat.Log { return t.Rows })
		place := func(o repeat.Occurrence) Place { return tables[o.Log].at(edn.Pos{Line: o.Line}) }
		// A file may be named twice.
		if a, b, found := repeat.First(logs, func(a, b repeat.Occurrence) bool { return place(a) != place(b) }); found {
			tables[b.Log].repeat = &repetition{first: place(a), again: place(b)}
		}
	}
}

func (p *pass) checkRepeats(t *table) {
	r := t.repeat
	if r == nil || p.declares(t, schema.Distinct) || !t.fresh && !p.stillRepeats(t) {
		return
	}
	what := fmt.Sprintf("this row repeats %s", r.first)
	if t.isAttribute() {
		what = fmt.Sprintf("%s has %s twice here", t.predicate, r.value)
	} else if t.isWhole() {
		what = fmt.Sprintf("this document repeats %s", r.first)
	}
	for i, avoid := wholeRow, p.graph.bestColumns(); i < t.Arity; i++ {
		if tally, ok := p.graph.tallyOf(t.column(i), avoid); ok {
			p.refuse(r.again, "%s, and a fact is told once, so %s would take it into %s once; give InputOptions{Distinct: true} if that is right, or else %s%s",
				what, p.cite(tally.by), tally.fold, p.keepApart(t), t.reminder())
			return
		}
	}
	if t.fresh && !t.isAttribute() && !t.isWhole() && len(p.graph.readersOf(t.predicate)) == 0 {
		p.warn(r.again, "%s, and a fact is told once; give InputOptions{Distinct: true} to confirm that, or a schema with a column of kind :row to keep each", what)
	}
}

// declares reports whether a table's predicate has a schema with some trait, which may have come after the table.
func (p *pass) declares(t *table, trait schema.Traits) bool {
	s := p.base.Premises.Schemas.Of(t.predicate)
	return s != nil && s.Traits&trait != 0
}

// stillRepeats reports whether the fact that an earlier load gave twice is still told.
func (p *pass) stillRepeats(t *table) bool {
	if !t.isAttribute() {
		_, _, ok := p.told.rowAt(t, t.repeat.first)
		return ok
	}
	values := p.told.sideOf(t.column(1))
	for i, id := range values.values(1) {
		if p.told.occurrence(values, i).place.Source == t.source && p.told.brief(id) == t.repeat.value {
			return true
		}
	}
	return false
}

// reminder ends advice to give an option, which reaches only what is being read.
func (t *table) reminder() string {
	if t.fresh {
		return ""
	}
	return "; an option is for the reading of " + t.source
}

// keepApart words the edit that makes each occurrence a fact of its own.
func (p *pass) keepApart(t *table) string {
	if t.isAttribute() {
		return fmt.Sprintf(`write each element as an object, such as {"value": %s}, which is an entity of its own`, t.repeat.value)
	}
	if t.isWhole() {
		return "give each document a key that tells it from the others"
	}
	s := p.schemaOf(t)
	s.Columns = append(s.Columns, schema.Column{Name: "row", Kind: schema.Row})
	return fmt.Sprintf("%s, with one more argument in each (%s%s) of the rules", declare(t, s), t.predicate, strings.Repeat(" _", t.Arity))
}
