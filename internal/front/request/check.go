package request

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// Check lists the contradictions and failures that stand, and the lints. It is negative if any should fail a build.
var Check = &Kind{
	Scope: Anywhere, Formats: Formats(), Doing: "checking",
	define: func(fs *pflag.FlagSet) answerer {
		strict := fs.Bool("strict", false, "fail on a lint too")
		schemas := fs.Bool("schema", false, "print only a set/schema for each told predicate that has none")
		var o tms.CheckOptions
		fs.Func("allow", "leave out `LINT`, or LINT:NAME for one rule or predicate; may be repeated", func(arg string) error {
			kind, subject, _ := strings.Cut(arg, ":")
			o.Allow = append(o.Allow, tms.Allowance{Kind: tms.FindingKind(kind), Subject: subject})
			if !slices.Contains(tms.Lints(), tms.FindingKind(kind)) {
				return errors.New("a lint that tms help check lists")
			}
			return nil
		})
		return func(ctx context.Context, r *Request) (Result, error) {
			if !*schemas {
				return check(ctx, r.view, o, *strict)
			}
			forms, err := r.view.InferSchemas(ctx)
			return Textf(map[string][]string{"schemas": append([]string{}, forms...)}, "%s", strings.Join(append(forms, ""), "\n")), err
		}
	},
}

type findingJSON struct {
	Kind        tms.FindingKind      `json:"kind"`
	Source      string               `json:"source"`
	Line        int                  `json:"line"`
	Column      int                  `json:"column,omitempty"`
	Subject     string               `json:"subject,omitempty"`
	Message     string               `json:"message"`
	Advice      string               `json:"advice"`
	Explanation *explain.Explanation `json:"explanation,omitempty"`
}

type checkJSON struct {
	Passed    bool          `json:"passed"`
	Conflicts int           `json:"conflicts"`
	Dilemmas  int           `json:"dilemmas"`
	Failures  int           `json:"failures"`
	Problems  []findingJSON `json:"problems"`
	Lints     []findingJSON `json:"lints"`
}

func findingData(f tms.Finding) findingJSON {
	return findingJSON{f.Kind, f.Position.Source, f.Position.Line, f.Position.Column, f.Subject, f.Message, f.Advice, f.Explanation}
}

func check(ctx context.Context, kb tms.View, o tms.CheckOptions, strict bool) (Result, error) {
	found, err := kb.Check(ctx, o)
	if err != nil {
		return Result{}, err
	}
	misses, err := kb.NearMisses(ctx)
	misses = slices.DeleteFunc(misses, func(f tms.Finding) bool {
		return slices.Contains(o.Allow, tms.Allowance{Kind: f.Kind}) || slices.Contains(o.Allow, tms.Allowance{Kind: f.Kind, Subject: f.Subject})
	})
	passed := found.Sound() && len(misses) == 0 && (!strict || len(found.Lints) == 0)
	return Result{
		Data:     checkJSON{passed, found.Conflicts, found.Dilemmas, found.Failures, seq.Map(found.Problems, findingData), seq.Map(found.Lints, findingData)},
		Print:    func(p Printer) error { return printCheck(ctx, p, found, misses, passed) },
		Negative: !passed,
	}, err
}

func printCheck(ctx context.Context, p Printer, found tms.Checked, misses []tms.Finding, passed bool) error {
	for _, f := range slices.Concat(found.Problems, found.Lints) {
		if err := printFinding(ctx, p, f); err != nil {
			return err
		}
	}
	counts := prose.Counts([]string{"conflict", "dilemma", "failure", "lint"}, found.Conflicts, found.Dilemmas, found.Failures, len(found.Lints))
	switch all := prose.And(counts, 0); {
	case !passed:
		p.Printf("%s: %s\n", p.Style(explain.Negative, "failed"), all)
		for _, f := range misses {
			p.Printf("  other commands refuse this input until %s is corrected, told or given a set/schema\n", edn.Printable(f.Subject))
		}
	case len(counts) > 0:
		p.Printf("%s, with %s that --strict would fail\n", p.Style(explain.Positive, "passed"), all)
	default:
		p.Printf("%s: no conflict, dilemma, failure or lint\n", p.Style(explain.Positive, "passed"))
	}
	return nil
}

func printFinding(ctx context.Context, p Printer, f tms.Finding) error {
	if f.Position != (tms.Position{}) {
		p.Printf("%s ", p.Style(explain.Heading, edn.Printable(f.Position.String())+":"))
	}
	if slices.Contains(tms.Lints(), f.Kind) {
		p.Printf("%s %s [%s]\n", p.Style(explain.Wary, "warning:"), edn.Printable(f.Message), f.Kind)
	} else {
		p.Printf("%s %s\n", p.Style(explain.Negative, "error:"), edn.Printable(f.Message))
	}
	if f.Explanation != nil {
		var text strings.Builder
		if err := p.explanations().Answer(ctx, &text, explain.Answer{Explanations: []explain.Explanation{*f.Explanation}}); err != nil {
			return err
		}
		for line := range strings.Lines(text.String()) {
			p.Printf("  %s", line)
		}
	}
	p.Printf("  %s\n\n", edn.Printable(f.Advice))
	return nil
}
