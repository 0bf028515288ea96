package terminal

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/lang/edn"
)

// A Console is standard error. Whatever it is given to say is escaped, so it may hold users' text.
type Console struct {
	Help string // the command line that explains a wrong usage

	style    func(explain.Part, string) string
	animated bool
	sources  map[string]source // by name, to quote in errors
	reading  atomic.Pointer[meteredFile]

	mu     sync.Mutex // guards what follows against the progress line
	w      io.Writer
	status *time.Timer // of the progress line; nil when there is none
	drawn  bool
}

// Write writes text that is safe already.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	return c.w.Write(p)
}

func (c *Console) heading(place tms.Position) string {
	if place == (tms.Position{}) {
		place.Source = "tms"
	}
	return c.style(explain.Heading, edn.Printable(place.String())+":")
}

// say prints an error.
func (c *Console) say(place tms.Position, message string) {
	fmt.Fprintln(c, c.heading(place), c.style(explain.Negative, edn.Printable(option.AsFlags(message))))
}

// Warn prints a warning. Its place may be zero.
func (c *Console) Warn(place tms.Position, message string) {
	fmt.Fprintln(c, c.heading(place), c.style(explain.Wary, "warning:"), edn.Printable(option.AsFlags(message)))
}

// Note prints a remark.
func (c *Console) Note(message string) {
	fmt.Fprintln(c, c.style(explain.Aside, "tms: "+edn.Printable(message)))
}

// Detail prints lines under an error or a warning.
func (c *Console) Detail(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(c, " ", edn.Printable(line))
	}
}
