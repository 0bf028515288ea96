package terminal

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/limit"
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

const (
	progressDelay = 500 * time.Millisecond
	progressTick  = 200 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// Progress shows a line on a terminal, if the work takes long, until done is called or a result is written.
func (c *Console) Progress(doing string) (done func()) {
	if !c.animated {
		return func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	start := time.Now()
	var timer *time.Timer
	timer = time.AfterFunc(progressDelay, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.status == timer {
			fmt.Fprintf(c.w, "%s%s · %.1fs · %s", eraseLine, c.activity(doing), time.Since(start).Seconds(), humanize.IBytes(uint64(limit.HeapBytes())))
			c.drawn = true
			timer.Reset(progressTick)
		}
	})
	c.status = timer
	return c.endProgress
}

func (c *Console) activity(doing string) string {
	if f := c.reading.Load(); f != nil && f.read.Load() < f.size {
		return fmt.Sprintf("reading %.30s %d%%", edn.Printable(filepath.Base(f.name)), 100*f.read.Load()/f.size)
	}
	return doing
}

func (c *Console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = nil
	c.erase()
}

func (c *Console) erase() {
	if c.drawn {
		fmt.Fprint(c.w, eraseLine)
		c.drawn = false
	}
}

// Open makes the console an [fs.FS] of files by their paths. The progress line shows how far each has been read.
func (c *Console) Open(path string) (fs.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	metered := &meteredFile{File: f, name: path}
	if info, err := f.Stat(); err == nil {
		metered.size = info.Size()
	}
	c.reading.Store(metered)
	return metered, nil
}

// A meteredFile counts the bytes that have been read from it.
type meteredFile struct {
	fs.File
	name string
	size int64
	read atomic.Int64
}

func (f *meteredFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.read.Add(int64(n))
	return n, err
}
