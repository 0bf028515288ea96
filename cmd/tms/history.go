package main

import (
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

func logCommand() command {
	return command{
		name: "log", usage: "--db PATH [SENTENCE]", summary: "list the transactions of a database",
		detail: `Lists each transaction with its number, its time and what it did through each
source. With a sentence, it lists only those that changed the verdict on it.
Give a number or a time to --at of any command that reads, to ask about then.`,
		examples: []string{"tms log --db kb.db", "tms log --db kb.db '(flies Opus)'"},
		files:    onlyDatabase, form: "SENTENCE", forms: anyForms, formats: reportFormats(),
		define: withoutFlags(runLog),
	}
}

func runLog(c *call) error {
	if len(c.words) > 0 || len(c.forms) > 1 {
		return usagef("log takes at most one SENTENCE, in brackets and quoted for the shell, as in: %s", c.command.examples[1])
	}
	if c.engine == nil && !c.hasDatabase() {
		c.recallLoad()
	}
	if !c.hasDatabase() {
		return usagef("only a database has a history; give --db, as in: %s", c.command.examples[0])
	}
	log, err := c.readLog()
	if err = c.opened(err); err != nil {
		return err
	}
	result := render.NewLog(log)
	if len(log) == 0 && len(c.forms) > 0 {
		c.console.note("no transaction has changed the verdict, which is unsupported")
	}
	return c.report(result, func() error { return result.WriteText(c.out) })
}

func (c *call) readLog() ([]tms.Transaction, error) {
	if err := c.connect(false); err != nil {
		return nil, err
	}
	if len(c.forms) == 0 {
		return c.database.Log(c.ctx)
	}
	empty, err := tms.New(c.engineOptions())
	if err != nil {
		return nil, err
	}
	sentence, err := empty.ParseSentence(c.forms[0])
	if err != nil {
		return nil, c.blame(err, "sentence", c.forms[0])
	}
	defer c.console.progress("replaying")()
	return c.database.LogOf(c.ctx, c.engineOptions(), sentence)
}

func pruneCommand() command {
	return command{
		name: "prune", usage: "--db PATH --before WHEN", summary: "drop old history, and the text that only it has",
		detail: `Makes the history start at a transaction, or at the last one before a time, and
has the database rewrite its files. No premise that stands is changed. What had
been retracted by then cannot be had again, and writers wait meanwhile.`,
		examples: []string{"tms prune --db kb.db --before now", "tms prune --db kb.db --before 2026-01-01"},
		files:    onlyDatabase, formats: reportFormats(),
		define: func(fs *pflag.FlagSet) func(*call) error {
			before := new(tms.Moment)
			valueFlag(fs, before, "before", tms.ParseMoment, "drop what came before `WHEN`: a transaction, a time, or now")
			return func(c *call) error { return runPrune(c, *before) }
		},
	}
}

func runPrune(c *call, before tms.Moment) error {
	if !c.hasDatabase() || !c.flags.Changed("before") || len(c.words) > 0 {
		return usagef("prune takes --db and --before, as in: %s", c.command.examples[0])
	}
	if err := c.requireDatabase(); err != nil {
		return err
	}
	if err := c.connect(true); err != nil {
		return err
	}
	done := c.console.progress("pruning")
	start, err := c.database.Prune(c.ctx, before)
	if done(); err != nil {
		return err
	}
	return c.report(map[string]uint64{"start": start}, func() error {
		c.printf("the history now starts at transaction %d\n", start)
		return nil
	})
}
