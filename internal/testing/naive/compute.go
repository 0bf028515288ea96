package naive

import (
	"errors"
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

var (
	errFailed  = errors.New("a failed value")
	errNoValue = errors.New("an aggregate of nothing")
)

var tests = map[string]func(a, b term) (bool, error){
	"=":    func(a, b term) (bool, error) { return a.text == b.text, nil },
	"not=": func(a, b term) (bool, error) { return a.text != b.text, nil },

	"<":  ordered(func(sign int) bool { return sign < 0 }),
	"<=": ordered(func(sign int) bool { return sign <= 0 }),
	">":  ordered(func(sign int) bool { return sign > 0 }),
	">=": ordered(func(sign int) bool { return sign >= 0 }),
	"==": ordered(func(sign int) bool { return sign == 0 }),

	"str/starts-with?": textual(func(s, t string) (bool, error) { return strings.HasPrefix(s, t), nil }),
	"str/ends-with?":   textual(func(s, t string) (bool, error) { return strings.HasSuffix(s, t), nil }),
	"str/includes?":    textual(func(s, t string) (bool, error) { return strings.Contains(s, t), nil }),
	"str/matches?":     textual(func(s, pattern string) (bool, error) { return regexp.MatchString(pattern, s) }),
}

func textual(test func(s, t string) (bool, error)) func(a, b term) (bool, error) {
	return func(a, b term) (bool, error) {
		if a.value.Kind != edn.String || b.value.Kind != edn.String {
			return false, errFailed
		}
		return test(a.value.Text, b.value.Text)
	}
}

func ordered(accept func(sign int) bool) func(a, b term) (bool, error) {
	return func(a, b term) (bool, error) {
		x, y := *a.value, *b.value
		if x.Kind == edn.String && y.Kind == edn.String {
			return accept(strings.Compare(x.Text, y.Text)), nil
		}
		if x.Kind == edn.Inst && y.Kind == edn.Inst {
			s, errS := time.Parse(time.RFC3339Nano, x.Text)
			t, errT := time.Parse(time.RFC3339Nano, y.Text)
			return accept(s.Compare(t)), errors.Join(errS, errT)
		}
		p, q := exactly(x), exactly(y)
		switch {
		case p != nil && q != nil:
			return accept(p.Cmp(q)), nil
		case p == nil && x.Kind != edn.Float || q == nil && y.Kind != edn.Float:
			return false, errFailed
		}
		// One is infinite or NaN, so any finite number will do for the other.
		return x.Float < y.Float && accept(-1) || x.Float == y.Float && accept(0) || x.Float > y.Float && accept(1), nil
	}
}

// exactly returns the value of a finite number, and nil for anything else.
func exactly(v edn.Value) *big.Rat {
	switch v.Kind {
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

// A number is an operand or a result of arithmetic.
type number struct {
	*big.Rat
	float bool
}

func numbers(values []edn.Value) ([]number, error) {
	all := make([]number, len(values))
	for i, v := range values {
		all[i] = number{exactly(v), v.Kind == edn.Float}
		if all[i].Rat == nil || v.Kind != edn.Int && v.Kind != edn.Float {
			return nil, errFailed
		}
	}
	return all, nil
}

// value rounds n to a float, or checks that it fits an integer.
func (n number) value() (edn.Value, error) {
	if !n.float {
		if !n.Num().IsInt64() {
			return edn.Value{}, errFailed
		}
		return edn.NewInt(n.Num().Int64()), nil
	}
	f, _ := n.Float64()
	if math.IsInf(f, 0) {
		return edn.Value{}, errFailed
	}
	return edn.NewFloat(f), nil
}

// An operator combines two numbers exactly, and returns nil where it is undefined.
type operator func(x, y *big.Rat) *big.Rat

func add(x, y *big.Rat) *big.Rat      { return new(big.Rat).Add(x, y) }
func subtract(x, y *big.Rat) *big.Rat { return new(big.Rat).Sub(x, y) }
func multiply(x, y *big.Rat) *big.Rat { return new(big.Rat).Mul(x, y) }

func divide(x, y *big.Rat) *big.Rat {
	if y.Sign() == 0 {
		return nil
	}
	return new(big.Rat).Quo(x, y)
}

func quotient(x, y *big.Rat) *big.Rat {
	if y.Sign() == 0 {
		return nil
	}
	return new(big.Rat).SetInt(new(big.Int).Quo(x.Num(), y.Num()))
}

func modulus(x, y *big.Rat) *big.Rat {
	if y.Sign() == 0 {
		return nil
	}
	rest := subtract(x, multiply(y, quotient(x, y)))
	if rest.Sign() == -y.Sign() {
		return add(rest, y)
	}
	return rest
}

var operators = map[string]operator{
	"+": add, "-": subtract, "*": multiply, "/": divide,
	"quot": quotient, "mod": modulus,
}

// combine applies a named operator to two values. An integer that meets a float
// is rounded to a float first.
func combine(name string, a, b edn.Value) (edn.Value, error) {
	float := a.Kind == edn.Float || b.Kind == edn.Float
	pair := []edn.Value{a, b}
	for i, v := range pair {
		if float && v.Kind == edn.Int {
			pair[i] = edn.NewFloat(float64(v.Int))
		}
	}
	n, err := numbers(pair)
	if err != nil || float && (name == "quot" || name == "mod") {
		return edn.Value{}, errFailed
	}
	exact := operators[name](n[0].Rat, n[1].Rat)
	if exact == nil {
		return edn.Value{}, errFailed
	}
	return number{exact, float || name == "/"}.value()
}

// extreme returns the first value, as printed, that passes a test against every value.
func extreme(test string, values []edn.Value) (edn.Value, error) {
	if len(values) == 0 {
		return edn.Value{}, errNoValue
	}
	printed := func(a, b edn.Value) int { return strings.Compare(a.String(), b.String()) }
	for _, v := range slices.SortedFunc(slices.Values(values), printed) {
		if !slices.ContainsFunc(values, func(other edn.Value) bool {
			holds, err := tests[test](term{value: &v}, term{value: &other})
			return !holds || err != nil
		}) {
			return v, nil
		}
	}
	return edn.Value{}, errFailed
}

func fold(name string, values []edn.Value) (edn.Value, error) {
	result := values[0]
	_, err := numbers(values)
	for i := 1; err == nil && i < len(values); i++ {
		result, err = combine(name, result, values[i])
	}
	return result, err
}

func call(name string, args []edn.Value) (edn.Value, error) {
	switch {
	case name == "str":
		text := ""
		for _, v := range args {
			if v.Kind == edn.String {
				text += v.Text
			} else {
				text += v.String()
			}
		}
		return edn.NewString(text), nil
	case name == "-" && len(args) == 1:
		return combine("-", edn.NewInt(0), args[0])
	case name == "abs":
		negated, err := call("-", args)
		if err != nil {
			return edn.Value{}, err
		}
		return extreme(">=", []edn.Value{args[0], negated})
	case name == "min":
		return extreme("<=", args)
	case name == "max":
		return extreme(">=", args)
	}
	return fold(name, args)
}

func checkExpression(expr edn.Value) error {
	if expr.Kind != edn.List {
		_, err := parseTerms([]edn.Value{expr})
		return err
	}
	name, args := split(expr)
	ok := operators[name] != nil && len(args) > 0
	switch name {
	case "str":
		ok = true
	case "min", "max":
		ok = len(args) > 0
	case "abs":
		ok = len(args) == 1
	case "/", "quot", "mod":
		ok = len(args) == 2
	}
	if !ok {
		return refuse(expr, "not an expression")
	}
	for _, arg := range args {
		if err := checkExpression(arg); err != nil {
			return err
		}
	}
	return nil
}

func evaluate(expr edn.Value, b *bindings) (edn.Value, error) {
	if isVariable(expr) {
		t, _ := b.resolve(term{text: expr.Text})
		return *t.value, nil
	}
	if expr.Kind != edn.List {
		return expr, nil
	}
	name, args := split(expr)
	values := make([]edn.Value, len(args))
	for i, arg := range args {
		var err error
		if values[i], err = evaluate(arg, b); err != nil {
			return edn.Value{}, err
		}
	}
	return call(name, values)
}

// aggregates maps each aggregate to its function of the ?v of every match.
var aggregates = map[string]func(values []edn.Value) (edn.Value, error){
	"agg/count": countDistinct,
	"agg/min":   func(values []edn.Value) (edn.Value, error) { return extreme("<=", values) },
	"agg/max":   func(values []edn.Value) (edn.Value, error) { return extreme(">=", values) },
	"agg/sum": func(values []edn.Value) (edn.Value, error) {
		total, err := sum(values)
		if err != nil {
			return edn.Value{}, err
		}
		return total.value()
	},
	"agg/avg": func(values []edn.Value) (edn.Value, error) {
		total, err := sum(values)
		if err != nil {
			return edn.Value{}, err
		}
		if len(values) == 0 {
			return edn.Value{}, errNoValue
		}
		return number{divide(total.Rat, big.NewRat(int64(len(values)), 1)), true}.value()
	},
}

func countDistinct(values []edn.Value) (edn.Value, error) {
	distinct := set[string]{}
	for _, v := range values {
		distinct.add(v.String())
	}
	return edn.NewInt(int64(len(distinct))), nil
}

func sum(values []edn.Value) (number, error) {
	all, err := numbers(values)
	total := number{Rat: new(big.Rat)}
	for _, n := range all {
		total = number{add(total.Rat, n.Rat), total.float || n.float}
	}
	return total, err
}
