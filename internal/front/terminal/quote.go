package terminal

// An error shows the line that it points at. Nothing is kept for this while a file is read:
// it is read again, once for all of its faults. Of a stream only the latest part is kept.

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/lang/edn"
)

const (
	quotedBefore = 60 // characters before the column
	quotedWidth  = 120
	tailBytes    = 4 << 20 // a stream keeps from this much to twice as much
)

// A source calls read with as much of an input's text as can be had again, and where that starts.
type source func(read func(io.Reader, cursor))

// Cite lets errors quote the input of that name. Reread calls read with its whole text, if it can.
func (c *Console) Cite(name string, reread func(read func(io.Reader))) {
	c.sources[name] = func(read func(io.Reader, cursor)) { reread(func(r io.Reader) { read(r, cursor{}) }) }
}

// CiteText is [Console.Cite] for text in memory.
func (c *Console) CiteText(name, text string) {
	c.Cite(name, func(read func(io.Reader)) { read(strings.NewReader(text)) })
}

// CiteStream returns a reader of r, and lets errors quote the latest text that it has given.
func (c *Console) CiteStream(name string, r io.Reader) io.Reader {
	kept := new(tail)
	c.sources[name] = kept.source
	return io.TeeReader(r, kept)
}

// A cursor is how much text has gone by. LF, CRLF and CR each end a line.
type cursor struct {
	lines, columns int
	afterCR        bool
}

func (c *cursor) step(b byte) {
	switch {
	case b == '\n' && c.afterCR:
	case b == '\n' || b == '\r':
		c.lines, c.columns = c.lines+1, 0
	case utf8.RuneStart(b):
		c.columns++
	}
	c.afterCR = b == '\r'
}

// skip is step for each byte of text.
func (c *cursor) skip(text []byte) {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 && !c.afterCR && bytes.IndexByte(text, '\r') < 0 {
		*c, text = cursor{lines: c.lines + bytes.Count(text, []byte{'\n'})}, text[last+1:]
	}
	for _, b := range text {
		c.step(b)
	}
}

// An excerpt is the part of a line around a place.
type excerpt struct {
	tms.Position
	before, after     []byte // after starts at the column
	cutStart, cutRest bool
}

func (e *excerpt) firstColumn() int { return max(1, e.Column-quotedBefore) }

// passed reports whether the text up to at holds all that e shows.
func (e *excerpt) passed(at cursor) bool { return at.lines >= e.Line || e.cutRest }

// take gathers what e shows of text, which runs from one cursor to another.
func (e *excerpt) take(text []byte, at, end cursor) {
	if end.lines+1 < e.Line || end.lines+1 == e.Line && end.columns < e.firstColumn() {
		return
	}
	for i := 0; i < len(text) && !e.passed(at); i++ {
		at.step(text[i])
		switch {
		case at.lines+1 < e.Line || at.columns < e.firstColumn():
		case at.columns >= e.firstColumn()+quotedWidth || len(e.before)+len(e.after) > quotedWidth*utf8.UTFMax:
			e.cutRest = true
		default:
			e.cutStart = e.cutStart || len(e.before)+len(e.after) == 0 && at.columns > 1
			if at.columns < e.Column {
				e.before = append(e.before, text[i])
			} else {
				e.after = append(e.after, text[i])
			}
		}
	}
}

// lines returns the excerpt, and a mark under its column.
func (e *excerpt) lines() []string {
	if len(e.before)+len(e.after) == 0 {
		return nil
	}
	shown := func(text []byte) string { return edn.Printable(strings.ReplaceAll(string(text), "\t", " ")) }
	number, before, after := strconv.Itoa(e.Line), shown(e.before), shown(e.after)
	if e.cutStart {
		before = "…" + before
	}
	if e.cutRest {
		after += "…"
	}
	lines := []string{number + " | " + before + after}
	if e.Column > 0 {
		lines = append(lines, strings.Repeat(" ", len(number))+" | "+strings.Repeat(" ", new(runewidth.Condition).StringWidth(before))+"^")
	}
	return lines
}

// quote returns an excerpt for each place. It is empty where the line cannot be had.
func (c *Console) quote(places []tms.Position) []*excerpt {
	all, bySource := make([]*excerpt, len(places)), map[string][]*excerpt{}
	for i, p := range places {
		if all[i] = (&excerpt{Position: p}); p.Line > 0 && c.sources[p.Source] != nil {
			bySource[p.Source] = append(bySource[p.Source], all[i])
		}
	}
	for name, excerpts := range bySource {
		c.sources[name](func(r io.Reader, at cursor) { gather(excerpts, r, at) })
	}
	return all
}

func gather(excerpts []*excerpt, r io.Reader, at cursor) {
	buffer := make([]byte, 64<<10)
	for done := false; !done; {
		n, err := r.Read(buffer)
		end := at
		end.skip(buffer[:n])
		done = true
		for _, e := range excerpts {
			e.take(buffer[:n], at, end)
			done = done && e.passed(end)
		}
		at, done = end, done || err != nil
	}
}

// A tail keeps the latest text that was written to it. A read that a stopped load gave up
// on may write at any time.
type tail struct {
	mu            sync.Mutex
	older, latest []byte
	start         cursor
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.latest) >= tailBytes {
		t.start.skip(t.older)
		t.older, t.latest = t.latest, t.older[:0]
	}
	t.latest = append(t.latest, p...)
	return len(p), nil
}

func (t *tail) source(read func(io.Reader, cursor)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	read(io.MultiReader(bytes.NewReader(t.older), bytes.NewReader(t.latest)), t.start)
}
