package main

import (
	"cmp"
	"context"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

const loadName = "load"

func defineLoad(fs *pflag.FlagSet) action {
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
	view := c.engine.View
	if !stopped && c.place.Context != "" {
		view = c.scene.View
	}
	summary, err := view.Summary(context.WithoutCancel(c.ctx))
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
		return render.ProfileText(p, report)
	}}))
}
