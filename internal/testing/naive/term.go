package naive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A class is the strength of a premise or a belief. The priorities 1 to 250 stand for themselves.
type class int

const (
	absent    class = -1
	byDefault class = 0
	monotonic class = 251
)

func (c class) String() string {
	switch c {
	case byDefault:
		return "default"
	case monotonic:
		return "monotonic"
	}
	return strconv.Itoa(int(c))
}

// A term is a value, a variable or a pattern. Two terms are equal when their texts are.
type term struct {
	text      string
	value     *edn.Value
	isPattern bool // it is a collection that holds a variable
}

func newTerm(v edn.Value) term {
	return term{string(edn.AppendValue(nil, &v)), &v, len(variablesOf(v.Items...)) > 0}
}

// failed is the failed value. Only possible sentences hold it.
var failed = term{text: "#failed", value: &edn.Value{Kind: edn.Symbol}}

func (t term) String() string { return t.value.String() }

// fits reports whether two values could be the same.
func (t term) fits(u term) bool { return t.text == u.text || t == failed || u == failed }

func variable(name string) term { return term{text: "?" + name} }

func (t term) isVariable() bool { return strings.HasPrefix(t.text, "?") }

// A node is a predicate, or its denial.
type node struct {
	denied    bool
	predicate string
}

func atomNode(predicate string) node { return node{predicate: predicate} }

func (n node) opposite() node { return node{!n.denied, n.predicate} }

// A relation is a node at one arity.
type relation struct {
	node
	arity int
}

// A literal is an atom or a denial. One with no variable is a sentence.
type literal struct {
	node
	args []term
}

func atom(predicate string, args ...term) literal { return literal{atomNode(predicate), args} }

func (l literal) relation() relation { return relation{l.node, len(l.args)} }

func (l literal) hasFailed() bool { return slices.Contains(l.args, failed) }

func (l literal) hasConstant(i int) bool {
	return i < len(l.args) && !l.args[i].isVariable() && !l.args[i].isPattern
}

func (l literal) negated() literal { return literal{l.opposite(), l.args} }

func (l literal) String() string {
	text := append(make([]byte, 0, 64), l.predicate...)
	for _, arg := range l.args {
		text = append(append(text, ' '), arg.text...)
	}
	if l.denied {
		return "(not (" + string(text) + "))"
	}
	return "(" + string(text) + ")"
}

// bindings is an immutable list of variables and their values; nil binds nothing.
type bindings struct {
	name  string
	value term
	rest  *bindings
}

// valueOf returns the value of t, which for an unbound variable is the failed value.
func (b *bindings) valueOf(t term) term {
	if !t.isVariable() {
		return t
	}
	for ; b != nil; b = b.rest {
		if b.name == t.text {
			return b.value
		}
	}
	return failed
}

// unify makes pattern equal to value, and reports whether it can be. It binds nothing to the failed value.
func (b *bindings) unify(pattern, value term) (*bindings, bool) {
	if pattern.isPattern && value != failed {
		return b.destructure(*pattern.value, *value.value)
	}
	if known := b.valueOf(pattern); known != failed || !pattern.isVariable() || value == failed {
		return b, known.fits(value)
	}
	return &bindings{pattern.text, value, b}, true
}

func (b *bindings) unifyLiteral(pattern, sentence literal) (*bindings, bool) {
	ok := pattern.relation() == sentence.relation()
	for i := 0; ok && i < len(pattern.args); i++ {
		b, ok = b.unify(pattern.args[i], sentence.args[i])
	}
	return b, ok
}

func (b *bindings) substitute(l literal) literal { return literal{l.node, mapped(l.args, b.valueOf)} }

func mapped[From, To any](things []From, f func(From) To) []To {
	out := make([]To, len(things))
	for i, thing := range things {
		out[i] = f(thing)
	}
	return out
}

func filtered[T any](things []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(things), func(thing T) bool { return !wanted(thing) })
}

// product returns every way to take one of each of some choices, starting with that of all the firsts.
func product[T any](choices [][]T) (found [][]T) {
	if len(choices) == 0 {
		return [][]T{nil}
	}
	for _, start := range product(choices[:len(choices)-1]) {
		for _, last := range choices[len(choices)-1] {
			found = append(found, append(slices.Clip(start), last))
		}
	}
	return found
}

// sortedOnce returns the printed forms of some things, sorted and each once.
func sortedOnce[T fmt.Stringer](things []T) []string {
	return slices.Compact(slices.Sorted(slices.Values(mapped(things, T.String))))
}

type set[T comparable] map[T]bool

func (s set[T]) add(members ...T) {
	for _, m := range members {
		s[m] = true
	}
}

func (s set[T]) hasAll(members []T) bool {
	return !slices.ContainsFunc(members, func(m T) bool { return !s[m] })
}
