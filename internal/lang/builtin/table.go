package builtin

import (
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
)

// To add a built-in, add a row: the checker, the schemas, the REPL, the help and the manual learn all that they
// know of it from there. Apply and Holds enforce the domains, except those of primitives, which check their own.

// The topics.
const (
	collections Topic = "Collections"
	texts       Topic = "Text"
	kinds       Topic = "Kinds"
	arithmetic  Topic = "Numbers"
	bits        Topic = "Bits"
	times       Topic = "Time"
	releases    Topic = "Versions"
	comparisons Topic = "Comparisons"
	textTests   Topic = "Tests on text"
)

// Topics lists the topics, in the order of the manual.
var Topics = []Topic{collections, texts, kinds, arithmetic, bits, times, releases, comparisons, textTests}

// Funcs has the functions. They have Clojure's names and meanings, where it has them.
var Funcs = newTable[value.Func]([]Definition{
	value.Add: {
		Name: "+", params: "X…", Topic: arithmetic, takes: in{aSummand}, infer: inferSum(true),
		Meaning: "the sum; an instant plus seconds is an instant",
		Example: `(+ #inst "2024-02-28" 86400)`, Result: `#inst "2024-02-29T00:00:00Z"`,
	},
	value.Sub: {
		Name: "-", params: "X…", Topic: arithmetic, takes: in{aSummand}, infer: inferSum(false),
		Meaning: "the first less the rest, or one number negated; an instant less an instant is seconds",
		Example: `(- #inst "2024-01-02" #inst "2024-01-01")`, Result: "86400",
	},
	value.Mul: {
		Name: "*", params: "X…", Topic: arithmetic, takes: in{aNumber}, gives: aNumber,
		Meaning: "the product",
		Example: "(* 2 1.25M)", Result: "2.5M",
	},
	value.Div: {
		Name: "/", params: "A B", Topic: arithmetic, takes: in{aNumber}, gives: aNumber,
		Meaning: "the quotient, as a float",
		Example: "(/ 6 3)", Result: "2.0",
	},
	value.Quot: {
		Name: "quot", params: "A B", Topic: arithmetic, takes: in{aNumber}, gives: aNumber,
		Meaning: "the quotient of two integers, truncated",
		Example: "(quot -7 2)", Result: "-3",
	},
	value.Mod: {
		Name: "mod", params: "A B", Topic: arithmetic, takes: in{aNumber}, gives: aNumber,
		Meaning: "the remainder of two integers, with the sign of B",
		Example: "(mod -7 2)", Result: "1",
	},
	value.Min: {
		Name: "min", params: "X…", Topic: arithmetic, takes: in{Ordered}, gives: Ordered,
		Meaning: "the least of some numbers, strings or instants",
		Example: "(min 2 1.5)", Result: "1.5",
	},
	value.Max: {
		Name: "max", params: "X…", Topic: arithmetic, takes: in{Ordered}, gives: Ordered,
		Meaning: "the greatest of some numbers, strings or instants",
		Example: `(max "a" "b")`, Result: `"b"`,
	},
	value.Abs: {
		Name: "abs", params: "X", Topic: arithmetic, takes: in{aNumber}, gives: aNumber,
		Meaning: "the magnitude",
		Example: "(abs -3)", Result: "3",
	},
	value.Str: {
		Name: "str", params: "[X…]", Topic: texts, gives: aString,
		Meaning: "the text of strings and the printed form of other values, joined",
		Example: `(str "port " 80)`, Result: `"port 80"`,
	},
	value.MakeList: {
		Name: "vector", params: "[X…]", Topic: collections, gives: aList,
		Meaning: "the list of the arguments",
		Example: `(vector 1 "a")`, Result: `[1 "a"]`,
	},

	value.LibraryFuncs: {
		Name: "count", params: "COLL", Topic: collections, takes: in{aCountable}, gives: aLong, apply: count,
		Meaning: "the number of elements, of keys, or of a string's code points",
		Example: "(count {:a 1 :b 2})", Result: "2",
	},
	{
		Name: "get", params: "COLL KEY [DEFAULT]", Topic: collections, takes: in{aCollection.orNil(), anything}, apply: get,
		Meaning: "the value at a map's key or a list's index, or a set's member; if there is none, DEFAULT or a failure",
		Example: "(get {:a 1} :b 0)", Result: "0",
	},
	{
		Name: "get-in", params: "COLL KEYS [DEFAULT]", Topic: collections, takes: in{anything, aList, anything}, apply: getIn,
		Meaning: "get, with each of a list of keys in turn",
		Example: "(get-in {:ports [80 443]} [:ports 1])", Result: "443",
	},
	{
		Name: "entries", params: "COLL", Topic: collections, takes: in{aMapOrList}, gives: aList, apply: entries,
		Meaning: "a map's keys, or a list's indexes, each with its value",
		Example: "(entries {:a 1 :b 2})", Result: "[[:a 1] [:b 2]]",
	},
	{
		Name: "concat", params: "[COLL…]", Topic: collections, takes: in{aListOrSet}, gives: aList, apply: concat,
		Meaning: "the elements of some lists or sets, as one list",
		Example: "(concat [1 2] [3])", Result: "[1 2 3]",
	},
	{
		Name: "range", params: "[START] END [STEP]", Topic: collections, takes: in{aNumber}, gives: aList, apply: numbers,
		Meaning: "the numbers from START, or 0, that come before END, in steps of STEP, or 1",
		Example: "(range 1 10 4)", Result: "[1 5 9]",
	},
	{
		Name: "sort", params: "COLL", Topic: collections, takes: in{aListOrSet}, gives: aList, apply: sorted,
		Meaning: "the elements in rising order; they must be of one kind, or all numbers",
		Example: "(sort [10 9 2.5])", Result: "[2.5 9 10]",
	},
	{
		Name: "distinct", params: "COLL", Topic: collections, takes: in{aListOrSet}, gives: aList, apply: distinct,
		Meaning: "the elements without their repeats",
		Example: "(distinct [2 1 2])", Result: "[2 1]",
	},
	{
		Name: "reverse", params: "COLL", Topic: collections, takes: in{aListOrSet}, gives: aList, apply: reverse,
		Meaning: "the elements from last to first",
		Example: "(reverse [1 2 3])", Result: "[3 2 1]",
	},

	{
		Name: "subs", params: "S START [END]", Topic: texts, takes: in{aString, aLong}, gives: aString, apply: subs,
		Meaning: "the part of S from START up to END, or to its end",
		Example: `(subs "naïve" 2 4)`, Result: `"ïv"`,
	},
	{
		Name: "index-of", params: "S PART [FROM]", Topic: texts, takes: in{aString, aString, aLong}, gives: aLong.orNil(), apply: indexOf,
		Meaning: "the first position of PART in S, at or after FROM, or nil",
		Example: `(index-of "nginx:1.27" ":")`, Result: "5",
	},
	{
		Name: "split", params: "S RE [LIMIT]", Topic: texts, takes: in{aString, aString, aLong}, gives: aList, apply: split,
		Meaning: "the pieces of S between the matches of RE, and at most LIMIT of them",
		Example: `(split "a, b,c" ", *")`, Result: `["a" "b" "c"]`,
	},
	{
		Name: "join", params: "[SEPARATOR] COLL", Topic: texts, takes: in{aString, aListOrSet}, gives: aString, apply: join,
		Meaning: "the elements as str gives them, with SEPARATOR between",
		Example: `(join "/" ["v" 2])`, Result: `"v/2"`,
	},
	{
		Name: "replace", params: "S OLD NEW", Topic: texts, takes: in{aString}, gives: aString, apply: replace,
		Meaning: "S with NEW for each OLD; both are plain text",
		Example: `(replace "1.2.3" "." "-")`, Result: `"1-2-3"`,
	},
	{
		Name: "re-find", params: "RE S", Topic: texts, takes: in{aString}, gives: aTextOrList.orNil(), apply: reFind,
		Meaning: "the first match of RE, or nil; if RE has groups, a list of the match and each group",
		Example: `(re-find "([0-9]+)(Mi)?" "512Mi")`, Result: `["512Mi" "512" "Mi"]`,
	},
	{
		Name: "lower-case", params: "S", Topic: texts, takes: in{aString}, gives: aString, apply: lowerCase,
		Meaning: "S in lower case",
		Example: `(lower-case "ÉTÉ")`, Result: `"été"`,
	},
	{
		Name: "upper-case", params: "S", Topic: texts, takes: in{aString}, gives: aString, apply: upperCase,
		Meaning: "S in upper case",
		Example: `(upper-case "Straße")`, Result: `"STRASSE"`,
	},
	{
		Name: "trim", params: "S", Topic: texts, takes: in{aString}, gives: aString, apply: trim,
		Meaning: "S with no white space at either end",
		Example: `(trim " a b ")`, Result: `"a b"`,
	},
	{
		Name: "normalize", params: "S [FORM]", Topic: texts, takes: in{aString, aKeyword}, gives: aString, apply: normalize,
		Meaning: "S in Unicode's normal form :nfc, or in :nfd, :nfkc or :nfkd",
		Example: `(normalize "x²" :nfkc)`, Result: `"x2"`,
	},

	{
		Name: "type", params: "X", Topic: kinds, gives: aKeyword, apply: typeOf,
		Meaning: "the kind of X, as a keyword",
		Example: "(type [1 2])", Result: ":list",
	},
	{
		Name: "name", params: "X", Topic: kinds, takes: in{aName}, gives: aString, apply: name,
		Meaning: "the name of a keyword or symbol, without its namespace; a string itself",
		Example: "(name :user/email)", Result: `"email"`,
	},
	{
		Name: "symbol", params: "[NAMESPACE] NAME", Topic: kinds, takes: in{aName}, gives: aSymbol, apply: naming(schema.Symbol, ""),
		Meaning: "the symbol of that name",
		Example: `(symbol "Ann")`, Result: "Ann",
	},
	{
		Name: "keyword", params: "[NAMESPACE] NAME", Topic: kinds, takes: in{aName}, gives: aKeyword, apply: naming(schema.Keyword, ":"),
		Meaning: "the keyword of that name",
		Example: `(keyword "user" "email")`, Result: ":user/email",
	},
	{
		Name: "parse-long", params: "S", Topic: kinds, takes: in{aString}, gives: aLong.orNil(), apply: parseLong,
		Meaning: "the 64-bit integer that S spells, or nil",
		Example: `(parse-long "042")`, Result: "42",
	},
	{
		Name: "parse-double", params: "S", Topic: kinds, takes: in{aString}, gives: aFloat.orNil(), apply: parseDouble,
		Meaning: "the float that S spells, or nil",
		Example: `(parse-double "1e3")`, Result: "1000.0",
	},
	{
		Name: "parse-decimal", params: "S", Topic: kinds, takes: in{aString}, gives: aDecimal.orNil(), apply: parseDecimal,
		Meaning: "the exact decimal that S spells, or nil",
		Example: `(parse-decimal "19.90")`, Result: "19.9M",
	},

	{
		Name: "floor", params: "X", Topic: arithmetic, takes: in{aNumber}, gives: aFloat, apply: floor,
		Meaning: "the greatest whole number that is not above X, as a float",
		Example: "(floor -2.5)", Result: "-3.0",
	},
	{
		Name: "ceil", params: "X", Topic: arithmetic, takes: in{aNumber}, gives: aFloat, apply: ceil,
		Meaning: "the least whole number that is not below X, as a float",
		Example: "(ceil 2.1)", Result: "3.0",
	},
	{
		Name: "round", params: "X", Topic: arithmetic, takes: in{aNumber}, gives: anInteger, apply: round,
		Meaning: "the nearest integer; of two, the greater",
		Example: "(round -2.5)", Result: "-2",
	},
	{
		Name: "pow", params: "X Y", Topic: arithmetic, takes: in{aNumber}, gives: aFloat, apply: pow,
		Meaning: "X to the power Y, as a float",
		Example: "(pow 2 10)", Result: "1024.0",
	},
	{
		Name: "sqrt", params: "X", Topic: arithmetic, takes: in{aNumber}, gives: aFloat, apply: sqrt,
		Meaning: "the square root, as a float",
		Example: "(sqrt 9)", Result: "3.0",
	},
	{
		Name: "log", params: "X", Topic: arithmetic, takes: in{aNumber}, gives: aFloat, apply: log,
		Meaning: "the natural logarithm, as a float",
		Example: "(log 1)", Result: "0.0",
	},

	{
		Name: "bit-and", params: "A B…", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   bitwise(func(a, b int64) int64 { return a & b }),
		Meaning: "the bits that all have",
		Example: "(bit-and 12 10)", Result: "8",
	},
	{
		Name: "bit-or", params: "A B…", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   bitwise(func(a, b int64) int64 { return a | b }),
		Meaning: "the bits that any has",
		Example: "(bit-or 12 10)", Result: "14",
	},
	{
		Name: "bit-xor", params: "A B…", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   bitwise(func(a, b int64) int64 { return a ^ b }),
		Meaning: "the bits that an odd number have",
		Example: "(bit-xor 12 10)", Result: "6",
	},
	{
		Name: "bit-and-not", params: "A B…", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   bitwise(func(a, b int64) int64 { return a &^ b }),
		Meaning: "the bits that only A has",
		Example: "(bit-and-not 12 10)", Result: "4",
	},
	{
		Name: "bit-not", params: "X", Topic: bits, takes: in{aLong}, gives: aLong, apply: bitNot,
		Meaning: "the bits that X lacks",
		Example: "(bit-not 0)", Result: "-1",
	},
	{
		Name: "bit-test", params: "X N", Topic: bits, takes: in{aLong}, gives: aBoolean,
		apply:   atBit(edn.NewBool, func(x, n int64) bool { return x>>n&1 != 0 }),
		Meaning: "whether X has bit N, where the lowest is 0",
		Example: "(bit-test 4 2)", Result: "true",
	},
	{
		Name: "bit-set", params: "X N", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   atBit(edn.NewInt, func(x, n int64) int64 { return x | 1<<n }),
		Meaning: "X with bit N",
		Example: "(bit-set 1 2)", Result: "5",
	},
	{
		Name: "bit-clear", params: "X N", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   atBit(edn.NewInt, func(x, n int64) int64 { return x &^ (1 << n) }),
		Meaning: "X without bit N",
		Example: "(bit-clear 5 2)", Result: "1",
	},
	{
		Name: "bit-flip", params: "X N", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   atBit(edn.NewInt, func(x, n int64) int64 { return x ^ 1<<n }),
		Meaning: "X with bit N changed",
		Example: "(bit-flip 5 1)", Result: "7",
	},
	{
		Name: "bit-shift-left", params: "X N", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   atBit(edn.NewInt, func(x, n int64) int64 { return x << n }),
		Meaning: "X moved up by N bits; those that pass the top are lost",
		Example: "(bit-shift-left 1 4)", Result: "16",
	},
	{
		Name: "bit-shift-right", params: "X N", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   atBit(edn.NewInt, func(x, n int64) int64 { return x >> n }),
		Meaning: "X moved down by N bits, with its sign kept",
		Example: "(bit-shift-right -16 2)", Result: "-4",
	},
	{
		Name: "unsigned-bit-shift-right", params: "X N", Topic: bits, takes: in{aLong}, gives: aLong,
		apply:   atBit(edn.NewInt, func(x, n int64) int64 { return int64(uint64(x) >> n) }),
		Meaning: "X moved down by N bits, with zeros at the top",
		Example: "(unsigned-bit-shift-right -1 60)", Result: "15",
	},

	{
		Name: "inst", params: "S", Topic: times, takes: in{aTextOrTime}, gives: anInstant, apply: inst,
		Meaning: "the instant that S gives in RFC 3339, or the start of a date in UTC; an instant itself",
		Example: `(inst "2024-05-01T09:00:00+02:00")`, Result: `#inst "2024-05-01T07:00:00Z"`,
	},
	{
		Name: "duration", params: "S", Topic: times, takes: in{aString}, gives: aNumber, apply: duration,
		Meaning: "the seconds in S, which has the units w, d, h, m, s, ms, us and ns",
		Example: `(duration "1h30m")`, Result: "5400",
	},
	{
		Name: "time-part", params: "T FIELD [ZONE]", Topic: times, takes: in{anInstant, aKeyword, aString}, gives: aLong, apply: timePart,
		Meaning: "a field of the instant T, such as :year or :hour, in ZONE or in UTC",
		Example: `(time-part #inst "2024-07-01" :hour "Europe/Paris")`, Result: "2",
	},

	{
		Name: "compare-versions", params: "A B", Topic: releases, takes: in{aString}, gives: aLong, apply: compareVersions,
		Meaning: "-1, 0 or 1, as A is before, level with or after B in semantic versioning",
		Example: `(compare-versions "6.5.3" "6.10.3")`, Result: "-1",
	},
})

