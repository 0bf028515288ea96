package main

import (
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

func dumpCommand() command {
	return command{
		name: "dump", usage: "[FILE…]", summary: "print every belief, defeat, doubt, contradiction and failure",
		detail: `Prints one line for each, sorted bytewise, so that two dumps can be compared with
diff. A line starts with conflict, defeated, dilemma, doubtful, failed or in.`,
		examples: []string{"tms dump facts.edn", "tms dump facts.edn edits.edn --each"},
		files:    filesOrLast, formats: reportFormats(),
		define: func(fs *pflag.FlagSet) func(*call) error {
			each := fs.Bool("each", false, "print the lines after every transaction")
			return func(c *call) error { return runDump(c, *each) }
		},
	}
}

func runDump(c *call, each bool) error {
	dump := func(settle int) error {
		return c.printing(func() error { return render.Dump(c.ctx, c.out, render.Format(c.format), c.engine.View, settle) })
	}
	if !each {
		if _, err := c.open(); err != nil {
			return err
		}
		defer c.console.progress("sorting")()
		return dump(0)
	}
	settles := 0
	_, err := c.load(tms.LoadOptions{After: func(tms.Outcome) error {
		settles++
		if err := dump(settles); err != nil {
			return err
		}
		return c.out.Flush() // the next transaction may be long in coming
	}})
	return err
}
