package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/option"
)

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// takesEscapes reports whether w is a terminal that can move its cursor and show colour.
func takesEscapes(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

// A palette says whether a stream gets colour.
type palette bool

func paletteOf(w io.Writer) palette { return palette(takesEscapes(w) && os.Getenv("NO_COLOR") == "") }

// style is an [explain.Printer.Style].
func (p palette) style(part explain.Part, text string) string {
	if !p || text == "" {
		return text
	}
	codes := [...]string{explain.Heading: "1", explain.Positive: "32", explain.Wary: "33", explain.Negative: "31", explain.Aside: "2"}
	return "\x1b[" + codes[part] + "m" + text + "\x1b[0m"
}

// printer writes explanations for standard output.
func (c *call) printer() explain.Printer { return explain.Printer{Style: c.colour.style} }

// A console is standard error. Whatever it is given to say is escaped, so it may hold users' text.
type console struct {
	colour   palette
	animated bool
	reading  atomic.Pointer[meteredFile]

	mu     sync.Mutex // guards what follows against the progress line
	w      io.Writer
	status *time.Timer // of the progress line; nil when there is none
	drawn  bool
}

func newConsole(w io.Writer) *console {
	return &console{w: w, colour: paletteOf(w), animated: takesEscapes(w)}
}

// Write writes text that is safe already.
func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	return c.w.Write(p)
}

func (c *console) heading(place tms.Position) string {
	if place == (tms.Position{}) {
		place.Source = "tms"
	}
	return c.colour.style(explain.Heading, edn.Printable(place.String())+":")
}

// say prints an error.
func (c *console) say(place tms.Position, message string) {
	fmt.Fprintln(c, c.heading(place), c.colour.style(explain.Negative, edn.Printable(option.AsFlags(message))))
}

func (c *console) warn(place tms.Position, message string) {
	fmt.Fprintln(c, c.heading(place), c.colour.style(explain.Wary, "warning:"), edn.Printable(option.AsFlags(message)))
}

func (c *console) note(message string) {
	fmt.Fprintln(c, c.colour.style(explain.Aside, "tms: "+edn.Printable(message)))
}

// detail prints lines under an error or a warning.
func (c *console) detail(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(c, " ", edn.Printable(line))
	}
}

// lastWords is how long a write may take once the work has been stopped.
const lastWords = time.Second

// A resultWriter is standard output. It ends the progress line, and a reader that has
// stalled cannot keep a signal or --timeout from ending the command.
type resultWriter struct {
	call *call
	w    io.Writer
}

func (r resultWriter) Write(p []byte) (int, error) {
	r.call.console.endProgress()
	written := make(chan error, 1)
	go func() {
		_, err := r.w.Write(p)
		written <- err
	}()
	stopped, giveUp := r.call.ctx.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case err := <-written:
			if err != nil {
				return 0, err
			}
			return len(p), nil
		case <-stopped:
			stopped, giveUp = nil, time.After(lastWords)
		case <-giveUp:
			return 0, context.Cause(r.call.ctx)
		}
	}
}
