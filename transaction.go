package tms

import (
	"context"
	"fmt"

	"github.com/tms/tms/internal/audit"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/rule"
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

	audited []audit.Input // that it has read, to be checked against the rules

	// held, unless nil, says that the caller has the lock, and takes what is due to subscribers.
	held func(version uint64, updates []delivery)

	// begun runs before the first form, and may apply forms of its own.
	begun func(t *txn) error
	// applying sees the checked forms in order. Those of facts are valid only during the call.
	applying func(source string, forms []rule.Form) error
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
	depth     int // of the profiler's spans
	committed bool
}

func (k *base) transact(ctx context.Context, p plan, edits []Edit) (Outcome, error) {
	if k.store != nil && !p.discard {
		return k.store.transact(ctx, p, edits)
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
		if edit.input != nil {
			l.intake.startEdits(k, edits)
			err = l.read(ctx, []Input{*edit.input}, edit.retract)
		} else if len(l.faults) == 0 {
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
	id, err := t.engine.Source(source)
	if err != nil {
		return inputError(source, err)
	}
	if t.applying != nil {
		if err := t.applying(source, forms); err != nil {
			return err
		}
	}
	t.engine.Profiler().EnterStage(profile.Interning)
	err = apply(id)
	if t.engine.Profiler().Leave(); err != nil {
		return t.engineError(err)
	}
	return nil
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
	if !t.stored {
		if err := t.refuseMisses(t.functions.Misses(t.engine, t.engine.Added())); err != nil {
			return Outcome{}, err
		}
	}
	warnings, err := t.warnings()
	if err != nil {
		return Outcome{}, err
	}
	out := Outcome{Version: t.version + 1, Warnings: warnings}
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
		k.engine.Profiler().Unwind(t.depth)
	}
	*t = txn{}
}

// TransactWithUndo is [Engine.Transact], and also returns the edit that gives each premise
// that it touched back its strength and its source line, or takes it away again.
func (e *Engine) TransactWithUndo(ctx context.Context, edits ...Edit) (Outcome, Edit, error) {
	u := undoLog{base: e.base, seen: map[string]bool{}, undo: Edit{checkedBy: e.base.config}}
	out, err := e.base.transact(ctx, plan{changes: true, applying: u.note, settled: u.compare}, edits)
	if err != nil {
		return Outcome{}, Edit{}, err
	}
	return out, u.undo, nil
}

type undoLog struct {
	*base
	seen    map[string]bool
	touched []touch
	undo    Edit
}

// A touch is a premise that a transaction names, and how it stood before.
type touch struct {
	form    rule.Form
	was     settle.Told
	wasTold bool
}

func (u *undoLog) note(_ string, forms []rule.Form) error {
	for _, f := range forms {
		var key string
		if f.Kind == rule.Fact {
			key = fmt.Sprint(f.Denied, f.Atom)
		} else {
			key = f.Rule.Key
		}
		if !u.seen[key] {
			was, told := u.engine.Premise(&f)
			u.seen[key], u.touched = true, append(u.touched, touch{kept(f), was, told})
		}
	}
	return nil
}

func (u *undoLog) compare(*txn, *Outcome) error {
	for _, t := range u.touched {
		if is, told := u.engine.Premise(&t.form); told {
			is.Form.Retract = true
			u.add(is)
		}
		if t.wasTold {
			u.add(t.was)
		}
	}
	return nil
}

func (u *undoLog) add(t settle.Told) {
	u.undo.parts = append(u.undo.parts, part{u.engine.SourceName(t.Source), []rule.Form{t.Form}})
}
