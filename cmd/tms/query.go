package main

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/prose"
)

func queryCommand() command {
	return command{
		name: "query", usage: "[FILE…] BODY", summary: "list the matches of a rule body",
		detail: `Prints the values of the variables in each match, sorted. A body is a literal,
or (and …) of literals, tests, guards and aggregates. A match that rests on a
contradiction or a failure is marked contested or doubtful.`,
		examples: []string{
			"tms query birds.edn '(flies ?x)'",
			"tms query people.csv '(and (people ?name ?age) (> ?age 40))' --format csv",
		},
		files: filesOrLast, form: "BODY", forms: oneForm, formats: reportFormats("csv", "tsv"), vets: true,
		define: func(fs *pflag.FlagSet) func(*call) error {
			firm := fs.Bool("firm", false, "leave out the contested and doubtful matches")
			count := fs.Bool("count", false, "print only the number of matches")
			return func(c *call) error { return c.blame(runQuery(c, *firm, *count), "query", c.forms[0]) }
		},
	}
}

func runQuery(c *call, firm, count bool) error {
	kb, err := c.openFor(func(empty *tms.Engine) error {
		_, err := empty.NewQuery(c.forms[0])
		return err
	})
	if err != nil {
		return err
	}
	q, err := kb.NewQuery(c.forms[0])
	if err != nil {
		return err
	}
	if err := cmp.Or(c.vetNames(q), kb.CrossCheck(c.ctx, q)); err != nil {
		return err
	}
	defer c.console.progress("matching")()
	if count {
		tally, err := kb.Count(c.ctx, q)
		if err != nil {
			return err
		}
		c.warnOfMatches(tally)
		return c.reportCount(render.CountOf(tally, firm))
	}
	answers, err := kb.Query(c.ctx, q)
	if err != nil {
		return err
	}
	c.warnOfMatches(answers.Tally)
	matches := render.Matches{Answers: answers, Firm: firm, Mark: func(s string) string { return c.colour.style(explain.Wary, s) }}
	if c.format == "text" && render.CountOf(answers.Tally, firm).Count == 0 {
		c.noteNoMatches(answers.Count)
	}
	return c.printing(func() error {
		if err := answers.Sort(c.ctx); err != nil {
			return err
		}
		return matches.Write(c.ctx, c.out, render.Format(c.format))
	})
}

func (c *call) reportCount(n render.Count) error {
	return c.report(n, func() error {
		if n.InDoubt > 0 {
			c.console.note("the count has " + prose.Count(n.InDoubt, "match") + " in doubt; --firm counts only the firm")
		}
		c.printf("%d\n", n.Count)
		return nil
	})
}

func (c *call) noteNoMatches(marked int) {
	if marked > 0 {
		c.console.note("no firm matches; --firm leaves out " + prose.Count(marked, "match") + " in doubt")
	} else {
		c.console.note("no matches; tms explain says why a sentence has none")
	}
}

func (c *call) warnOfMatches(t tms.Tally) {
	for i := range t.Failures {
		t.Failures[i].Position.Source = "query"
	}
	if t.Failed > 0 {
		c.console.warn(tms.Position{}, prose.Count(t.Failed, "match")+" of the query failed, so answers may be missing")
		c.listFailures(t.Failures, "and more")
	}
}
