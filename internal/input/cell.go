package input

import (
	"regexp"
	"strings"

	"github.com/tms/tms/internal/edn"
)

// A numeral is how a cell spells a number, if it does.
type numeral struct {
	ok        bool
	mark      byte // before the fraction: '.', ',' or none
	thousands bool // the mark could as well separate thousands, as in 1,234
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
		n.thousands = i == len(cell) && i == whole+len(",000") && whole <= 3 && cell[0] != '0'
	}
	if i+1 < len(cell) && (cell[i] == 'e' || cell[i] == 'E') {
		signed := cell[i+1] == '+' || cell[i+1] == '-'
		if i++; signed {
			i++
		}
		if !signed && n.mark == 0 || i == len(cell) {
			return numeral{}
		}
		i = skipDigits(cell, i)
	}
	if n.ok = i == len(cell); !n.ok {
		return numeral{}
	}
	return n
}

// groupedPattern matches a number written with thousands separators, such as 1,234.5 or 1 234,5.
var groupedPattern = regexp.MustCompile(`^-?[1-9]\d{0,2}([,.'\x{a0}\x{202f} ]\d{3}){1,2}([.,]\d{1,2})?$`)

// A column counts how its cells were typed, to point out the odd ones.
type column struct {
	numbers, texts int
	first          string // the first text
	firstPos       edn.Pos
}

// value types one cell into v.
func (t *table) value(v *edn.Value, cell string, pos edn.Pos, c *column) error {
	if cell == "" {
		v.Set(edn.Nil, pos, "")
		return nil
	}
	n := scanNumeral(cell)
	if n.ok && (n.mark == 0 || t.decimal == 0 || n.mark == t.decimal) {
		if n.thousands && t.decimal == 0 && n.mark != t.likelyDecimal {
			return edn.Errorf(pos, "the %c in %s could mark decimals or thousands; give --decimal . or --decimal , to say which mark is decimal", n.mark, cell)
		}
		digits := cell
		if n.mark == ',' {
			digits, t.summary.DecimalComma = strings.Replace(cell, ",", ".", 1), true
		}
		if v.SetNumber(pos, digits) {
			c.numbers++
			return nil
		}
	}
	if c.texts++; c.texts == 1 {
		c.first, c.firstPos = strings.Clone(cell), pos
	}
	v.Set(edn.String, pos, cell)
	return nil
}
