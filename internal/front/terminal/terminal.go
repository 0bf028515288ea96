// Package terminal is how the command, the REPL and watch mode speak to a person: results on
// standard output, and errors, warnings and progress on standard error.
//
// A [Terminal] is for one goroutine, except that any may write to its [Console] or read a metered file.
package terminal

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

// A Terminal is the standard streams of a command, wherever they lead.
type Terminal struct {
	*Console
	In      io.Reader
	Out     request.Printer // of text, for results alone; its user flushes it
	Timeout time.Duration   // of each piece of work; zero for none

	work context.Context // of the piece at hand
}

// New returns a terminal whose writes are given up soon after ctx ends.
func New(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *Terminal {
	console := &Console{w: stderr, style: styleOf(stderr), animated: TakesEscapes(stderr), sources: map[string]source{}}
	t := &Terminal{Console: console, In: stdin, work: ctx}
	t.Out = request.Printer{Writer: bufio.NewWriterSize(resultWriter{t, stdout}, 64<<10), Format: render.Text, Style: styleOf(stdout)}
	return t
}

// Interactive reports whether a person types standard input.
func (t *Terminal) Interactive() bool {
	f, ok := t.In.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// TakesEscapes reports whether w is a terminal that can move its cursor and show colour.
func TakesEscapes(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

func styleOf(w io.Writer) func(explain.Part, string) string {
	if !TakesEscapes(w) || os.Getenv("NO_COLOR") != "" {
		return request.Plain
	}
	codes := [...]string{explain.Heading: "1", explain.Positive: "32", explain.Wary: "33", explain.Negative: "31", explain.Aside: "2"}
	return func(part explain.Part, text string) string {
		if text == "" {
			return text
		}
		return "\x1b[" + codes[part] + "m" + text + "\x1b[0m"
	}
}

// Begin returns the context of a piece of work and of its output, which ends with parent or after the timeout.
func (t *Terminal) Begin(parent context.Context) (_ context.Context, cancel context.CancelFunc) {
	if t.Timeout == 0 {
		t.work, cancel = context.WithCancel(parent)
	} else {
		t.work, cancel = context.WithTimeoutCause(parent, t.Timeout, fmt.Errorf("%w after %s; allow longer with --timeout", ErrTimedOut, t.Timeout))
	}
	return t.work, cancel
}

// Committed returns the context for reporting on work that has taken effect, and so must not seem stopped.
func (t *Terminal) Committed() context.Context {
	t.work = context.WithoutCancel(t.work)
	return t.work
}

// Print writes a result with its warnings, and returns [ErrNegative] if it is negative.
// The profile of kb, which may be nil, counts the time as printing.
func (t *Terminal) Print(kb *tms.Engine, format render.Format, result request.Result) (err error) {
	for _, w := range result.Warnings {
		if w.Kind != tms.WarnFailures { // the load has warned of those that stand, and a what-if lists those that would
			t.Warn(w.Position, w.Message)
		}
	}
	t.listFailures(result.Failures, "and more")
	if result.Note != "" && !format.Structured() {
		t.Note(result.Note)
	}
	p := t.Out
	p.Format = format
	if kb == nil {
		err = result.Write(p)
	} else {
		err = kb.Printing(func() error { return result.Write(p) })
	}
	if err == nil && result.Next != "" && format == render.Text {
		if err = p.Flush(); err == nil {
			t.Note(result.Next)
		}
	}
	if err == nil && result.Negative {
		return ErrNegative
	}
	return err
}

// Stream returns where a request may write its answers as they come, or nil if its format is one document.
func (t *Terminal) Stream(format render.Format) *request.Printer {
	if format.Structured() {
		return nil
	}
	return &t.Out
}

// writeGrace is how long a write may take once the work has been stopped.
const writeGrace = time.Second

// A resultWriter is standard output. It ends the progress line, and a reader that has
// stalled cannot keep a signal or --timeout from ending the command.
type resultWriter struct {
	*Terminal
	w io.Writer
}

func (r resultWriter) Write(p []byte) (int, error) {
	r.endProgress()
	written := make(chan error, 1)
	go func() {
		_, err := r.w.Write(p)
		written <- err
	}()
	stopped, giveUp := r.work.Done(), (<-chan time.Time)(nil)
	for {
		select {
		case err := <-written:
			if err != nil {
				return 0, err
			}
			return len(p), nil
		case <-stopped:
			stopped, giveUp = nil, time.After(writeGrace)
		case <-giveUp:
			return 0, context.Cause(r.work)
		}
	}
}
