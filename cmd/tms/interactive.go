package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/repl"
	"github.com/tms/tms/internal/front/watch"
)

func defineRepl(fs *pflag.FlagSet) action {
	noHistory := fs.Bool("no-history", false, "neither read nor write the history of earlier sessions")
	return func(c *call) error {
		if c.readsStdin() {
			return option.Usagef("the REPL reads its entries from standard input, so - cannot be one of its files")
		}
		c.following = true
		loaded, err := c.load(tms.LoadOptions{})
		if err != nil {
			return err
		}
		o := repl.Options{Base: c.base(), Context: c.place.Context, Loaded: loaded, Profile: c.engine.Profile(), Files: &c.in, SaveMode: c.db.outputMode(), KeepHistory: !*noHistory}
		if err := c.profileAside(); err != nil {
			return err
		}
		c.engine.StopProfile()
		c.profiling = profiling{} // its flags report on the load alone
		return repl.Run(c.untimed, c.term, o)
	}
}

func runWatch(c *call) error {
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if len(c.in.Files) == 0 || slices.ContainsFunc(c.in.Files, files.File.IsStream) {
		return option.Usagef("--watch needs files that can be read again, and not standard input or a pipe")
	}
	c.command.misses, c.following = warnOfMisses, true
	mode := watch.Mode{Terminal: c.term, Files: &c.in, Format: c.format, Context: c.where().Context}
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
