package value

import (
	"math"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A key is a value in the flat form that a table stores. Two values are equal
// exactly when their keys are.
type key struct {
	kind edn.Kind
	word uint64 // where isWord(kind)
	text string // otherwise: the value's Text, or the printed form of a collection
}

func isWord(k edn.Kind) bool {
	const words = 1<<edn.Nil | 1<<edn.Bool | 1<<edn.Int | 1<<edn.Float | 1<<edn.Char
	return uint32(words)>>k&1 != 0
}

func isCollection(k edn.Kind) bool {
	const collections = 1<<edn.List | 1<<edn.Vector | 1<<edn.Map | 1<<edn.Set | 1<<edn.Tagged
	return uint32(collections)>>k&1 != 0
}

func keyOf(v *edn.Value) key {
	switch {
	case isCollection(v.Kind):
		return printedKey(v.Kind, string(edn.AppendValue(nil, v)))
	case !isWord(v.Kind):
		return key{kind: v.Kind, text: v.Text}
	case v.Kind == edn.Float:
		return floatKey(v.Float)
	}
	return key{kind: v.Kind, word: uint64(v.Int)}
}

// printedKey is the key of a collection. A list and the vector that equals it get the kind that they print as.
func printedKey(kind edn.Kind, text string) key {
	k := key{kind: kind, text: text}
	switch k.text[0] {
	case '(':
		k.kind = edn.List
	case '[':
		k.kind = edn.Vector
	}
	return k
}

func intKey(n int64) key { return key{kind: edn.Int, word: uint64(n)} }

// floatKey gives both zeros one key, and every NaN another.
func floatKey(f float64) key {
	switch {
	case f == 0:
		f = 0
	case math.IsNaN(f):
		f = math.NaN()
	}
	return key{kind: edn.Float, word: math.Float64bits(f)}
}

func (k key) int() int64     { return int64(k.word) }
func (k key) float() float64 { return math.Float64frombits(k.word) }

// detach returns k with text of its own, which no table can overwrite.
func (k key) detach() key {
	k.text = strings.Clone(k.text)
	return k
}

// value returns the value of k, which may share k's text.
func (k key) value() edn.Value {
	switch {
	case isCollection(k.kind):
		return mustParse(k.text)
	case k.kind == edn.Float:
		return edn.Value{Kind: edn.Float, Float: k.float()}
	}
	return edn.Value{Kind: k.kind, Int: k.int(), Text: k.text}
}

func (k key) append(dst []byte) []byte {
	if isCollection(k.kind) {
		return append(dst, k.text...)
	}
	v := k.value()
	return edn.Append(dst, &v)
}

// mustParse reads back text that this package printed. The value passed the
// reader's limits on its way in, so none applies here.
func mustParse(text string) edn.Value {
	v, err := edn.Parse(text, edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt})
	if err != nil {
		panic("value: a printed value does not read back: " + err.Error())
	}
	return v[0]
}
