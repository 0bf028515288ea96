package tms

import (
	"cmp"
	"context"
	"strings"
	"time"
)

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
	var text strings.Builder
	for _, c := range r.Choices {
		text.WriteString(c.Edit)
		text.WriteByte('\n')
	}
	return TellFrom(Text("resolution", text.String()))
}

// Resolve proposes the fewest sentences to give up so that no dilemma stands, counting on
// what falls with them. It tries them as a what-if, and repeats for the dilemmas that this
// uncovers. Among answers of one size, it gives up what comes first as printed.
//
// It keeps nothing. It waits for other calls, and fails, as [Engine.Transact] does.
func (e *Engine) Resolve(ctx context.Context, o ResolveOptions) (Resolution, error) {
	if ctx.Err() != nil {
		return Resolution{}, cancelled(ctx)
	}
	k := e.base
	if err := k.lock.exclude(ctx, k.MaxReadWait); err != nil {
		return Resolution{}, err
	}
	defer k.lock.admit()
	found, err := k.engine.Resolve(ctx, cmp.Or(o.Budget, DefaultResolveBudget))
	if err != nil {
		return Resolution{}, k.engineError(err)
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
