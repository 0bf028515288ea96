package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/tms/tms/internal/durable/database"
	"github.com/tms/tms/internal/front/option"
)

// checkAddresses refuses the address of a database anywhere but after --db, before an error can quote it.
func checkAddresses(args []string) error {
	for i, arg := range args {
		if database.MayHoldPassword(arg) && !strings.HasPrefix(arg, "--db=") && (i == 0 || args[i-1] != "--db") {
			return option.Usagef("an argument holds the address of a database; put --db before it")
		}
	}
	return nil
}

// A store is the database of --db.
type store struct {
	address            string
	given              bool // even if empty, which must be refused and not taken for none
	*database.Database      // nil until it is connected
}

func parseStore(address string) (store, error) { return store{address: address, given: true}, nil }

// connect does nothing a second time. Unless it is for writing, it creates and changes nothing.
func (s *store) connect(writing bool) (err error) {
	if s.Database == nil {
		s.Database, err = database.Open(s.address, writing)
	}
	return addressUsage(err)
}

// require refuses an address that holds no knowledge base, for a command that writes and is not to create one.
func (s *store) require(ctx context.Context) error {
	probe := store{address: s.address}
	if err := probe.connect(false); err != nil {
		return err
	}
	return probe.close(probe.Check(ctx))
}

// close returns err, with the name of the database if that is its cause.
func (s *store) close(err error) error {
	if s.Database == nil {
		return err
	}
	s.Close()
	return s.Blame(err)
}

// outputMode keeps a file that is written from a database to its owner, as the database itself is.
func (s *store) outputMode() os.FileMode {
	if s.given {
		return 0o600
	}
	return 0o666
}

// addressUsage makes a malformed address a fault of the command line.
func addressUsage(err error) error {
	if e, ok := errors.AsType[database.AddressError](err); ok {
		return option.UsageError(e)
	}
	return err
}
