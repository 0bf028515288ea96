package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

func TestWhatIsComputedFromAFailureFails(t *testing.T) {
	table := NewTable(edn.Limits{})
	if _, err := table.Test(NotEqual, Failed, table.Int(1)); err == nil {
		t.Error("a test of a failure is no failure")
	}
	if id, err := table.Apply(Str, []ID{Failed}); id != Failed || err == nil {
		t.Error("a function of a failure is no failure")
	}
}

func TestLimits(t *testing.T) {
	table := NewTable(edn.Limits{ValueBytes: 5})
	abc := read(table, `"abc"`)
	if _, err := table.Apply(Str, []ID{abc, abc}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a long string gives %v", err)
	}
}

// number draws a finite number of one of the first kinds, often one at an edge.
func number(rng *rand.Rand, kinds int) edn.Value {
	edges := []int64{0, 0, 1 << 30, -1 << 30, 1 << 32, 1 << 53, math.MaxInt64}
	n := edges[rng.IntN(len(edges))] + rng.Int64N(41) - 20
	switch rng.IntN(kinds) {
	case 0:
		return edn.NewInt(n)
	case 1:
		return mustParse(fmt.Sprintf("%de%dM", n, rng.IntN(81)-40))
	case 2:
		return edn.NewRatio(big.NewRat(n, 1+rng.Int64N(9)))
	case 3:
		return edn.NewBigInt(new(big.Int).Lsh(big.NewInt(n), 40))
	}
	return edn.NewFloat(math.Ldexp(float64(n), (rng.IntN(3)-1)*rng.IntN(900)))
}

// shortDecimal draws a decimal of up to 19 digits, most often of few.
func shortDecimal(rng *rand.Rand) edn.Value {
	return mustParse(fmt.Sprintf("%de%dM", int64(rng.Uint64())>>(63-rng.IntN(1+rng.IntN(64))), -rng.IntN(1+rng.IntN(18))))
}

func TestShortDecimalsAgreeWithFractions(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(1, 2)), NewTable(edn.Limits{})
	for i := range 5000 {
		a, b := shortDecimal(rng), shortDecimal(rng)
		if i%3 == 0 {
			b = number(rng, 1)
		}
		x, y, args := exactly(a), exactly(b), []ID{table.Intern(&a), table.Intern(&b)}
		if less, _ := table.Test(Less, args[0], args[1]); less != (x.Cmp(y) < 0) {
			t.Fatalf("(< %v %v) gives %v", a, b, less)
		}
		for f, exact := range map[Func]*big.Rat{Add: new(big.Rat).Add(x, y), Sub: new(big.Rat).Sub(x, y), Mul: new(big.Rat).Mul(x, y)} {
			want, _ := table.result(exactKey(exact, edn.Decimal))
			if got, err := table.Apply(f, args); got != want {
				t.Fatalf("(%v %v %v) gives %s, %v; want %s", f, a, b, table.String(got), err, table.String(want))
			}
		}
	}
}

func exactly(v edn.Value) *big.Rat {
	if v.Kind == edn.Float {
		return new(big.Rat).SetFloat64(v.Float)
	}
	r, _ := new(big.Rat).SetString(strings.TrimRight(v.String(), "MN"))
	return r
}

func TestComparisonsAreExact(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(3, 4)), NewTable(edn.Limits{})
	for range 20_000 {
		a, b := number(rng, 5), number(rng, 5)
		c := exactly(a).Cmp(exactly(b))
		for op, want := range map[Test]bool{Less: c < 0, LessEq: c <= 0, Greater: c > 0, GreaterEq: c >= 0, NumEq: c == 0} {
			if got, err := table.Test(op, table.Intern(&a), table.Intern(&b)); got != want || err != nil {
				t.Fatalf("(%v %v %v) gives %v, %v", op, a, b, got, err)
			}
		}
	}
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(5, 6)), NewTable(edn.Limits{})
	for i := range 8000 {
		a, b := number(rng, 1+i%4), number(rng, 1+i%4)
		x, y := exactly(a), exactly(b)
		wants := map[Func]*big.Rat{Add: new(big.Rat).Add(x, y), Sub: new(big.Rat).Sub(x, y), Mul: new(big.Rat).Mul(x, y)}
		ints := a.Kind == edn.Int && b.Kind == edn.Int
		if ints && y.Sign() != 0 {
			ratio := new(big.Rat).Quo(x, y)
			nearest, _ := ratio.Float64()
			floor := new(big.Rat).SetInt(new(big.Int).Div(ratio.Num(), ratio.Denom()))
			wants[Div] = new(big.Rat).SetFloat64(nearest)
			wants[Quot] = new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), y.Num()))
			wants[Mod] = new(big.Rat).Sub(x, floor.Mul(floor, y))
		}
		for f, want := range wants {
			id, err := table.Apply(f, []ID{table.Intern(&a), table.Intern(&b)})
			overflows := ints && f != Div && !want.Num().IsInt64()
			if overflows != (err != nil) || err == nil && exactly(table.Value(id)).Cmp(want) != 0 {
				t.Fatalf("(%v %v %v) gives %s, %v; want %v", f, a, b, table.String(id), err, want)
			}
		}
	}
}
