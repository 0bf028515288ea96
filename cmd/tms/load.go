package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/front/watch"
)

const loadName = "load"

func loadCommand() command {
	return command{
		name: loadName, usage: "FILE…", summary: "settle the files, and print a summary",
		detail: `Reads the files in order as one stream of forms, and counts what is believed,
defeated and contradictory. It says what it took as the header of each table.
Later commands in this directory read the same files when they name none.

With --db, each file is a source of the database. Loading it again applies what
differs from its last load, and later commands use that database.`,
		examples: []string{"tms load facts.edn", "tms load rules.edn person=people.csv --profile", "tms load facts.edn --watch"},
		files:    filesOrLast, formats: request.Formats(), misses: refuseUnlessStored,
		define: func(fs *pflag.FlagSet) func(*call) error {
			watching := fs.Bool("watch", false, "keep running, and print what each save of the files changes")
			var source files.Source
			source.Define(fs)
			return func(c *call) error {
				c.in.Source = source
				if *watching {
					return runWatch(c)
				}
				return runLoad(c)
			}
		},
	}
}

func runLoad(c *call) error {
	loaded, err := c.load(tms.LoadOptions{})
	if err == nil {
		defer c.rememberLoad() // once the profile has ended: the cache is no part of the load
	} else if exitCode(err) != exitStopped || !c.profiling.report {
		return err
	}
	return cmp.Or(err, c.reportLoad(loaded, err != nil))
}

// reportLoad prints the summary and the profile. After a stop, the counts are those of
// the transactions that committed.
func (c *call) reportLoad(loaded tms.Loaded, stopped bool) error {
	summary, err := c.engine.Summary(context.WithoutCancel(c.ctx))
	if err != nil {
		return err
	}
	report, exportErr := c.profiling.take(c.engine, c.db.outputMode())
	load := render.NewLoad(summary, loaded)
	load.Stopped = stopped
	if report != nil && c.format.Structured() {
		load.Profile = render.NewProfileJSON(report)
	}
	return cmp.Or(exportErr, c.print(request.Result{Data: load, Print: func(p request.Printer) error {
		p.Printf("%s", load.Text())
		if report == nil {
			return nil
		}
		p.Printf("\n")
		return render.ProfileText(p, report, render.ProfileOptions{})
	}}))
}

func runWatch(c *call) error {
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if len(c.in.Files) == 0 || slices.ContainsFunc(c.in.Files, files.File.IsStream) {
		return option.Usagef("--watch needs files that can be read again, and not standard input or a pipe")
	}
	c.command.misses = warnOfMisses
	mode := watch.Mode{Terminal: c.term, Files: &c.in, Format: c.format}
	mode.Load = func() (*tms.Engine, error) {
		err := runLoad(c)
		if err != nil {
			c.forgetLoad()
		} else {
			_ = c.engine.Prepare(c.ctx) // if it is stopped, the first save does the rest
		}
		return c.engine, err
	}
	mode.Around = func(save func() (bool, error)) error {
		if o := c.profiling.options(); o != nil {
			c.engine.StartProfile(*o)
		}
		if applied, err := save(); !applied || err != nil {
			return err
		}
		defer c.rememberLoad()
		return c.profileAside()
	}
	return mode.Run(c.untimed)
}
