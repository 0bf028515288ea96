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
package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/settle"
)

// An Input is a file or stream that a transaction has read to its end.
type Input struct {
	Name   string
	IsFile bool // and so no single edit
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

	graph   *graph
	program *chain.Program // that the graph is of,
	version uint64         // and when
	passes  int

	passed shapes // of queries
}

// A Report is the result of [Auditor.Check].
type Report struct {
	Faults, Warnings []Finding

	tables    []*table
	documents []string
	replaced  []string // the files, whose earlier tables are done with

	byConstants bool // a query's constants meet values of other kinds, so others in their place might be refused
}

// A pass is one run of the checks.
type pass struct {
	*Auditor
	Report
	ctx    context.Context
	e      *settle.Engine
	values *value.Table // the engine's, or an overlay with the constants of a query

	sources  map[string]bool // of the load
	rows     int             // that the load has read
	hasFile  bool
	newRules bool            // so what was loaded earlier is checked again
	query    *chain.Premise  // that stands for the load, or nil
	spelt    map[column]bool // the columns whose floats have been checked
	twins    map[twinning]map[value.ID][]int
}

// Check checks a transaction that has read inputs and has settled. Its report is incomplete if ctx has ended.
func (a *Auditor) Check(ctx context.Context, e *settle.Engine, inputs []Input) *Report {
	p := &pass{Auditor: a, ctx: ctx, e: e, values: e.Program.Values, newRules: len(e.Rules.Added()) > 0, sources: map[string]bool{}}
	worthwhile := p.newRules
	for i := range inputs {
		in := &inputs[i]
		if p.take(in); in.IsFile {
			p.rows, p.hasFile, p.replaced = p.rows+sampleOfAFile, true, append(p.replaced, in.Name)
		}
		p.rows, p.sources[in.Name] = p.rows+in.Rows, true
		worthwhile = worthwhile || in.IsFile || input.FormatNamed(in.Format).Shape != input.Forms || len(in.Repeats) > 0
	}
	if !worthwhile || !p.knowsData() {
		return nil
	}
	if a.program != e.Program || a.version != e.Program.Version() {
		a.graph, a.program, a.version = newGraph(e.Program), e.Program, e.Program.Version()
	}
	p.findRepeats()
	return p.run(p.checkSchema, p.checkHeaders, p.checkArity, p.checkHeader, p.checkOrder, p.checkSpellings, p.checkTotal, p.checkRepeats)
}

func (p *pass) knowsData() bool {
	return len(p.Report.tables)+len(p.Report.documents)+len(p.Auditor.tables)+len(p.Auditor.documents) > 0 || slices.ContainsFunc(p.e.Beliefs.Premises.Sources(), isDataName)
}

// run makes some checks of each table, and then that of kinds. A table that is misread in one
// way may seem to be in others, so each check waits for those before it.
func (p *pass) run(checks ...func(*table)) *Report {
	p.passes++
	tables := p.toCheck()
	for _, check := range checks {
		for _, t := range tables {
			if p.ctx.Err() == nil && len(p.Faults) < maxFaults {
				check(t)
			}
		}
		if len(p.Faults) > 0 {
			return &p.Report
		}
	}
	p.checkKinds()
	return &p.Report
}

const maxFaults = 20

// Keep remembers the inputs of a transaction that has committed.
func (a *Auditor) Keep(r *Report) {
	if a.tables == nil {
		a.tables, a.documents, a.recalled = map[string][]*table{}, map[string]bool{}, map[string]string{}
	}
	a.passed.clear()
	for _, source := range r.replaced {
		a.forget(source)
	}
	for _, source := range r.documents { // what an earlier one repeated goes, as a table's does with the next
		for predicate, tables := range a.tables {
			a.tables[predicate] = slices.DeleteFunc(tables, func(t *table) bool { return t.source == source && t.format == "" })
		}
	}
	for _, t := range r.tables {
		t.fresh, t.Rows, t.Floats = false, nil, nil
		delete(a.recalled, t.source)
		others := slices.DeleteFunc(a.tables[t.predicate], func(old *table) bool { return old.source == t.source })
		a.tables[t.predicate] = append(others, t)
	}
	for _, name := range r.documents {
		a.documents[name] = true
	}
}

// forget drops what is known of a source.
func (a *Auditor) forget(source string) {
	for predicate, tables := range a.tables {
		a.tables[predicate] = slices.DeleteFunc(tables, func(t *table) bool { return t.source == source })
	}
	delete(a.documents, source)
	delete(a.recalled, source)
}

