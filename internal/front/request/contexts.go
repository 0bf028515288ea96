package request

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// ContextsJSON is the data of [Contexts].
type ContextsJSON struct {
	Contexts []tms.Context `json:"contexts"`
}

// Contexts lists the contexts, and settles none.
var Contexts = &Kind{
	Scope: WithEdits, Formats: Formats(), Doing: "listing",
	define: withoutOptions(func(ctx context.Context, r *Request) (Result, error) {
		all, err := r.view.Contexts(ctx)
		result := Result{Data: ContextsJSON{append([]tms.Context{}, all...)}, Print: func(p Printer) error { printContexts(p, all); return nil }}
		if len(all) == 0 {
			result.Note = "there is no context but the root; (set/in NAME FORM) makes one"
		}
		return result, err
	}),
}

func printContexts(p Printer, all []tms.Context) {
	for _, c := range all {
		hidden, sees := "", "the root"
		if c.Hidden > 0 {
			hidden = ", hides " + prose.Number(c.Hidden)
		}
		if len(c.Sees) > 0 {
			sees = prose.And(seq.Map(c.Sees, edn.Printable), 0)
		}
		p.Printf("%s: %s%s, sees %s\n", p.Style(explain.Heading, edn.Printable(c.Name)), prose.Count(c.Premises, "premise"), hidden, sees)
	}
}

// ContextNames returns those of a view's contexts, for completion, or none if it cannot say.
func ContextNames(ctx context.Context, v tms.View) []string {
	all, _ := v.Contexts(ctx)
	return seq.Map(all, func(c tms.Context) string { return c.Name })
}

// Diff lists what the second of two sides believes differently from the first. Its data is an [explain.Diff].
var Diff = &Kind{
	Sides: true, Scope: Anywhere, Formats: Formats(), Doing: "comparing",
	define: func(fs *pflag.FlagSet) answerer {
		o := defineListing(fs)
		return func(ctx context.Context, r *Request) (Result, error) { return r.diff(ctx, *o) }
	},
}

func (r *Request) diff(ctx context.Context, o explain.Options) (Result, error) {
	var views [2]tms.View
	var warnings []tms.Warning
	for i, side := range r.Sides {
		scene, err := r.open(ctx, side.within(r.Where))
		if err != nil {
			return Result{}, err
		}
		defer scene.Close()
		if r.Final {
			if err := RefuseNearMisses(ctx, scene.View); err != nil {
				return Result{}, err
			}
		}
		views[i] = scene.View
		warnings = append(warnings, seq.Where(scene.Warnings, func(w tms.Warning) bool { return !slices.Contains(warnings, w) })...)
	}
	diff, err := views[0].Diff(ctx, views[1], o)
	result := listing(ctx, diff, o, warnings)
	if diff.Empty() {
		result.Print = func(p Printer) error { p.Printf("nothing differs\n"); return nil }
	}
	return result, err
}

// ParseSide reads a side of a [Diff]: CONTEXT, @WHEN or CONTEXT@WHEN.
func ParseSide(text string) (side Where, _ error) {
	name, when, timed := strings.Cut(text, "@")
	if side.Context = name; !timed && name == "" {
		return side, fmt.Errorf("a side is empty; give a context, %s, or @N for a transaction", tms.Root)
	} else if timed {
		moment, err := tms.ParseMoment(when)
		if err != nil {
			return side, fmt.Errorf("in %q, @ must be followed by %w", edn.Excerpt(text), err)
		}
		side.At = &moment
	}
	return side, nil
}
