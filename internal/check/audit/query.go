package audit

// A query is checked as a new rule would be, at about the cost of a load's checks. A service asks
// the same few queries with other constants, so one that has passed is remembered by its shape,
// until the rules change or another input is read.

import (
	"context"
	"slices"
	"sync"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/settle"
)

// CheckQuery checks what has been loaded against a query. It may return nil if there is no fault. Readers may call it.
func (a *Auditor) CheckQuery(ctx context.Context, e *settle.Engine, query *rule.Rule) *Report {
	key := shape{string(a.appendShape(nil, &query.Source)), e.Program.Version()}
	if a.passed.has(key) {
		return nil
	}
	exact := shape{query.Source.String(), key.version}
	if a.passed.has(exact) {
		return nil
	}
	report := a.checkQuery(ctx, e, query)
	switch {
	case ctx.Err() != nil, report != nil && len(report.Faults) > 0:
	case report != nil && report.byConstants:
		a.passed.add(exact)
	default:
		a.passed.add(key)
	}
	return report
}

func (a *Auditor) checkQuery(ctx context.Context, e *settle.Engine, query *rule.Rule) *Report {
	own := &Auditor{tables: a.tables, documents: a.documents}
	p := &pass{Auditor: own, ctx: ctx, e: e, newRules: true, hasFile: true, rows: sampleOfAFile, query: &chain.Premise{Form: query}}
	if !p.knowsData() {
		return nil
	}
	own.graph = newGraph(e.Program)
	own.graph.addWritten(p.query)
	p.values = e.Program.Values.Overlay()
	for _, joins := range own.graph.joins {
		for _, j := range joins {
			for _, k := range j.constants {
				p.values.Intern(k.value)
			}
		}
	}
	return p.run(p.checkArity, p.checkHeader, p.checkOrder, p.checkTotal, p.checkRepeats)
}

// A shape is a query perhaps with only the kinds of its constants, and the version of the rules.
type shape struct {
	text    string
	version uint64
}

func (a *Auditor) appendShape(dst []byte, v *edn.Value) []byte {
	switch {
	case v.Kind == edn.List && len(v.Items) > 0:
		dst = edn.AppendValue(append(dst, '('), &v.Items[0])
		for i := range v.Items[1:] {
			dst = a.appendShape(append(dst, ' '), &v.Items[1+i])
		}
		return append(dst, ')')
	case len(v.Items) > 0, v.Kind == edn.Symbol && (v.Text == "_" || v.Text[0] == '?'), a.isHeading(schema.Spelling(v)):
		return edn.AppendValue(dst, v)
	}
	return append(dst, 0, byte(v.Kind))
}

// isHeading reports whether a text is that of a cell which was taken for a header or a title.
func (a *Auditor) isHeading(text string) bool {
	for _, tables := range a.tables {
		for _, t := range tables {
			if slices.ContainsFunc(t.Guessed, func(c input.Cell) bool { return c.Text == text }) {
				return true
			}
		}
	}
	return false
}

// shapes is a set of bounded size, for any goroutines.
type shapes struct {
	mu  sync.RWMutex
	set map[shape]bool
}

func (s *shapes) has(key shape) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.set[key]
}

func (s *shapes) add(key shape) {
	const most, longest = 1 << 12, 1 << 12
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.set == nil || len(s.set) == most {
		s.set = map[shape]bool{}
	}
	if len(key.text) <= longest {
		s.set[key] = true
	}
}

func (s *shapes) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.set = nil
}
