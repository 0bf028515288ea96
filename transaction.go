package tms

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// Transact applies edits, in order, as one transaction, and returns what it changed.
// On an error, which is a [*RefusalError], a [*StopError] or [ErrReadOpen], the engine
// is as it was.
func (e *Engine) Transact(ctx context.Context, edits ...Edit) (Outcome, error) {
	return e.base.transact(ctx, plan{changes: true}, edits)
}

// Apply is [Engine.Transact] without [Outcome.Changes], and without their cost.
func (e *Engine) Apply(ctx context.Context, edits ...Edit) (Outcome, error) {
	return e.base.transact(ctx, plan{}, edits)
}

// A plan says what a transaction is to do beyond the usual. Its functions may be nil.
// They run with the engine locked, and an error from one rolls the transaction back.
type plan struct {
	changes bool // list what changed
	discard bool // roll back even if all goes well, and tell no subscriber
	stored  bool // its premises are in a database already, so it is too late to suspect their spelling
	final   bool // nothing is to be told after it, so any near miss refuses it

	noted    *ledger.Undo   // unless nil, is to note how each premise stood
	reloaded []SourceChange // for its outcome
	audited  []audit.Input  // that it has read, to be checked against the rules

	// held, unless nil, says that the caller has the lock, and takes what is due to subscribers.
	held func(version uint64, updates []delivery)

	// begun runs before the first form, and may apply forms of its own.
	begun func(t *txn) error
	// settled is the last step that can fail. It can read the new state through t.view.
	settled func(t *txn, out *Outcome) error
}

// A txn is a transaction in progress, which has the engine to itself:
//
//	t, err := k.begin(ctx, plan)
//	defer t.end()   // rolls back what finish has not committed; call it once
//	t.apply(source, forms)
//	t.finish()
type txn struct {
	*base
	plan
	ctx       context.Context
	depth     int       // of the profiler's spans
	unmatched []Warning // of patterns
	committed bool
}

