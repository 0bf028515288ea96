package tms

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/resolve"
)

// Transact applies edits, in order, as one transaction, and returns what it changed.
// On an error, which is a [*RefusalError], a [*StopError] or [ErrReadOpen], the engine
// is as it was.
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

func (e *Engine) target() load.Target { return load.Target{Base: e.base.Base, Store: e.store} }

// transact checks what is in memory first, while others can still use the engine.
func (e *Engine) transact(ctx context.Context, p kb.Plan, edits []Edit) (out kb.Outcome, err error) {
	var found fault.List
	checked := make([]load.Edit, 0, 2)
	for i := range edits {
		edit := &edits[i]
		if edit.edit.Forgotten != nil && p.Discard {
			return out, refusef("a what-if cannot forget a source; retract its premises")
		} else if edit.final && !p.Discard {
			return out, refusef("RefuseNearMisses is for a what-if; after a transaction, call NearMisses")
		}
		p.Final, p.Wary, checked = p.Final || edit.final, p.Wary || edit.wary, append(checked, edit.edit)
	}
	for i := 0; i < len(edits) && err == nil; i++ {
		checked[i].Parts, err = edits[i].check(ctx, e.base.Config, &found)
	}
	if err == nil {
		out, err = e.target().Transact(ctx, p, checked, found)
	}
	return out, public(err)
}

// WhatIf settles edits as one transaction, says what that changed and why, and rolls it
// back: afterwards every answer and explanation is as it was, and no subscriber has
// heard of it. It waits for other calls, and fails, as [Engine.Transact] does. Of the
// options it heeds Limit, which bounds each list, and Only.
func (v View) WhatIf(ctx context.Context, o explain.Options, edits ...Edit) (explain.Diff, []Warning, error) {
	e := &Engine{v}
	var diff explain.Diff
	out, err := e.transact(ctx, kb.Plan{Compare: true, Discard: true, Settled: func(t *kb.Txn) (err error) {
		diff, err = explaining(ctx, View{base: t.View()}, o, (*explainer.Explainer).Diff)
		return err
	}}, edits)
	return diff, convert(out.Warnings, warningOf), err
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

// DefaultResolveBudget is the time that [Engine.Resolve] searches for, unless told otherwise.
const DefaultResolveBudget = 10 * time.Second

// ResolveOptions configure [Engine.Resolve]. The zero value works.
type ResolveOptions struct {
	// Budget bounds the search for the smallest answer. When it runs out there is still
	// an answer, whereas the end of the context leaves none. Zero means
	// [DefaultResolveBudget], and a negative one means no search.
	Budget time.Duration
}

// A Resolution is what to give up so that no dilemma stands.
type Resolution struct {
	Choices []Choice // by round, and then as printed

	Dilemmas       int // that stand now
	Conflicts      int // that stand now; no choice is ever made between :monotonic sentences
	ConflictsAfter int // that would stand after the edits, which may open or shut a guard

	// OutOfTime says that the budget ran out. Fewer choices may then do, though no fewer
	// than AtLeast; forced ones may lack their mark; and another run may choose otherwise.
	OutOfTime bool
	AtLeast   int // the sum of a lower bound for each round; len(Choices) unless OutOfTime
}

// A Choice is a sentence to give up. It is a weakest member of a dilemma, and never :monotonic.
type Choice struct {
	Sentence Sentence
	Class    Class
	Position Position // of its premise, or else of a rule that concludes it
	Rule     string   // the name of that rule; empty if the sentence is told

	Round  int  // 1 for a dilemma that stands now, and n+1 for one that round n uncovers
	Forced bool // every smallest answer to its round has it

	// Edit is the form that gives it up: (retract S) if its premise is its one support,
	// and otherwise (nogood S), which defeats it and what is below it by genl.
	Edit string
}

// Edit returns the edits of all the choices, for [Engine.Transact] or [Engine.WhatIf].
func (r Resolution) Edit() Edit {
	return TellFrom(Text("resolution", strings.Join(convert(r.Choices, func(c Choice) string { return c.Edit + "\n" }), "")))
}

// Resolve proposes the fewest sentences to give up so that no dilemma stands, counting on
// what falls with them. It tries them as a what-if, and repeats for the dilemmas that this
// uncovers. Among answers of one size, it gives up what comes first as printed.
//
// It keeps nothing. It waits for other calls, and fails, as [Engine.Transact] does.
func (e View) Resolve(ctx context.Context, o ResolveOptions) (Resolution, error) {
	var found resolve.Resolution
	err := e.base.Alone(ctx, func(s *kb.State) (err error) {
		found, err = resolve.Run(ctx, s.Engine, cmp.Or(o.Budget, DefaultResolveBudget))
		return err
	})
	if err != nil {
		return Resolution{}, public(err)
	}
	r := Resolution{
		Choices:  make([]Choice, len(found.Choices)),
		Dilemmas: found.Before.Dilemmas, Conflicts: found.Before.Conflicts, ConflictsAfter: found.After.Conflicts,
		OutOfTime: found.Cut, AtLeast: found.AtLeast,
	}
	for i := range found.Choices {
		c, verb := &found.Choices[i], "(nogood "
		if c.Retract {
			verb = "(retract "
		}
		r.Choices[i] = Choice{
			Sentence: sentenceOf(c.Denied, &c.Atom), Class: c.Class, Position: Position{Source: c.Source, Line: c.Line}, Rule: c.By,
			Round: c.Round, Forced: c.Forced, Edit: verb + c.Text + ")",
		}
	}
	return r, nil
}
