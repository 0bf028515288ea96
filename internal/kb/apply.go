package kb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A Part is checked forms of one source.
type Part struct {
	Source string
	Forms  []rule.Form
}

// ApplyParts applies each part in turn.
func (t *Txn) ApplyParts(parts []Part) error {
	for _, p := range parts {
		if err := t.Apply(p.Source, p.Forms); err != nil {
			return err
		}
	}
	return nil
}

// Apply applies checked forms, none of them a settle, to the premises.
func (t *Txn) Apply(source string, forms []rule.Form) error {
	if len(forms) == 0 {
		return nil
	}
	return t.edit(source, forms, func(id relation.SourceID) error { return t.Engine.Apply(id, forms) })
}

// ApplyRun is [Txn.Apply] for forms that are packed already.
func (t *Txn) ApplyRun(source string, run settle.Run) error {
	return t.edit(source, run.Forms(), func(id relation.SourceID) error { return t.Engine.ApplyRun(id, run) })
}

func (t *Txn) edit(source string, forms []rule.Form, apply func(relation.SourceID) error) error {
	if err := t.refuseNesting(source, forms); err != nil {
		return err
	}
	for i := range forms {
		if forms[i].Kind == rule.Pattern {
			return t.applyPatterns(source, forms)
		}
		t.editsRoot = t.editsRoot || forms[i].Kind != rule.Contextual
	}
	id, err := t.Source(source, forms)
	if err != nil {
		return err
	}
	t.Engine.Profiler().EnterStage(profile.Interning)
	err = apply(id)
	t.Engine.Profiler().Leave()
	return t.placed(err)
}

// Source returns the number of a source that is about to edit the premises of some forms.
func (t *Txn) Source(name string, forms []rule.Form) (relation.SourceID, error) {
	id, err := t.Engine.Source(name)
	if err != nil {
		return 0, fault.In(name, err)
	}
	t.Ledger.Touch(id)
	if t.Undo != nil {
		t.Ledger.Note(t.Undo, forms)
	}
	return id, nil
}

// applyPatterns is [Txn.Apply] for forms that include retractions by pattern.
func (t *Txn) applyPatterns(source string, forms []rule.Form) error {
	id, err := t.Source(source, nil)
	if err != nil {
		return err
	}
	apply := func(forms []rule.Form) error { return t.Apply(source, forms) }
	start := 0
	for i := range forms {
		if forms[i].Kind != rule.Pattern {
			continue
		}
		if err := apply(forms[start:i]); err != nil {
			return err
		}
		matched, err := t.Ledger.Expand(id, &forms[i], apply)
		if err != nil {
			return err
		}
		if !matched && len(t.Warnings) < fault.MaxWarnings {
			t.Warn(fault.NotTold, fault.At(source, forms[i].Pos),
				"no told fact matches "+string(premise.AppendForm(nil, &forms[i]))+", so retracting it changes nothing")
		}
		start = i + 1
	}
	return apply(forms[start:])
}

// Undoing returns the parts that put back what u has noted.
func (t *Txn) Undoing(u *ledger.Undo) (parts []Part) {
	for _, told := range t.Ledger.Close(u) {
		parts = append(parts, Part{t.Engine.SourceName(told.Source), []rule.Form{told.Form}})
	}
	return parts
}

// Replay applies changes that are as they were stored or worked out.
func (t *Txn) Replay(changes ...*premise.Change) error {
	for _, c := range changes {
		err := t.replayer.Read(c, t.base.Checking, t.replay)
		switch e, unread := errors.AsType[*premise.EditError](err); {
		case unread && errors.Is(e.Err, premise.ErrUnreadable):
			return &fault.StorageError{Err: journal.Damagedf("a premise from %s does not read as one form", fault.At(e.Input, e.Pos))}
		case unread:
			return &fault.StorageError{Err: fmt.Errorf("the premise from %s does not mean here what it meant when it was stored; "+
				"open the database from the program that wrote it, with the same functions (%w)", fault.At(e.Input, e.Pos), e.Err)}
		case err != nil:
			return err
		}
	}
	return nil
}

// replay applies forms. With reset, each becomes the only telling of its premise.
func (t *Txn) replay(source string, reset bool, forms []rule.Form) error {
	if !reset {
		return t.Apply(source, forms)
	}
	id, err := t.Source(source, forms)
	if err != nil {
		return err
	}
	var edits []rule.Form
	for i := range forms {
		edits = t.Ledger.Reset(edits, id, &forms[i])
	}
	return t.Apply(source, edits)
}

// A Write is a transaction as text, for a database or a ledger to work out against the sources that it has.
type Write struct {
	Plan
	Change    premise.Change
	AuditedAt []int // the index of each of Audited among the inputs of the change

	Layouts []settle.LaidOut // of the facts among its edits, in order; a database keeps none
}

// Resolved notes what a write has been worked out to do, before its effect is replayed.
func (t *Txn) Resolved(w *Write, r *premise.Result) {
	t.Sources, t.Audited = r.Differences[0], slices.Clone(w.Audited)
	for i := range t.Audited {
		t.Audited[i].Name = r.Labels[w.AuditedAt[i]] // which its facts cite
	}
}

// Submit carries out a write against the ledger.
func (k *Base) Submit(ctx context.Context, w *Write) (Outcome, error) {
	p := w.Plan
	p.Large = p.Large || k.isShared() // it costs a pass over the premises
	return k.Transact(ctx, p, func(t *Txn) error {
		result, err := t.Ledger.Update(ctx, &w.Change, int64(t.Version)+1)
		if err != nil && ctx.Err() != nil {
			return fault.Cancelled(ctx)
		} else if err != nil {
			return err
		}
		t.Resolved(w, &result)
		if err := t.Replay(result.Effect...); err != nil {
			return err
		}
		return t.layOut(w, result.Labels)
	})
}

// layOut gives the facts of a write their layouts, whether or not it has changed them. Its inputs have some labels.
func (t *Txn) layOut(w *Write, labels []string) error {
	reread := map[string]bool{}
	for i, in := range w.Change.Inputs {
		reread[labels[i]] = reread[labels[i]] || in.Mode == premise.Replaces
	}
	t.Engine.Beliefs.Premises.Layouts.DropFrom(func(id relation.SourceID) bool { return reread[t.Engine.SourceName(id)] })
	if len(w.Layouts) == 0 {
		return nil
	}
	layouts, done := w.Layouts, 0
	return t.replayer.Read(&w.Change, t.base.Checking, func(_ string, _ bool, forms []rule.Form) error {
		source, err := t.Engine.Source(labels[w.Change.Edits[done].Input])
		for ; err == nil && len(layouts) > 0 && layouts[0].Index < done+len(forms); layouts = layouts[1:] {
			t.Engine.LayOut(source, &forms[layouts[0].Index-done], layouts[0].Layout)
		}
		done += len(forms)
		return err
	})
}
