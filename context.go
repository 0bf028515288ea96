package tms

import (
	"context"

	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
)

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
