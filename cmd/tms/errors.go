package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/tms/tms"
)

const (
	exitDone       = 0
	exitNegative   = 1
	exitRefused    = 2
	exitStopped    = 3
	exitClosedPipe = 128 + 13 // as a shell reports SIGPIPE
)

var (
	// errNegative is the answer no, which has been printed: it exits 1 and says nothing more.
	errNegative = errors.New("the answer is no")
	errTimedOut = errors.New("timed out")
)

// A usageError is a fault in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

func exitCode(err error) int {
	_, stopped := errors.AsType[*tms.StopError](err)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errNegative):
		return exitNegative
	case errors.Is(err, syscall.EPIPE):
		return exitClosedPipe
	case stopped, errors.Is(err, errInterrupted), errors.Is(err, errTimedOut):
		return exitStopped
	}
	return exitRefused
}

// complain prints an error on standard error, with the lines that it points at.
func (c *call) complain(err error) {
	if code := exitCode(err); code != exitRefused && code != exitStopped {
		return
	}
	if refusal, ok := errors.AsType[*tms.RefusalError](err); ok {
		c.printFaults(refusal.Faults)
	} else if stop, ok := errors.AsType[*tms.StopError](err); ok {
		c.printStop(stop)
	} else {
		c.console.say(tms.Position{}, err.Error())
	}
	if _, ok := errors.AsType[usageError](err); ok {
		topic := c.command.name
		if topic == "help" {
			topic = ""
		}
		c.console.detail("see: " + strings.TrimSpace("tms help "+topic))
	}
}

func (c *call) printFaults(faults []tms.Fault) {
	places := make([]tms.Position, len(faults))
	for i, f := range faults {
		places[i] = f.Position
	}
	for i, line := range c.quote(places) {
		c.console.say(places[i], faultMessage(faults[i]))
		c.console.detail(line.lines()...)
	}
}

func faultMessage(f tms.Fault) string {
	path, ok := errors.AsType[*fs.PathError](f.Err)
	switch {
	case !ok:
		return f.Message
	case errors.Is(path, fs.ErrNotExist):
		return "there is no such file" + missingFileHint(f.Position.Source)
	case errors.Is(path, syscall.EISDIR):
		return "this is a directory; name the files in it"
	}
	return "cannot be read: " + path.Err.Error()
}

func (c *call) printStop(stop *tms.StopError) {
	message := strings.TrimPrefix(stop.Error(), stop.Position.String()+": ")
	limit, _ := errors.AsType[*tms.LimitError](stop.Err)
	c.console.say(stop.Position, message)
	if limit == nil || limit.Limit != tms.LimitExpansion { // which no one line is to blame for
		c.console.detail(c.quote([]tms.Position{stop.Position})[0].lines()...)
	}
	if len(stop.Latest) > 0 {
		c.console.detail("its latest conclusions:")
	}
	for _, sentence := range stop.Latest {
		c.console.detail("  " + sentence)
	}
	if limit == nil {
		return
	}
	switch flag := limitFlag(limit.Limit); {
	case flag == "" || strings.Contains(message, "--"+flag):
	case stop.Rule != "" && len(stop.Latest) > 0:
		c.console.detail("bound the rule with a test or a shared variable, or raise --" + flag)
	default:
		c.console.detail("the flag for this limit is --" + flag)
	}
}

// blame returns err with each place that has no source put in text, an argument called name.
func (c *call) blame(err error, name, text string) error {
	adopt := func(p *tms.Position) {
		if p.Source == "" && p.Line > 0 {
			p.Source, c.sources[name] = name, textSource(text)
		}
	}
	if refusal, ok := errors.AsType[*tms.RefusalError](err); ok {
		for i := range refusal.Faults {
			adopt(&refusal.Faults[i].Position)
		}
	} else if stop, ok := errors.AsType[*tms.StopError](err); ok {
		adopt(&stop.Position)
	}
	return err
}

// shownFailures is how many failed matches a warning lists.
const shownFailures = 3

// warn prints warnings on standard error.
func (c *call) warn(warnings []tms.Warning) {
	for _, w := range warnings {
		c.console.warn(w.Position, w.Message)
		if w.Kind != tms.WarnFailures {
			continue
		}
		if failures, err := c.engine.Failures(c.ctx, shownFailures+1); err == nil {
			c.listFailures(failures, "and more, which tms explain lists")
		}
	}
}

func (c *call) listFailures(failures []tms.Failure, more string) {
	for _, f := range failures[:min(len(failures), shownFailures)] {
		c.console.detail(f.String())
	}
	if len(failures) > shownFailures {
		c.console.detail(more)
	}
}
