package input

import (
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

// A scanner is a place in a window on the input. A record (a row, or a JSON object)
// is scanned in one go. If the window ends first, the scan gives errShort and is
// tried again on a longer one, so no scan needs to be resumable.
type scanner struct {
	place
	in     edn.Window
	atEnd  bool // nothing follows in.Text
	limits edn.Limits
}

type place struct {
	i         int // in in.Text
	line      int
	lineStart int // i-lineStart counts the characters before i on its line
}

var errShort = errors.New("input: the window ends inside a record")

func newScanner(f *file) scanner {
	return scanner{place: place{line: 1}, in: f.text, limits: f.opts.Limits}
}

func (s *scanner) pos() edn.Pos {
	return edn.Pos{Line: int32(min(s.line, math.MaxInt32)), Column: int32(min(s.i-s.lineStart+1, math.MaxInt32))}
}

// extend drops what is before the scanner's place, and reads more. It at least
// doubles a long record, which keeps the cost of all tries linear.
func (s *scanner) extend() error {
	have := len(s.in.Text) - s.i
	if have > s.limits.ValueBytes+len("\r\n") {
		return s.limits.TooLong(s.pos())
	}
	if have < readSize {
		return s.want(have + 1)
	}
	return s.want(2 * have)
}

// want reads until the window holds n bytes past the scanner's place, or all there are.
func (s *scanner) want(n int) error {
	for !s.atEnd && len(s.in.Text)-s.i < n {
		err := s.in.Slide(s.i)
		s.i, s.lineStart = 0, s.lineStart-s.i
		if s.atEnd = errors.Is(err, io.EOF); err != nil && !s.atEnd {
			return err
		}
	}
	return nil
}

// records calls scan until b is full, or holds forms and the window is used up.
func (s *scanner) records(b *edn.Batch, scan func(*edn.Batch) error) error {
	for !b.Full() {
		start := s.place
		err := scan(b)
		if err == nil {
			continue
		}
		if !errors.Is(err, errShort) {
			return err
		}
		if s.place = start; len(b.Forms) > 0 {
			break
		}
		if err := s.extend(); err != nil {
			return err
		}
	}
	return nil
}

// lineEnd passes the LF, CR or CRLF at the scanner's place.
func (s *scanner) lineEnd() error {
	text := s.in.Text[s.i:]
	if text[0] == '\r' {
		if len(text) == 1 && !s.atEnd {
			return errShort
		}
		if len(text) > 1 && text[1] == '\n' {
			s.i++
		}
	}
	s.i++
	s.line, s.lineStart = s.line+1, s.i
	return nil
}

// character passes the multi-byte character at the scanner's place.
func (s *scanner) character() error {
	text := s.in.Text[s.i:]
	_, size := utf8.DecodeRuneInString(text)
	if size == 1 {
		if !s.atEnd && !utf8.FullRuneInString(text) {
			return errShort
		}
		return &edn.Error{Pos: s.pos(), Msg: edn.NotUTF8}
	}
	s.i += size
	s.lineStart += size - 1
	return nil
}

func isDigit(c byte) bool { return c-'0' < 10 }

func skipDigits(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}
