package value

import (
	"math"
	"slices"
	"strings"
)

// The built-in functions, tests and aggregates. To add one, add a row to its table: the
// reader of rules, the schemas and the joins learn all that they know of it from there.
// It needs a constant only if some code singles it out. The joins do not enforce Takes, so a
// function checks the kinds of its own arguments.

// Signature is what the language knows of a built-in.
type Signature struct {
	Name         string // as rules write it
	Takes, Gives Domain
}

// Domain is a set of values that a built-in takes or gives.
type Domain uint8

// The domains.
const (
	Anything Domain = iota
	Numbers
	Integers
	Strings
	Ordered // all numbers, all strings or all instants; as a result, one of the arguments
)

// Func is a built-in function of expressions.
type Func uint8

// The functions.
const (
	NoFunc Func = iota
	Add
	Sub
	Mul
	Div
	Quot
	Mod
	Min
	Max
	Abs
	Str

	// What patterns are lowered to.
	AtKey
	AtIndex
	After
	AsMap
	AsNumber
	Falsy
	MakeList
	MakeMap
	Prepend
)

// Variadic is the most arguments of a function that takes any number.
const Variadic = math.MaxInt

var funcs = [...]struct {
	Signature
	least, most int
	apply       func(t *Table, f Func, args []ID) (ID, error)
}{
	Add:  {Signature{"+", Numbers, Numbers}, 1, Variadic, arithmetic},
	Sub:  {Signature{"-", Numbers, Numbers}, 1, Variadic, arithmetic},
	Mul:  {Signature{"*", Numbers, Numbers}, 1, Variadic, arithmetic},
	Div:  {Signature{"/", Numbers, Numbers}, 2, 2, arithmetic},
	Quot: {Signature{"quot", Numbers, Numbers}, 2, 2, arithmetic},
	Mod:  {Signature{"mod", Numbers, Numbers}, 2, 2, arithmetic},
	Min:  {Signature{"min", Ordered, Ordered}, 1, Variadic, (*Table).extreme},
	Max:  {Signature{"max", Ordered, Ordered}, 1, Variadic, (*Table).extreme},
	Abs:  {Signature{"abs", Numbers, Numbers}, 1, 1, arithmetic},
	Str:  {Signature{"str", Anything, Strings}, 0, Variadic, concatenate},

	AtKey:    {apply: atKey},
	AtIndex:  {apply: atIndex},
	After:    {apply: after},
	AsMap:    {apply: asMap},
	AsNumber: {apply: asNumber},
	Falsy:    {apply: falsy},
	MakeList: {Signature{"vector", Anything, Anything}, 0, Variadic, makeList},
	MakeMap:  {apply: makeMap},
	Prepend:  {apply: prepend},

	{Signature{"count", Anything, Integers}, 1, 1, size},
	{Signature{"get", Anything, Anything}, 2, 3, get},
	{Signature{"entries", Anything, Anything}, 1, 1, entries},
}

// Test is a built-in test on two values.
type Test uint8

// The comparisons. Any other test is on two strings, and is named under str/, where users have no predicates.
const (
	Equal Test = iota
	NotEqual
	Less
	LessEq
	Greater
	GreaterEq
	NumEq

	negated Test = 1 << 7
)

// Not returns the test that holds where op is false, and fails where it fails.
func (op Test) Not() Test {
	if op <= NotEqual {
		return NotEqual - op
	}
	return op ^ negated
}

// Negated reports whether op is the [Test.Not] of a test that can fail.
func (op Test) Negated() bool { return op&negated != 0 }

