package tms_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/naive"
)

// A world is the edits and questions of a crowd: those of a random history, beside a grid that gives the engine its size.
type world struct {
	side      int // of the grid
	turns     int // of each writer
	ballast   string
	history   []string
	queries   []string
	sentences []string
}

// A grid of side 50 is not brief to index or to double, and one of 130 is flattened aside once it is doubled.
var sides = [...]int{3, 3, 3, 50, 3, 3, 50, 3, 50, 3, 3, 130}

const gridRules = `
(implies (and (line ?x) (line ?y)) (grid ?x ?y))
(implies (and (doubled) (grid ?x ?y)) (shadow ?y ?x))
(implies (and (picked ?y) (grid ?x ?y) (marked ?x)) (crossing ?x ?y))
(implies (and (picked ?y) (evaluate ?z (labelled ?y))) (label ?z))
(implies (and (marked ?x) (agg/count ?n (crossing ?x _))) (crossings ?x ?n))
(implies (and (line ?x) (marked ?x) (unknown (picked ?x))) (spare ?x))
(nogood (and (picked ?x) (banned ?x)))
`

var worldOptions = tms.Options{Threads: 2, Funcs: map[string]tms.Func{
	"labelled": func(args ...tms.Value) (tms.Value, error) { return tms.String("no. " + args[0].String()), nil },
}}

var contextNames = []string{"near", "far"}

func newWorld(seed uint64) *world {
	w := &world{side: sides[seed%uint64(len(sides))], history: naive.History(seed)}
	w.turns, w.ballast = max(10, 60-w.side*3/4), gridRules+"(set/sees far near)\n"
	for i := range w.side {
		w.ballast += fmt.Sprintf("(line %d)\n", i)
	}
	w.queries = append(bodies(w.history), "(crossings ?x ?n)", "(label ?z)", "(shadow 1 ?y)", "(and (spare ?x) (grid ?y ?x) (< ?y 2))", "(crossing ?x ?y)")
	w.sentences = []string{"(spare 1)", "(crossing 1 2)", "(shadow 0 1)", "(picked 2)"}
	var kb naive.KB
	for i, text := range w.history {
		if kb.Apply(text) == nil && i == 0 {
			w.ballast += text
		}
	}
	for _, line := range kb.Dump() {
		if word, rest, _ := strings.Cut(line, " "); word == "in" || word == "defeated" {
			_, sentence, _ := strings.Cut(rest, "(")
			w.sentences = append(w.sentences, "("+sentence)
		}
	}
	return w
}

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func maybeRetracted(r *rand.Rand, form string) string {
	return pick(r, form, form, "(retract "+form+")")
}

func (w *world) fact(r *rand.Rand) string {
	return fmt.Sprintf(pick(r, "(set/default (picked %d))", "(marked %d)", "(set/default (banned %d))"), r.IntN(min(w.side+1, 6)))
}

// rootEdit returns an edit that names no context.
func (w *world) rootEdit(r *rand.Rand) string {
	switch n := r.IntN(20); {
	case n < 2:
		return pick(r, "(doubled)", "(retract (doubled))")
	case n < 3:
		return maybeRetracted(r, fmt.Sprintf("(line %d)", r.IntN(3)))
	case n < 4: // a rule that matches nothing at first
		return maybeRetracted(r, pick(r, "(implies (and (late ?x) (later ?x)) (marked ?x))", "(late 1)", "(later 1)"))
	case n < 10:
		return maybeRetracted(r, w.fact(r))
	}
	return pick(r, w.history...)
}

func (w *world) edit(r *rand.Rand) string {
	if r.IntN(6) > 0 {
		return w.rootEdit(r)
	}
	return maybeRetracted(r, fmt.Sprintf("(set/in %s %s)", pick(r, contextNames...), pick(r, w.fact(r), w.fact(r), "(set/without (line 1))")))
}

// junk returns an edit that leaves enough unused values for a sweep.
func junk(r *rand.Rand) string {
	return fmt.Sprintf(`(junk "%d%s") (retract (junk _))`, r.Uint32(), strings.Repeat(".", 3<<20))
}

// passing returns an edit that is not to be kept, from a source that tells nothing else.
func passing(text string, step int) tms.Edit {
	return tms.TellFrom(tms.Text(fmt.Sprint("passing", step), text))
}

