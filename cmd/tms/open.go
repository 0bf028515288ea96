package main

import (
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
)

// open returns the knowledge base that the command line names, settled, and prints its warnings.
func (c *call) open() (*tms.Engine, error) {
	if c.engine != nil { // the REPL's
		return c.engine, nil
	}
	_, err := c.load(tms.LoadOptions{})
	return c.engine, err
}

// openFor is open for a command whose arguments hold forms. It first gives them to read
// with an empty engine, so that a slip is refused at once and not after a long load.
func (c *call) openFor(read func(*tms.Engine) error) (*tms.Engine, error) {
	if c.engine != nil {
		return c.engine, nil
	}
	if err := c.chooseFiles(); err != nil { // the last load may set limits
		return nil, err
	}
	o := c.engineOptions()
	o.Profile, o.Limits.Beliefs = nil, 1 // it is to read, and not to reason
	empty, err := tms.New(o)
	if err != nil {
		return nil, err
	}
	if err := read(empty); exitCode(err) == exitRefused {
		return nil, err
	}
	return c.open()
}

// load is open with options. It sets c.engine before it reads anything, and says how far it came.
func (c *call) load(o tms.LoadOptions) (tms.Loaded, error) {
	if err := c.chooseFiles(); err != nil {
		return tms.Loaded{}, err
	}
	if err := c.newEngine(); err != nil {
		return tms.Loaded{}, err
	}
	done := func() {}
	if !c.readsStdin() || !isTerminal(c.stdin) {
		done = c.console.progress("settling")
	}
	loaded, err := c.engine.LoadWith(c.ctx, o, c.inputs()...)
	done()
	if c.warn(loaded.Warnings); err == nil && !c.command.vets {
		err = c.vetNames()
	}
	return loaded, err
}

func (c *call) inputs() []tms.Input {
	inputs := make([]tms.Input, len(c.files))
	for i, f := range c.files {
		inputs[i] = c.inputOf(f)
	}
	return inputs
}

// newEngine sets c.engine to the knowledge base that the files go on top of.
func (c *call) newEngine() (err error) {
	if c.hasDatabase() {
		return c.openDatabase(c.command.name == loadCommand().name && len(c.files) > 0)
	} else if c.flags.Changed("at") {
		return usagef("only a database has a history; give --db with --at")
	}
	c.engine, err = tms.New(c.engineOptions())
	return err
}

func (c *call) engineOptions() tms.Options {
	o := tms.Options{DefaultFacts: c.facts == "default", Threads: c.threads, Limits: c.limits, Profile: c.profileOptions()}
	if o.Limits.Memory == 0 {
		o.Limits.Memory = defaultMemoryLimit()
	}
	if !c.structured() { // a watch in JSON or EDN lists every change
		o.MaxChanges = keptChanges
	}
	o.ReloadFiles = c.command.keepsSources
	if c.command.name == serveName {
		return servingOptions(o)
	}
	return o
}

// chooseFiles falls back on the files of the last load if none are named.
func (c *call) chooseFiles() error {
	switch {
	case len(c.files) > 0 || c.hasDatabase():
		return c.checkFiles()
	case c.command.files == filesRequired:
		return usagef("%s needs a FILE, as in: %s", c.command.name, c.command.examples[0])
	case c.recallLoad() || c.command.files == filesOrNone:
		return c.checkFiles()
	}
	return usagef("no FILE is named, and no load is remembered in this directory; name the files, as in: %s", c.command.examples[0])
}

func isStdin(f file) bool { return f.path == "-" }

func (c *call) readsStdin() bool { return slices.ContainsFunc(c.files, isStdin) }

func (c *call) checkFiles() error {
	if i := slices.IndexFunc(c.files, isStdin); i >= 0 && slices.ContainsFunc(c.files[i+1:], isStdin) {
		return usagef("standard input can be read only once; give - once")
	}
	for _, f := range c.files {
		switch {
		case f.path == "":
			return usagef("an argument is empty; is a variable of the shell unset?")
		case isStdin(f) && f.predicate == "" && input.FormatNamed(c.input.Format).Shape == input.Table:
			return usagef("a table on standard input has no name to be its predicate; give one, as in person=-")
		}
	}
	return c.checkExports()
}
