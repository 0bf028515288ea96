package main

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

func loadCommand() command {
	return command{
		name: "load", usage: "FILE…", summary: "settle the files, and print a summary",
		detail: `Reads the files in order as one stream of forms, and counts what is believed,
defeated and contradictory. It says what it took as the header of each table.
Later commands in this directory read the same files when they name none.

With --db, each file is a source of the database. Loading it again applies what
differs from its last load, and later commands use that database.`,
		examples: []string{"tms load facts.edn", "tms load rules.edn person=people.csv --profile", "tms load facts.edn --watch"},
		files:    filesOrLast, formats: reportFormats(),
		define: func(fs *pflag.FlagSet) func(*call) error {
			watching := fs.Bool("watch", false, "keep running, and print what each save of the files changes")
			var source sourceFlags
			source.define(fs)
			return func(c *call) error {
				if c.source = source; *watching {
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
	} else if exitCode(err) != exitStopped || !c.profile {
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
	profile, exportErr := c.takeProfile()
	result := render.NewLoad(summary, loaded)
	if result.Stopped = stopped; profile != nil && c.structured() {
		result.Profile = render.NewProfileJSON(profile)
	}
	return cmp.Or(exportErr, c.report(result, func() error {
		if c.printf("%s", result.Text()); profile == nil {
			return nil
		}
		c.printf("\n")
		return render.ProfileText(c.out, profile, render.ProfileOptions{})
	}))
}
