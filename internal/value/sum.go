package value

// A sum is kept exactly, so it does not depend on order and a member can be taken
// out again: 64-bit integers in 128 bits, floats in a binary float wide enough
// for any sum of them, and other numbers in a fraction. It is rounded when read.

import (
	"math/big"
	"math/bits"

	"github.com/tms/tms/internal/edn"
)

// sumPrecision spans the bits of 2³² floats, from 2⁻¹⁰⁷⁴ up. Only those in use take memory.
const sumPrecision = 1074 + 1024 + 32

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
	floats big.Float
	bigs   *big.Rat // nil until there is a big member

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
		var term big.Float
		w.floats.SetPrec(sumPrecision).Add(&w.floats, term.SetFloat64(k.float()*float64(sign)))
		w.nFloats += sign
		return true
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
	case kind != edn.Float:
		return exactKey(w.total(ints), kind)
	case ints == int128{} && w.bigs == nil:
		f, _ := w.floats.Float64()
		return finiteKey(f)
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
	total, _ := w.floats.Rat(nil)
	if w.bigs != nil {
		total.Add(total, w.bigs)
	}
	return total.Add(total, new(big.Rat).SetInt(ints.big()))
}
