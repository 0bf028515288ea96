package edn

import (
	"bytes"
	"unicode/utf8"
)

// A Cursor is how much text has gone by. LF, CRLF and CR each end a line.
type Cursor struct {
	Lines, Columns int
	afterCR        bool
}

// Step passes one byte.
func (c *Cursor) Step(b byte) {
	switch {
	case b == '\n' && c.afterCR:
	case b == '\n' || b == '\r':
		c.Lines, c.Columns = c.Lines+1, 0
	case utf8.RuneStart(b):
		c.Columns++
	}
	c.afterCR = b == '\r'
}

// Skip is [Cursor.Step] for each byte of text.
func (c *Cursor) Skip(text []byte) {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 && !c.afterCR && bytes.IndexByte(text, '\r') < 0 {
		*c, text = Cursor{Lines: c.Lines + bytes.Count(text, []byte{'\n'})}, text[last+1:]
	}
	for _, b := range text {
		c.Step(b)
	}
}
