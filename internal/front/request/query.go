package request

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/prose"
)

// Query lists or counts the matches of a rule body.
var Query = &Kind{
	Forms: OneForm, Scope: Anywhere, Formats: Formats(render.CSV, render.TSV), Doing: "matching",
	define: func(fs *pflag.FlagSet) answerer {
		firm := fs.Bool("firm", false, "leave out the contested and doubtful matches")
		count := fs.Bool("count", false, "print only the number of matches")
		return func(ctx context.Context, r *Request) (Result, error) {
			result, err := r.query(ctx, *firm, *count)
			return result, inForm("query", r.Forms[0], err)
		}
	},
}

func (r *Request) query(ctx context.Context, firm, count bool) (Result, error) {
	q, err := r.view.ParseQuery(r.Forms[0], r.Args...)
	if err == nil && r.Final {
		err = RefuseNearMisses(ctx, r.view, q)
	}
	if err == nil {
		err = r.view.CrossCheck(ctx, q)
	}
	if err != nil {
		return Result{}, err
	}
	if count {
		tally, err := r.view.Count(ctx, q)
		n := render.CountOf(tally, firm)
		result := Textf(n, "%d\n", n.Count)
		if n.InDoubt > 0 {
			result.Note = "the count has " + prose.Count(n.InDoubt, "match") + " in doubt; --firm counts only the firm"
		}
		return withFailures(result, tally), err
	}
	answers, err := r.view.Query(ctx, q)
	if err != nil {
		return Result{}, err
	}
	result := Result{Print: func(p Printer) error {
		if err := answers.Sort(ctx); err != nil {
			return err
		}
		mark := func(text string) string { return p.Style(explain.Wary, text) }
		return render.Matches{Answers: answers, Firm: firm, Mark: mark}.Write(ctx, p.Writer, p.Format)
	}}
	switch {
	case r.Format != render.Text: // a table with no rows still has its header
	case answers.Count == 0:
		result.Note = "no matches; tms explain says why a sentence has none"
	case render.CountOf(answers.Tally, firm).Count == 0:
		result.Note = "no firm matches; --firm leaves out " + prose.Count(answers.Count, "match") + " in doubt"
	}
	return withFailures(result, answers.Tally), nil
}

func withFailures(result Result, t tms.Tally) Result {
	for _, f := range t.Failures {
		f.Position.Source = "query"
		result.Failures = append(result.Failures, f)
	}
	if t.Failed > 0 {
		result.Warnings = []tms.Warning{{Message: prose.Count(t.Failed, "match") + " of the query failed, so answers may be missing"}}
	}
	return result
}

// Ask gives the verdict on a sentence. Any but believed is negative.
var Ask = &Kind{Forms: OneForm, Scope: Anywhere, Formats: Formats(), Doing: "asking", define: withoutOptions(ask)}

// A Verdict is the data of [Ask].
type Verdict struct {
	Sentence tms.Sentence    `json:"sentence"`
	Verdict  explain.Verdict `json:"verdict"`
	Class    explain.Class   `json:"class"`
}

// groundSentence parses the one form of a request, for a question or an option of some name.
func (r *Request) groundSentence(name string) (tms.Sentence, error) {
	sentence, err := Sentence(r.view, r.Forms[0], r.Args...)
	if err != nil {
		if q, refused := r.view.ParseQuery(r.Forms[0], r.Args...); refused == nil && len(q.Vars()) > 0 {
			err = option.Usagef("%s takes a sentence with no variable; for the values of %s, use tms query", name, q.Vars()[0])
		}
	}
	return sentence, err
}

func ask(ctx context.Context, r *Request) (Result, error) {
	sentence, err := r.groundSentence("ask")
	if err != nil {
		return Result{}, err
	}
	verdict, err := r.view.Verdict(ctx, sentence)
	if err != nil {
		return Result{}, err
	}
	_, class, err := r.view.Status(ctx, sentence)
	result := Textf(Verdict{sentence, verdict, explain.Class(class)}, "%s\n", verdict)
	result.Negative = verdict != explain.Believed
	return result, err
}

// Sentence parses an argument that has no variable.
func Sentence(kb tms.View, form string, args ...any) (tms.Sentence, error) {
	sentence, err := kb.ParseSentence(form, args...)
	return sentence, inForm("sentence", form, err)
}

// Dump lists all that is believed, defeated, doubted, contradictory or failed.
var Dump = &Kind{
	Scope: Anywhere, Formats: Formats(), Doing: "sorting",
	define: withoutOptions(func(ctx context.Context, r *Request) (Result, error) { return DumpAfter(ctx, r.view, 0), nil }),
}

// DumpAfter returns the result of [Dump], headed by the number of a settle unless that is 0.
func DumpAfter(ctx context.Context, kb tms.View, settle int) Result {
	return Result{Print: func(p Printer) error { return render.Dump(ctx, p.Writer, p.Format, kb, settle) }}
}
