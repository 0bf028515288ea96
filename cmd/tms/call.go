package main

import (
	"context"
	"errors"
	"io"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/front/terminal"
)

const (
	exitDone       = 0
	exitNegative   = 1
	exitRefused    = 2
	exitStopped    = 3
	exitClosedPipe = 128 + 13 // as a shell reports SIGPIPE
)

// A call is one run of a command.
type call struct {
	settings
	command command
	action  action
	root    *cobra.Command
	flags   *pflag.FlagSet
	forms   []string // the arguments that start with a bracket
	words   []string // the other arguments of a command that reads no files

	ctx     context.Context // ends at a signal or at --timeout
	untimed context.Context // ends only at a signal
	term    *terminal.Terminal
	engine  *tms.Engine // nil until it is opened

	scene     request.Scene // where the question is asked, once the files are in
	following bool          // more transactions are to be reported on, so the context need not exist now
}

// run carries out a command line, and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &call{untimed: ctx, term: terminal.New(ctx, stdin, stdout, stderr)}
	c.in.Terminal, c.term.Help = c.term, "tms help"
	err := c.parse(args)
	if err == nil && c.action != nil {
		var cancel context.CancelFunc
		c.term.Timeout = c.timeout
		c.ctx, cancel = c.term.Begin(ctx)
		defer cancel()
		defer c.scene.Close()
		err = c.db.close(c.action(c))
	}
	if flushed := c.term.Out.Flush(); flushed != nil && (err == nil || errors.Is(err, terminal.ErrNegative)) {
		err = flushed
	}
	if profiled := c.profileAside(); err == nil {
		err = profiled
	} else {
		c.term.Complain(profiled)
	}
	code := exitCode(err)
	if c.command.name == loadName && (code == exitRefused || code == exitStopped) {
		c.forgetLoad()
	}
	c.term.Complain(err)
	return code
}

func exitCode(err error) int {
	_, stopped := errors.AsType[*tms.StopError](err)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, terminal.ErrNegative):
		return exitNegative
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	case stopped, errors.Is(err, terminal.ErrInterrupted), errors.Is(err, terminal.ErrTimedOut):
		return exitStopped
	}
	return exitRefused
}

// print writes a result in the format of --format.
func (c *call) print(result request.Result) error { return c.term.Print(c.engine, c.format, result) }
