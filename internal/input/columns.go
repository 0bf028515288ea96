package input

// A table that has a schema is read by it: the header is the row that names its columns, and
// cells go to arguments by those names.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/prose"
)

// adoptSchema takes the schema of the table's predicate, if there is one, and its traits as options.
func (t *table) adoptSchema() {
	if t.opts.Schema == nil {
		return
	}
	t.schema = t.opts.Schema(t.predicate.Text)
	if t.schema == nil {
		return
	}
	traits, o := t.schema.Traits, &t.opts
	if traits&schema.NoHeader != 0 {
		o.Header, o.NoHeader = false, true
	}
	if traits&(schema.Total|schema.NoTotal) != 0 {
		o.Total, o.NoTotal = traits&schema.Total != 0, traits&schema.NoTotal != 0
	}
	o.Distinct = o.Distinct || traits&schema.Distinct != 0
}

// layOutBySchema finds the header among the first rows, or finds that there is none.
func (t *table) layOutBySchema(rows []sampleRow) error {
	candidates := rows[:min(len(rows), titleRows)]
	if t.opts.Header || t.opts.NoHeader {
		candidates = rows[:1]
	}
	var nearest sampleRow
	var lacks []string
	for i, r := range candidates {
		missing, free := t.match(r.cells)
		if len(missing) == 0 && (i == 0 || titles(rows) == i) {
			t.takeHeader(r, rows[i+1:])
			return t.checkNamesAreUnique(r, free)
		} else if len(missing) == 0 {
			return edn.Errorf(rows[0].pos(), "the header of %s is on line %d, below this row; give InputOptions{Skip: %d} if the lines above it are no data",
				t.schema.Predicate, r.start.line, r.start.line-1)
		}
		if i == 0 || len(missing) < len(lacks) {
			nearest, lacks = r, missing
		}
	}
	first, width := rows[0], t.byPosition()
	fits := extent(first.cells) <= width && (width <= len(first.cells) || t.opts.Ragged)
	switch {
	case fits && (t.opts.NoHeader || !t.opts.Header && len(lacks) == width && t.isTyped(first.cells)):
		t.takeNoHeader(first)
		t.width = width
		return nil
	case t.opts.NoHeader:
		return edn.Errorf(first.pos(), "this row has %s (%s), but with no header it needs one for each column of %s; make the two agree, or add a header",
			prose.Count(len(first.cells), "cell"), listCells(first.cells), t.schema.Signature())
	}
	fix := "give the columns the same names in the header and in the schema"
	if fits && len(lacks) == width && !t.opts.Header {
		fix += ", or, if this row is data, end the schema with :no-header"
	}
	return edn.Errorf(nearest.pos(), "the header (%s) lacks %s of %s; %s", listCells(nearest.cells), listCells(lacks), t.schema.Signature(), fix)
}

// match gives each column of the schema the first cell of its name that is still free, and
// returns the names that find none, and by name the cells that are left.
func (t *table) match(header []string) (missing []string, places map[string][]int) {
	places = map[string][]int{}
	for i, cell := range header {
		places[schema.Fold(cell)] = append(places[schema.Fold(cell)], i)
	}
	t.fields = t.fields[:0]
	for _, c := range t.schema.Columns {
		f, name := field{Column: c}, schema.Fold(c.Name)
		switch free := places[name]; {
		case c.Kind == schema.Row:
		case len(free) == 0:
			missing = append(missing, c.Name)
		default:
			f.cell, places[name] = free[0], free[1:]
		}
		t.fields = append(t.fields, f)
	}
	return missing, places
}

// checkNamesAreUnique refuses a header that has the name of a column in a cell that [table.match] has left free.
func (t *table) checkNamesAreUnique(header sampleRow, free map[string][]int) error {
	for _, f := range t.fields {
		if spare := free[schema.Fold(f.Name)]; f.Kind != schema.Row && len(spare) > 0 && spare[0] < t.width {
			return edn.Errorf(header.pos(), "the header has more than one column %s; rename the others, or list each in the schema", edn.Excerpt(f.Name))
		}
	}
	return nil
}

// byPosition gives the columns of the schema the cells of a row in order, and returns how many they take.
func (t *table) byPosition() (width int) {
	for i := range t.fields {
		if t.fields[i].Kind != schema.Row {
			t.fields[i].cell = width
			width++
		}
	}
	return width
}

// isTyped reports whether a row has a number, an instant or the like where the schema does, as no header would.
func (t *table) isTyped(cells []string) bool {
	return slices.ContainsFunc(t.fields, func(f field) bool {
		isText := f.Kind == schema.String || f.Kind == schema.Symbol || f.Kind == schema.Keyword
		return !isText && f.cell < len(cells) && f.Kind.Read(new(edn.Value), strings.Replace(cells[f.cell], ",", ".", 1))
	})
}

// declared reads a cell by the kind of its column, which is not [schema.Any].
func (t *table) declared(v *edn.Value, cell string, pos edn.Pos, f *field) (err error) {
	text := cell
	if f.Kind.IsNumeric() {
		_, ok := t.setShortNumber(v, cell, pos)
		if ok && v.Kind == edn.Int && f.Kind == schema.Float {
			v.Kind, v.Int, v.Float = edn.Float, 0, float64(v.Int)
		}
		if ok && f.Kind.Admits().Has(v.Kind) {
			return nil
		}
		if text, _, err = t.digits(cell, pos); err != nil {
			return err
		}
	}
	if f.Kind.Read(v, text) {
		v.Pos = pos
		return nil
	}
	what, fix := `"`+edn.Excerpt(cell)+`"`, "correct the cell, or make the kind :string"
	switch {
	case cell == "":
		what, fix = "an empty cell", fmt.Sprint("fill it in, or make the column ", schema.Column{Name: f.Name, Kind: f.Kind, Optional: true})
	case f.Kind.IsNumeric() && t.opts.Decimal == 0 && needsMark(cell):
		fix = sayTheMark
	case f.Kind == schema.Inst:
		fix = "write it as 2024-03-31 or 2024-03-31T09:30:00Z, or make the kind :string"
	}
	return edn.Errorf(pos, "%s does not fit %s in the schema of %s; %s", what, f.Column, t.schema.Predicate, fix)
}
