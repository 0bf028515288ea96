package value

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// Apply returns the id of (f args…), or Failed and the reason. The function must be
// primitive, and have as many arguments as it takes. An error that is [ErrTooLarge] or [ErrTooDeep] is a limit.
func (t *Table) Apply(f Func, args []ID) (ID, error) {
	if len(args) == 2 && (args[0] & args[1]).Inline() {
		switch a, b := args[0].small(), args[1].small(); f { // 31-bit operands cannot overflow
		case Add:
			return t.Int(a + b), nil
		case Sub:
			return t.Int(a - b), nil
		case Mul:
			return t.Int(a * b), nil
		}
	}
	if slices.ContainsFunc(args, func(id ID) bool { return id < firstID }) {
		return Failed, errFailedInput
	}
	id, err := funcs[f](t, f, args)
	return id, t.worded(err)
}

func arithmetic(t *Table, f Func, args []ID) (ID, error) { return t.result(calculate(t, f, args)) }

// result interns the outcome of a computation.
func (t *Table) result(k key, err error) (ID, error) {
	switch {
	case err != nil:
		return Failed, err
	case len(k.text) > t.limits.ValueBytes:
		return Failed, t.tooLarge()
	}
	return t.intern(k), nil
}

func (t *Table) tooLarge() error {
	return fmt.Errorf("%w: it passes the limit of %d bytes", ErrTooLarge, t.limits.ValueBytes)
}

func concatenate(t *Table, _ Func, args []ID) (ID, error) {
	text := t.scratch[:0]
	for _, id := range args {
		if k := t.key(id); k.kind == edn.String {
			text = append(text, k.text...)
		} else {
			text = t.appendKey(text, k, t.limits.ValueBytes+1)
		}
		if len(text) > t.limits.ValueBytes {
			return Failed, t.tooLarge()
		}
	}
	if cap(text) <= maxScratch {
		t.scratch = text
	}
	return t.intern(key{kind: edn.String, text: textOf(text)}), nil
}

func calculate(t *Table, f Func, args []ID) (key, error) {
	anyFloat := false
	for _, id := range args {
		k := t.key(id)
		if (f == Quot || f == Mod) && k.kind != edn.Int && k.kind != edn.BigInt {
			return key{}, fail("%s is not an integer", k)
		}
		if !k.isNumber() && (k.kind != edn.Inst || f != Add && f != Sub || len(args) == 1) {
			return key{}, notNumber(k)
		}
		anyFloat = anyFloat || k.kind == edn.Float
	}
	acc := t.key(args[0])
	if f == Sub && len(args) == 1 || f == Abs && compareNumbers(acc, intKey(0)) < 0 {
		return step(Sub, intKey(0), acc)
	}
	for _, id := range args[1:] {
		var err error
		if acc, err = step(f, acc, t.key(id)); err != nil {
			return key{}, err
		}
	}
	if anyFloat && acc.kind != edn.Inst {
		return asFloat(acc)
	}
	return acc, nil
}

// step applies f to two numbers, or Add or Sub to instants.
func step(f Func, a, b key) (key, error) {
	switch {
	case a.kind == edn.Inst || b.kind == edn.Inst:
		return stepInstants(f, a, b)
	case (f == Div || f == Quot || f == Mod) && compareNumbers(b, intKey(0)) == 0:
		return key{}, errDivideByZero
	case a.isBig() || b.isBig():
		return stepExact(f, a, b)
	case a.kind == edn.Int && b.kind == edn.Int:
		return stepInts(f, a.int(), b.int())
	}
	return stepFloats(f, a.toFloat(), b.toFloat())
}

func stepInts(f Func, a, b int64) (key, error) {
	var n int64
	overflow := false
	switch f {
	case Add:
		n = a + b
		overflow = (n > a) != (b > 0)
	case Sub:
		n = a - b
		overflow = (n < a) != (b > 0)
	case Mul:
		n = a * b
		overflow = a != 0 && (n/a != b || a == -1 && b == math.MinInt64)
	case Div:
		return floatKey(quotient(a, b)), nil
	case Quot:
		n = a / b
		overflow = a == math.MinInt64 && b == -1
	case Mod:
		if n = a % b; n != 0 && (n < 0) != (b < 0) {
			n += b
		}
	}
	if overflow {
		return key{}, errOverflow
	}
	return intKey(n), nil
}

// quotient returns a/b, rounded once.
func quotient(a, b int64) float64 {
	const whole = 1 << 53 // floats hold every integer up to here
	if min(a, b) >= -whole && max(a, b) <= whole {
		return float64(a) / float64(b)
	}
	f, _ := new(big.Rat).SetFrac(big.NewInt(a), big.NewInt(b)).Float64()
	return f
}

func stepFloats(f Func, a, b float64) (key, error) {
	switch f {
	case Add:
		return finiteKey(a + b)
	case Sub:
		return finiteKey(a - b)
	case Mul:
		return finiteKey(a * b)
	}
	return finiteKey(a / b)
}

func stepExact(f Func, a, b key) (key, error) {
	if x, y, ok := bothFixed(a, b); ok {
		if x, ok = x.step(f, y); ok {
			return x.decimal()
		}
	}
	x, err := ratOf(a)
	if err != nil {
		return key{}, err
	}
	y, err := ratOf(b)
	if err != nil {
		return key{}, err
	}
	kind := widest(a.kind, b.kind)
	switch f {
	case Add:
		x.Add(x, y)
	case Sub:
		x.Sub(x, y)
	case Mul:
		x.Mul(x, y)
	case Div:
		x.Quo(x, y)
		kind = edn.Float
	case Quot:
		x.SetInt(new(big.Int).Quo(x.Num(), y.Num()))
	case Mod:
		n := new(big.Int).Rem(x.Num(), y.Num())
		if n.Sign() == -y.Sign() {
			n.Add(n, y.Num())
		}
		x.SetInt(n)
	}
	return exactKey(x, kind)
}
