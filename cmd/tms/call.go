package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/durable/database"
	"github.com/tms/tms/internal/front/render"
)

// A call is one run of a command.
type call struct {
	settings
	command command
	flags   *pflag.FlagSet

	files  []file
	forms  []string    // the arguments that start with a bracket
	source sourceFlags // of the files
	words  []string    // the arguments of a command that reads no files

	ctx     context.Context // ends at a signal or at --timeout
	untimed context.Context // ends only at a signal

	stdin   io.Reader
	out     *bufio.Writer // standard output, for results alone; flushed when the command returns
	colour  palette       // of out
	console *console      // standard error

	engine   *tms.Engine        // nil until it is opened
	database *database.Database // nil until --db is opened
	sources  map[string]source  // by name, to quote in errors
	vetted   bool               // vetNames has run
}

// run carries out a command line, and returns its exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &call{
		ctx: ctx, untimed: ctx, stdin: stdin,
		colour: paletteOf(stdout), console: newConsole(stderr), sources: map[string]source{},
	}
	c.out = bufio.NewWriterSize(resultWriter{c, stdout}, 64<<10)
	action, err := c.parse(args)
	if err == nil {
		var cancel context.CancelFunc
		c.ctx, cancel = c.bound(ctx)
		defer cancel()
		err = c.closeDatabase(action(c))
	}
	if flushed := c.out.Flush(); flushed != nil && (err == nil || errors.Is(err, errNegative)) {
		err = flushed
	}
	if profiled := c.profileAside(); profiled != nil {
		if err == nil {
			err = profiled
		} else {
			c.complain(profiled)
		}
	}
	code := exitCode(err)
	if c.command.name == loadCommand().name && (code == exitRefused || code == exitStopped) {
		c.forgetLoad()
	}
	c.complain(err)
	return code
}

// parse fills in c from the command line, and returns what to run.
func (c *call) parse(args []string) (func(*call) error, error) {
	if err := checkAddresses(args); err != nil {
		return nil, err
	}
	name, args := splitCommand(args)
	var err error
	if c.command, err = findCommand(name); err != nil {
		return nil, err
	}
	groups, action := c.command.flagGroups(&c.settings)
	c.flags = mergeFlags(groups)
	if err := c.flags.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return func(c *call) error { c.command.writeHelp(c.out); return nil }, nil
	} else if err != nil {
		return nil, flagError(err, c.flags)
	}
	return action, c.sortArguments(c.flags.Args())
}

// splitCommand takes the command's name out of args. Flags may stand before it.
func splitCommand(args []string) (name string, rest []string) {
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return args[0], args[1:]
	}
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			return args[i], slices.Delete(slices.Clone(args), i, i+1)
		}
		if takesValue(args[i]) {
			i++
		}
	}
	if slices.Equal(args, []string{"--version"}) {
		return "version", nil
	}
	return "help", slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-h" || arg == "--help" })
}

func isForm(arg string) bool { return strings.HasPrefix(strings.TrimSpace(arg), "(") }

func (c *call) sortArguments(args []string) error {
	cmd := c.command
	if cmd.files == noFiles {
		if c.words = args; len(args) > 1 || len(args) == 1 && cmd.words == nil {
			return usagef("too many arguments; write: tms %s", cmd.synopsis())
		}
		return nil
	}
	for _, arg := range args {
		switch {
		case isForm(arg):
			c.forms = append(c.forms, arg)
		case cmd.files == onlyDatabase:
			c.words = append(c.words, arg)
		default:
			c.files = append(c.files, fileOf(arg))
		}
	}
	switch n := len(c.forms); {
	case n > 0 && cmd.forms == noForms:
		return usagef("an argument that starts with ( is a form, and %s takes only files; write: tms %s", cmd.name, cmd.synopsis())
	case n == 0 && cmd.forms == oneForm:
		return usagef("%s needs a %s, in brackets and quoted for the shell, as in: %s", cmd.name, cmd.form, cmd.examples[0])
	case n > 1 && cmd.forms == oneForm:
		return usagef("%s takes one %s, not %d", cmd.name, cmd.form, n)
	}
	return nil
}

// bound returns a context that ends after --timeout, if that is given.
func (c *call) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("%w after %s; allow longer with --timeout", errTimedOut, c.timeout))
}

// report writes a result: v in the formats json and edn, and otherwise what text writes to c.out.
func (c *call) report(v any, text func() error) error {
	return c.printing(func() error {
		if c.structured() {
			return render.Data(c.out, render.Format(c.format), v)
		}
		return text()
	})
}

func (c *call) structured() bool { return c.format == "json" || c.format == "edn" }

// printing calls f, whose time a profile counts as printing.
func (c *call) printing(f func() error) error {
	if c.engine == nil {
		return f()
	}
	return c.engine.Printing(f)
}

// printf writes to standard output. An error stays in c.out, and is reported when the command returns.
func (c *call) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }
