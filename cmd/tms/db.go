package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/durable/database"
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
	if withSources {
		keeper, err := c.openSources()
		if err != nil {
			return err
		}
		return c.opened(c.printing(func() error { return keeper.ExportSources(c.ctx, c.out) }))
	}
	kb, err := c.open()
	if err != nil {
		return err
	}
	return c.printing(func() error { return kb.Export(c.ctx, c.out) })
}

// checkAddresses refuses the address of a database anywhere but after --db, before an error can quote it.
func checkAddresses(args []string) error {
	for i, arg := range args {
		if database.MayHoldPassword(arg) && !strings.HasPrefix(arg, "--db=") && (i == 0 || args[i-1] != "--db") {
			return usagef("an argument holds the address of a database; put --db before it")
		}
	}
	return nil
}

// hasDatabase is true of an empty --db too, which must be refused and not taken for none.
func (c *call) hasDatabase() bool { return c.flags.Changed("db") }

// connect sets c.database, unless it is set. Unless it is for writing, it creates and changes nothing.
func (c *call) connect(writing bool) (err error) {
	if c.database == nil {
		c.database, err = database.Open(c.db, writing)
	}
	return addressUsage(err)
}

// requireDatabase refuses a --db that holds no knowledge base, for a command that writes and is not to create one.
func (c *call) requireDatabase() error {
	d, err := database.Open(c.db, false)
	if err != nil {
		return addressUsage(err)
	}
	defer d.Close()
	return d.Blame(d.Check(c.ctx))
}

// opened is to be given the result of the first use of the database, if there is one.
func (c *call) opened(err error) error {
	if c.database == nil || c.engine != nil {
		return err
	}
	return c.database.Opened(c.ctx, err)
}

// openDatabase sets c.engine to the knowledge base of --db, or to a copy of it that keeps nothing.
func (c *call) openDatabase(writing bool, onTop ...tms.Input) (err error) {
	past := c.flags.Changed("at")
	if past && writing {
		return usagef("the past cannot be changed, so this %s cannot take --at", c.command.name)
	}
	if err := c.connect(writing); err != nil {
		return err
	}
	defer c.console.progress("opening")()
	switch db := c.database.Database; {
	case writing:
		c.engine, err = tms.Open(c.ctx, db, c.engineOptions(), onTop...)
	case past:
		c.engine, err = tms.RestoreAt(c.ctx, db, c.engineOptions(), c.at)
	default:
		c.engine, err = tms.Restore(c.ctx, db, c.engineOptions())
	}
	return c.database.Opened(c.ctx, err)
}

// addressUsage makes a malformed address a fault of the command line.
func addressUsage(err error) error {
	if e, ok := errors.AsType[database.AddressError](err); ok {
		return usageError(e)
	}
	return err
}

// closeDatabase returns err, with the name of the database if that is its cause.
func (c *call) closeDatabase(err error) error {
	if c.database == nil {
		return err
	}
	c.database.Close()
	return c.database.Blame(err)
}
