package tms

import (
	"context"

	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// NearMisses returns the [LintUndefined] findings that are all but certain to be mistakes once
// every input is in: a rule, a nogood or one of the queries reads a predicate that nothing has
// told or concluded, and its name ends in a question mark or is nearly that of a predicate which
// no rule reads. A schema exempts a predicate. Unlike [View.Check], it reads no facts.
func (v View) NearMisses(ctx context.Context, queries ...*Query) (all []Finding, _ error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	forms := make([]*rule.Rule, len(queries))
	for i, q := range queries {
		forms[i] = q.form
	}
	for _, m := range nearmiss.Final(r.engine, r.runner, forms...) {
		all = append(all, v.base.missFinding(m))
	}
	return all, r.err()
}

// RefuseNearMisses returns an edit for [Engine.WhatIf] alone, which is then refused if there
// would be any [View.NearMisses] with its other edits.
func RefuseNearMisses() Edit { return Edit{final: true} }

// vetNames refuses a transaction that has settled, for the near misses that its plan looks for.
func (t *txn) vetNames() error {
	var misses []nearmiss.Miss
	if !t.stored {
		misses = t.functions.Misses(t.engine, t.engine.Rules.Added())
	}
	if len(misses) == 0 && t.final {
		r, err := t.view().borrow(t.ctx)
		if err != nil {
			return err
		}
		defer r.release()
		if misses = nearmiss.Final(r.engine, r.runner); r.err() != nil {
			return r.err()
		}
	}
	return t.refuseMisses(misses)
}

func (k *base) missFinding(m nearmiss.Miss) Finding {
	source := ""
	if m.Premise != nil {
		if source = k.engine.SourceName(m.Premise.Source); m.Pos.Line == 0 {
			m.Pos = edn.Pos{Line: m.Premise.Line, Column: m.Premise.Column}
		}
	}
	return Finding{Kind: LintUndefined, Position: position(source, m.Pos), Subject: m.Name, Message: m.Message, Advice: m.Advice}
}

// refuseMisses returns a [*RefusalError] if there are any.
func (k *base) refuseMisses(misses []nearmiss.Miss) error {
	var found faults
	for _, m := range misses {
		f := k.missFinding(m)
		found = append(found, Fault{Position: f.Position, Message: f.Message + "; " + f.Advice})
	}
	return found.err()
}
