package tms

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/resolve"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A Snapshot is a view whose answers never change, whatever is written meanwhile. Any number of
// goroutines may ask it. It holds up no write, but keeps in memory what writes have since
// replaced, so close it when it is no longer needed.
type Snapshot struct {
	View
	// Warnings has those of the edits of [View.With].
	Warnings []Warning

	layer *kb.Layer
}

var (
	// ErrViewExpired says that a view was used after its [Snapshot] was closed, or after the call of [Rules.With] that lent it had returned.
	ErrViewExpired = kb.ErrViewExpired
	// ErrRetained refuses a snapshot while those that are open keep more than [Limits.Retained].
	ErrRetained = kb.ErrRetained
	// ErrReadOpen is never returned.
	//
	// Deprecated: no write waits for [View.Read].
	ErrReadOpen = errors.New("a call of Read has kept the engine from changing")
)

// Snapshot returns what the view sees now. It copies nothing.
func (v View) Snapshot(ctx context.Context) (*Snapshot, error) { return v.With(ctx) }

// With returns what the view would see after some edits, as one transaction that nobody else sees and
// that is never kept. It costs what the edits change, in time and in memory, and any number may run at once.
// The snapshot has the version that the view has now. The edits may be refused as [Engine.Transact] refuses them.
func (v View) With(ctx context.Context, edits ...Edit) (*Snapshot, error) {
	if err := v.base.MayRetain(); err != nil {
		return nil, err
	}
	s, err := v.with(ctx, kb.Plan{Unkept: true}, edits)
	if err == nil {
		s.layer.Count()
	}
	return s, err
}

func (v View) with(ctx context.Context, p kb.Plan, edits []Edit) (_ *Snapshot, err error) {
	if p.In, err = v.base.Layer(ctx); err != nil {
		return nil, public(err)
	}
	s, kept := &Snapshot{View: v, layer: p.In}, false
	defer func() {
		if !kept {
			s.Close()
		}
	}()
	if s.base = p.In.View(); len(edits) > 0 || p.Compare {
		out, err := v.transact(ctx, p, edits)
		if err != nil {
			return nil, err
		}
		s.Warnings = convert(out.Warnings, warningOf)
	}
	kept = true
	return s, nil
}

// Close lets go of what the snapshot holds, once the questions that have begun are answered.
// Later ones fail with [ErrViewExpired]. It may be called again.
func (s *Snapshot) Close() { s.layer.Release() }

// Read calls f with a snapshot, so that several questions get answers from one state.
// Once f has returned, the view that it was given follows the engine again.
func (v View) Read(ctx context.Context, f func(View) error) error {
	l, err := v.base.Layer(ctx)
	if err != nil {
		return public(err)
	}
	defer l.Release()
	l.Then = new(v.base)
	v.base = l.View()
	return f(v)
}

// LayerStats counts the layers of an engine, and the memory that they keep.
type LayerStats struct {
	Snapshots int   // that are open
	Contexts  int   // that are settled, and in memory
	Depth     int   // the layers of committed writes that are yet to be folded in
	Bytes     int64 // an estimate for those layers and the contexts
	Retained  int64 // and for the earlier states that only snapshots and questions in progress keep
}

// Layers waits for no transaction.
func (e *Engine) Layers() LayerStats {
	u := e.base.Usage()
	contexts, bytes := e.base.SettledContexts()
	return LayerStats{Snapshots: u.Counted, Contexts: contexts, Depth: u.Depth, Bytes: u.Piled + bytes, Retained: u.Retained}
}

// WhatIf is [View.With] that says what the edits would change, and why. No subscriber
// hears of them. Of the options it heeds Limit, which bounds each list, and Only.
func (v View) WhatIf(ctx context.Context, o explain.Options, edits ...Edit) (explain.Diff, []Warning, error) {
	s, err := v.with(ctx, kb.Plan{Compare: true}, edits)
	if err != nil {
		return explain.Diff{}, nil, err
	}
	defer s.Close()
	diff, err := explaining(ctx, s.View, o, (*explainer.Explainer).Diff)
	return diff, s.Warnings, err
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
	// and otherwise (nogood S), which defeats it and what is below it by genl. In a context it is
	// wrapped in set/in, and what is inherited is hidden by set/without, so it may be two forms.
	Edit string

	Context string // that tells what is at Position; none for the root
	Unkept  bool   // that is an edit of [View.With]
}

// Edit returns the edits of all the choices, for [Engine.Transact] or [Engine.WhatIf], even if they are about a context.
func (r Resolution) Edit() Edit {
	return TellFrom(Text("resolution", strings.Join(convert(r.Choices, func(c Choice) string { return c.Edit + "\n" }), "")))
}

// Resolve proposes the fewest sentences to give up so that no dilemma stands, counting on
// what falls with them. It tries them as a what-if, and repeats for the dilemmas that this
// uncovers. Among answers of one size, it gives up what comes first as printed.
//
// It keeps nothing, and fails as [Engine.Transact] does.
func (v View) Resolve(ctx context.Context, o ResolveOptions) (Resolution, error) {
	l, err := v.base.Layer(ctx)
	if err != nil {
		return Resolution{}, public(err)
	}
	defer l.Release()
	origins, err := originsOf(ctx, l.View())
	if err != nil {
		return Resolution{}, public(err)
	}
	var found resolve.Resolution
	err = l.Use(func(e *settle.Engine) (err error) {
		e.Profiler().Enter(profile.Resolution)
		found, err = resolve.Run(ctx, e, cmp.Or(o.Budget, DefaultResolveBudget))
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
		c := &found.Choices[i]
		origin, edit := origins.Of(&c.Premise, c.Source), origins.Telling("(nogood "+c.Text+")")
		if c.Retract {
			edit = origins.Retraction(&c.Premise, c.Text)
		}
		r.Choices[i] = Choice{
			Sentence: sentenceOf(c.Denied, &c.Atom), Class: c.Class, Position: Position{Source: c.Source, Line: c.Line}, Rule: c.By,
			Round: c.Round, Forced: c.Forced, Edit: edit, Context: origin.Context, Unkept: origin.Unkept,
		}
	}
	return r, nil
}
