package main

import (
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/repl"
)

func replCommand() command {
	return command{
		name: "repl", usage: "[FILE…]", summary: "tell, retract and ask at a prompt",
		detail: `Loads the files, and then takes forms and commands; its own help lists them. Each
edit prints what it changed. No file or database is changed, not even that of
--db: save writes the premises to a new file. --timeout bounds each entry.

On a pipe there are no prompts, and the first error ends the session.`,
		examples: []string{"tms repl birds.edn", "echo '(penguin Robin)' | tms repl birds.edn"},
		files:    filesOrNone,
		tune:     func(o *tms.Options) { o.ReloadFiles = true; alwaysProfile(o) },
		define: func(fs *pflag.FlagSet) func(*call) error {
			noHistory := fs.Bool("no-history", false, "neither read nor write the history of earlier sessions")
			return func(c *call) error { return runRepl(c, !*noHistory) }
		},
	}
}

func runRepl(c *call, keepHistory bool) error {
	if c.readsStdin() {
		return option.Usagef("the REPL reads its entries from standard input, so - cannot be one of its files")
	}
	loaded, err := c.load(tms.LoadOptions{})
	if err != nil {
		return err
	}
	o := repl.Options{Base: c.base(), Loaded: loaded, Profile: c.engine.Profile(), Files: &c.in, SaveMode: c.db.outputMode(), KeepHistory: keepHistory}
	if err := c.profileAside(); err != nil {
		return err
	}
	c.engine.StopProfile()
	c.profiling = profiling{} // its flags report on the load alone
	return repl.Run(c.untimed, c.term, o)
}
