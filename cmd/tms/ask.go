package main

import (
	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

func askCommand() command {
	return command{
		name: "ask", usage: "[FILE…] SENTENCE", summary: "give the verdict on a sentence, as a word and an exit code",
		detail: `Prints contested, doubtful, believed, defeated, failed, blocked or unsupported.
It exits 0 for believed and 1 for the rest, so bad data never gives a yes.`,
		examples: []string{"tms ask birds.edn '(flies Robin)' && echo cleared"},
		files:    filesOrLast, form: "SENTENCE", forms: oneForm, formats: reportFormats(),
		define: withoutFlags(func(c *call) error { return c.blame(runAsk(c), "sentence", c.forms[0]) }),
	}
}

type askResult struct {
	Sentence tms.Sentence    `json:"sentence"`
	Verdict  explain.Verdict `json:"verdict"`
	Class    explain.Class   `json:"class"`
}

func askedSentence(kb *tms.Engine, form string) (tms.Sentence, error) {
	sentence, err := kb.ParseSentence(form)
	if err != nil {
		if q, refused := kb.NewQuery(form); refused == nil && len(q.Vars()) > 0 {
			err = usagef("ask takes a sentence with no variable; for the values of %s, use tms query", q.Vars()[0])
		}
	}
	return sentence, err
}

func runAsk(c *call) error {
	kb, err := c.openFor(func(empty *tms.Engine) error {
		_, err := askedSentence(empty, c.forms[0])
		return err
	})
	if err != nil {
		return err
	}
	sentence, err := askedSentence(kb, c.forms[0])
	if err != nil {
		return err
	}
	verdict, err := kb.Verdict(c.ctx, sentence)
	if err != nil {
		return err
	}
	_, class, err := kb.Status(c.ctx, sentence)
	if err != nil {
		return err
	}
	err = c.report(askResult{sentence, verdict, explain.Class(class)}, func() error { c.printf("%s\n", verdict); return nil })
	if err == nil && verdict != explain.Believed {
		return errNegative
	}
	return err
}
