package builtin

import (
	"math"
	"math/big"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// rounding makes a function that rounds a number exactly, and gives a float or an integer. It
// has the method twice: for a float, and for a fraction, which it may change.
func rounding(kind edn.Kind, ofFloat func(float64) float64, ofFraction func(*big.Rat) *big.Rat) func(call, []value.ID) (value.ID, error) {
	return func(c call, args []value.ID) (value.ID, error) {
		switch v := c.Scalar(args[0]); {
		case v.Kind == edn.Int && kind == edn.Int:
			return args[0], nil
		case v.Kind == edn.Float && kind == edn.Float:
			return c.Result(edn.NewFloat(ofFloat(v.Float)))
		case v.Kind == edn.Float && math.Abs(v.Float) < 1<<62:
			return c.Int(int64(ofFloat(v.Float))), nil
		}
		r, err := c.Rat(args[0])
		if err != nil {
			return value.Failed, err
		}
		return c.Exact(ofFraction(r), kind)
	}
}

func down(r *big.Rat) *big.Rat { return r.SetInt(new(big.Int).Div(r.Num(), r.Denom())) }
func up(r *big.Rat) *big.Rat   { return r.Neg(down(r.Neg(r))) }

func nearest(r *big.Rat) *big.Rat { return down(r.Add(r, big.NewRat(1, 2))) }

// nearestFloat does not add a half, which would round the float just below one half up to 1.
func nearestFloat(f float64) float64 {
	if below := math.Floor(f); f < below+0.5 || f == below {
		return below
	}
	return math.Ceil(f)
}

// onFloats makes a function of one or two numbers, as floats.
func onFloats(f func(x, y float64) float64) func(call, []value.ID) (value.ID, error) {
	return func(c call, args []value.ID) (_ value.ID, err error) {
		var x [2]float64
		for i, arg := range args {
			if x[i], err = c.Float(arg); err != nil {
				return value.Failed, err
			}
		}
		return c.Result(edn.NewFloat(f(x[0], x[1])))
	}
}

var (
	floor = rounding(edn.Float, math.Floor, down)
	ceil  = rounding(edn.Float, math.Ceil, up)
	round = rounding(edn.Int, nearestFloat, nearest)
	pow   = onFloats(math.Pow)
	sqrt  = onFloats(func(x, _ float64) float64 { return math.Sqrt(x) })
	log   = onFloats(func(x, _ float64) float64 { return math.Log(x) })
)

// bitwise makes a function that folds left over 64-bit integers.
func bitwise(f func(a, b int64) int64) func(call, []value.ID) (value.ID, error) {
	return func(c call, args []value.ID) (value.ID, error) {
		n := c.long(args[0])
		for _, arg := range args[1:] {
			n = f(n, c.long(arg))
		}
		return c.Int(n), nil
	}
}

func bitNot(c call, args []value.ID) (value.ID, error) { return c.Int(^c.long(args[0])), nil }

// atBit makes a function of a 64-bit integer and the number of a bit.
func atBit[T int64 | bool](result func(T) edn.Value, f func(x, n int64) T) func(call, []value.ID) (value.ID, error) {
	return func(c call, args []value.ID) (value.ID, error) {
		n := c.long(args[1])
		if n < 0 || n > 63 {
			return c.fail("%s is not from 0 to 63", args[1])
		}
		return c.Result(result(f(c.long(args[0]), n)))
	}
}