var tests = [...]struct {
	Signature
	bySign [3]bool // whether a comparison holds when the first is less, equal and greater
	onText func(t *Table, s, part key) (bool, error)
	slow   bool
}{
	Equal:     {Signature{Name: "="}, [3]bool{false, true, false}, nil, false},
	NotEqual:  {Signature{Name: "not="}, [3]bool{true, false, true}, nil, false},
	Less:      {Signature{Name: "<", Takes: Ordered}, [3]bool{true, false, false}, nil, false},
	LessEq:    {Signature{Name: "<=", Takes: Ordered}, [3]bool{true, true, false}, nil, false},
	Greater:   {Signature{Name: ">", Takes: Ordered}, [3]bool{false, false, true}, nil, false},
	GreaterEq: {Signature{Name: ">=", Takes: Ordered}, [3]bool{false, true, true}, nil, false},
	NumEq:     {Signature{Name: "==", Takes: Ordered}, [3]bool{false, true, false}, nil, false},
	{Signature: Signature{Name: "str/starts-with?", Takes: Strings}, onText: infallible(strings.HasPrefix)},
	{Signature: Signature{Name: "str/ends-with?", Takes: Strings}, onText: infallible(strings.HasSuffix)},
	{Signature: Signature{Name: "str/includes?", Takes: Strings}, onText: infallible(strings.Contains), slow: true},
	{Signature: Signature{Name: "str/matches?", Takes: Strings}, onText: matches, slow: true},
}

// Fold is a built-in aggregate. Its name is under agg/.
type Fold uint8

// The aggregates.
const (
	Count Fold = iota
	CountDistinct
	Sum
	Least
	Greatest
	Avg
	List
)

var folds = [...]struct {
	Signature
	keeps  Fold // the one of Count, CountDistinct, Sum, Least, Greatest and List whose state its accumulator keeps
	result func(a Accumulator, t *Table) (ID, error)
}{
	Count:         {Signature{"agg/count", Anything, Integers}, Count, count},
	CountDistinct: {Signature{"agg/count", Anything, Integers}, CountDistinct, countDistinct},
	Sum:           {Signature{"agg/sum", Numbers, Numbers}, Sum, sum},
	Least:         {Signature{"agg/min", Ordered, Ordered}, Least, extreme},
	Greatest:      {Signature{"agg/max", Ordered, Ordered}, Greatest, extreme},
	Avg:           {Signature{"agg/avg", Numbers, Numbers}, Sum, mean},
	List:          {Signature{"agg/list", Anything, Anything}, List, list},
}

// Signature returns the function's.
func (f Func) Signature() Signature { return funcs[f].Signature }

// Signature returns the test's.
func (op Test) Signature() Signature { return tests[op&^negated].Signature }

// Signature returns the aggregate's.
func (f Fold) Signature() Signature { return folds[f].Signature }

func (f Func) String() string  { return funcs[f].Name }
func (op Test) String() string { return tests[op&^negated].Name }
func (f Fold) String() string  { return folds[f].Name }

// Arity returns the least and the most arguments that f takes.
func (f Func) Arity() (least, most int) { return funcs[f].least, funcs[f].most }

// Slow reports whether the test searches a text, which may take any time.
func (op Test) Slow() bool { return tests[op&^negated].slow }

// CountsRepeats reports whether a value that is a member twice changes the aggregate.
func (f Fold) CountsRepeats() bool {
	return folds[f].keeps == Count || folds[f].keeps == Sum || f == List
}

// Builtins lists the built-ins of one sort.
type Builtins[T interface {
	~uint8
	String() string
}] struct{ first, end T }

// The three sorts.
var (
	Funcs = Builtins[Func]{NoFunc + 1, Func(len(funcs))}
	Tests = Builtins[Test]{0, Test(len(tests))}
	Folds = Builtins[Fold]{0, Fold(len(folds))}
)

// Named returns the first that rules write as name.
func (b Builtins[T]) Named(name string) (T, bool) {
	for op := b.first; op < b.end; op++ {
		if op.String() == name && name != "" {
			return op, true
		}
	}
	return 0, false
}

// Names returns those of their names that start with prefix.
func (b Builtins[T]) Names(prefix string) (names []string) {
	for op := b.first; op < b.end; op++ {
		if op.String() != "" && strings.HasPrefix(op.String(), prefix) {
			names = append(names, op.String())
		}
	}
	return slices.Compact(names)
}
