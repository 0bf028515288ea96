package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/seq"
)

// A pass is one run of the checks, for a load or a query.
type pass struct {
	Report
	ctx     context.Context
	base    *belief.Base
	earlier *Auditor // only read
	graph   *graph
	told    *columns

	sources  map[string]bool // of the load
	hasFile  bool
	newRules bool            // so what was loaded earlier is checked again
	spelt    map[column]bool // the columns whose floats have been checked
}

const maxFaults = 20

// run makes some checks of each table, and then those of joins. A table that is misread in one
// way may seem to be in others, so each check waits for those before it.
func (p *pass) run(checks ...func(*table)) *Report {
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
	checkJoins(p)
	return &p.Report
}

// toCheck returns the tables of this load and, if there are new rules, the earlier ones that still have a fact told.
func (p *pass) toCheck() []*table {
	tables := slices.Clip(p.tables)
	if !p.newRules {
		return tables
	}
	for _, name := range slices.Sorted(maps.Keys(p.earlier.tables)) {
		standing := p.told.sourcesOf(name)
		for _, t := range p.earlier.tables[name] {
			if standing[t.source] && p.tableOf(name, t.source) == t && !slices.Contains(p.replaced, t.source) {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

func (p *pass) knowsData() bool {
	return len(p.tables)+len(p.documents)+len(p.earlier.tables)+len(p.earlier.documents) > 0 || seq.Some(p.base.Premises.Sources, isDataName)
}

// isDataName reports whether a source has the name of a table or of JSON, which is all that a database of format version 1 kept of it.
func isDataName(source string) bool {
	return input.FormatOf(source, "").Shape != input.Forms
}

// tableOf returns the latest table of a predicate from a source, or nil.
func (p *pass) tableOf(predicate, source string) *table {
	for _, tables := range [][]*table{p.tables, p.earlier.tables[predicate]} {
		if i := slices.IndexFunc(tables, func(t *table) bool { return t.predicate == predicate && t.source == source }); i >= 0 {
			return tables[i]
		}
	}
	return nil
}

// isData reports whether a value came from a table or from JSON, whose author could not choose its kind.
func (p *pass) isData(s *side, o occurrence) bool {
	if s.rel == nil || s.denied {
		return false
	}
	source := o.place.Source
	if t := p.tableOf(s.name, source); t != nil && !t.isAttribute() {
		return true
	}
	return isDataName(source) || s.name[0] == ':' && (p.earlier.documents[source] || slices.Contains(p.documents, source))
}

func (p *pass) isLoaded(pr *belief.Premise) bool {
	return pr == p.graph.query || p.sources[p.base.Premises.SourceName(pr.Source)]
}

func (p *pass) refuse(at Place, format string, args ...any) {
	p.Faults = append(p.Faults, Finding{at, fmt.Sprintf(format, args...)})
}

func (p *pass) warn(at Place, format string, args ...any) {
	p.Warnings = append(p.Warnings, Finding{at, fmt.Sprintf(format, args...)})
}

// cite names a premise in a message, or some rule if it is nil.
func (p *pass) cite(pr *belief.Premise) string {
	switch pr {
	case nil:
		return "a rule"
	case p.graph.query:
		return "the query"
	}
	switch label := p.base.Premises.Label(pr); {
	case pr == p.base.Premises.Negation:
		return "a denial"
	case pr.Form == nil || label.Named:
		return label.Name
	case pr.IsNogood():
		return "the nogood at " + label.Name
	default:
		return "the rule at " + label.Name
	}
}
