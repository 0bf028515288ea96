package main

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
)

func defineExport(fs *pflag.FlagSet) action {
	withSources := fs.Bool("sources", false, "keep who told each premise, and where")
	return func(c *call) error {
		open, export := c.open, func(p request.Printer) error { return c.scene.Export(c.ctx, p) }
		if *withSources && (c.place.Context != "" || len(c.place.Proposals) > 0) {
			return option.Usagef("--sources writes what each source told, in every context, so it cannot take --in, --tell or --retract")
		} else if *withSources {
			open, export = c.openSources, func(p request.Printer) error { return c.base().SourceKeeper().ExportSources(c.ctx, p) }
		}
		if err := open(); err != nil {
			return err
		}
		return c.opened(c.print(request.Result{Print: export}))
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
	c.term.WarnOf(c.ctx, c.engine.View, out.Warnings)
	return c.reportLoad(tms.Loaded{Transactions: 1, Sources: out.Sources}, false)
}

func definePrune(fs *pflag.FlagSet) action {
	before := new(tms.Moment)
	option.Value(fs, before, "before", tms.ParseMoment, "drop what came before `WHEN`: a transaction, a time, or now")
	return func(c *call) error {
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
		start, err := c.db.Prune(c.ctx, *before)
		done()
		if err != nil {
			return err
		}
		return c.print(request.Textf(map[string]uint64{"start": start}, "the history now starts at transaction %d\n", start))
	}
}

// copying defines a command that copies between --db and a file. Its message takes the file,
// the database and the transaction.
func copying(transfer func(ctx context.Context, address, path string) (int64, error), message string) func(*pflag.FlagSet) action {
	return func(fs *pflag.FlagSet) action {
		address := fs.String("db", "", "the SQLite database is at `PATH`")
		return func(c *call) error {
			if len(c.words) == 0 || c.words[0] == "" || !fs.Changed("db") {
				return option.Usagef("%s needs --db and a FILE, as in: %s", c.command.name, c.command.examples[0])
			}
			transaction, err := transfer(c.ctx, *address, c.words[0])
			if err != nil {
				return addressUsage(err)
			}
			result := struct {
				Backup      string `json:"backup"`
				Transaction int64  `json:"transaction"`
			}{c.words[0], transaction}
			return c.print(request.Textf(result, message, edn.Printable(result.Backup), edn.Printable(*address), transaction))
		}
	}
}
