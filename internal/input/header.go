package input

// With no schema, a table's first row is its header unless the file shows otherwise. A cell
// that no column would be named, or that is of a kind with the cells below it, gets the table
// refused, since to take the row for a header would lose it. What is taken for a header all
// the same goes into the [Evidence].

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/seq"
)

// valuePattern matches a date, an e-mail address, a URL, an IPv4 address or a UUID.
var valuePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|[^@\s]+@[^@\s]+\.\pL+$|\pL+://\S+$|(\d+\.){3}\d+$|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$)`)

func isValue(cell string) bool { return scanNumeral(cell).ok || valuePattern.MatchString(cell) }

var digitsPattern = regexp.MustCompile(`\d+`)

// columnsBelow returns the cells, but for the empty ones, that stand below each cell of a row.
func columnsBelow(row []string, below []sampleRow) [][]string {
	columns := make([][]string, len(row))
	for _, r := range below {
		if slices.Equal(r.cells, row) { // a header that is repeated has a note of its own
			continue
		}
		for i, cell := range r.cells[:min(len(r.cells), len(row))] {
			if cell != "" {
				columns[i] = append(columns[i], cell)
			}
		}
	}
	return columns
}

// namesValues reports whether a row has a word above a column of numbers, dates or the like, which makes it a header.
func namesValues(row []string, below []sampleRow) bool {
	for i, column := range columnsBelow(row, below) {
		if row[i] != "" && !isValue(row[i]) && len(column) > 0 && !slices.ContainsFunc(column, func(cell string) bool { return !isValue(cell) }) {
			return true
		}
	}
	return false
}

// likeData says why a row is data, given the rows below it, or returns "".
func likeData(row []string, below []sampleRow) string {
	if i := slices.IndexFunc(row, isValue); i >= 0 {
		return edn.Excerpt(row[i]) + " looks like data"
	}
	if namesValues(row, below) {
		return ""
	}
	for i, column := range columnsBelow(row, below) {
		switch {
		case i > 0 && row[i] == "" && len(column) > 0: // the first is often an unnamed index
			return fmt.Sprintf("it has no name for column %d", i+1)
		case slices.Contains(column, row[i]):
			return edn.Excerpt(row[i]) + " is also a value in its column"
		case numberedAlike(row[i], column):
			return fmt.Sprintf("%s looks like the %s below it", edn.Excerpt(row[i]), edn.Excerpt(column[0]))
		}
	}
	return ""
}

// numberedAlike reports whether cell and all of column differ only in their digits, as u1 and u27 do.
func numberedAlike(cell string, column []string) bool {
	shape := func(cell string) string { return digitsPattern.ReplaceAllLiteralString(cell, "0") }
	want := shape(cell)
	return len(column) > 0 && digitsPattern.MatchString(cell) && !slices.ContainsFunc(column, func(other string) bool { return shape(other) != want })
}

// layOut finds the header of a table that has no schema, and gives each column a field.
func (t *table) layOut(rows []sampleRow) error {
	switch {
	case t.opts.NoHeader:
		t.takeNoHeader(rows[0])
	case t.opts.Header:
		t.takeHeader(rows[0], rows[1:])
	default:
		if err := t.guessHeader(rows); err != nil {
			return err
		}
	}
	t.widen(t.width)
	return nil
}

// widen gives a table that has no schema at least so many fields.
func (t *table) widen(width int) {
	for len(t.fields) < width {
		t.fields = append(t.fields, field{Column: schema.Column{Kind: schema.Any}, cell: len(t.fields)})
	}
}

