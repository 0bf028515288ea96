package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
)

func exportCommand() command {
	return command{
		name: "export", usage: "[FILE…]", summary: "write the premises as EDN",
		detail: `Writes every rule, declaration and fact that is told, one on each line, sorted
and with its strength. Loading the result gives the same beliefs. Use it to move
a knowledge base to another database, or to turn tables into EDN. With --sources,
loading the result into a database gives the same sources too.`,
		examples: []string{"tms export --db kb.db >premises.edn"},
		files:    filesOrLast,
		define: func(fs *pflag.FlagSet) func(*call) error {
			withSources := fs.Bool("sources", false, "keep who told each premise, and where")
			return func(c *call) error { return runExport(c, *withSources) }
		},
	}
}

func runExport(c *call, withSources bool) error {
	open, export := c.open, func(p request.Printer) error { return c.engine.Export(c.ctx, p) }
	if withSources {
		open, export = c.openSources, func(p request.Printer) error { return c.base().SourceKeeper().ExportSources(c.ctx, p) }
	}
	if err := open(); err != nil {
		return err
	}
	return c.opened(c.print(request.Result{Print: export}))
}

func forgetCommand() command {
	return command{
		name: "forget", usage: "--db PATH NAME… [PATTERN…]", summary: "withdraw what some sources told",
		detail: `Takes back all that each source told, in one transaction. A premise stays if
another source tells it too, and what the source retracted stays retracted.
A PATTERN in brackets retracts the told facts that match it, whoever told them.`,
		examples: []string{"tms forget --db kb.db people.csv", "tms forget --db kb.db '(grant Ann _)'"},
		files:    onlyDatabase, forms: request.AnyForms, formats: request.Formats(),
		define: withoutFlags(runForget),
	}
}

func runForget(c *call) error {
	if !c.db.given || len(c.words)+len(c.forms) == 0 {
		return option.Usagef("forget needs --db and the NAME of a source, as in: %s", c.command.examples[0])
	}
	if err := c.db.require(c.ctx); err != nil {
		return err
	}
	if err := c.openDatabase(true); err != nil {
		return err
	}
	var edits []tms.Edit
	if len(c.forms) > 0 {
		edits = append(edits, tms.RetractFrom(c.in.Text("pattern", strings.Join(c.forms, "\n"))))
	}
	if len(c.words) > 0 {
		edits = append(edits, tms.Forget(c.words...))
	}
	out, err := c.engine.Apply(c.ctx, edits...)
	if err != nil {
		return err
	}
	c.term.WarnOf(c.ctx, c.engine, out.Warnings)
	return c.reportLoad(tms.Loaded{Transactions: 1, Sources: out.Sources}, false)
}

func pruneCommand() command {
	return command{
		name: "prune", usage: "--db PATH --before WHEN", summary: "drop old history, and the text that only it has",
		detail: `Makes the history start at a transaction, or at the last one before a time, and
has the database rewrite its files. No premise that stands is changed. What had
been retracted by then cannot be had again, and writers wait meanwhile.`,
		examples: []string{"tms prune --db kb.db --before now", "tms prune --db kb.db --before 2026-01-01"},
		files:    onlyDatabase, formats: request.Formats(),
		define: func(fs *pflag.FlagSet) func(*call) error {
			before := new(tms.Moment)
			option.Value(fs, before, "before", tms.ParseMoment, "drop what came before `WHEN`: a transaction, a time, or now")
			return func(c *call) error { return runPrune(c, *before) }
		},
	}
}

func runPrune(c *call, before tms.Moment) error {
	if !c.db.given || !c.flags.Changed("before") || len(c.words) > 0 {
		return option.Usagef("prune takes --db and --before, as in: %s", c.command.examples[0])
	}
	if err := c.db.require(c.ctx); err != nil {
		return err
	}
	if err := c.db.connect(true); err != nil {
		return err
	}
	done := c.term.Progress("pruning")
	start, err := c.db.Prune(c.ctx, before)
	done()
	if err != nil {
		return err
	}
	return c.print(request.Textf(map[string]uint64{"start": start}, "the history now starts at transaction %d\n", start))
}
