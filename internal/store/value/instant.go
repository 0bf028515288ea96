package value

// Arithmetic on instants counts in seconds, to the nanosecond, and knows no leap seconds.

import (
	"errors"
	"math/big"
	"strconv"
	"time"

	"github.com/tms/tms/internal/lang/edn"
)

const nanosPerSecond = 1e9

var errNoSuchInstant = errors.New("the result is outside the years 0 to 9999")

// time returns the time of an instant.
func (k key) time() time.Time {
	t, _ := time.Parse(time.RFC3339Nano, k.text) // the one spelling that an instant has
	return t
}

// Time returns the time of an instant, in UTC.
func (c Call) Time(id ID) time.Time { return c.key(id).time() }

// Seconds returns the id of a length of time, as a difference of two instants would give it.
func (c Call) Seconds(r *big.Rat) (ID, error) { return c.result(secondsKey(r)) }

// secondsKey returns an integer if r is whole, and otherwise the nearest float.
func secondsKey(r *big.Rat) (key, error) {
	if r.IsInt() {
		return exactKey(r, edn.Int)
	}
	f, _ := r.Float64()
	return finiteKey(f)
}

// stepInstants adds or subtracts two values of which at least one is an instant, and any other a number.
func stepInstants(f Func, a, b key) (key, error) {
	switch {
	case b.kind != edn.Inst:
		return shift(f, a.time(), b)
	case a.kind != edn.Inst && f == Add:
		return shift(f, b.time(), a)
	case a.kind != edn.Inst:
		return key{}, fail("the instant %s cannot be taken from the number %s", b, a)
	case f == Add:
		return key{}, fail("the instants %s and %s cannot be added", a, b)
	}
	x, y := a.time(), b.time()
	seconds, nanos := x.Unix()-y.Unix(), int64(x.Nanosecond()-y.Nanosecond())
	if nanos == 0 {
		return intKey(seconds), nil
	}
	r := big.NewRat(nanos, nanosPerSecond)
	return secondsKey(r.Add(r, big.NewRat(seconds, 1)))
}

// shift adds some seconds to a time, or subtracts them.
func shift(f Func, t time.Time, by key) (key, error) {
	const beyond = 1 << 40 // more seconds than there are between any two instants
	seconds, nanos := by.int(), int64(0)
	if by.kind != edn.Int {
		if by.kind == edn.Float && by.infinity() == 0 { // as it prints, so that 0.1 is a tenth however large the whole part
			by = key{kind: edn.Decimal, text: strconv.FormatFloat(by.float(), 'e', -1, 64)}
		}
		r, err := ratOf(by)
		if err != nil {
			return key{}, err
		}
		all := parseDigits(r.Mul(r, big.NewRat(nanosPerSecond, 1)).FloatString(0))
		whole, rest := all.QuoRem(all, big.NewInt(nanosPerSecond), new(big.Int))
		if !whole.IsInt64() {
			return key{}, errNoSuchInstant
		}
		seconds, nanos = whole.Int64(), rest.Int64()
	}
	if seconds > beyond || seconds < -beyond {
		return key{}, errNoSuchInstant
	}
	if f == Sub {
		seconds, nanos = -seconds, -nanos
	}
	v, err := edn.NewInst(time.Unix(t.Unix()+seconds, int64(t.Nanosecond())+nanos))
	if err != nil {
		return key{}, errNoSuchInstant
	}
	return keyOf(&v), nil
}