func (p *pass) take(in *Input) {
	if in.isDocument() {
		p.Report.documents = append(p.Report.documents, in.Name)
	}
	if in.Evidence != nil {
		p.Report.tables = append(p.Report.tables, &table{
			Evidence: *in.Evidence, source: in.Name, predicate: in.Predicate, format: in.Format, header: in.Header, rows: in.Rows, fresh: true,
		})
	}
	for _, r := range in.Repeats {
		at := Place{in.Name, r.Pos}
		p.Report.tables = append(p.Report.tables, &table{
			Evidence: input.Evidence{Arity: 2}, source: in.Name, predicate: r.Attribute, fresh: true, repeat: &repetition{at, at, r.Value},
		})
	}
}

func (in *Input) isDocument() bool { return input.FormatNamed(in.Format).Shape == input.Document }

// isDataName reports whether a source has the name of a table or of JSON, which is all that a database of format version 1 kept of it.
func isDataName(source string) bool {
	return input.FormatOf(source, "").Shape != input.Forms
}

// toCheck returns the tables of this load and, if there are new rules, the earlier ones that still have a fact told.
func (p *pass) toCheck() []*table {
	tables := slices.Clip(p.Report.tables)
	if !p.newRules {
		return tables
	}
	for _, name := range slices.Sorted(maps.Keys(p.Auditor.tables)) {
		standing := p.sourcesOf(name)
		for _, t := range p.Auditor.tables[name] {
			if standing[t.source] && p.tableOf(name, t.source) == t && !slices.Contains(p.replaced, t.source) {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

// sourcesOf returns the sources that tell a fact of a predicate.
func (p *pass) sourcesOf(name string) map[string]bool {
	sources, last := map[string]bool{}, relation.SourceID(relation.MaxSources)
	pred := predicateOf(p.e.Program, name)
	if pred == nil {
		return nil
	}
	for _, rel := range pred.Relations {
		for row := range rel.Premises() {
			if source := rel.Told(row).Source(); source != last {
				sources[p.e.SourceName(source)], last = true, source
			}
		}
	}
	return sources
}

// tableOf returns the latest table of a predicate from a source, or nil.
func (p *pass) tableOf(predicate, source string) *table {
	for _, tables := range [][]*table{p.Report.tables, p.Auditor.tables[predicate]} {
		for _, t := range tables {
			if t.predicate == predicate && t.source == source {
				return t
			}
		}
	}
	return nil
}

// rowAt returns the fact of a table's relation that is still told at a place.
func (p *pass) rowAt(t *table, at Place) (*chain.Relation, relation.Row, bool) {
	if rel := relationOf(p.e.Program, t.signature()); rel != nil {
		for row := range rel.Premises() {
			if told := rel.Told(row); told.Line() == at.Line && p.e.SourceName(told.Source()) == at.Source {
				return rel, row, true
			}
		}
	}
	return nil, 0, false
}

func predicateOf(p *chain.Program, printed string) *chain.Predicate {
	name := edn.Value{Kind: edn.Symbol, Text: printed}
	if printed[0] == ':' {
		name.Kind = edn.Keyword
	}
	return p.FindPredicate(p.Values.Lookup(&name))
}

func relationOf(p *chain.Program, s signature) *chain.Relation {
	if pred := predicateOf(p, s.name); pred != nil {
		return pred.Relation(s.arity, s.denied)
	}
	return nil
}

func (p *pass) refuse(at Place, format string, args ...any) {
	p.Faults = append(p.Faults, Finding{at, fmt.Sprintf(format, args...)})
}

func (p *pass) warn(at Place, format string, args ...any) {
	p.Warnings = append(p.Warnings, Finding{at, fmt.Sprintf(format, args...)})
}

// cite names a premise in a message, or some rule if it is nil.
func (p *pass) cite(pr *chain.Premise) string {
	switch pr {
	case nil:
		return "a rule"
	case p.query:
		return "the query"
	}
	switch label := p.e.Beliefs.Premises.Label(pr); {
	case pr == p.e.Program.Negation:
		return "a denial"
	case pr.Form == nil || label.Named:
		return label.Name
	case pr.IsNogood():
		return "the nogood at " + label.Name
	default:
		return "the rule at " + label.Name
	}
}
