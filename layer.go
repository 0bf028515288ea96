package tms

import (
	"context"
	"errors"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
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

// Root is the name of the unnamed context, in [View.In].
const Root = rule.Root

// ErrNoSuchContext is the cause of the refusal of a context that no premise names.
var ErrNoSuchContext = kb.ErrNoSuchContext

// In returns the view of a context, which follows the engine as v does. The context is settled
// when it is first asked about, and again after each write; see [Limits.Contexts]. If no premise names
// it then, the question is refused with [ErrNoSuchContext].
//
// The edits of its [View.With] and [View.WhatIf] apply to the premises that the context has, whether
// its own or inherited. In, on such a snapshot, leaves those edits behind.
func (v View) In(context string) View {
	v.base = v.base.In(named(context))
	return v
}

// A Context is a named set of premises.
type Context struct {
	Name     string   `json:"name"`
	Sees     []string `json:"sees"`
	Premises int      `json:"premises"` // its own
	Hidden   int      `json:"hidden"`   // that it does not inherit
}

// Contexts returns the contexts in order of name.
func (v View) Contexts(ctx context.Context) ([]Context, error) {
	return ask(ctx, v, func(r *kb.Reader) (all []Context) {
		set := r.Beliefs.Premises.Contexts.Set
		for name := range set.Names() {
			c := set.Census(name)
			all = append(all, Context{name, c.Sees, c.Told, c.Hidden})
		}
		return all
	})
}

// In returns the input with each of its premises told in a context, as if inside (set/in context …).
// A table is read by the schema that the context has. A file that goes into two contexts is two
// sources. [Root], like "", is no context.
func (in Input) In(context string) Input {
	in.rest.Context = named(context)
	return in
}

// named returns the name of a context as the packages below have it, which for the root is empty.
func named(context string) string {
	if context == Root {
		return ""
	}
	return context
}

// In returns the edit with each of its premises told in, or retracted from, a context. Only
// what the context itself tells can be retracted; to hide what it inherits, tell (set/without X).
func (e Edit) In(context string) Edit {
	e.edit.Context = named(context)
	if e.edit.Input != nil {
		e.edit.Input = new(*e.edit.Input)
		e.edit.Input.Context = e.edit.Context
	}
	return e
}