func (k *base) transact(ctx context.Context, p plan, edits []Edit) (Outcome, error) {
	if slices.ContainsFunc(edits, func(e Edit) bool { return e.forgotten != nil }) && p.discard {
		return Outcome{}, refusef("a what-if cannot forget a source; retract its premises")
	}
	if p.final = slices.ContainsFunc(edits, func(e Edit) bool { return e.final }); p.final && !p.discard {
		return Outcome{}, refusef("RefuseNearMisses is for a what-if; after a transaction, call NearMisses")
	}
	if !p.discard && (k.store != nil || slices.ContainsFunc(edits, k.concernsSource)) {
		return k.record(ctx, p, edits)
	}
	// What is in memory is checked first, while others can still use the engine.
	var found faults
	checked := make([][]part, len(edits))
	for i := range edits {
		var err error
		if checked[i], err = k.checkEdit(ctx, &edits[i], &found); err != nil {
			return Outcome{}, err
		}
	}
	t, err := k.begin(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	defer t.end()
	l := loader{base: k, txn: t, faults: found}
	for i, edit := range edits {
		switch {
		case edit.input != nil:
			l.intake.startEdits(k, edits)
			err = l.read(ctx, []Input{*edit.input}, edit.retract)
		case edit.undo != nil && len(l.faults) == 0:
			err = k.ledger.Revert(edit.undo, func() error { return t.applyParts(checked[i]) })
		case len(l.faults) == 0:
			err = t.applyParts(checked[i])
		}
		if err != nil {
			return Outcome{}, err
		}
	}
	if err := l.faults.err(); err != nil {
		return Outcome{}, err
	}
	t.audited = append(t.audited, l.intake.take()...)
	return l.annotate(t.finish())
}

func (k *base) begin(ctx context.Context, p plan) (_ *txn, err error) {
	if ctx.Err() != nil {
		return nil, cancelled(ctx)
	}
	if p.held == nil {
		if err := k.lock.exclude(ctx, k.MaxReadWait); err != nil {
			return nil, err
		}
	}
	t, begun := &k.txn, false
	*t = txn{base: k, plan: p, ctx: ctx, depth: k.engine.Profiler().Depth()}
	defer func() {
		if !begun {
			t.end()
		}
	}()
	if k.lost != nil {
		return nil, k.lost
	}
	if p.changes || k.feed.wanted() {
		if err := k.engine.TrackDoubt(ctx); err != nil {
			return nil, k.engineError(err)
		}
	}
	if k.engine.Begin(ctx); p.begun != nil {
		if err := p.begun(t); err != nil {
			return nil, err
		}
	}
	begun = true
	return t, nil
}

// apply applies checked forms, none of them a settle, to the premises.
func (t *txn) apply(source string, forms []rule.Form) error {
	if len(forms) == 0 {
		return nil
	}
	return t.edit(source, forms, func(id relation.SourceID) error { return t.engine.Apply(id, forms) })
}

// applyRun is apply for forms that are packed already.
func (t *txn) applyRun(source string, run settle.Run) error {
	return t.edit(source, run.Forms(), func(id relation.SourceID) error { return t.engine.ApplyRun(id, run) })
}

func (t *txn) edit(source string, forms []rule.Form, apply func(relation.SourceID) error) error {
	for i := range forms {
		if forms[i].Kind == rule.Pattern {
			return t.applyPatterns(source, forms)
		}
	}
	id, err := t.source(source, forms)
	if err != nil {
		return err
	}
	t.engine.Profiler().EnterStage(profile.Interning)
	err = apply(id)
	if t.engine.Profiler().Leave(); err != nil {
		return t.engineError(err)
	}
	return nil
}

// source returns the number of a source that is about to edit the premises of some forms.
func (t *txn) source(name string, forms []rule.Form) (relation.SourceID, error) {
	id, err := t.engine.Source(name)
	if err != nil {
		return 0, inputError(name, err)
	}
	if t.ledger.Touch(id); t.noted != nil {
		t.ledger.Note(t.noted, forms)
	}
	return id, nil
}

func (t *txn) applyParts(parts []part) error {
	for _, p := range parts {
		if err := t.apply(p.source, p.forms); err != nil {
			return err
		}
	}
	return nil
}

// finish settles the transaction and, unless the plan says otherwise, commits it.
func (t *txn) finish() (Outcome, error) {
	if err := t.engine.Settle(); err != nil {
		return Outcome{}, t.engineError(err)
	}
	if err := t.vetNames(); err != nil {
		return Outcome{}, err
	}
	warnings, err := t.warnings()
	if err != nil {
		return Outcome{}, err
	}
	out := Outcome{Version: t.version + 1, Sources: t.reloaded, Warnings: warnings}
	report, err := t.audit(&out)
	if err != nil {
		return Outcome{}, err
	}
	if t.changes {
		if out.Changes, out.Omitted, err = t.listChanges(); err != nil {
			return Outcome{}, err
		}
	}
	var updates []delivery
	if !t.discard && t.feed.wanted() {
		if updates, err = t.collectUpdates(); err != nil {
			return Outcome{}, err
		}
	}
	if t.settled != nil {
		amended := out // keeps out off the heap when there is no such step
		if err := t.settled(t, &amended); err != nil {
			return Outcome{}, err
		}
		out = amended
	}
	if !t.discard {
		t.engine.Commit()
		t.ledger.Commit(int64(out.Version))
		t.remember(report)
		t.committed, t.version = true, out.Version
		if t.held != nil {
			t.held(out.Version, updates)
		} else {
			t.feed.deliver(out.Version, updates)
		}
	}
	return out, nil
}

// view reads the engine from inside the transaction: before any form is applied, or once
// it has settled. It is for this goroutine, and not for use after the transaction.
func (t *txn) view() View { return View{base: t.base, pin: t.lock.PinWriter()} }

func (t *txn) end() {
	k := t.base
	if t.held == nil {
		defer k.lock.admit()
	}
	if !t.committed {
		k.engine.Rollback()
		k.ledger.Rollback()
		k.engine.Profiler().Unwind(t.depth)
	}
	*t = txn{}
}
