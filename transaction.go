package tms

import (
	"context"

	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/premise/ledger"
)

// Transact applies edits, in order, as one transaction, and returns what it changed.
// On an error, which is a [*RefusalError] or a [*StopError], the engine is as it was.
func (e *Engine) Transact(ctx context.Context, edits ...Edit) (Outcome, error) {
	var o Outcome
	return o.complete(e.transact(ctx, e.listing(&o), edits))
}

// Apply is [Engine.Transact] without [Outcome.Changes], and without their cost.
func (e *Engine) Apply(ctx context.Context, edits ...Edit) (Outcome, error) {
	return new(Outcome).complete(e.transact(ctx, kb.Plan{}, edits))
}

// TransactWithUndo is [Engine.Transact], and also returns the edit that gives each premise
// that it touched back its strengths and its source lines, or takes it away again.
func (e *Engine) TransactWithUndo(ctx context.Context, edits ...Edit) (Outcome, Edit, error) {
	if e.store != nil {
		return Outcome{}, Edit{}, refusef("an engine from Open shares its premises, so it offers no undo; use Transact or Load")
	}
	o, undo := new(Outcome), load.Edit{Undo: new(ledger.Undo)}
	out, err := o.complete(e.transact(ctx, kb.Plan{Compare: true, Undo: undo.Undo, Settled: func(t *kb.Txn) error {
		undo.Parts = t.Undoing(undo.Undo)
		return e.listing(o).Settled(t)
	}}, edits))
	if err != nil {
		return Outcome{}, Edit{}, err
	}
	return out, Edit{edit: undo, undoes: e.base.Config}, nil
}

func (v View) target() load.Target { return load.Target{Base: v.base.Base, Store: v.store} }

// transact checks what is in memory first, while others can still use the engine.
func (v View) transact(ctx context.Context, p kb.Plan, edits []Edit) (out kb.Outcome, err error) {
	var found fault.List
	checked := make([]load.Edit, 0, 2)
	for i := range edits {
		edit := &edits[i]
		if edit.edit.Forgotten != nil && p.In != nil {
			return out, refusef("edits that are not kept cannot forget a source; retract its premises")
		} else if edit.final && p.In == nil {
			return out, refusef("RefuseNearMisses is for a what-if; after a transaction, call NearMisses")
		}
		p.Final, p.Wary, checked = p.Final || edit.final, p.Wary || edit.wary, append(checked, edit.edit)
	}
	for i := 0; i < len(edits) && err == nil; i++ {
		checked[i].Parts, err = edits[i].check(ctx, v.base.Config, &found)
	}
	if err == nil {
		out, err = v.target().Transact(ctx, p, checked, found)
	}
	return out, public(err)
}

// Replace makes the premises those that inputs leave, in one transaction, and returns the
// net change to belief. It costs the reading of the inputs, and a settle of what differs.
// An engine from [Open] refuses it; see [Input.As].
func (e *Engine) Replace(ctx context.Context, inputs ...Input) (Outcome, error) {
	if e.store != nil {
		return Outcome{}, refusef("an engine from Open shares its premises, so it cannot replace them all; use Transact or Load")
	}
	var o Outcome
	return o.complete(e.target().Replace(ctx, e.listing(&o), convert(inputs, Input.internal)))
}

// LoadOptions adjust [Engine.LoadWith]. The zero value works.
type LoadOptions struct {
	// After is called when a transaction has committed, and before the next begins. The
	// engine is not locked, so it may ask it anything. An error ends the load.
	After func(Outcome) error

	// Changes fills in [Outcome.Changes] for After.
	Changes bool
}

// Loaded says what a load did.
type Loaded struct {
	Transactions int            // those that committed
	Inputs       []InputSummary // of those that were read to their end
	Sources      []SourceChange // as in [Outcome]

	// Warnings has those of the inputs, the first hundred of the transactions'
	// retractions, and one more if failed matches stand at the end.
	Warnings []Warning
}

// Load reads inputs, in order, as one stream of forms. Each (settle) ends a transaction,
// and so does the end of the last input, unless no form has come since a (settle).
//
// An error is one of those of [Engine.Transact]. The transaction that it ends leaves
// nothing behind, the earlier ones stay, and the result says how far the load came.
func (e *Engine) Load(ctx context.Context, inputs ...Input) (Loaded, error) {
	return e.LoadWith(ctx, LoadOptions{}, inputs...)
}

// LoadWith is [Engine.Load] with options.
func (e *Engine) LoadWith(ctx context.Context, o LoadOptions, inputs ...Input) (Loaded, error) {
	listed, p := new(Outcome), kb.Plan{}
	if o.Changes && o.After != nil {
		p = e.listing(listed)
	}
	total, err := e.target().Load(ctx, p, convert(inputs, Input.internal), func(out kb.Outcome) error {
		if o.After == nil {
			return nil
		}
		whole, _ := listed.complete(out, nil)
		return o.After(whole)
	})
	all, _ := new(Outcome).complete(total, nil)
	return Loaded{int(all.Version), all.Inputs, all.Sources, all.Warnings}, public(err)
}