func (t *table) guessHeader(rows []sampleRow) error {
	n := titles(rows)
	header, below := rows[n], rows[n+1:]
	skip := header.start.line - 1
	if n > 1 || n == 1 && !isTitle(rows[0], header, below) {
		return edn.Errorf(rows[0].pos(), "the lines above line %d could be a title or rows of the table; give InputOptions{Skip: %d} if they are a title, "+
			"InputOptions{NoHeader: true} if they are data, or InputOptions{Header: true} if this is the header", skip+1, skip)
	}
	if why := likeData(header.cells, below); why != "" {
		fix := "give InputOptions{NoHeader: true} to keep the row as a fact, InputOptions{Header: true} if it is the header, " +
			"or InputOptions.Skip and the number of lines above the header"
		if n > 0 {
			fix = fmt.Sprintf("give InputOptions{Skip: %d} with InputOptions{NoHeader: true} to keep the row as a fact or with "+
				"InputOptions{Header: true} if it is the header, or InputOptions{Header: true} alone if the header is above it", skip)
		}
		return edn.Errorf(header.pos(), "this row should be the header, but %s; %s", why, fix)
	}
	if n > 0 {
		t.summary.note(rows[0].pos(), "this line was skipped as a title; give InputOptions{Skip: %d} to confirm that, or InputOptions{Header: true} if it is the header", skip)
	}
	t.takeHeader(header, below)
	if slices.Contains(t.summary.Header[1:], "") {
		t.summary.note(header.pos(), "the header leaves columns unnamed; if their names are in the next row, give InputOptions{Skip: %d}", header.end.line-1)
	}
	if t.width == 1 && mayBeATitle(header, below) {
		t.summary.note(header.pos(), "this line was taken as the header of one column; give InputOptions{Header: true} to confirm that, or InputOptions.Skip and the number of lines above the header")
	}
	for _, r := range rows[:n+1] {
		for i, cell := range r.cells[:extent(r.cells)] {
			t.guessed = append(t.guessed, Cell{r.pos(), i, strings.Clone(cell)})
		}
	}
	return nil
}

// isTitle reports whether the one row above a header is surely no row of the table: it has
// one cell, and either a blank line or a sure header follows it, or it is words with no delimiter.
func isTitle(row, header sampleRow, below []sampleRow) bool {
	return extent(row.cells) == 1 && (header.afterBlank || namesValues(header.cells, below) || len(row.cells) == 1 && strings.Contains(row.cells[0], " "))
}

// mayBeATitle reports whether the first row of one column, where no width tells a title from a
// header, starts with a mark such as #, or is set off by a blank line as the later rows are not.
func mayBeATitle(row sampleRow, below []sampleRow) bool {
	first, _ := utf8.DecodeRuneInString(row.cells[0])
	return !unicode.IsLetter(first) && first != '_' || len(below) > 1 && below[0].afterBlank && !below[1].afterBlank
}

// titles returns how many rows seem to stand above the header. They are narrower than the
// header, and either have one cell or are set off by a blank row.
func titles(rows []sampleRow) int {
	width, _ := usualWidth(rows)
	header, widest := 0, 0
	for i, r := range rows[:min(len(rows), titleRows)] {
		n := extent(r.cells)
		if i > 0 && n > widest && width > 1 && 2*n > width && (widest == 1 || r.afterBlank) {
			header = i
		}
		if widest = max(widest, n); widest >= width {
			break
		}
	}
	return header
}

func (t *table) takeNoHeader(first sampleRow) {
	t.place, t.start, t.summary.Skipped = first.start, first.pos(), first.start.line-1
	t.width, t.widest = len(first.cells), len(first.cells)
}

func (t *table) takeHeader(header sampleRow, below []sampleRow) {
	t.takeNoHeader(header)
	// A column at the end with no name and no values is a trailing delimiter.
	t.width = extent(header.cells)
	for _, r := range below {
		t.width = max(t.width, min(extent(r.cells), len(header.cells)))
	}
	if usual, votes := usualWidth(below); votes == len(below) {
		t.widest = max(t.widest, usual)
	}
	t.summary.Header = append(t.summary.Header, seq.Map(header.cells[:t.width], strings.Clone)...)
	t.place, t.summary.HeaderLine = header.end, header.start.line
}