// Tests has the tests. Any that is no comparison is named under str/, where users have no predicates.
var Tests = newTable[value.Test]([]Definition{
	value.Equal: {
		Name: "=", params: "A B", Topic: comparisons,
		Meaning: "the values are equal",
		Example: "(= 1 1.0)", Result: "false",
	},
	value.NotEqual: {
		Name: "not=", params: "A B", Topic: comparisons,
		Meaning: "the values differ",
		Example: `(not= :a "a")`, Result: "true",
	},
	value.Less: {
		Name: "<", params: "A B", Topic: comparisons, takes: in{Ordered},
		Meaning: "of two numbers, strings or instants, A is the lesser",
		Example: "(< 2 10)", Result: "true",
	},
	value.LessEq: {
		Name: "<=", params: "A B", Topic: comparisons, takes: in{Ordered},
		Meaning: "A is not the greater",
		Example: "(<= 2 2.0)", Result: "true",
	},
	value.Greater: {
		Name: ">", params: "A B", Topic: comparisons, takes: in{Ordered},
		Meaning: "A is the greater",
		Example: `(> "2" "10")`, Result: "true",
	},
	value.GreaterEq: {
		Name: ">=", params: "A B", Topic: comparisons, takes: in{Ordered},
		Meaning: "A is not the lesser",
		Example: "(>= 1 2)", Result: "false",
	},
	value.NumEq: {
		Name: "==", params: "A B", Topic: comparisons, takes: in{Ordered},
		Meaning: "neither is the greater",
		Example: "(== 1 1.0)", Result: "true",
	},

	value.LibraryTests: {
		Name: "str/starts-with?", params: "S PART", Topic: textTests, takes: in{aString}, holds: onText(strings.HasPrefix), Quick: true,
		Meaning: "S starts with PART",
		Example: `(str/starts-with? "main.go" "main")`, Result: "true",
	},
	{
		Name: "str/ends-with?", params: "S PART", Topic: textTests, takes: in{aString}, holds: onText(strings.HasSuffix), Quick: true,
		Meaning: "S ends with PART",
		Example: `(str/ends-with? "main.go" ".go")`, Result: "true",
	},
	{
		Name: "str/includes?", params: "S PART", Topic: textTests, takes: in{aString}, holds: onText(strings.Contains),
		Meaning: "PART is somewhere in S",
		Example: `(str/includes? "main.go" "test")`, Result: "false",
	},
	{
		Name: "str/matches?", params: "S RE", Topic: textTests, takes: in{aString}, holds: matches,
		Meaning: "the regular expression RE matches somewhere in S",
		Example: `(str/matches? "v12" "[0-9]+$")`, Result: "true",
	},
	{
		Name: "str/glob?", params: "S GLOB", Topic: textTests, takes: in{aString}, holds: globMatches,
		Meaning: "GLOB matches the whole of S",
		Example: `(str/glob? "src/a/b.go" "src/**/*.go")`, Result: "true",
	},
	{
		Name: "str/in-network?", params: "S CIDR", Topic: textTests, takes: in{aString}, holds: inNetwork,
		Meaning: "the address S, or the whole of the network S, is in CIDR",
		Example: `(str/in-network? "10.1.2.3" "10.0.0.0/8")`, Result: "true",
	},
	{
		Name: "str/version-in?", params: "S RANGE", Topic: textTests, takes: in{aString}, holds: versionIn,
		Meaning: "the version S is in RANGE",
		Example: `(str/version-in? "6.5.3" ">=6.5.0 <6.10.3")`, Result: "true",
	},
})

// Folds has the aggregates, which are named under agg/. Each takes the values of one variable.
var Folds = newTable[value.Fold]([]Definition{
	value.Count:         {Name: value.Count.String(), gives: anInteger},
	value.CountDistinct: {Name: value.CountDistinct.String(), gives: anInteger},
	value.Sum:           {Name: value.Sum.String(), takes: in{aNumber}, gives: aNumber},
	value.Least:         {Name: value.Least.String(), takes: in{Ordered}, gives: Ordered},
	value.Greatest:      {Name: value.Greatest.String(), takes: in{Ordered}, gives: Ordered},
	value.Avg:           {Name: value.Avg.String(), takes: in{aNumber}, gives: aNumber},
	value.List:          {Name: value.List.String(), gives: aList},
})
