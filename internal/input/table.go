package input

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/input/repeat"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/prose"
)

// A table gives one fact for each row of a CSV, TSV or Soufflé file.
type table struct {
	splitter
	*file
	predicate edn.Value

	// Set by survey.
	surveyed     bool
	schema       *schema.Schema // or nil
	fields       []field
	arity        int  // of the facts, but for those of ragged rows
	width        int  // cells in a row
	widest       int  // the same, where those past width are empty
	decimal      byte // the decimal mark; zero admits both
	shownDecimal byte // when both are admitted, the one that needs no option in 1,234 or 1.234
	start        edn.Pos
	guessed      []Cell

	rows        *repeat.Log
	headerAgain edn.Pos // of the first row that repeats the header
	last        edn.Pos // of the last row
	lastHasGap  bool
}

func openTable(f *file) (reader, error) {
	predicate, err := predicateOf(f.name, f.opts.Predicate)
	if o := &f.opts; f.format.Exact {
		o.NoHeader, o.NoTotal, o.Distinct = !o.Header, !o.Total, true
	}
	f.summary.Predicate = predicate.Text
	return &table{splitter: splitter{scanner: newScanner(f), exact: f.format.Exact}, file: f, predicate: predicate}, err
}

func predicateOf(path, given string) (edn.Value, error) {
	stem, _ := splitName(path)
	name, build := cmp.Or(given, stem), edn.NewSymbol
	if strings.HasPrefix(name, ":") {
		build = edn.NewKeyword
	}
	predicate, err := build(name)
	if err != nil || name == "_" || name == "-" || name[0] == '?' {
		return edn.Value{}, fmt.Errorf(`"%s" cannot be the predicate of this file; name one with InputOptions.Predicate, as a symbol such as person`,
			edn.Excerpt(name))
	}
	return predicate, nil
}

func (t *table) fill(b *edn.Batch) error {
	if !t.surveyed {
		if err := t.survey(); err != nil {
			return err
		}
	}
	return t.records(b, t.fact)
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
	if used == 0 && (!t.exact || len(cells) != t.width) {
		t.summary.Blank++
		return nil
	}
	if t.opts.Total {
		if last, err := t.isLastRow(); err != nil {
			return err
		} else if last {
			return t.passTotal(pos)
		}
	}
	if len(cells) != t.width {
		var err error
		if cells, err = t.fit(used, pos); err != nil {
			return err
		}
	}
	if t.headerAgain.Line == 0 && slices.Equal(cells, t.summary.Header) {
		t.headerAgain = pos
	}
	if err := t.add(b, cells, pos); err != nil {
		return t.suggestTotal(err, pos)
	}
	return nil
}

// suggestTotal returns the fault of a row, or other advice if that is the last row and a total.
func (t *table) suggestTotal(fault error, pos edn.Pos) error {
	if last, err := t.isLastRow(); err != nil || !last || t.opts.NoTotal || t.summary.Rows < 2 || !t.isTotal(pos) {
		return cmp.Or(err, fault)
	}
	return edn.Errorf(pos, "this last row does not fit, and is the sum of the others; give InputOptions{Total: true} if it is a total")
}

// add adds the fact of a row.
func (t *table) add(b *edn.Batch, cells []string, pos edn.Pos) error {
	fields := t.fields
	if t.schema == nil {
		fields = fields[:len(cells)]
	}
	items := b.Alloc(1 + len(fields))
	items[0].Set(t.predicate.Kind, pos, t.predicate.Text)
	t.last, t.lastHasGap = pos, false
	for i := range fields {
		if err := t.value(&items[1+i], cells, pos, &fields[i]); err != nil {
			return err
		}
	}
	for i := 0; i < len(fields) && !t.opts.NoTotal; i++ {
		fields[i].add(&items[1+i])
		t.lastHasGap = t.lastHasGap || items[1+i].Kind == edn.Nil
	}
	b.AddList(pos, items)
	if t.rows != nil {
		t.rows.Add(repeat.Entry{Key: hashRow(items[1:]), Line: pos.Line})
	}
	t.summary.Rows++
	return nil
}

// isLastRow reports whether only blank rows follow.
func (t *table) isLastRow() (bool, error) {
	for _, c := range []byte(t.in.Text[t.i:]) {
		if c > ' ' && c != t.delimiter && c != '"' {
			return false, nil
		}
	}
	if !t.atEnd {
		return false, errShort
	}
	return true, nil
}

// passTotal passes over the last row, which must be the total that it is said to be. An
// option reaches every table of a load, and would otherwise cost the others a row.
func (t *table) passTotal(pos edn.Pos) error {
	t.summary.Total = t.isTotal(pos)
	if t.summary.Total {
		return nil
	}
	return edn.Errorf(pos, "this last row should be a total, but no cell of it is the sum of its column; "+
		"in place of InputOptions{Total: true}, end with :total the schemas of only those tables that have one")
}

// isTotal reports whether some cell of the row at hand is the sum of its column, but for rounding.
func (t *table) isTotal(pos edn.Pos) bool {
	return slices.ContainsFunc(t.fields, func(f field) bool {
		var v edn.Value
		f.floats = Floats{} // f is a copy, and is not to write to the field's log
		if f.cell >= len(t.cells) || t.value(&v, t.cells, pos, &f) != nil || !schema.Number.Admits().Has(v.Kind) {
			return false
		}
		f.add(&v)
		return f.endsInTotal(roundingShare)
	})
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
		if t.schema == nil {
			t.widen(used)
		}
		return t.cells[:max(t.width, used)], nil
	}
	model, fix := "the header", "add the missing cells, or give InputOptions{Ragged: true} to pad short rows with nil"
	if t.summary.Header == nil {
		model = "the first row"
	}
	if n > t.width {
		fix = "put quotes around a cell that holds the delimiter, or give InputOptions{Ragged: true} to keep long rows whole"
	}
	if t.exact {
		fix = "put one tab between each two cells, and none inside one"
	}
	if t.summary.Rows == 0 || t.summary.Rows == 1 && t.summary.Header == nil {
		fix += "; if " + model + " is really a title, give InputOptions.Skip and the number of lines above the table"
	}
	return nil, edn.Errorf(pos, "this row has %s (%s) but %s has %d; %s", prose.Count(n, "cell"), listCells(t.cells), model, t.width, fix)
}

func (t *table) report(s *Summary) {
	if t.headerAgain.Line != 0 {
		s.note(t.headerAgain, "this row repeats the header, and was read as data; remove it if it is none")
	}
	s.Evidence = t.evidence()
	for _, c := range t.fields {
		name := strconv.Itoa(c.cell + 1)
		if c.cell < len(s.Header) && s.Header[c.cell] != "" {
			name = edn.Excerpt(s.Header[c.cell])
		}
		switch {
		case t.opts.Decimal == 0 && needsMark(c.first):
			s.note(c.firstPos, `"%s" in column %s was read as a string; if it is a number, %s`, edn.Excerpt(c.first), name, sayTheMark)
		case c.numbers > 0 && c.texts > 0:
			s.note(c.firstPos, `column %s has %s and %s, such as "%s"; only a plain integer or decimal is read as a number`,
				name, prose.Count(c.numbers, "number"), prose.Count(c.texts, "string"), edn.Excerpt(c.first))
		}
	}
}
