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
	text string // otherwise: the value's Text, or the parts of a collection
}

func isWord(k edn.Kind) bool {
	const words = 1<<edn.Nil | 1<<edn.Bool | 1<<edn.Int | 1<<edn.Float | 1<<edn.Char
	return uint32(words)>>k&1 != 0
}

func isCollection(k edn.Kind) bool {
	const collections = 1<<edn.List | 1<<edn.Vector | 1<<edn.Map | 1<<edn.Set | 1<<edn.Tagged
	return uint32(collections)>>k&1 != 0
}

// keyOf returns the key of a value that is no collection.
func keyOf(v *edn.Value) key {
	switch {
	case !isWord(v.Kind):
		return key{kind: v.Kind, text: v.Text}
	case v.Kind == edn.Float:
		return floatKey(v.Float)
	}
	return key{kind: v.Kind, word: uint64(v.Int)}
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

// value returns the value of k, which is no collection. It may share k's text.
func (k key) value() edn.Value {
	if k.kind == edn.Float {
		return edn.Value{Kind: edn.Float, Float: k.float()}
	}
	return edn.Value{Kind: k.kind, Int: k.int(), Text: k.text}
}

// append prints k, which is no collection.
func (k key) append(dst []byte) []byte {
	v := k.value()
	return edn.Append(dst, &v)
}
