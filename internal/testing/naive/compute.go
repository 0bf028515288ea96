package naive

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tms/tms/internal/lang/edn"
)

// Arithmetic is done exactly, on rationals, and each result is then rounded to a
// float or checked to fit 64 bits. That is how IEEE 754 defines its operations.
// Where the language allows either an exact result or a failure, as for
// arithmetic on larger integers and on decimals, this package fails.

// A step gives a value, the failed value, or one of these.
var (
	nothing = term{} // from a false test, or an aggregate that has no value
	holds   = term{text: "#holds"}
)

func truth(is bool) term {
	if is {
		return holds
	}
	return nothing
}

var tests = map[string]func(a, b term) term{
	"=":    func(a, b term) term { return truth(a.text == b.text) },
	"not=": func(a, b term) term { return truth(a.text != b.text) },

	"<":  ordered(-1),
	"<=": ordered(-1, 0),
	">":  ordered(+1),
	">=": ordered(+1, 0),
	"==": ordered(0),

	"str/starts-with?": textual(func(s, t string) (bool, error) { return strings.HasPrefix(s, t), nil }),
	"str/ends-with?":   textual(func(s, t string) (bool, error) { return strings.HasSuffix(s, t), nil }),
	"str/includes?":    textual(func(s, t string) (bool, error) { return strings.Contains(s, t), nil }),
	"str/matches?":     textual(func(s, pattern string) (bool, error) { return regexp.MatchString(pattern, s) }),
}

func textual(test func(s, t string) (bool, error)) func(a, b term) term {
	return func(a, b term) term {
		is, err := test(a.value.Text, b.value.Text)
		if a.value.Kind != edn.String || b.value.Kind != edn.String || err != nil {
			return failed
		}
		return truth(is)
	}
}

// ordered returns the test that a comparison has one of some signs.
func ordered(signs ...int) func(a, b term) term {
	accept := func(sign int) term { return truth(slices.Contains(signs, sign)) }
	return func(a, b term) term {
		switch x, y, p, q := a.value, b.value, exactly(a), exactly(b); {
		case x.Kind == edn.String && y.Kind == edn.String:
			return accept(strings.Compare(x.Text, y.Text))
		case x.Kind == edn.Inst && y.Kind == edn.Inst:
			s, errS := time.Parse(time.RFC3339Nano, x.Text)
			t, errT := time.Parse(time.RFC3339Nano, y.Text)
			if errS != nil || errT != nil {
				return failed
			}
			return accept(s.Compare(t))
		case p != nil && q != nil:
			return accept(p.Cmp(q))
		case p == nil && !isFloat(a) || q == nil && !isFloat(b):
			return failed
		case math.IsNaN(x.Float) || math.IsNaN(y.Float):
			return nothing
		default: // one is infinite, so any finite number will do for the other
			return accept(cmp.Compare(x.Float, y.Float))
		}
	}
}

// exactly returns the value of a finite number, and nil for anything else.
func exactly(t term) *big.Rat {
	switch v := t.value; v.Kind {
	case edn.Int:
		return big.NewRat(v.Int, 1)
	case edn.Float:
		return new(big.Rat).SetFloat64(v.Float)
	case edn.BigInt, edn.Ratio, edn.Decimal:
		r, _ := new(big.Rat).SetString(v.Text)
		return r
	default:
		return nil
	}
}

func isFloat(t term) bool { return t.value.Kind == edn.Float }

func isNumber(t term) bool { return isFloat(t) || exactly(t) != nil }

// isUnfit reports whether arithmetic fails on t.
func isUnfit(t term) bool { return t.value.Kind != edn.Int && !isFloat(t) || exactly(t) == nil }

func integer(n int) term { return newTerm(edn.NewInt(int64(n))) }

// rounded rounds an exact result to a float, or checks that it fits an integer.
func rounded(exact *big.Rat, float bool) term {
	switch f, _ := exact.Float64(); {
	case float && !math.IsInf(f, 0):
		return newTerm(edn.NewFloat(f))
	case !float && exact.Num().IsInt64():
		return newTerm(edn.NewInt(exact.Num().Int64()))
	}
	return failed
}

// combine applies a named operator to two values. An integer that meets a float
// is rounded to a float first.
func combine(name string, a, b term) term {
	if isUnfit(a) || isUnfit(b) {
		return failed
	}
	float := isFloat(a) || isFloat(b)
	x, y := exactly(rounded(exactly(a), float)), exactly(rounded(exactly(b), float))
	switch {
	case name == "+":
		return rounded(x.Add(x, y), float)
	case name == "-":
		return rounded(x.Sub(x, y), float)
	case name == "*":
		return rounded(x.Mul(x, y), float)
	case y.Sign() == 0 || float && name != "/":
		return failed
	case name == "/":
		return rounded(x.Quo(x, y), true)
	}
	quotient, rest := new(big.Int).QuoRem(x.Num(), y.Num(), new(big.Int))
	if name == "quot" {
		return rounded(x.SetInt(quotient), false)
	}
	if rest.Sign() == -y.Sign() {
		rest.Add(rest, y.Num())
	}
	return rounded(x.SetInt(rest), false)
}

// extreme returns the first value, as printed, that passes a test against every value.
func extreme(test string, values ...term) term {
	if len(values) == 0 {
		return nothing
	}
	slices.SortFunc(values, func(a, b term) int { return strings.Compare(a.String(), b.String()) })
	for _, v := range values {
		if !slices.ContainsFunc(values, func(other term) bool { return tests[test](v, other) != holds }) {
			return v
		}
	}
	return failed
}

func call(name string, args []term) term {
	switch {
	case slices.Contains(args, failed):
		return failed
	case onCollections[name] != nil:
		return onCollections[name](args)
	case name == "str":
		return newTerm(edn.NewString(strings.Join(mapped(args, unquoted), "")))
	case name == "min":
		return extreme("<=", args...)
	case name == "max":
		return extreme(">=", args...)
	case isUnfit(args[0]):
		return failed
	case name == "abs":
		return extreme(">=", args[0], call("-", args))
	case name == "-" && len(args) == 1:
		return combine("-", integer(0), args[0])
	}
	result := args[0]
	for _, arg := range args[1:] {
		result = combine(name, result, arg)
	}
	return result
}

func unquoted(t term) string {
	if t.value.Kind == edn.String {
		return t.value.Text
	}
	return t.text
}

// aggregates maps each aggregate to its function of the ?v of every match.
var aggregates = map[string]func(values []term) term{
	"agg/count": func(values []term) term { return integer(len(sortedOnce(values))) },
	"agg/list":  inOrder,
	"agg/min":   func(values []term) term { return extreme("<=", values...) },
	"agg/max":   func(values []term) term { return extreme(">=", values...) },
	"agg/sum":   func(values []term) term { return sumOver(values, 1, slices.ContainsFunc(values, isFloat)) },
	"agg/avg":   func(values []term) term { return sumOver(values, len(values), true) },
}

// sumOver returns the sum of some values divided by n, rounded once.
func sumOver(values []term, n int, float bool) term {
	if n == 0 {
		return nothing
	}
	total := new(big.Rat)
	for _, v := range values {
		if isUnfit(v) {
			return failed
		}
		total.Add(total, exactly(v))
	}
	return rounded(total.Quo(total, big.NewRat(int64(n), 1)), float)
}
