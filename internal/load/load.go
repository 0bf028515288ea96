package load

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/settle"
)

// A Target is a base to load into.
type Target struct {
	*kb.Base
	Store *durable.Store // nil unless it has a database
}

func (to Target) view() kb.View { return kb.View{Base: to.Base} }

// An Edit is part of a transaction: an input, some checked forms, or sources to forget.
type Edit struct {
	Input   *Input
	Retract bool   // the input's forms, or those of Text
	Context string // of Text

	Parts []kb.Part
	Text  string       // that the parts were read from, if any; it may have schemas for an earlier input
	Undo  *ledger.Undo // that the parts belong to, if any

	Forgotten []string
}

// Transact makes one transaction of edits. If faults have been found already, it only looks for more.
func (to Target) Transact(ctx context.Context, p kb.Plan, edits []Edit, found fault.List) (kb.Outcome, error) {
	reads, recorded := false, to.Store != nil
	for i := range edits {
		e := &edits[i]
		if e.Input != nil {
			reads, p = true, planFor(p, *e.Input)
		}
		recorded = recorded || e.Forgotten != nil || e.Input != nil && !e.Retract && isWhole(to.claim(e.Input))
	}
	switch {
	case recorded && p.In == nil: // it goes to a database, or depends on what its sources have told before
		return to.record(ctx, p, edits, found)
	case !reads && len(found) == 0: // the usual small transaction is spared a loader
		return to.Base.Transact(ctx, p, func(t *kb.Txn) (err error) {
			for i := 0; i < len(edits) && err == nil; i++ {
				err = edits[i].apply(t)
			}
			return err
		})
	}
	l := loader{Target: to, ctx: ctx, faults: found}
	return l.transact(p, func(t *kb.Txn) (err error) {
		for i := 0; i < len(edits) && err == nil; i++ {
			if e := &edits[i]; e.Input != nil {
				if err = l.startEdits(edits); err == nil {
					err = l.drain(l.streamInto([]Input{*e.Input}, e.Retract, true), &l)
				}
			} else if len(l.faults) == 0 {
				err = e.apply(t)
			}
		}
		return err
	})
}

func (e *Edit) apply(t *kb.Txn) error {
	if e.Undo != nil {
		return t.Ledger.Revert(e.Undo, func() error { return t.ApplyParts(e.Parts) })
	}
	return t.ApplyParts(e.Parts)
}

// Load reads inputs as one stream, with a transaction for each (settle) and for the end. It calls
// after when each has committed. It returns the sum of their outcomes, with
// their count as its Number, even with an error.
func (to Target) Load(ctx context.Context, p kb.Plan, inputs []Input, after func(kb.Outcome) error) (kb.Outcome, error) {
	first := loader{Target: to, ctx: ctx, plan: planFor(p, inputs...), after: after, splits: true}
	r := &recorder{loader: first}
	out, err := r.loadAll(inputs)
	if !r.gaveWay {
		return out, err
	}
	first.plan.Apart, first.plan.Large = true, true
	return (&recorder{loader: first}).loadAll(inputs)
}

func (r *recorder) loadAll(inputs []Input) (_ kb.Outcome, err error) {
	l, to, ctx := &r.loader, r.Target, r.ctx
	defer l.end()
	r.claims = seq.Map(inputs, func(in Input) premise.Input { return to.claim(&in) })
	if l.intake.last, err = to.lastLoads(ctx, r.claims); err != nil {
		return kb.Outcome{}, err
	}
	l.intake.start(to.Schemas.Load(), inputs)
	if err = l.startContexts(); err != nil {
		return kb.Outcome{}, err
	}
	if to.Store != nil || !areNewFiles(r.claims, l.intake.last) {
		err = r.load(inputs)
	} else {
		err = l.load(inputs, r.claims)
	}
	if l.failing {
		l.total.Warnings = append(l.total.Warnings, fault.FailureWarning)
	}
	return l.total, err
}

// Replace makes the premises of a base with no store those that inputs leave, in one transaction.
func (to Target) Replace(ctx context.Context, p kb.Plan, inputs []Input) (kb.Outcome, error) {
	l := loader{Target: to, ctx: ctx}
	p.Large = true // it costs a pass over the premises
	return l.transact(planFor(p, inputs...), func(t *kb.Txn) error {
		replacement, edits := t.Ledger.Replace(), []rule.Form(nil)
		t.Engine.Beliefs.Premises.Layouts.DropFrom(func(relation.SourceID) bool { return true })
		err := l.drainAlone(inputs, func(source string, run settle.Run) error {
			forms := run.Forms()
			id, err := t.Source(source, nil)
			for i := 0; i < len(forms) && err == nil; i++ {
				edits = replacement.Take(edits, id, &forms[i])
				// A pattern must not meet a later fact that has been moved into its place already.
				if i+1 == len(forms) || forms[i].Kind == rule.Pattern {
					err, edits = t.Apply(source, edits), edits[:0]
				}
			}
			for l := range run.Layouts {
				t.Engine.LayOut(id, &forms[l.Index], l.Layout)
			}
			return err
		})
		if err != nil {
			return err
		}
		for told := range replacement.Unnamed {
			if err := t.Apply(t.Engine.SourceName(told.Source), []rule.Form{told.Form}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Compile makes one transaction of inputs in an empty base, and returns their forms for other bases to start from.
func Compile(ctx context.Context, k *kb.Base, inputs []Input) (parts []kb.Part, _ kb.Outcome, _ error) {
	l := loader{Target: Target{Base: k}, ctx: ctx}
	err := l.drainAlone(inputs, func(source string, run settle.Run) error {
		forms := slices.Clone(run.Forms())
		for i := range forms {
			if f := &forms[i]; f.Rule == nil {
				f.Atom = new(f.Atom.Clone())
			}
		}
		parts = append(parts, kb.Part{Source: source, Forms: forms})
		return nil
	})
	if err != nil {
		return nil, kb.Outcome{}, err
	}
	out, err := l.annotate(k.Transact(ctx, kb.Plan{Audited: l.intake.take()}, func(t *kb.Txn) error { return t.ApplyParts(parts) }))
	return parts, out, err
}
