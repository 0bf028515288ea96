package value

import "github.com/tms/tms/internal/lang/edn"

// LookupFlat is [Table.Lookup] for a value in canonical parts: the bits of a Boolean,
// character or 64-bit number; the Text of another scalar; or the printed form of a
// collection. Unlike Lookup, it lets nothing escape to the heap.
func (t *Table) LookupFlat(kind edn.Kind, word uint64, text string) ID {
	k := key{kind, word, text}
	if isCollection(kind) {
		k = printedKey(kind, text)
	}
	return t.lookup(k)
}

// Flat returns the parts that [Table.LookupFlat] takes. The text is the table's own
// memory: copy it before the table changes.
func (t *Table) Flat(id ID) (kind edn.Kind, word uint64, text string) {
	k := t.key(id)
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
