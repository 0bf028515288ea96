package request

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// Diagnose says which assumptions cannot all be right. Its data is [Diagnoses].
var Diagnose = &Kind{
	Trials: true, Scope: Anywhere, Formats: Formats(), Doing: "diagnosing",
	define: func(fs *pflag.FlagSet) answerer {
		var o tms.DiagnoseOptions
		fs.StringArrayVar(&o.Suspects, "suspect", nil, "suspect the facts that match `PATTERN`, or the rule of that name")
		defineSearch(fs, &o.Search)
		return func(ctx context.Context, r *Request) (Result, error) {
			list := answers[explain.Diagnosis]{ctx: ctx, r: r, print: explain.Printer.Diagnosis, data: func(d explain.Diagnosis) any { return diagnosisData(d) }}
			o.Found = list.found
			found, err := r.view.Diagnose(ctx, o)
			if err != nil {
				return Result{}, err
			}
			result := list.result(found.Diagnoses, diagnosesData(found), func(p Printer) error { return p.explanations().AfterDiagnoses(ctx, p, found) })
			if len(found.Diagnoses) == 1 && len(found.Diagnoses[0].GiveUp) == 0 {
				result.Next, err = r.undiagnosed(ctx)
			}
			return result, err
		}
	},
}

// undiagnosed says what stands although there is nothing to give up, which a reader would take to mean that all is well.
func (r *Request) undiagnosed(ctx context.Context) (string, error) {
	s, err := r.view.Summary(ctx)
	if s.Dilemmas == 0 {
		return "", err
	}
	return "that leaves " + prose.Count(s.Dilemmas, "dilemma") + ", among weak premises that are not suspects; name those with --suspect, or ask tms resolve", err
}

// How gives the edits that would make a sentence believed, or not believed. Its data is an [explain.Ways].
var How = &Kind{
	Forms: OneForm, Scope: Anywhere, Formats: Formats(), Doing: "searching",
	define: func(fs *pflag.FlagSet) answerer {
		var o tms.HowOptions
		fs.BoolVar(&o.Not, "not", false, "make the sentence anything but believed")
		fs.StringArrayVar(&o.MayTell, "may-tell", nil, "allow telling the facts that match `PATTERN`")
		fs.StringArrayVar(&o.MayRetract, "may-retract", nil, "allow retracting the facts that match `PATTERN`")
		defineSearch(fs, &o.Search)
		return func(ctx context.Context, r *Request) (Result, error) {
			sentence, err := r.groundSentence("how")
			if err != nil {
				return Result{}, err
			}
			list := answers[explain.Way]{ctx: ctx, r: r, print: explain.Printer.Way, data: func(w explain.Way) any { return w }}
			o.Found = list.found
			found, err := r.view.How(ctx, sentence, o)
			if err != nil {
				return Result{}, err
			}
			result := list.result(found.Answers, found, func(p Printer) error { return p.explanations().AfterWays(ctx, p, found) })
			result.Warnings, err = r.unknownPredicates(ctx, slices.Concat(r.Forms, o.MayTell, o.MayRetract))
			return result, err
		}
	},
}

// unknownPredicates warns of the literals whose predicate nothing has at their arity. A slip in one
// would otherwise pass for an answer: that there is no way, or that it is so already.
func (r *Request) unknownPredicates(ctx context.Context, literals []string) (warnings []tms.Warning, _ error) {
	relations, err := r.view.Relations(ctx)
	known := seq.Map(relations, func(rel tms.Relation) string { return rel.Predicate })
	for _, literal := range literals {
		name, arity, ok := predicateOf(literal)
		has := func(rel tms.Relation) bool { return rel.Predicate == name && rel.Arity == arity }
		if !ok || slices.ContainsFunc(relations, has) || rule.DeclarationOf(name) != rule.NoDeclaration {
			continue
		}
		message := "no belief or rule has the predicate " + edn.Excerpt(name)
		if slices.Contains(known, name) {
			message += " with " + prose.Count(arity, "argument")
		} else if near, ok := rule.Nearest(name, slices.Values(known)); ok {
			message += "; did you mean " + near + "?"
		}
		if !slices.ContainsFunc(warnings, func(w tms.Warning) bool { return w.Message == message }) {
			warnings = append(warnings, tms.Warning{Message: message})
		}
	}
	return warnings, err
}

// predicateOf takes a literal that the library has accepted.
func predicateOf(literal string) (name string, arity int, ok bool) {
	forms, err := edn.Parse(literal, edn.Limits{})
	if err != nil { // it is within the engine's limits, and beyond the default ones
		return "", 0, false
	}
	atom := forms[0]
	for atom.Items[0].Text == "not" {
		atom = atom.Items[1]
	}
	return atom.Items[0].Text, len(atom.Items) - 1, true
}

