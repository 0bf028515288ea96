package value

// Numbers of all kinds compare exactly. Integers, floats and short decimals do so in
// machine words. The rest do so as a fraction times a power of ten, and the power is
// multiplied out only where the fractions are long enough to make up for it, so
// a comparison costs what the written digits do, whatever the exponent.

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// maxDigits bounds the operands and results of exact arithmetic, and so its cost.
const maxDigits = 10_000

// isNumber reports whether k has a place on the number line, which NaN has not.
func (k key) isNumber() bool {
	return k.kind == edn.Int || k.isBig() || k.kind == edn.Float && !math.IsNaN(k.float())
}

// isBig reports whether k is a number that is held as text.
func (k key) isBig() bool {
	return k.kind == edn.BigInt || k.kind == edn.Decimal || k.kind == edn.Ratio
}

// infinity returns 1 or -1 for an infinite float, and otherwise 0.
func (k key) infinity() int {
	if k.kind == edn.Float && math.IsInf(k.float(), 0) {
		return cmp.Compare(k.float(), 0)
	}
	return 0
}

// toFloat returns the float nearest to a 64-bit integer or a float.
func (k key) toFloat() float64 {
	if k.kind == edn.Int {
		return float64(k.int())
	}
	return k.float()
}

func notNumber(k key) error { return fail("%s is not a number", k) }

func compareNumbers(a, b key) int {
	switch {
	case a.kind == edn.Int && b.kind == edn.Int:
		return cmp.Compare(a.int(), b.int())
	case a.kind == edn.Float && b.kind == edn.Float:
		return cmp.Compare(a.float(), b.float())
	case a.infinity() != 0 || b.infinity() != 0:
		return cmp.Compare(a.infinity(), b.infinity())
	case a.kind == edn.Int && b.kind == edn.Float:
		return compareIntFloat(a.int(), b.float())
	case a.kind == edn.Float && b.kind == edn.Int:
		return -compareIntFloat(b.int(), a.float())
	}
	if x, y, ok := bothFixed(a, b); ok {
		if x, y, ok = align(x, y); ok {
			return cmp.Compare(x.units, y.units)
		}
	}
	return scaledOf(a).compare(scaledOf(b))
}

// compareStrictly orders equal numbers by kind, so that the order of 1 and 1M
// never depends on which came first.
func compareStrictly(a, b key) int {
	if a == b {
		return 0
	}
	return cmp.Or(compareNumbers(a, b), cmp.Compare(a.kind, b.kind), strings.Compare(a.text, b.text))
}

func compareIntFloat(n int64, f float64) int {
	// Rounding keeps order, so only a tie needs a closer look; f is then whole.
	if c := cmp.Compare(float64(n), f); c != 0 {
		return c
	}
	if f >= 1<<63 {
		return -1
	}
	return cmp.Compare(n, int64(f))
}

// scaled is the finite number num/den × 10^exp, with den above zero.
type scaled struct {
	num, den *big.Int
	exp      int64
}

func scaledOf(k key) scaled {
	switch k.kind {
	case edn.Int:
		return scaled{num: big.NewInt(k.int()), den: big.NewInt(1)}
	case edn.Float:
		r := new(big.Rat).SetFloat64(k.float())
		return scaled{num: r.Num(), den: r.Denom()}
	case edn.Ratio:
		num, den, _ := strings.Cut(k.text, "/")
		return scaled{num: parseDigits(num), den: parseDigits(den)}
	}
	digits, exp := k.text, int64(0)
	if i := strings.IndexAny(digits, "eE"); i >= 0 {
		exp, _ = strconv.ParseInt(digits[i+1:], 10, 62) // the reader bounds exponents
		digits = digits[:i]
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	return scaled{num: parseDigits(whole + fraction), den: big.NewInt(1), exp: exp - int64(len(fraction))}
}

func parseDigits(digits string) *big.Int {
	n, ok := new(big.Int).SetString(digits, 10)
	if !ok {
		panic("value: malformed number " + digits)
	}
	return n
}

func timesPow10(n *big.Int, exp int64) *big.Int {
	if exp <= 0 {
		return n
	}
	p := new(big.Int).Exp(big.NewInt(10), big.NewInt(exp), nil)
	return p.Mul(p, n)
}

func (a scaled) compare(b scaled) int {
	sign := a.num.Sign()
	if sign == 0 || sign != b.num.Sign() {
		return cmp.Compare(sign, b.num.Sign())
	}
	x, y := new(big.Int).Mul(a.num, b.den), new(big.Int).Mul(b.num, a.den)
	switch shift := a.exp - b.exp; {
	case shift > int64(y.BitLen()):
		return sign
	case -shift > int64(x.BitLen()):
		return -sign
	default:
		return timesPow10(x, shift).Cmp(timesPow10(y, -shift))
	}
}

// ratOf returns the number k as an operand of exact arithmetic.
func ratOf(k key) (*big.Rat, error) {
	if k.infinity() != 0 {
		return nil, errNotFinite
	}
	if len(k.text) > maxDigits {
		return nil, errTooManyDigits
	}
	s := scaledOf(k)
	if s.exp > maxDigits || s.exp < -maxDigits {
		return nil, errTooManyDigits
	}
	return new(big.Rat).SetFrac(timesPow10(s.num, s.exp), timesPow10(s.den, -s.exp)), nil
}

// widest returns the kind of a result computed from numbers of kinds a and b.
func widest(a, b edn.Kind) edn.Kind {
	for _, k := range [...]edn.Kind{edn.Float, edn.Ratio, edn.Decimal, edn.BigInt} {
		if a == k || b == k {
			return k
		}
	}
	return edn.Int
}

// exactKey returns r as a number of the given kind, or fails if there is no
// such number. A whole ratio is an integer, of 64 bits where it fits them.
func exactKey(r *big.Rat, kind edn.Kind) (key, error) {
	if kind == edn.Float {
		f, exact := r.Float64()
		if !exact && !math.IsInf(f, 0) {
			return key{}, errInexact
		}
		return finiteKey(f)
	}
	if r.Num().BitLen()+r.Denom().BitLen() > 8*maxDigits {
		return key{}, errTooManyDigits
	}
	var k key
	switch {
	case kind == edn.Decimal:
		places, _ := r.FloatPrec() // sums and products of decimals terminate
		v, err := edn.NewDecimal(r.FloatString(places))
		if err != nil {
			return key{}, errTooManyDigits
		}
		k = keyOf(&v)
	case !r.IsInt():
		k = key{kind: edn.Ratio, text: r.String()}
	case r.Num().IsInt64():
		k = intKey(r.Num().Int64())
	default:
		k = key{kind: edn.BigInt, text: r.Num().String()}
	}
	if len(k.text) > maxDigits {
		return key{}, errTooManyDigits
	}
	return k, nil
}

func finiteKey(f float64) (key, error) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return key{}, errNotFinite
	}
	return floatKey(f), nil
}

// asFloat returns the number k as a finite float. Only a 64-bit integer is rounded.
func asFloat(k key) (key, error) {
	if !k.isBig() {
		return finiteKey(k.toFloat())
	}
	r, err := ratOf(k)
	if err != nil {
		return key{}, err
	}
	return exactKey(r, edn.Float)
}
