package audit

// A query is checked as a new rule would be, at about the cost of a load's checks. A service asks
// the same few queries with other constants, so one that has passed is remembered by its shape,
// until the rules change or another input is read.

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/tuning"
)

// CheckQuery checks what has been loaded against a query. It may return nil if there is no fault. Readers may call it.
func (a *Auditor) CheckQuery(ctx context.Context, base *belief.Base, query *rule.Rule) *Report {
	key := shape{string(a.appendShape(nil, &query.Source)), base.RulesVersion()}
	if _, ok := a.passed.Load(key); ok {
		return nil
	}
	exact := shape{query.Source.String(), key.version}
	if _, ok := a.passed.Load(exact); ok {
		return nil
	}
	p := &pass{ctx: ctx, base: base, earlier: a, newRules: true, hasFile: true}
	if p.knowsData() {
		p.checkQuery(query)
	}
	if p.byConstants {
		key = exact
	}
	const most, longest = 1 << 12, 1 << 12
	if ctx.Err() == nil && len(p.Faults) == 0 && len(key.text) <= longest {
		if a.passing.Add(1)%most == 0 {
			a.passed.Clear()
		}
		a.passed.Store(key, nil)
	}
	return &p.Report
}

func (p *pass) checkQuery(query *rule.Rule) {
	p.graph = newGraph(p.base)
	p.graph.query = &belief.Premise{Form: query}
	p.graph.addWritten(p.graph.query)
	p.told = newColumns(p.graph, p.base.Interned.Overlay(), tuning.AuditedPerFile)
	for _, joins := range p.graph.joins {
		for _, j := range joins {
			for _, k := range j.constants {
				p.told.values.Intern(k.value)
			}
		}
	}
	p.run(p.checkArity, p.checkHeader, p.checkOrder, p.checkTotal, p.checkRepeats)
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
