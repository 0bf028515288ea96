package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

// sourceFlags are those of load that say what its files do to their sources.
type sourceFlags struct {
	name  string
	force bool
}

func (f *sourceFlags) define(fs *pflag.FlagSet) {
	valueFlag(fs, &f.name, "source", parseName, "with --db, make the files the whole of the source `NAME`")
	fs.BoolVar(&f.force, "force", false, "replace a source even with nothing, much less, or another header")
}

func (f *sourceFlags) apply(in tms.Input) tms.Input {
	if f.name != "" {
		in = in.As(f.name)
	}
	if f.force {
		in = in.Forced()
	}
	return in
}

func parseName(text string) (string, error) {
	if strings.TrimSpace(text) == "" || isForm(text) {
		return "", usageError("a name that is not empty, and does not start with (")
	}
	return text, nil
}

func sourcesCommand() command {
	return command{
		name: "sources", usage: "[FILE…]", summary: "list who has told the premises",
		detail: `Lists each source, with how many premises it tells now, the last transaction that
it had a part in, and the files that it was loaded from.`,
		examples: []string{"tms sources --db kb.db"},
		files:    filesOrLast, formats: reportFormats(),
		define: withoutFlags(func(c *call) error {
			keeper, err := c.openSources()
			if err != nil {
				return err
			}
			sources, err := keeper.Sources(c.ctx)
			if err = c.opened(err); err != nil {
				return err
			}
			result := render.NewSources(sources)
			return c.report(result, func() error { return result.WriteText(c.out) })
		}),
	}
}

// A sourceKeeper is an engine or a database.
type sourceKeeper interface {
	Sources(context.Context) ([]tms.Source, error)
	ExportSources(context.Context, io.Writer) error
}

// openSources settles nothing if it need not.
func (c *call) openSources() (sourceKeeper, error) {
	if c.engine != nil { // the REPL's
		return c.engine, nil
	}
	if c.flags.Changed("at") {
		return nil, usagef("sources are known only as they are now; tms log lists what each did, and explain --at --all cites them")
	}
	if err := c.chooseFiles(); err != nil {
		return nil, err
	}
	if c.command.keepsSources = true; len(c.files) > 0 {
		return c.open()
	}
	if err := c.connect(false); err != nil {
		return nil, err
	}
	return c.database, nil
}

func forgetCommand() command {
	return command{
		name: "forget", usage: "--db PATH NAME… [PATTERN…]", summary: "withdraw what some sources told",
		detail: `Takes back all that each source told, in one transaction. A premise stays if
another source tells it too, and what the source retracted stays retracted.
A PATTERN in brackets retracts the told facts that match it, whoever told them.`,
		examples: []string{"tms forget --db kb.db people.csv", "tms forget --db kb.db '(grant Ann _)'"},
		files:    onlyDatabase, form: "PATTERN", forms: anyForms, formats: reportFormats(),
		define: withoutFlags(runForget),
	}
}

func runForget(c *call) error {
	if !c.hasDatabase() || len(c.words)+len(c.forms) == 0 {
		return usagef("forget needs --db and the NAME of a source, as in: %s", c.command.examples[0])
	}
	if err := c.requireDatabase(); err != nil {
		return err
	}
	if err := c.openDatabase(true); err != nil {
		return err
	}
	var edits []tms.Edit
	if len(c.forms) > 0 {
		edits = append(edits, tms.RetractFrom(c.textInput("pattern", strings.Join(c.forms, "\n"))))
	}
	if len(c.words) > 0 {
		edits = append(edits, tms.Forget(c.words...))
	}
	out, err := c.engine.Apply(c.ctx, edits...)
	if err != nil {
		return err
	}
	c.warn(out.Warnings)
	return c.reportLoad(tms.Loaded{Transactions: 1, Sources: out.Sources}, false)
}