func defineSearch(fs *pflag.FlagSet, s *tms.Search) {
	option.Value(fs, &s.Limit, "limit", parseBound, "give `N` answers, or all (default 10)")
	fs.BoolVar(&s.Least, "least", false, "give all the answers that are as good as the first, and no others")
	defineBudget(fs, &s.Budget, "search for at most `D` (default 10s)")
}

func defineBudget(fs *pflag.FlagSet, to *time.Duration, usage string) {
	option.Value(fs, to, "budget", func(text string) (time.Duration, error) {
		budget, err := option.Duration(text)
		return cmp.Or(budget, -1), err // to the library, zero means the default
	}, usage)
}

// sets answers explain --sets.
func (r *Request) sets(ctx context.Context, o explain.Options, budget time.Duration) (Result, error) {
	switch {
	case len(r.Forms) != 1:
		return Result{}, option.Usagef("--sets takes one sentence")
	case r.Format == render.DOT || o.All || o.Shortest || o.Depth != 0:
		return Result{}, option.Usagef("--sets lists facts and no proof, so it takes no --all, --shortest, --depth or --format dot")
	}
	sentence, err := r.groundSentence("--sets")
	if err != nil {
		return Result{}, err
	}
	list := answers[[]explain.Premise]{ctx: ctx, r: r, print: explain.Printer.Set, data: func(facts []explain.Premise) any { return facts }}
	found, err := r.view.Sets(ctx, sentence, tms.SetsOptions{Search: tms.Search{Limit: o.Limit, Budget: budget}, Found: list.found})
	data := Sets{found.Sentence, found.Verdict, seq.Map(found.Sets, formsOf), found.Coverage, found.Unordered, append([][]explain.Premise{}, found.Sets...)}
	return list.result(found.Sets, data, func(p Printer) error { return p.explanations().AfterSets(ctx, p, found) }), err
}

// answers writes those of a search: to the request's stream as they come, and otherwise with its result.
type answers[T any] struct {
	ctx     context.Context
	r       *Request
	print   func(explain.Printer, context.Context, io.Writer, int, T) error
	data    func(T) any
	written int
}

func (a *answers[T]) found(answer T) (err error) {
	p := a.r.Stream
	if p == nil {
		return nil
	}
	if p.Format.Structured() {
		err = render.Data(p, p.Format, map[string]any{"found": a.data(answer)})
	} else {
		a.written++
		err = a.print(p.explanations(), a.ctx, p, a.written, answer)
	}
	return cmp.Or(err, p.Flush())
}

func (a *answers[T]) result(all []T, data any, end func(Printer) error) Result {
	return Result{Data: data, Negative: len(all) == 0, Print: func(p Printer) error {
		for i := a.written; i < len(all); i++ {
			if err := a.print(p.explanations(), a.ctx, p, i+1, all[i]); err != nil {
				return err
			}
		}
		return end(p)
	}}
}

// Diagnoses is the data of [Diagnose].
type Diagnoses struct {
	Diagnoses [][]string `json:"diagnoses"`
	explain.Coverage
	Suspects    int                  `json:"suspects"`
	Details     []diagnosisJSON      `json:"details"`
	Conflicts   []*explain.Clash     `json:"conflicts"`
	Observation *explain.Observation `json:"observation,omitempty"`
}

type diagnosisJSON struct {
	GiveUp []explain.Premise `json:"give_up"`
	Ends   []int             `json:"ends"` // the numbers of conflicts
	Edit   string            `json:"edit"`
}

func diagnosisData(d explain.Diagnosis) diagnosisJSON {
	return diagnosisJSON{d.GiveUp, seq.Map(d.Ends, func(c *explain.Clash) int { return c.Number }), d.Edit}
}

func diagnosesData(d explain.Diagnoses) Diagnoses {
	return Diagnoses{
		Diagnoses: seq.Map(d.Diagnoses, func(d explain.Diagnosis) []string { return formsOf(d.GiveUp) }), Coverage: d.Coverage,
		Suspects: d.Suspects, Details: seq.Map(d.Diagnoses, diagnosisData), Conflicts: append([]*explain.Clash{}, d.Clashes...), Observation: d.Observation,
	}
}

// formsOf returns the sentence of each fact, and the name of each rule.
func formsOf(premises []explain.Premise) []string {
	return seq.Map(premises, func(p explain.Premise) string { return cmp.Or(p.Name, p.Form) })
}

// Sets is the data of [Explain] with its option sets.
type Sets struct {
	Sentence string          `json:"sentence"`
	Verdict  explain.Verdict `json:"verdict"`
	Sets     [][]string      `json:"sets"`
	explain.Coverage
	Unordered int                 `json:"unordered,omitempty"`
	Details   [][]explain.Premise `json:"details"`
}
