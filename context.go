package tms

import (
	"context"
	"errors"
)

// Root is the name of the unnamed context, in [View.In].
const Root = "root"

// ErrNoSuchContext is the cause of the refusal of a context that no premise names.
var ErrNoSuchContext = errors.New("no premise names that context")

// In returns the view of a context, which follows the engine as v does.
func (v View) In(context string) View { return v }

// A Context is a named set of premises.
type Context struct {
	Name     string   `json:"name"`
	Sees     []string `json:"sees"`
	Premises int      `json:"premises"` // its own
	Hidden   int      `json:"hidden"`   // that it does not inherit
}

// Contexts returns the contexts in order of name.
func (v View) Contexts(context.Context) ([]Context, error) { return nil, nil }

// In returns the input with each of its premises told in a context.
func (in Input) In(context string) Input { return in }

// In returns the edit with each of its premises told in, or retracted from, a context.
func (e Edit) In(context string) Edit { return e }
