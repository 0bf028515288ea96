package input

// A table's first row is its header unless the file shows otherwise. A cell that no column
// would be named, or that is of a kind with the cells below it, gets the table refused, since
// to take the row for a header would lose it. Weaker signs get a note.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tms/tms/internal/edn"
)

// valuePattern matches a date, an e-mail address, a URL, an IPv4 address or a UUID.
var valuePattern = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|[^@\s]+@[^@\s]+\.\pL+$|\pL+://\S+$|(\d+\.){3}\d+$|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$)`)

func isValue(cell string) bool { return scanNumeral(cell).ok || valuePattern.MatchString(cell) }

var digitsPattern = regexp.MustCompile(`\d+`)

// likeData says why a row is likely data, given the rows below it, or returns "".
// Unless sure, a header might well look the same.
func likeData(row []string, below []sampleRow) (why string, sure bool) {
	if i := slices.IndexFunc(row, isValue); i >= 0 {
		return edn.Excerpt(row[i]) + " looks like data", true
	}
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
	for i, column := range columns {
		if row[i] != "" && len(column) > 0 && !slices.ContainsFunc(column, func(cell string) bool { return !isValue(cell) }) {
			return "", false // a word above values is their name
		}
	}
	anywhere := map[string]bool{}
	for i, column := range columns {
		if slices.Contains(column, row[i]) {
			return edn.Excerpt(row[i]) + " is also a value in its column", true
		}
		if numberedAlike(row[i], column) {
			return fmt.Sprintf("%s looks like the %s below it", edn.Excerpt(row[i]), edn.Excerpt(column[0])), true
		}
		for _, cell := range column {
			anywhere[cell] = true
		}
	}
	if i := slices.IndexFunc(row, func(cell string) bool { return anywhere[cell] }); i >= 0 {
		return edn.Excerpt(row[i]) + " is also a value below", false
	}
	return "", false
}

// numberedAlike reports whether cell and all of column differ only in their digits, as u1 and u27 do.
func numberedAlike(cell string, column []string) bool {
	shape := func(cell string) string { return digitsPattern.ReplaceAllLiteralString(cell, "0") }
	want := shape(cell)
	return len(column) > 0 && digitsPattern.MatchString(cell) && !slices.ContainsFunc(column, func(other string) bool { return shape(other) != want })
}

// checkHeader refuses a header that is surely data, and notes one that may be.
func (t *table) checkHeader(header sampleRow, below []sampleRow) error {
	why, sure := likeData(header.cells, below)
	if why == "" {
		return nil
	}
	fix := "give --no-header to keep the row as a fact, --header if it is the header, or --skip and the number of lines above the header"
	if n := t.summary.Skipped; n > 0 {
		fix = fmt.Sprintf("give --skip %d with --no-header to keep the row as a fact or with --header if it is the header, or --header alone if the header is above it", n)
	}
	if sure {
		return edn.Errorf(header.pos(), "this row should be the header, but %s; %s", why, fix)
	}
	t.summary.note(header.pos(), "this row was taken as the header, though %s; %s", why, fix)
	return nil
}

func (t *table) takeHeader(header sampleRow, below []sampleRow) error {
	if !t.opts.Header {
		if err := t.checkHeader(header, below); err != nil {
			return err
		}
	}
	// A column at the end with no name and no values is a trailing delimiter.
	t.width = extent(header.cells)
	for _, r := range below {
		t.width = max(t.width, min(extent(r.cells), len(header.cells)))
	}
	if usual, votes := usualWidth(below); votes == len(below) {
		t.widest = max(t.widest, usual)
	}
	for _, name := range header.cells[:t.width] {
		t.summary.Header = append(t.summary.Header, strings.Clone(name))
	}
	if slices.Contains(t.summary.Header[1:], "") { // the first is often an unnamed index
		t.summary.note(header.pos(), "the header leaves columns unnamed; if their names are in the next row, give --skip %d", header.end.line-1)
	}
	t.place, t.summary.HeaderLine = header.end, header.start.line
	return nil
}
