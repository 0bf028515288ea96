package input

// A table's layout (delimiter, titles, header, width and decimal mark) is worked out
// once, from a sample of its first rows. The sample is cut by bytes and rows, never
// by how the input arrived, so the same file always has the same layout.

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tms/tms/internal/input/repeat"
	"github.com/tms/tms/internal/lang/edn"
)

const (
	sampleBytes = 64 << 10
	sampleRows  = 200
	titleRows   = 20 // the header is among the first so many rows
)

// A sampleRow is a row that is not blank, unless text is exact.
type sampleRow struct {
	cells      []string
	start, end place
	afterBlank bool
}

func (r sampleRow) isEmpty() bool { return len(r.cells) == 1 && r.cells[0] == "" }

func (r sampleRow) pos() edn.Pos { return (&scanner{place: r.start}).pos() }

// survey settles the layout, and leaves the scanner at the first row of data.
func (t *table) survey() error {
	t.surveyed = true
	t.adoptSchema()
	rows, err := t.sampleTop()
	if err != nil {
		return err
	}
	t.summary.Delimiter = rune(t.delimiter)
	if width, _ := usualWidth(slices.DeleteFunc(slices.Clone(rows), sampleRow.isEmpty)); width > 1 {
		rows = slices.DeleteFunc(rows, sampleRow.isEmpty)
	}
	if strings.Contains(rows[0].cells[0], "\x00") {
		return edn.Errorf(rows[0].pos(), "this row holds NUL bytes, so the file is binary, or UTF-16 with no byte-order mark; save it as CSV in UTF-8, or give InputOptions{Encoding: \"utf-16le\"}")
	}
	if err := t.chooseDecimal(rows); err != nil {
		return err
	}
	if t.schema != nil {
		err = t.layOutBySchema(rows)
	} else {
		err = t.layOut(rows)
	}
	t.expected, t.arity = t.widest, len(t.fields)
	if !t.opts.Distinct {
		t.rows = new(repeat.Log)
	}
	return err
}

// sampleTop passes what is to be skipped, chooses the delimiter, and returns at least
// one row, or [io.EOF].
func (t *table) sampleTop() ([]sampleRow, error) {
	declared := byte(t.opts.Delimiter)
	for size := sampleBytes; ; {
		if err := t.want(size + 1); err != nil {
			return nil, err
		}
		rest := t.in.Text[t.i:]
		if rest == "" {
			return nil, io.EOF
		}
		line, ended := rest, false
		if n := strings.IndexAny(rest[:min(len(rest), size)], "\r\n"); n >= 0 {
			line, ended = rest[:n], true
		}
		hint := t.line == 1 && len(line) == len("sep=;") && strings.HasPrefix(line, "sep=") && line[4] < 0x80 && line[4] != '"' // Excel's
		if hint && declared == 0 {
			declared = line[4]
		}
		if ended && (hint || t.line <= t.opts.Skip || !t.exact && strings.TrimSpace(line) == "") {
			t.i += len(line)
			if err := t.lineEnd(); err != nil {
				return nil, err
			}
			t.summary.Skipped = t.line - 1
			continue
		}
		whole := len(rest) <= size
		if whole && (hint || t.line <= t.opts.Skip) {
			t.summary.Skipped = t.line
			return nil, io.EOF
		}
		if t.line > t.opts.Skip {
			rows, err := t.chooseDelimiter(declared, size)
			if len(rows) > 0 || !errors.Is(err, errShort) {
				return rows, err
			}
		}
		if size > t.limits.ValueBytes {
			return nil, t.limits.TooLong(t.pos())
		}
		size *= 2
	}
}

