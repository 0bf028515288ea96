package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/prose"
)

// A table gives one fact for each row of a CSV, TSV or Soufflé file.
type table struct {
	splitter
	predicate edn.Value
	opts      Options
	summary   *Summary

	// Set by survey.
	surveyed      bool
	width         int  // cells in a fact
	widest        int  // cells in a row, where those past width are empty
	decimal       byte // the decimal mark; zero admits both
	likelyDecimal byte // when both are admitted, the one that needs no flag in 1,234 or 1.234

	columns      []column
	headerAgain  edn.Pos // of the first row that repeats the header
	lastLabel    string  // the first cell of the last row
	lastLabelPos edn.Pos
}

func usualDelimiter(format string) rune {
	if format == "csv" {
		return ','
	}
	return '\t'
}

func newTable(in edn.Window, predicate edn.Value, opts Options, summary *Summary) *table {
	souffle := summary.Format == "facts"
	if souffle && !opts.Header {
		opts.NoHeader = true
	}
	summary.Predicate = predicate.Text
	return &table{
		splitter:  splitter{scanner: newScanner(in, opts.Limits), quotes: !souffle},
		predicate: predicate, opts: opts, summary: summary,
	}
}

func (t *table) fill(b *edn.Batch) error {
	if !t.surveyed {
		if err := t.survey(); err != nil {
			return err
		}
	}
	err := t.records(b, t.fact)
	t.lastLabel = strings.Clone(t.lastLabel) // it must outlast the batch
	return err
}

func (t *table) fact(b *edn.Batch) error {
	start, pos := t.i, t.pos()
	if err := t.row(); err != nil {
		return err
	}
	if t.i-start > t.limits.ValueBytes {
		return t.limits.TooLong(pos)
	}
	cells := t.cells
	used := extent(cells)
	if used == 0 {
		t.summary.Blank++
		return nil
	}
	if len(cells) != t.width {
		var err error
		if cells, err = t.fit(used, pos); err != nil {
			return err
		}
	}

	items := b.Alloc(1 + len(cells))
	items[0].Set(t.predicate.Kind, pos, t.predicate.Text)
	for i, cell := range cells {
		if err := t.value(&items[1+i], cell, pos, &t.columns[i]); err != nil {
			return err
		}
	}
	b.AddList(pos, items)
	t.summary.Rows++
	t.lastLabel, t.lastLabelPos = cells[0], pos
	if t.headerAgain.Line == 0 && slices.Equal(cells, t.summary.Header) {
		t.headerAgain = pos
	}
	return nil
}

// fit returns the cells of a row that is not of the table's width.
func (t *table) fit(used int, pos edn.Pos) ([]string, error) {
	n := len(t.cells)
	if n > t.width && n <= t.widest && used <= t.width {
		return t.cells[:t.width], nil
	}
	if t.opts.Ragged {
		for len(t.cells) < t.width {
			t.cells = append(t.cells, "")
		}
		for len(t.columns) < used {
			t.columns = append(t.columns, column{})
		}
		return t.cells[:max(t.width, used)], nil
	}
	model, fix := "the header", "add the missing cells, or give --ragged to pad short rows with nil"
	if t.summary.Header == nil {
		model = "the first row"
	}
	if n > t.width {
		fix = "put quotes around a cell that holds the delimiter, or give --ragged to keep long rows whole"
	}
	if t.summary.Rows == 0 || t.summary.Rows == 1 && t.summary.Header == nil {
		fix += "; if " + model + " is really a title, give --skip and the number of lines above the table"
	}
	return nil, edn.Errorf(pos, "this row has %s (%s) but %s has %d; %s", prose.Count(n, "cell"), listCells(t.cells), model, t.width, fix)
}

func (t *table) report(s *Summary) {
	if t.headerAgain.Line != 0 {
		s.note(t.headerAgain, "this row repeats the header, and was read as data; remove it if it is none")
	}
	if label := strings.ToLower(strings.TrimSuffix(t.lastLabel, ":")); label == "total" || label == "totals" || label == "grand total" {
		s.note(t.lastLabelPos, "the last row looks like a total, and was read as data; remove it if it is none")
	}
	for i, c := range t.columns {
		name := strconv.Itoa(i + 1)
		if i < len(s.Header) && s.Header[i] != "" {
			name = edn.Excerpt(s.Header[i])
		}
		switch {
		case scanNumeral(c.first).mark == ',' && t.decimal == '.' && t.opts.Decimal == 0:
			s.note(c.firstPos, `"%s" in column %s was read as a string; give --decimal , if its comma is a decimal mark, or remove a thousands separator`,
				edn.Excerpt(c.first), name)
		case groupedPattern.MatchString(c.first):
			s.note(c.firstPos, `"%s" in column %s was read as a string; save numbers with no thousands separator`, c.first, name)
		case c.numbers > 0 && c.texts > 0:
			s.note(c.firstPos, `column %s has %s and %s, such as "%s"; only a plain integer or decimal is read as a number`,
				name, prose.Count(c.numbers, "number"), prose.Count(c.texts, "string"), edn.Excerpt(c.first))
		}
	}
}
