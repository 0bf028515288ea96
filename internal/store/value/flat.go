package value

import (
	"math"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// LookupFlat is [Table.Lookup] for a value in canonical parts: the bits of a Boolean,
// character or 64-bit number; the Text of another scalar; or the printed form of a
// collection. Unlike Lookup, it lets nothing escape to the heap.
func (t *Table) LookupFlat(kind edn.Kind, word uint64, text string) ID {
	if !isCollection(kind) {
		return t.lookup(key{kind, word, text})
	}
	v, err := edn.Parse(strings.Clone(text), edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt})
	if err != nil {
		panic("value: a printed value does not read back: " + err.Error())
	}
	return t.Lookup(&v[0])
}

// Flat returns the parts that [Table.LookupFlat] takes. The text may be the table's own
// memory: copy it before the table changes.
func (t *Table) Flat(id ID) (kind edn.Kind, word uint64, text string) {
	k := t.key(id)
	if isCollection(k.kind) {
		k.text = textOf(t.Append(nil, id))
	}
	return k.kind, k.word, k.text
}

// A Number is a value that has a place on the number line, apart from any table.
type Number struct{ key }

// NumberOf returns the number with the parts that [Table.Flat] gives, if they are those of one.
func NumberOf(kind edn.Kind, word uint64, text string) (Number, bool) {
	k := key{kind, word, text}
	return Number{k}, k.isNumber()
}

// Compare orders numbers by value, and equal ones, such as 1 and 1.0, by kind.
func (n Number) Compare(m Number) int { return compareStrictly(n.key, m.key) }
