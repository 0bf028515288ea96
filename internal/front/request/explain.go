package request

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
)

// Explain gives the reasons for some sentences or, with none, for every contradiction, failure and defeat.
var Explain = &Kind{
	Forms: AnyForms, Scope: Anywhere, Formats: Formats(render.DOT), Doing: "explaining",
	define: func(fs *pflag.FlagSet) answerer {
		var o explain.Options
		fs.BoolVar(&o.All, "all", false, "show the other justifications too, and longer lists")
		fs.BoolVar(&o.Shortest, "shortest", false, "show a proof of least depth")
		option.Value(fs, &o.Depth, "depth", parseBound, "go `N` steps down, or all (default 24; 3 in a summary)")
		option.Value(fs, &o.Limit, "limit", parseBound, "give the reasons of `N` steps, or all (default 100)")
		var budget time.Duration
		sets := fs.Bool("sets", false, "list the minimal sets of facts that suffice; --limit counts those (default 10)")
		defineBudget(fs, &budget, "with --sets, search for at most `D` (default 10s)")
		return func(ctx context.Context, r *Request) (Result, error) {
			switch {
			case *sets:
				return r.sets(ctx, o, budget)
			case budget != 0:
				return Result{}, option.Usagef("--budget bounds the search of --sets; to bound an explanation, give --timeout")
			case len(r.Forms) > 0:
				return r.explainForms(ctx, o)
			}
			summary, err := r.view.ExplainAll(ctx, o)
			return Result{Data: summary, Print: func(p Printer) error {
				if p.Format == render.DOT {
					return explain.DOT(ctx, p, summary.Explanations)
				}
				return p.explanations().Summary(ctx, p, summary)
			}}, err
		}
	},
}

// parseBound reads a bound of [explain.Options], where a negative number is none.
func parseBound(text string) (int, error) {
	if text == "all" || text == "0" || text == "-1" {
		return -1, nil
	}
	n, err := option.AtLeast(1)(text)
	if err != nil {
		return 0, errors.New("a whole number, or all")
	}
	return n, nil
}

func (r *Request) explainForms(ctx context.Context, o explain.Options) (Result, error) {
	var answers []explain.Answer
	var next string
	joined := explain.Answer{Explanations: []explain.Explanation{}}
	for _, form := range r.Forms {
		answer, err := r.view.ExplainMatches(ctx, form, o, r.Args...)
		if err != nil {
			return Result{}, inForm("sentence", form, err)
		}
		answers, joined.Explanations = append(answers, answer), append(joined.Explanations, answer.Explanations...)
		joined.Omitted, joined.Cut = joined.Omitted+answer.Omitted, cmp.Or(answer.Cut, joined.Cut)
		if _, err := r.view.ParseSentence(form, r.Args...); err == nil && answer.Explanations[0].Class == 0 { // how takes no pattern
			next = cmp.Or(next, "for the edits that would make "+answer.Explanations[0].Sentence+" believed, ask tms how")
		}
	}
	return Result{Data: joined, Next: next, Print: func(p Printer) error {
		if p.Format == render.DOT {
			return explain.DOT(ctx, p, joined.Explanations)
		}
		for i, answer := range answers {
			if i > 0 {
				p.Printf("\n")
			}
			if err := p.explanations().Answer(ctx, p, answer); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// WhatIf says what some edits would change, and keeps nothing. Its data is an [explain.Diff].
var WhatIf = &Kind{
	Edits: true, Scope: Anywhere, Formats: Formats(), Doing: "trying the edits",
	define: func(fs *pflag.FlagSet) answerer {
		o := defineListing(fs)
		return func(ctx context.Context, r *Request) (Result, error) {
			diff, warnings, err := r.whatIf(ctx, *o)
			return listing(ctx, diff, *o, warnings), err
		}
	},
}

func (r *Request) whatIf(ctx context.Context, o explain.Options) (explain.Diff, []tms.Warning, error) {
	w := r.Where
	if r.Final { // the edits may tell what the files lack, or have a slip of their own
		w.Edits = append(slices.Clip(w.Edits), tms.RefuseNearMisses())
	}
	if w.Context == "" || len(w.Outer) == 0 {
		return r.view.WhatIf(ctx, o, slices.Concat(w.Outer, w.Edits)...)
	}
	after := Scene{View: r.view.In(tms.Root)}
	defer after.Close()
	if err := after.edit(ctx, w); err != nil {
		return explain.Diff{}, nil, err
	}
	diff, err := r.view.Diff(ctx, after.View, o)
	return diff, after.Warnings, err
}

// defineListing declares the options of a list of changes.
func defineListing(fs *pflag.FlagSet) *explain.Options {
	o := new(explain.Options)
	fs.StringArrayVar(&o.Only, "only", nil, "list only the sentences of `PREDICATE`, and their denials; may be repeated")
	option.Value(fs, &o.Limit, "limit", parseBound, "list `N` changes of each sort, or all (default 100)")
	return o
}

func listing(ctx context.Context, diff explain.Diff, o explain.Options, warnings []tms.Warning) Result {
	result := Result{Data: diff, Warnings: warnings, Print: func(p Printer) error { return p.explanations().Diff(ctx, p, diff) }}
	if len(o.Only) > 0 && diff.Empty() {
		result.Note = "only " + strings.Join(o.Only, " and ") + " was looked at; leave out --only to see the rest"
	}
	return result
}
