// Package builtin defines the functions, tests and aggregates that rules can name, and
// computes those that are not primitives of package value.
//
// A result depends only on the arguments: never on a clock, a locale or the ids of a table. Each
// call has a bounded cost. A result that would be too large is a limit before its memory is taken, and
// a search that would take too long is a failure. Goroutines may call at once, each with its own table.
package builtin

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
)

// A Definition is all that the language knows of a built-in.
type Definition struct {
	Name    string // as rules write it
	Topic   Topic
	Meaning string
	Example string // a call, with no variables
	Result  string // what that gives, as it prints

	Quick bool // a test that searches nothing, so that the caller need not look for an interrupt at each call

	// params names the arguments: "[X]" may be left out, the last such first, and a final "X…" may be repeated.
	params string
	takes  in // a domain for each of those; the last stands for any that follow
	gives  Domain
	infer  func(args []schema.Kinds) Domain // in place of gives, where that depends on the arguments

	// One of these, unless it is a primitive. The arguments are in their domains.
	apply func(c call, args []value.ID) (value.ID, error)
	holds func(c call, a, b value.ID) (bool, error)

	optional    []bool // for each of params
	least, most int
}

type in []Domain

// A Topic is a heading under which built-ins are listed.
type Topic string

// Definitions returns the functions and tests of the topic.
func (topic Topic) Definitions() []*Definition {
	all := slices.AppendSeq(slices.Collect(Funcs.All()), Tests.All())
	return slices.DeleteFunc(all, func(d *Definition) bool { return d.Topic != topic })
}

// Variadic is the most arguments of a function that takes any number.
const Variadic = math.MaxInt

// Arity returns the least and the most arguments.
func (d *Definition) Arity() (least, most int) { return d.least, d.most }

// Usage returns the form of a call, as in (subs S START [END]).
func (d *Definition) Usage() string { return "(" + d.Name + " " + d.params + ")" }

// Takes returns the domain of the i'th of n arguments.
func (d *Definition) Takes(i, n int) Domain {
	if len(d.takes) == 0 {
		return anything
	}
	given := n - d.least // how many of the optional ones there are
	for p := 0; p <= i && p < len(d.optional); p++ {
		if d.optional[p] {
			if given--; given < 0 {
				i++
			}
		}
	}
	return d.takes[min(i, len(d.takes)-1)]
}

// Gives returns the domain of the result, for arguments of some kinds.
func (d *Definition) Gives(args []schema.Kinds) Domain {
	switch {
	case d.infer != nil:
		return d.infer(args)
	case d.gives.Kinds == 0:
		return anything
	}
	return d.gives
}

// A Table has the definitions of one sort, by their numbers and by their names.
type Table[T ~uint8] struct {
	rows   []Definition
	byName map[string]T
}

func newTable[T ~uint8](rows []Definition) *Table[T] {
	t := &Table[T]{rows, map[string]T{}}
	for i := range slices.Backward(rows) {
		d := &rows[i]
		for param := range strings.FieldsSeq(d.params) {
			d.optional = append(d.optional, param[0] == '[')
			if d.most++; param[0] != '[' {
				d.least++
			}
		}
		if strings.Contains(d.params, "…") {
			d.most = Variadic
		}
		if d.Name != "" {
			t.byName[d.Name] = T(i)
		}
	}
	return t
}

// Of returns the definition of op, which is blank if rules cannot name it.
func (t *Table[T]) Of(op T) *Definition { return &t.rows[op] }

// Named returns the first that rules write as name.
func (t *Table[T]) Named(name string) (T, bool) {
	op, ok := t.byName[name]
	return op, ok
}

// All yields the definition of each name, in the order of the table.
func (t *Table[T]) All() iter.Seq[*Definition] {
	return func(yield func(*Definition) bool) {
		for i := range t.rows {
			if op, ok := t.byName[t.rows[i].Name]; ok && op == T(i) && !yield(&t.rows[i]) {
				return
			}
		}
	}
}

// Names returns the names that start with prefix.
func (t *Table[T]) Names(prefix string) (names []string) {
	for d := range t.All() {
		if strings.HasPrefix(d.Name, prefix) {
			names = append(names, d.Name)
		}
	}
	return names
}
