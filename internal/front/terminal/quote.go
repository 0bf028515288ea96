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
type source func(read func(io.Reader, edn.Cursor))

// Cite lets errors quote the input of that name. Reread calls read with its whole text, if it can.
func (c *Console) Cite(name string, reread func(read func(io.Reader))) {
	c.sources[name] = func(read func(io.Reader, edn.Cursor)) { reread(func(r io.Reader) { read(r, edn.Cursor{}) }) }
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

// An excerpt is the part of a line around a place.
type excerpt struct {
	tms.Position
	before, after     []byte // after starts at the column
	cutStart, cutRest bool
}

func (e *excerpt) firstColumn() int { return max(1, e.Column-quotedBefore) }

// passed reports whether the text up to at holds all that e shows.
func (e *excerpt) passed(at edn.Cursor) bool { return at.Lines >= e.Line || e.cutRest }

// take gathers what e shows of text, which runs from one cursor to another.
func (e *excerpt) take(text []byte, at, end edn.Cursor) {
	if end.Lines+1 < e.Line || end.Lines+1 == e.Line && end.Columns < e.firstColumn() {
		return
	}
	for i := 0; i < len(text) && !e.passed(at); i++ {
		at.Step(text[i])
		switch {
		case at.Lines+1 < e.Line || at.Columns < e.firstColumn():
		case at.Columns >= e.firstColumn()+quotedWidth || len(e.before)+len(e.after) > quotedWidth*utf8.UTFMax:
			e.cutRest = true
		default:
			e.cutStart = e.cutStart || len(e.before)+len(e.after) == 0 && at.Columns > 1
			if at.Columns < e.Column {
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
		c.sources[name](func(r io.Reader, at edn.Cursor) { gather(excerpts, r, at) })
	}
	return all
}

func gather(excerpts []*excerpt, r io.Reader, at edn.Cursor) {
	buffer := make([]byte, 64<<10)
	for done := false; !done; {
		n, err := r.Read(buffer)
		end := at
		end.Skip(buffer[:n])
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
	start         edn.Cursor
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.latest) >= tailBytes {
		t.start.Skip(t.older)
		t.older, t.latest = t.latest, t.older[:0]
	}
	t.latest = append(t.latest, p...)
	return len(p), nil
}

func (t *tail) source(read func(io.Reader, edn.Cursor)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	read(io.MultiReader(bytes.NewReader(t.older), bytes.NewReader(t.latest)), t.start)
}
