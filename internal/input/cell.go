package input

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
)

// A numeral is how a cell spells a number, if it does.
type numeral struct {
	ok        bool
	mark      byte // before the fraction: '.', ',' or none
	thousands bool // the mark could as well separate thousands, as in 1,234
	exponent  bool
	places    uint8 // digits after the mark, up to 63
}

// scanNumeral recognises -12, 12.5 and 12,5, and the exponents that programs print
// for them (1.5e3, 1e-05). It leaves out what is more often a code: 007, +47 and 12E3.
func scanNumeral(cell string) (n numeral) {
	cell = strings.TrimPrefix(cell, "-")
	whole := skipDigits(cell, 0)
	if whole == 0 || whole > 1 && cell[0] == '0' {
		return numeral{}
	}
	i := whole
	if i+1 < len(cell) && (cell[i] == '.' || cell[i] == ',') && isDigit(cell[i+1]) {
		n.mark, i = cell[i], skipDigits(cell, i+1)
		n.places = uint8(min(i-whole-1, 63))
		n.thousands = i == len(cell) && i == whole+len(",000") && whole <= 3 && cell[0] != '0'
	}
	if i+1 < len(cell) && (cell[i] == 'e' || cell[i] == 'E') {
		signed := cell[i+1] == '+' || cell[i+1] == '-'
		i++
		if signed {
			i++
		}
		if !signed && n.mark == 0 || i == len(cell) {
			return numeral{}
		}
		i, n.exponent = skipDigits(cell, i), true
	}
	if n.ok = i == len(cell); !n.ok {
		return numeral{}
	}
	return n
}

// groupedPatterns match a number that is written with thousands separators, such as 1,234.5
// or 1'234,5, by its decimal mark. A plain space is no separator, since telephone numbers have it.
var groupedPatterns = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^-?[1-9]\d{0,2}([,'\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
	',': regexp.MustCompile(`^-?[1-9]\d{0,2}([.'\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
}

// needsMark reports whether a cell would be a number, were the decimal mark given.
func needsMark(cell string) bool {
	return scanNumeral(cell).mark == ',' || groupedPatterns['.'].MatchString(cell) || groupedPatterns[','].MatchString(cell)
}

// A field is one argument of a table's facts, and what its cells have shown.
type field struct {
	schema.Column     // of kind Any where there is no schema
	cell          int // its place in a row

	tally
	floats         Floats
	numbers, texts int
	first          string // the first text
	firstPos       edn.Pos
}

// value types the field's cell of a row into v.
func (t *table) value(v *edn.Value, cells []string, pos edn.Pos, f *field) error {
	if f.Kind == schema.Row {
		v.Set(edn.String, pos, t.name+":"+strconv.Itoa(int(pos.Line)))
		return nil
	}
	cell := cells[f.cell]
	switch {
	case cell != "" && cell[0] == '\'' && !t.exact:
		if cell = unmark(cell); f.Kind != schema.Any {
			return t.declared(v, cell, pos, f)
		}
	case cell == "" && (f.Optional || f.Kind == schema.Any && !t.exact):
		v.Set(edn.Nil, pos, "")
		return nil
	case f.Kind != schema.Any:
		return t.declared(v, cell, pos, f)
	case cell != "" && (isDigit(cell[0]) || cell[0] == '-'):
		if places, ok := t.setShortNumber(v, cell, pos); ok {
			f.numbers++
			if places > 0 {
				f.floats.add(v.Float, cell, places, false, pos.Line)
			}
			return nil
		}
		digits, n, err := t.digits(cell, pos)
		if err != nil {
			return err
		}
		if n.ok && v.SetNumber(pos, digits) {
			f.numbers++
			if v.Kind == edn.Float {
				f.floats.add(v.Float, digits, int(n.places), n.exponent, pos.Line)
			}
			return nil
		}
	}
	f.texts++
	if f.texts == 1 {
		f.first, f.firstPos = strings.Clone(cell), pos
	}
	v.Set(edn.String, pos, cell)
	return nil
}

// setShortNumber is a shortcut for the bulk of any table: it reads, in one pass, a number with no
// sign, exponent or leading zero. It returns the number of digits after the point. Where it says no,
// the full reading decides.
func (t *table) setShortNumber(v *edn.Value, cell string, pos edn.Pos) (places int, ok bool) {
	const exactDigits = 15 // a float holds these and their power of ten exactly, so one division rounds rightly
	if len(cell) == 0 || len(cell) > exactDigits || len(cell) > 1 && cell[0] == '0' && cell[1] != '.' {
		return 0, false
	}
	var n int64
	for i := range len(cell) {
		if c := cell[i]; isDigit(c) {
			n = 10*n + int64(c-'0')
		} else if c == '.' && t.decimal == '.' && places == 0 && 0 < i && i < len(cell)-1 {
			places = len(cell) - 1 - i
		} else {
			return 0, false
		}
	}
	v.Set(edn.Int, pos, "")
	if places == 0 {
		v.Int = n
	} else {
		v.Kind, v.Float = edn.Float, float64(n)/math.Pow10(places)
	}
	return places, true
}

const sayTheMark = "give InputOptions{Decimal: '.'} or InputOptions{Decimal: ','} to say which mark is decimal"

func eitherMark(pos edn.Pos, mark byte, cell string) error {
	return edn.Errorf(pos, "the %c in %s could mark decimals or thousands; %s", mark, cell, sayTheMark)
}

// digits returns a cell with its decimal mark as a point, and how it spells a number. It
// returns "" for a number whose mark is not the table's.
func (t *table) digits(cell string, pos edn.Pos) (string, numeral, error) {
	n := scanNumeral(cell)
	if n.ok && n.mark == 0 {
		return cell, n, nil
	}
	if t.opts.Decimal != 0 && (!n.ok || n.mark != t.decimal) && groupedPatterns[t.decimal].MatchString(cell) {
		cell = strings.Map(func(c rune) rune {
			if c == '-' || c == t.opts.Decimal || '0' <= c && c <= '9' {
				return c
			}
			return -1
		}, cell)
		n = scanNumeral(cell)
	}
	switch {
	case n.mark != 0 && t.decimal != 0 && n.mark != t.decimal:
		return "", numeral{}, nil
	case n.thousands && t.decimal == 0 && n.mark != t.shownDecimal:
		return "", n, eitherMark(pos, n.mark, cell)
	case n.mark == ',':
		cell, t.summary.DecimalComma = strings.Replace(cell, ",", ".", 1), true
	}
	return cell, n, nil
}
