package input

// Rows are split here, not by encoding/csv, because that package allocates for each
// row, does not end a line at a lone CR, and cannot bound the length of a row.

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

// A splitter cuts rows into cells. Quoting is that of RFC 4180; spaces around a cell
// are dropped, and those inside its quotes are kept.
type splitter struct {
	scanner
	delimiter byte
	exact     bool     // quotes and spaces are text like any other
	expected  int      // cells in a row, or 0 if that is not known yet
	cells     []string // of the last row
}

const maxCells = 1 << 16 // four times the width of an Excel sheet

const byteOrderMark = "\ufeff"

// row scans the next row into s.cells, or gives [io.EOF].
func (s *splitter) row() error {
	if s.i == len(s.in.Text) && s.atEnd {
		return io.EOF
	}
	if strings.HasPrefix(s.in.Text[s.i:], byteOrderMark) { // of a file that was joined to another
		s.i, s.lineStart = s.i+len(byteOrderMark), s.lineStart+len(byteOrderMark)
	}
	s.cells = s.cells[:0]
	for {
		cell, ok := s.word()
		if !ok {
			var err error
			if cell, err = s.cell(); err != nil {
				return err
			}
		}
		if len(s.cells) == maxCells {
			return edn.FixedBound.Errorf(s.pos(), "this row has more than %d cells; check its line ends and InputOptions.Delimiter", maxCells)
		}
		s.cells = append(s.cells, cell)
		switch {
		case s.i < len(s.in.Text) && s.in.Text[s.i] == s.delimiter:
			s.i++
		case s.i < len(s.in.Text):
			return s.lineEnd()
		case s.atEnd:
			return nil
		default:
			return errShort
		}
	}
}

// word is a shortcut for most cells: those of printable ASCII, with no space or quote.
func (s *splitter) word() (string, bool) {
	text, i, delimiter := s.in.Text[s.i:], 0, s.delimiter
	for i < len(text) && text[i]-'#' <= '~'-'#' && text[i] != delimiter {
		i++
	}
	if i == len(text) || !s.endsCell(text[i]) {
		return "", false
	}
	s.i += i
	return text[:i], true
}

func (s *splitter) cell() (string, error) {
	if s.exact {
		return s.bare()
	}
	s.spaces()
	plain := s.i == len(s.in.Text) || s.in.Text[s.i] != '"'
	if !plain && s.delimiter == '\t' {
		var err error
		if plain, err = s.isPlainQuote(); err != nil {
			return "", err
		}
	}
	if plain {
		cell, err := s.bare()
		return strings.TrimSpace(cell), err
	}
	pos := s.pos()
	cell, err := s.quoted()
	if err != nil {
		return "", err
	}
	s.spaces()
	if s.i == len(s.in.Text) || s.endsCell(s.in.Text[s.i]) {
		return cell, nil
	}
	return "", edn.Errorf(pos, `the quoted cell that starts here has more text after its closing quote, on line %d; write a quote inside a cell as ""%s`,
		s.line, s.unquotedHint())
}

func (s *splitter) unquotedHint() string {
	if s.delimiter == '\t' {
		return `, or give InputOptions{Format: "facts"} and InputOptions{Header: true} if quotes in this file are plain text`
	}
	return ""
}

func (s *splitter) endsCell(c byte) bool { return c == s.delimiter || c == '\n' || c == '\r' }

func (s *splitter) spaces() {
	for s.i < len(s.in.Text) && s.in.Text[s.i] == ' ' && s.delimiter != ' ' {
		s.i++
	}
}

func (s *splitter) bare() (string, error) {
	text, start := s.in.Text, s.i
	for {
		i := s.i
		for i < len(text) && text[i] < utf8.RuneSelf && !s.endsCell(text[i]) {
			i++
		}
		if s.i = i; i == len(text) || text[i] < utf8.RuneSelf {
			return text[start:i], nil
		}
		if err := s.character(); err != nil {
			return "", err
		}
	}
}

// Every line end in a cell becomes \n, as it does in an EDN string.
var unquoter = strings.NewReplacer(`""`, `"`, "\r\n", "\n", "\r", "\n")

func (s *splitter) quoted() (string, error) {
	text, pos, plain := s.in.Text, s.pos(), true
	s.i++
	for start := s.i; s.i < len(text); {
		var err error
		switch c := text[s.i]; {
		case c == '"' && strings.HasPrefix(text[s.i:], `""`):
			s.i += 2
			plain = false
		case c == '"':
			cell := text[start:s.i]
			s.i++
			if !plain {
				cell = unquoter.Replace(cell)
			}
			return cell, nil
		case c == '\n' || c == '\r':
			plain, err = false, s.lineEnd()
		case c >= utf8.RuneSelf:
			err = s.character()
		default:
			s.i++
		}
		if err != nil {
			return "", err
		}
	}
	if !s.atEnd {
		return "", errShort
	}
	return "", edn.Errorf(pos, `the quoted cell that starts here is never closed; add the missing "%s`, s.unquotedHint())
}

// extent returns the number of cells up to the last that is not empty.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}
