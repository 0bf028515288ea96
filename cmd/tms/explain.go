package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

func explainCommand() command {
	return command{
		name: "explain", usage: "[FILE…] [SENTENCE…]", summary: "say why a sentence is believed, or why not",
		detail: `Gives the verdict on each sentence, with its reasons down to the lines that tell
them. A sentence with variables stands for its matches. With no sentence, it
explains every conflict, dilemma, failure and defeat, grouped by their causes.`,
		examples: []string{
			"tms explain birds.edn '(flies Opus)'", "tms explain birds.edn",
			"tms explain birds.edn '(flies ?x)' --format dot | dot -Tsvg >proof.svg",
		},
		files: filesOrLast, form: "SENTENCE", forms: anyForms, formats: reportFormats("dot"),
		define: func(fs *pflag.FlagSet) func(*call) error {
			o := new(explain.Options)
			fs.BoolVar(&o.All, "all", false, "show the other justifications too, and longer lists")
			valueFlag(fs, &o.Depth, "depth", parseBound, "go `N` steps down, or all (default 24; 3 in a summary)")
			valueFlag(fs, &o.Limit, "limit", parseBound, "give the reasons of `N` steps, or all (default 100)")
			return func(c *call) error { return runExplain(c, *o) }
		},
	}
}

// parseBound reads a bound of [explain.Options], where a negative number is none.
func parseBound(text string) (int, error) {
	if text == "all" || text == "0" || text == "-1" {
		return -1, nil
	}
	n, err := atLeast(1)(text)
	if err != nil {
		return 0, errors.New("a whole number, or all")
	}
	return n, nil
}

func runExplain(c *call, o explain.Options) error {
	kb, err := c.openFor(func(empty *tms.Engine) error {
		for _, form := range c.forms {
			if _, err := empty.ExplainMatches(c.ctx, form, o); err != nil {
				return c.blame(err, "sentence", form)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	defer c.console.progress("explaining")()
	if len(c.forms) == 0 {
		summary, err := kb.ExplainAll(c.ctx, o)
		if err != nil {
			return err
		}
		return c.reportExplanations(summary, summary.Explanations, func() error { return c.printer().Summary(c.ctx, c.out, summary) })
	}
	var all explain.Answer
	answers := make([]explain.Answer, len(c.forms))
	for i, form := range c.forms {
		if answers[i], err = kb.ExplainMatches(c.ctx, form, o); err != nil {
			return c.blame(err, "sentence", form)
		}
		all.Explanations = append(all.Explanations, answers[i].Explanations...)
		if answers[i].Omitted > 0 {
			all.Omitted, all.Cut = all.Omitted+answers[i].Omitted, answers[i].Cut
		}
	}
	return c.reportExplanations(all, all.Explanations, func() error {
		for i, answer := range answers {
			if i > 0 {
				c.printf("\n")
			}
			if err := c.printer().Answer(c.ctx, c.out, answer); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *call) reportExplanations(v any, explanations []explain.Explanation, text func() error) error {
	if c.format == "dot" {
		text = func() error { return explain.DOT(c.ctx, c.out, explanations) }
	}
	return c.report(v, text)
}
