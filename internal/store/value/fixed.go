package value

import (
	"math"
	"math/big"
	"strconv"

	"github.com/tms/tms/internal/lang/edn"
)

// fixed is the number units × 10^-places. Decimals of everyday size, such as money, are
// compared, added and multiplied in this form. Whatever does not fit it goes by fractions.
type fixed struct {
	units  int64
	places int
}

// fixedDigits always fit in 64 bits.
const fixedDigits = 18

// fixedOf returns a 64-bit integer, or a short decimal that has no exponent.
func fixedOf(k key) (x fixed, ok bool) {
	if k.kind != edn.Decimal || len(k.text) > fixedDigits {
		return fixed{units: k.int()}, k.kind == edn.Int
	}
	sign := int64(1)
	for i := range len(k.text) {
		switch c := k.text[i]; {
		case c == '-':
			sign = -1
		case c == '.':
			x.places = len(k.text) - 1 - i
		case '0' <= c && c <= '9':
			x.units = 10*x.units + sign*int64(c-'0')
		default:
			return x, false
		}
	}
	return x, true
}

func bothFixed(a, b key) (x, y fixed, ok bool) {
	if x, ok = fixedOf(a); ok {
		y, ok = fixedOf(b)
	}
	return x, y, ok
}

// align gives two numbers the same places.
func align(x, y fixed) (_, _ fixed, ok bool) {
	if x.places > y.places {
		y, x, ok = align(y, x)
		return x, y, ok
	}
	for ; x.places < y.places; x.places++ {
		if x.units > math.MaxInt64/10 || x.units < math.MinInt64/10 {
			return x, y, false
		}
		x.units *= 10
	}
	return x, y, true
}

// step applies Add, Sub or Mul, and reports false for an overflow or any other function.
func (x fixed) step(f Func, y fixed) (_ fixed, ok bool) {
	switch f {
	case Add, Sub:
		x, y, ok = align(x, y)
	case Mul:
		x.places, ok = x.places+y.places, true
	}
	if !ok {
		return x, false
	}
	k, err := stepInts(f, x.units, y.units)
	return fixed{k.int(), x.places}, err == nil
}

// decimal returns x as a decimal, in the one spelling that the reader gives it.
func (x fixed) decimal() (key, error) {
	var buffer [2*fixedDigits + 4]byte
	text := strconv.AppendInt(buffer[:0], x.units, 10)
	text = strconv.AppendInt(append(text, 'e'), int64(-x.places), 10)
	v, err := edn.NewDecimal(string(text))
	return keyOf(&v), err
}

func (x fixed) rat() *big.Rat {
	return new(big.Rat).SetFrac(big.NewInt(x.units), timesPow10(big.NewInt(1), int64(x.places)))
}
