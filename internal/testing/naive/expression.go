package naive

import (
	"math"

	"github.com/tms/tms/internal/lang/edn"
)

// functions has the least and the most arguments of each.
var functions = map[string]struct{ least, most int }{
	"+": {1, math.MaxInt}, "-": {1, math.MaxInt}, "*": {1, math.MaxInt}, "/": {2, 2}, "quot": {2, 2}, "mod": {2, 2},
	"min": {1, math.MaxInt}, "max": {1, math.MaxInt}, "abs": {1, 1}, "str": {0, math.MaxInt},
	"vector": {0, math.MaxInt}, "count": {1, 1}, "get": {2, 3}, "concat": {0, math.MaxInt}, "entries": {1, 1},
}

func checkExpression(expr edn.Value) {
	name, args := split(expr)
	if expr.Kind != edn.List {
		checkPattern(expr)
	} else if f, ok := functions[name]; !ok || len(args) < f.least || len(args) > f.most {
		refuse(expr, "not an expression")
	}
	for _, arg := range args {
		checkExpression(arg)
	}
}

func (b *bindings) evaluate(expr edn.Value) term {
	if expr.Kind != edn.List {
		return b.build(expr, b.element)
	}
	name, args := split(expr)
	return call(name, mapped(args, b.evaluate))
}

// element evaluates a part of a collection in an expression, where a list is a call only if it starts with a function.
func (b *bindings) element(expr edn.Value) term {
	name, _ := split(expr)
	if _, ok := functions[name]; ok && !isGround(expr) {
		return b.evaluate(expr)
	}
	return b.build(expr, b.element)
}

// operand returns an argument of a test, which is an expression if it holds a variable.
func (b *bindings) operand(t term) term {
	if t.isPattern {
		return b.evaluate(*t.value)
	}
	return b.valueOf(t)
}
