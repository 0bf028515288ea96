package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/database"
)

func exportCommand() command {
	return command{
		name: "export", usage: "[FILE…]", summary: "write the premises as EDN",
		detail: `Writes every rule, declaration and fact that is told, one on each line, sorted
and with its strength. Loading the result gives the same beliefs. Use it to move
a knowledge base to another database, or to turn tables into EDN.`,
		examples: []string{"tms export --db kb.db >premises.edn"},
		files:    filesOrLast,
		define: func(*pflag.FlagSet) func(*call) error {
			return func(c *call) error {
				kb, err := c.open()
				if err != nil {
					return err
				}
				return c.printing(func() error { return kb.Export(c.ctx, c.out) })
			}
		},
	}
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

// openDatabase sets c.engine to the knowledge base of --db, or to a copy of it that keeps nothing.
func (c *call) openDatabase(writing bool, onTop ...tms.Input) (err error) {
	if c.database, err = database.Open(c.db, writing); err != nil {
		return addressUsage(err)
	}
	defer c.console.progress("opening")()
	if writing {
		c.engine, err = tms.Open(c.ctx, c.database.Database, c.engineOptions(), onTop...)
	} else {
		c.engine, err = tms.Restore(c.ctx, c.database.Database, c.engineOptions())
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
