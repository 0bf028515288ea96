package value

// A sum is kept exactly, so it does not depend on order and a member can be taken
// out again: 64-bit integers in 128 bits, floats in a pair of floats, and short decimals
// in a [fixed]. What those cannot hold spills over, into a binary float wide enough for
// any sum of floats, or into a fraction. The sum is rounded when read.

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/tms/tms/internal/lang/edn"
)

// sumPrecision spans the bits of 2³³ floats, from 2⁻¹⁰⁷⁴ up. Only those in use take memory.
const sumPrecision = 1074 + 1024 + 33

// int128 is a two's complement integer.
type int128 struct{ lo, hi uint64 }

// add adds n times sign, which is 1 or -1.
func (s *int128) add(n int64, sign int32) {
	var carry uint64
	if sign > 0 {
		s.lo, carry = bits.Add64(s.lo, uint64(n), 0)
		s.hi, _ = bits.Add64(s.hi, uint64(n>>63), carry)
	} else {
		s.lo, carry = bits.Sub64(s.lo, uint64(n), 0)
		s.hi, _ = bits.Sub64(s.hi, uint64(n>>63), carry)
	}
}

func (s int128) int64() (n int64, fits bool) {
	return int64(s.lo), int64(s.hi) == int64(s.lo)>>63
}

func (s int128) big() *big.Int {
	n := big.NewInt(int64(s.hi))
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(s.lo))
}

// A wideSum is the sum of the members that are not 64-bit integers.
type wideSum struct {
	high, low float64
	decimals  fixed
	floats    *big.Float // nil until something spills
	bigs      *big.Rat   // likewise

	// How many members there are of each kind, which decides the kind of the result.
	nFloats, nRatios, nDecimals, nBigInts int32
}

// add adds the number k times sign, which is 1 or -1. It reports false, and
// changes nothing, if k can be part of no sum.
func (w *wideSum) add(k key, sign int32) bool {
	if k.kind == edn.Float {
		if k.infinity() != 0 {
			return false
		}
		w.addFloat(float64(k.float() * float64(sign)))
		w.nFloats += sign
		return true
	}
	if x, ok := fixedOf(k); ok {
		if x, ok = w.decimals.step(Add, fixed{x.units * int64(sign), x.places}); ok {
			w.decimals = x
			w.nDecimals += sign
			return true
		}
	}
	term, err := ratOf(k)
	if err != nil {
		return false
	}
	if sign < 0 {
		term.Neg(term)
	}
	if w.bigs != nil {
		term.Add(term, w.bigs)
	}
	w.bigs = term
	switch k.kind {
	case edn.Ratio:
		w.nRatios += sign
	case edn.Decimal:
		w.nDecimals += sign
	default:
		w.nBigInts += sign
	}
	return true
}

func (w *wideSum) addFloat(f float64) {
	high, carry := twoSum(w.high, f)
	low, rest := twoSum(w.low, carry)
	if math.IsNaN(rest) { // a step overflowed
		high, low, rest = w.high, w.low, f
	}
	if w.high, w.low = high, low; rest == 0 {
		return
	}
	if w.floats == nil {
		w.floats = new(big.Float).SetPrec(sumPrecision)
	}
	w.floats.Add(w.floats, big.NewFloat(rest))
}

// twoSum returns a + b rounded, and exactly what the rounding lost. That is NaN after an overflow.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// kind returns the widest kind among the members: Int when there are none.
func (w *wideSum) kind() edn.Kind {
	switch {
	case w.nFloats > 0:
		return edn.Float
	case w.nRatios > 0:
		return edn.Ratio
	case w.nDecimals > 0:
		return edn.Decimal
	case w.nBigInts > 0:
		return edn.BigInt
	}
	return edn.Int
}

// sum returns the sum of the members and ints.
func (w *wideSum) sum(ints int128) (key, error) {
	kind := w.kind()
	switch {
	case kind == edn.Int:
		if n, fits := ints.int64(); fits {
			return intKey(n), nil
		}
		return key{}, errOverflow
	case ints != int128{} || w.floats != nil || w.bigs != nil:
	case kind == edn.Decimal:
		return w.decimals.decimal()
	case kind == edn.Float && w.decimals.units == 0:
		return finiteKey(w.high + w.low)
	}
	if kind != edn.Float {
		return exactKey(w.total(ints), kind)
	}
	f, _ := w.total(ints).Float64()
	return finiteKey(f)
}

// mean returns the sum of the members and ints, over n.
func (w *wideSum) mean(ints int128, n int64) (key, error) {
	if sum, fits := ints.int64(); fits && w.kind() == edn.Int {
		return floatKey(quotient(sum, n)), nil
	}
	total := w.total(ints)
	f, _ := total.Quo(total, new(big.Rat).SetInt64(n)).Float64()
	return finiteKey(f)
}

func (w *wideSum) total(ints int128) *big.Rat {
	floats := new(big.Float).SetPrec(sumPrecision).Add(big.NewFloat(w.high), big.NewFloat(w.low))
	if w.floats != nil {
		floats.Add(floats, w.floats)
	}
	total, _ := floats.Rat(nil)
	if w.decimals.units != 0 {
		total.Add(total, w.decimals.rat())
	}
	if w.bigs != nil {
		total.Add(total, w.bigs)
	}
	if ints == (int128{}) {
		return total
	}
	return total.Add(total, new(big.Rat).SetInt(ints.big()))
}
