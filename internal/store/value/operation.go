package value

// The operations that a table does itself. Package builtin defines them for rules, with the rest of the library.

// Func is a function of expressions. The library numbers its own from [LibraryFuncs] on.
type Func uint8

// The primitive functions.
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

	LibraryFuncs
)

var funcs = [LibraryFuncs]func(t *Table, f Func, args []ID) (ID, error){
	Add: arithmetic, Sub: arithmetic, Mul: arithmetic, Div: arithmetic, Quot: arithmetic, Mod: arithmetic, Abs: arithmetic,
	Min: (*Table).extreme, Max: (*Table).extreme, Str: concatenate,
	AtKey: atKey, AtIndex: atIndex, After: after, AsMap: asMap, AsNumber: asNumber, Falsy: falsy,
	MakeList: makeList, MakeMap: makeMap, Prepend: prepend,
}

// Primitive reports whether f is for [Table.Apply].
func (f Func) Primitive() bool { return f < LibraryFuncs }

// Test is a test on two values. The library numbers its own from [LibraryTests] on.
type Test uint8

// The primitive tests, which are the comparisons.
const (
	Equal Test = iota
	NotEqual
	Less
	LessEq
	Greater
	GreaterEq
	NumEq

	LibraryTests

	negated Test = 1 << 7
)

// bySign has whether a comparison holds when the first is less, equal and greater.
var bySign = [LibraryTests][3]bool{
	Equal: {false, true, false}, NotEqual: {true, false, true}, NumEq: {false, true, false},
	Less: {true, false, false}, LessEq: {true, true, false}, Greater: {false, false, true}, GreaterEq: {false, true, true},
}

// Primitive reports whether op is for [Table.Test].
func (op Test) Primitive() bool { return op.Positive() < LibraryTests }

// Not returns the test that holds where op is false, and fails where it fails.
func (op Test) Not() Test {
	if op <= NotEqual {
		return NotEqual - op
	}
	return op ^ negated
}

// Negated reports whether op is the [Test.Not] of a test that can fail.
func (op Test) Negated() bool { return op&negated != 0 }

// Positive returns op, or if it is negated the test that it negates.
func (op Test) Positive() Test { return op &^ negated }

// Fold is an aggregate.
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
	name   string
	keeps  Fold // the one of Count, CountDistinct, Sum, Least, Greatest and List whose state its accumulator keeps
	result func(a Accumulator, t *Table) (ID, error)
}{
	Count:         {"agg/count", Count, count},
	CountDistinct: {"agg/count", CountDistinct, countDistinct},
	Sum:           {"agg/sum", Sum, sum},
	Least:         {"agg/min", Least, extreme},
	Greatest:      {"agg/max", Greatest, extreme},
	Avg:           {"agg/avg", Sum, mean},
	List:          {"agg/list", List, list},
}

func (f Fold) String() string { return folds[f].name }

// CountsRepeats reports whether a value that is a member twice changes the aggregate.
func (f Fold) CountsRepeats() bool {
	return folds[f].keeps == Count || folds[f].keeps == Sum || f == List
}
