package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

func checkCommand() command {
	return command{
		name: "check", usage: "FILE…", summary: "fail on a conflict, dilemma or failure, and list likely mistakes",
		detail: `For CI. Exits 1 if a conflict, dilemma or failed match stands, and explains the
first of each cause. It also lists these lints, which fail it with --strict, or if
other commands would refuse the input for them:

  singleton            a variable is used once
  undefined            a predicate is read, and never told or concluded
  arity                one name is used with two numbers of arguments
  cross-product        a body has parts that share no variable
  never-fires          a rule has no match
  unused-priority      a priority has nothing to outrank or to lose to
  defeated-conclusion  a :monotonic rule concludes what is defeated`,
		examples: []string{"tms check policy.edn people.csv", "tms check policy.edn --strict --allow never-fires:lockout"},
		files:    filesRequired, formats: reportFormats(), vets: true,
		define: func(fs *pflag.FlagSet) func(*call) error {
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
			return func(c *call) error {
				if *schemas {
					return runInferSchemas(c)
				}
				return runCheck(c, o, *strict)
			}
		},
	}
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

func findingsData(findings []tms.Finding) []findingJSON {
	data := make([]findingJSON, len(findings))
	for i, f := range findings {
		data[i] = findingJSON{f.Kind, f.Position.Source, f.Position.Line, f.Position.Column, f.Subject, f.Message, f.Advice, f.Explanation}
	}
	return data
}

func runCheck(c *call, o tms.CheckOptions, strict bool) error {
	kb, err := c.open()
	if err != nil {
		return err
	}
	defer c.console.progress("checking")()
	found, err := kb.Check(c.ctx, o)
	if err != nil {
		return err
	}
	misses, err := kb.NearMisses(c.ctx)
	if err != nil {
		return err
	}
	misses = slices.DeleteFunc(misses, func(f tms.Finding) bool { return f.Allowed(o.Allow) })
	passed := found.Sound() && len(misses) == 0 && (!strict || len(found.Lints) == 0)
	data := checkJSON{passed, found.Conflicts, found.Dilemmas, found.Failures, findingsData(found.Problems), findingsData(found.Lints)}
	if err := c.report(data, func() error { return c.printCheck(found, misses, passed) }); err != nil || passed {
		return err
	}
	return errNegative
}

func runInferSchemas(c *call) error {
	kb, err := c.open()
	if err != nil {
		return err
	}
	forms, err := kb.InferSchemas(c.ctx)
	if err != nil {
		return err
	}
	return c.report(struct {
		Schemas []string `json:"schemas"`
	}{append([]string{}, forms...)}, func() error {
		for _, form := range forms {
			c.printf("%s\n", form)
		}
		return nil
	})
}

func (c *call) printCheck(found tms.Checked, misses []tms.Finding, passed bool) error {
	for _, f := range slices.Concat(found.Problems, found.Lints) {
		if err := c.printFinding(f); err != nil {
			return err
		}
	}
	var counts []string
	for i, n := range []int{found.Conflicts, found.Dilemmas, found.Failures, len(found.Lints)} {
		if n > 0 {
			counts = append(counts, prose.Count(n, []string{"conflict", "dilemma", "failure", "lint"}[i]))
		}
	}
	switch all := english.WordSeries(counts, "and"); {
	case !passed:
		c.printf("%s: %s\n", c.colour.style(explain.Negative, "failed"), all)
		for _, f := range misses {
			c.printf("  other commands refuse this input until %s is corrected, told or given a set/schema\n", edn.Printable(f.Subject))
		}
	case len(counts) > 0:
		c.printf("%s, with %s that --strict would fail\n", c.colour.style(explain.Positive, "passed"), all)
	default:
		c.printf("%s: no conflict, dilemma, failure or lint\n", c.colour.style(explain.Positive, "passed"))
	}
	return nil
}

func (c *call) printFinding(f tms.Finding) error {
	if f.Position != (tms.Position{}) {
		c.printf("%s ", c.colour.style(explain.Heading, edn.Printable(f.Position.String())+":"))
	}
	if slices.Contains(tms.Lints(), f.Kind) {
		c.printf("%s %s [%s]\n", c.colour.style(explain.Wary, "warning:"), edn.Printable(f.Message), f.Kind)
	} else {
		c.printf("%s %s\n", c.colour.style(explain.Negative, "error:"), edn.Printable(f.Message))
	}
	if f.Explanation != nil {
		var text strings.Builder
		if err := c.printer().Answer(c.ctx, &text, explain.Answer{Explanations: []explain.Explanation{*f.Explanation}}); err != nil {
			return err
		}
		for line := range strings.Lines(text.String()) {
			c.printf("  %s", line)
		}
	}
	c.printf("  %s\n\n", edn.Printable(f.Advice))
	return nil
}
