// Package audit checks what files hold against what rules read. A table can be read in more
// than one way, and the rules show when the way that was taken is wrong:
//
//	the rules                                  and the file
//	join a column with some values             has one of them as its header or title
//	join two columns                           has values that differ from the other's only in kind
//	join a column with some values             has them, and their name, only in another column
//	join two columns, or not even that         writes one float in two ways
//	read a predicate at one arity              has another number of columns
//	sum, count or average rows                 repeats a row
//	sum or average a column                    ends in that sum
//
// The checks read told facts, and follow their columns through the rules as written, so their
// cost does not depend on what is concluded. Columns of one kind cost a look at each value, and
// a small load looks at only a sample of what was there before.
//
// An [Auditor] is for the engine's writer. Readers may call [Auditor.CheckQuery] and [Auditor.Schemas] together.
package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/tuning"
)

// An Input is a file or stream that a transaction has read to its end.
type Input struct {
	Name    string
	IsFile  bool   // and so no single edit
	Context string // that it went into, if any
	input.Summary
}

// A Place is a position in a source.
type Place struct {
	Source string
	edn.Pos
}

func (p Place) String() string {
	if p.Source == "" {
		return "the query"
	}
	return fmt.Sprintf("%s:%d", p.Source, p.Line)
}

// A Finding is a fault or a warning.
type Finding struct {
	Place
	Message string
}

// An Auditor checks the loads of one engine, and remembers enough of their tables to check
// rules that come later. It is for the engine's writer, but where a method says otherwise. The zero
// Auditor is ready to use.
type Auditor struct {
	tables    map[string][]*table // by predicate; the latest of each source
	documents map[string]bool     // the sources that were JSON
	recalled  map[string]string   // by source, what a database last said of it

	graph *graph // of the rules at the last check

	passed  sync.Map      // the shapes of queries
	passing atomic.Uint32 // counts them, so that they can be dropped before they are too many
}

// A Report is the result of [Auditor.Check].
type Report struct {
	Faults, Warnings []Finding

	tables    []*table
	documents []string
	replaced  []string // the files, whose earlier tables are done with

	byConstants bool // a query's constants meet values of other kinds, so others in their place might be refused
}

// Check checks a transaction that has read inputs, perhaps added rules, and has settled. It returns
// nil if there is nothing to check. Its report is incomplete if ctx has ended.
func (a *Auditor) Check(ctx context.Context, base *belief.Base, inputs []Input, newRules bool) *Report {
	p := &pass{ctx: ctx, base: base, earlier: a, newRules: newRules, sources: map[string]bool{}, spelt: map[column]bool{}}
	worthwhile, rows := newRules, 0
	for i := range inputs {
		in := &inputs[i]
		rows, p.sources[in.Name], p.tables = rows+in.Rows, true, append(p.tables, in.tables()...)
		if in.isDocument() {
			p.documents = append(p.documents, in.Name)
		}
		if in.IsFile {
			rows, p.hasFile, p.replaced = rows+tuning.AuditedPerFile, true, append(p.replaced, in.Name)
		}
		worthwhile = worthwhile || in.IsFile || input.FormatNamed(in.Format).Shape != input.Forms || len(in.Repeats) > 0
	}
	if !worthwhile || !p.knowsData() {
		return nil
	}
	if a.graph == nil || a.graph.base != base || a.graph.version != base.RulesVersion() {
		a.graph = newGraph(base)
	}
	p.graph, p.told = a.graph, newColumns(a.graph, base.Interned, rows)
	findRepeats(p.tables)
	return p.run(p.checkSchema, p.checkHeaders, p.checkArity, p.checkHeader, p.checkOrder, p.checkSpellings, p.checkTotal, p.checkRepeats)
}

// Copy returns an auditor that remembers the same inputs, and shares nothing that changes.
func (a *Auditor) Copy() *Auditor {
	c := &Auditor{tables: maps.Clone(a.tables), documents: maps.Clone(a.documents), recalled: maps.Clone(a.recalled)}
	for predicate, tables := range c.tables {
		c.tables[predicate] = slices.Clone(tables)
	}
	return c
}

// Keep remembers the inputs of a transaction that has committed.
func (a *Auditor) Keep(r *Report) {
	if a.tables == nil {
		a.tables, a.documents, a.recalled = map[string][]*table{}, map[string]bool{}, map[string]string{}
	}
	a.passed.Clear()
	for _, source := range r.replaced {
		a.dropTables(func(t *table) bool { return t.source == source })
		delete(a.documents, source)
		delete(a.recalled, source)
	}
	for _, source := range r.documents { // what an earlier one repeated goes, as a table's does with the next
		a.dropTables(func(t *table) bool { return t.source == source && t.isAttribute() })
		a.documents[source] = true
	}
	for _, t := range r.tables {
		t.fresh, t.Rows, t.Floats = false, nil, nil
		delete(a.recalled, t.source)
		others := slices.DeleteFunc(a.tables[t.predicate], func(old *table) bool { return old.source == t.source })
		a.tables[t.predicate] = append(others, t)
	}
}

func (a *Auditor) dropTables(stale func(*table) bool) {
	for predicate, tables := range a.tables {
		a.tables[predicate] = slices.DeleteFunc(tables, stale)
	}
}

// tables returns the input's table, or one for each attribute under which an entity repeats a value.
func (in *Input) tables() (tables []*table) {
	if in.Evidence != nil {
		return []*table{{Evidence: *in.Evidence, source: in.Name, predicate: in.Predicate, format: in.Format, header: in.Header, rows: in.Rows, fresh: true}}
	}
	for _, r := range in.Repeats {
		at := Place{in.Name, r.Pos}
		tables = append(tables, &table{Evidence: input.Evidence{Arity: 2}, source: in.Name, predicate: r.Attribute, fresh: true, repeat: &repetition{at, at, r.Value}})
	}
	return tables
}

func (in *Input) isDocument() bool { return input.FormatNamed(in.Format).Shape == input.Document }
