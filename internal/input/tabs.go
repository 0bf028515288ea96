package input

// Spreadsheets quote tab-separated text as they do CSV, and most other programs do not quote
// it at all. So a quote that starts a cell is plain text wherever the lines are whole rows
// without it.

import "strings"

// isPlainQuote reports whether the quote at the scanner's place, which starts a cell of a
// tab-separated row, is part of the cell's text.
func (s *splitter) isPlainQuote() (bool, error) {
	rest, next, err := s.cutLine(s.in.Text[s.i+1:])
	if err != nil {
		return false, err
	}
	cell, _, _ := strings.Cut(rest, "\t")
	if closing := closingQuote(cell); closing >= 0 {
		return strings.TrimSpace(cell[closing+1:]) != "", nil // as in "Weird Al" Yankovic
	}
	cells := len(s.cells) + 1 + strings.Count(rest, "\t")
	if cells < s.expected {
		return false, nil
	}
	if closingQuote(rest) >= 0 {
		return cells == s.expected, nil
	}
	if next = strings.TrimLeft(next, "\r\n"); next == "" && s.atEnd {
		return true, nil
	}
	next, _, err = s.cutLine(next)
	return 1+strings.Count(next, "\t") == cells, err
}

// cutLine splits the rest of the window at its first line end.
func (s *splitter) cutLine(text string) (line, after string, err error) {
	if n := strings.IndexAny(text, "\r\n"); n >= 0 {
		return text[:n], text[n:], nil
	}
	if !s.atEnd {
		err = errShort
	}
	return text, "", err
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if !strings.HasPrefix(text[i+1:], `"`) {
			return i
		}
		i++
	}
	return -1
}