// sample splits the next size bytes at delimiter. It fails only if they hold no row.
func (t *table) sample(delimiter byte, size int) ([]sampleRow, error) {
	s := splitter{scanner: t.scanner, delimiter: delimiter, exact: t.exact}
	if end := s.i + size; end < len(s.in.Text) {
		s.in.Text, s.atEnd = s.in.Text[:end], false
	}
	var rows []sampleRow
	for blank := false; len(rows) < sampleRows; {
		start := s.place
		if err := s.row(); err != nil {
			if len(rows) == 0 {
				return nil, err
			}
			break
		}
		if extent(s.cells) > 0 || s.exact {
			rows = append(rows, sampleRow{slices.Clone(s.cells), start, s.place, blank})
		}
		blank, s.expected = extent(s.cells) == 0, max(s.expected, len(s.cells))
	}
	return rows, nil
}

// usualWidth returns the commonest number of cells, the larger of a tie, and how many rows have it.
func usualWidth(rows []sampleRow) (width, votes int) {
	tally := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if tally[n]++; tally[n] > votes || tally[n] == votes && n > width {
			width, votes = n, tally[n]
		}
	}
	return width, votes
}

// chooseDelimiter takes the one that splits the most rows into the same number of
// cells, and returns its sample. In a .tsv file another than tab must split every row,
// the header included, and a file with no header to go by keeps to tabs.
func (t *table) chooseDelimiter(declared byte, size int) ([]sampleRow, error) {
	t.delimiter = cmp.Or(declared, byte(t.format.delimiter))
	best, err := t.sample(t.delimiter, size)
	score := func(rows []sampleRow) int {
		if width, votes := usualWidth(rows); width > 1 {
			return votes
		}
		return 0
	}
	usual := t.delimiter
	if declared != 0 || usual == '\t' && (t.opts.NoHeader || score(best) > 0) {
		return best, err
	}
	var rival byte
	for _, delimiter := range []byte{',', ';', '\t', '|'} {
		if delimiter == usual {
			continue
		}
		rows, _ := t.sample(delimiter, size)
		switch votes := score(rows); {
		case usual == '\t' && votes < len(rows):
		case votes > score(best):
			best, err, t.delimiter, rival = rows, nil, delimiter, 0
		case votes == score(best) && votes > 0 && len(rows[0].cells) > 1:
			rival = delimiter
		}
	}
	switch {
	case rival != 0:
		return nil, edn.Errorf(t.pos(), "these rows split as evenly at %s as at %s; give InputOptions.Delimiter to say which separates cells",
			nameDelimiter(rune(t.delimiter)), nameDelimiter(rune(rival)))
	case t.delimiter != usual && len(best) > 1 && len(best[0].cells) == 1 && !best[1].afterBlank && !strings.Contains(best[0].cells[0], " "):
		return nil, edn.Errorf(t.pos(), "%s could be the header of one column, or a title above rows split at %s; give InputOptions.Delimiter to say what separates cells",
			edn.Excerpt(best[0].cells[0]), nameDelimiter(rune(t.delimiter)))
	}
	return best, err
}

// chooseDecimal admits decimal commas where cells are split at semicolons, which is
// how spreadsheets save CSV in the countries that write them. A mark that could
// separate thousands is decimal only if other cells show it to be, or, at other
// delimiters, if none shows a comma to be.
func (t *table) chooseDecimal(rows []sampleRow) error {
	t.decimal = byte(t.opts.Decimal)
	if t.decimal != 0 {
		return nil
	}
	shown := map[byte]bool{}
	var doubt error
	for _, r := range rows {
		for _, cell := range r.cells {
			if n := scanNumeral(cell); !n.thousands {
				shown[n.mark] = true
			} else if n.mark == '.' && doubt == nil {
				doubt = eitherMark(r.pos(), n.mark, cell)
			}
		}
	}
	switch {
	case t.delimiter != ';':
		if t.decimal = '.'; shown[','] && !shown['.'] && t.schema == nil && !t.exact {
			return doubt
		}
	case shown[',']:
		t.shownDecimal = ','
	case shown['.']:
		t.shownDecimal = '.'
	}
	return nil
}