// freshOf returns a new engine with the premises of a view.
func freshOf(ctx context.Context, v tms.View) (*tms.Engine, error) {
	text, err := written(ctx, v.Export)
	if err != nil {
		return nil, err
	}
	e := must(tms.New(worldOptions))
	_, err = e.Apply(ctx, tms.Tell(text))
	return e, err
}

func written(ctx context.Context, write func(context.Context, io.Writer) error) (string, error) {
	var out strings.Builder
	err := write(ctx, &out)
	return out.String(), err
}

// A question has an answer that depends on the premises alone, unless it is of their sources.
type question struct {
	what      string
	ask       func(context.Context, tms.View) (string, error)
	inPlace   func(context.Context, *tms.Engine) (string, error) // unless nil, gets the same answer by changing an engine
	ofSources bool
}

const refused = "refused"

func orRefused(answer string, err error) string {
	if err != nil {
		return refused
	}
	return answer
}

func sprinted[T any](x T, err error) (string, error) { return fmt.Sprintf("%+v", x), err }

var wholeQuestions = []question{
	{what: "dump", ask: func(ctx context.Context, v tms.View) (string, error) { return written(ctx, v.Dump) }},
	{what: "export", ask: func(ctx context.Context, v tms.View) (string, error) { return written(ctx, v.Export) }},
	{what: "summary", ask: func(ctx context.Context, v tms.View) (string, error) {
		s, err := v.Summary(ctx)
		s.Version = 0
		return sprinted(s, err)
	}},
	{what: "sources", ofSources: true, ask: func(ctx context.Context, v tms.View) (string, error) { return sprinted(v.Sources(ctx)) }},
	{what: "tellings", ofSources: true, ask: func(ctx context.Context, v tms.View) (string, error) { return written(ctx, v.ExportSources) }},
}

var letIn = question{what: "whether the edit is let in", ask: func(context.Context, tms.View) (string, error) { return "", nil }}

var passingSources = question{what: "the sources of edits that are not kept", ask: func(ctx context.Context, v tms.View) (text string, _ error) {
	all, err := v.Sources(ctx)
	for _, s := range all {
		if strings.HasPrefix(s.Name, "passing") {
			text += fmt.Sprintln(s.Name, s.Premises)
		}
	}
	return text, err
}}

func (w *world) question(r *rand.Rand) question {
	switch n := r.IntN(16); {
	case n < 4:
		return finding(pick(r, w.queries...))
	case n < 9:
		return judging(must(tms.ParseSentence(pick(r, w.sentences...))), n%3)
	case n < 11:
		return supposing(w.rootEdit(r))
	case n < 12:
		return resolving
	}
	return pick(r, wholeQuestions...)
}

func finding(body string) question {
	return question{what: body, ask: func(ctx context.Context, v tms.View) (string, error) {
		answers, err := v.Find(ctx, body)
		if err != nil {
			return "", err
		}
		var found []string
		for status, answer := range answers.Marked() {
			found = append(found, status.String()+" "+answer.String())
		}
		slices.Sort(found)
		return strings.Join(found, "\n"), nil
	}}
}

func judging(s tms.Sentence, how int) question {
	return question{what: fmt.Sprint(s, how), ask: func(ctx context.Context, v tms.View) (string, error) {
		switch how {
		case 0:
			_, err := v.Version(ctx) // Holds would hide that a context does not exist
			return sprinted(v.Holds(s), err)
		case 1:
			return sprinted(v.Verdict(ctx, s))
		}
		x, err := v.Explain(ctx, s, explain.Options{})
		return string(x.Verdict), err
	}}
}

func supposing(text string) question {
	return question{
		what: "what if " + text,
		ask: func(ctx context.Context, v tms.View) (string, error) {
			d, _, err := v.WhatIf(ctx, explain.Options{Limit: 3}, tms.Tell(text))
			return fmt.Sprintln(d.Gained.Count, d.Lost.Count), err
		},
		inPlace: func(ctx context.Context, e *tms.Engine) (string, error) {
			out, err := e.Transact(ctx, tms.Tell(text))
			var gained, lost int
			for _, c := range out.Changes {
				if was, is := c.Was >= tms.Contested, c.Is >= tms.Contested; is && !was {
					gained++
				} else if was && !is {
					lost++
				}
			}
			return fmt.Sprintln(gained, lost), err
		},
	}
}

var resolving = question{what: "resolve", ask: func(ctx context.Context, v tms.View) (string, error) {
	r, err := v.Resolve(ctx, tms.ResolveOptions{})
	return fmt.Sprintln(r.Dilemmas, r.Conflicts, len(r.Choices)), err
}}
