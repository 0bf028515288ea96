// Package request holds the questions that the command, the REPL and the server share. Each is
// parsed and answered here, and a front end only carries its text in and its [Result] out.
//
// A [Kind] declares its options as flags. A front end makes a [Request] of it, fills those in
// from its arguments or its URL, and says which knowledge base to ask. Nothing here reads a
// file or knows of a terminal. Kinds are never changed; a request is for one goroutine.
package request

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
)

// A Kind is a sort of question.
type Kind struct {
	Forms   Arity
	Edits   bool // it is about some edits, and needs at least one
	Sides   bool // it compares two places
	Trials  bool // it needs only the premises of its place, so a provisional settle will do
	Scope   Scope
	Formats []render.Format // that its results can be written in, the default first
	Doing   string          // for a progress line, as in "matching"

	define func(*pflag.FlagSet) answerer
}

// A Scope is the parts of a [Where] that a front end offers for a kind.
type Scope uint8

// The scopes.
const (
	InContext Scope = 1 << iota
	WithEdits
	Anywhere = InContext | WithEdits
)

// An Arity is how many forms a kind takes as arguments.
type Arity uint8

// The arities.
const (
	NoForms Arity = iota
	OneForm
	OptionalForm
	AnyForms
)

// Allows reports whether n forms will do.
func (a Arity) Allows(n int) bool {
	return a == AnyForms || n == 0 && a != OneForm || n == 1 && a != NoForms
}

// IsForm tells an argument that is a form from one that is a name or a path.
func IsForm(arg string) bool { return strings.HasPrefix(strings.TrimSpace(arg), "(") }

// Formats returns those of every result, and then extra.
func Formats(extra ...render.Format) []render.Format {
	return append([]render.Format{render.Text, render.JSON, render.EDN}, extra...)
}

type answerer func(context.Context, *Request) (Result, error)

func withoutOptions(a answerer) func(*pflag.FlagSet) answerer {
	return func(*pflag.FlagSet) answerer { return a }
}

// A Base is the knowledge base that a request is about. [Log] needs only its database, and [Sources] either part.
type Base struct {
	Engine *tms.Engine
	Final  bool // nothing more will be told, so a near miss in the request refuses it

	Database *tms.Database // nil if there is none
	Replay   tms.Options   // of the engine that goes through the database's history

	// Past, unless nil, builds an engine of a moment, where Engine is a copy that cannot go back.
	Past func(context.Context, tms.Moment) (*tms.Engine, error)
}

// A Request is one question. Its front end sets the fields after the first, as the kind allows.
type Request struct {
	Kind *Kind
	Base
	Where           // if the kind is about edits, they are those of Where
	Sides  [2]Where // if the kind has them; what one leaves unsaid is that of Where
	Forms  []string
	Args   []any // for $1, $2 and so on in the form of a query, an ask or an explanation
	Format render.Format

	// Stream, unless nil, takes each answer of a search as it is found: as text, which the result then leaves
	// out, or as data under the key "found", which the result has again.
	Stream *Printer

	scene  Scene
	view   tms.View
	answer answerer
}

// New returns a request of the kind, and declares its options in fs.
func (k *Kind) New(fs *pflag.FlagSet) *Request { return &Request{Kind: k, answer: k.define(fs)} }

// Answer opens the view of r.Where, and does the work. The result may go on reading the view,
// under ctx, as it is written, so call [Request.Close] after that.
func (r *Request) Answer(ctx context.Context) (_ Result, err error) {
	r.Close()
	if where := r.Where; r.Engine != nil && !r.Kind.Sides {
		if where.Provisional = r.Kind.Trials; r.Kind.Edits {
			where = where.Unedited()
		}
		if r.scene, err = r.open(ctx, where); err != nil {
			return Result{}, err
		}
	}
	result, err := r.AnswerIn(ctx, r.scene.View)
	result.Warnings = append(r.scene.Warnings, result.Warnings...)
	return result, err
}

// Close lets go of what [Request.Answer] has opened.
func (r *Request) Close() { r.scene.Close() }

// AnswerIn does the work in a view that the caller has opened, perhaps for several requests. Of r.Where it
// heeds only the edits of a kind that is about them; a kind with sides ignores the view, and opens those.
// The result may go on reading the view as it is written.
func (r *Request) AnswerIn(ctx context.Context, view tms.View) (Result, error) {
	r.view = view
	return r.answer(ctx, r)
}

// A FormError is an error whose places, if they name no source, are in a form of the request.
type FormError struct {
	Name, Text string // of the form
	error
}

func (e *FormError) Unwrap() error { return e.error }

func inForm(name, text string, err error) error {
	if err == nil {
		return nil
	}
	return &FormError{name, text, err}
}

// A Result is the answer to a request.
type Result struct {
	Data  any                 // what JSON and EDN encode; nil if Print streams those too
	Print func(Printer) error // writes the other formats

	Negative bool // the answer is no
	Warnings []tms.Warning
	Failures []tms.Failure // some of those that the last warning speaks of
	Note     string        // for a person who reads the text
	Next     string        // likewise, but after the text: what to ask next
}

// A Printer is where and how a result is written. An error in writing stays in the buffer.
type Printer struct {
	*bufio.Writer
	Format render.Format
	Style  func(explain.Part, string) string // as in [explain.Printer], but never nil
}

// Plain is the style with no colour.
func Plain(_ explain.Part, text string) string { return text }

// Printf writes text.
func (p Printer) Printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

func (p Printer) explanations() explain.Printer { return explain.Printer{Style: p.Style} }

// Write writes the result in the printer's format.
func (r Result) Write(p Printer) error {
	if r.Data != nil && p.Format.Structured() {
		return render.Data(p, p.Format, r.Data)
	}
	return r.Print(p)
}

// Textf returns a result whose text is known already.
func Textf(data any, format string, args ...any) Result {
	return Result{Data: data, Print: func(p Printer) error { p.Printf(format, args...); return nil }}
}
