package input

import (
	"hash/maphash"
	"math"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/input/repeat"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
)

// Evidence is what a table showed and its facts do not. Whether any of it is a fault depends
// on the rules that read the table. What an option or a schema has settled is left out.
type Evidence struct {
	Schema *schema.Schema // that it was read by, or nil
	Arity  int
	Start  edn.Pos // of the header, or of the first row
	Spaced bool    // the first text of the first column has a space in it

	Guessed []Cell // that were taken for a title or a header

	Totals []int   // the arguments in which the last row is the sum of the others
	Last   edn.Pos // of the last row

	Rows   *repeat.Log // a hash of each row, or nil
	Floats []Floats    // by argument
}

// A Cell is the text at one column of a row.
type Cell struct {
	Pos    edn.Pos
	Column int
	Text   string
}

// Floats are the cells of a column that became floats unasked. Each is logged under its
// bits, with a tag that differs where the text does.
type Floats struct {
	repeat.Log

	// Places has a bit for each number of digits that follows a mark. If it has just one, or
	// unless Padded, a value has one text.
	Places uint64
	Padded bool // some cell is not the shortest plain text of its value, as 3.10 is not
}

// maxExact is the length of the longest numeral whose digits a float always keeps.
const maxExact = 16

var seed = maphash.MakeSeed()

func (f *Floats) add(value float64, digits string, places int, exponent bool, line int32) {
	if value == 0 { // programs print -0.0 beside 0.0
		return
	}
	tag := uint32(places)
	if exponent || len(digits) > maxExact {
		tag, f.Places, f.Padded = uint32(maphash.String(seed, digits)), math.MaxUint64, true
	}
	f.Places |= 1 << places
	f.Padded = f.Padded || places > 1 && strings.HasSuffix(digits, "0")
	f.Add(repeat.Entry{Key: math.Float64bits(value), Line: line, Tag: tag})
}

func hashRow(args []edn.Value) (hash uint64) {
	for i := range args {
		hash = hashScalar(hash, &args[i])
	}
	return hash
}

// hashScalar returns the hash of a sequence, given that of its start and one more value.
func hashScalar(hash uint64, v *edn.Value) uint64 {
	word := uint64(v.Int) ^ math.Float64bits(v.Float)
	if v.Text != "" {
		word = maphash.String(seed, v.Text)
	}
	return repeat.Mix(hash+uint64(v.Kind)<<56, word)
}

// A tally adds up the numbers of a column, but for that of the latest row.
type tally struct {
	sum, latest float64
	terms       int // of the sum, that are not zero
}

func (t *tally) add(v *edn.Value) {
	if t.latest != 0 {
		t.sum += t.latest
		t.terms++
	}
	switch v.Kind {
	case edn.Int:
		t.latest = float64(v.Int)
	case edn.Decimal, edn.BigInt:
		t.latest, _ = strconv.ParseFloat(v.Text, 64) // out of range, it is no total
	default:
		t.latest = v.Float
	}
}

// endsInTotal reports whether the latest number is the sum, to within a share of it.
func (t *tally) endsInTotal(tolerance float64) bool {
	return math.Abs(t.sum-t.latest) <= tolerance*math.Abs(t.latest)
}

// roundingShare is the most that a total may be off by, where its terms were rounded for show.
const roundingShare = 0.005

// slack returns the share of the latest number by which it may differ from the sum, and be it:
// in a column of fractions, each number may be off by half a unit in its last place.
func (t *tally) slack() float64 {
	const exact = 1e-12
	isWhole := func(x float64) bool { return math.Abs(x-math.Round(x)) <= exact*math.Abs(x) }
	scale := 1.0
	for scale < 1/exact && !(isWhole(t.sum*scale) && isWhole(t.latest*scale)) {
		scale *= 10
	}
	if scale == 1 {
		return exact
	}
	return max(exact, min(roundingShare, float64(t.terms+1)/2/scale/math.Abs(t.latest)))
}

func (t *table) evidence() *Evidence {
	e := &Evidence{Schema: t.schema, Arity: t.arity, Start: t.start, Guessed: t.guessed, Last: t.last, Rows: t.rows}
	e.Spaced = len(t.fields) > 0 && strings.Contains(t.fields[0].first, " ")
	for i := range t.arity { // and not those that only ragged rows have
		f := &t.fields[i]
		e.Floats = append(e.Floats, f.floats)
		// Two equal rows are no sign of a total, unless the second has no label.
		if enough := f.terms > 1 || f.terms == 1 && t.lastHasGap; enough && f.latest != 0 && f.endsInTotal(f.slack()) && !t.opts.NoTotal && !t.opts.Total {
			e.Totals = append(e.Totals, i)
		}
	}
	return e
}
