package value

import (
	"strconv"

	"github.com/tms/tms/internal/lang/edn"
)

// key returns the key of id, which is that of nil for None and Failed. Its text
// is valid until the next Reset or Sweep.
func (t *Table) key(id ID) key {
	switch {
	case id.Inline():
		return intKey(id.small())
	case id < firstID:
		return key{}
	}
	t = t.owner(id)
	return t.cell(id).key(&t.texts)
}

// owner returns the table that stores id: t, or a base of it.
func (t *Table) owner(id ID) *Table {
	for id < t.first {
		t = t.base
	}
	return t
}

// Value returns the value of id, which shares no memory with the table. For
// None and Failed it is nil.
func (t *Table) Value(id ID) edn.Value { return t.key(id).detach().value() }

// Kind returns the kind of Value(id).
func (t *Table) Kind(id ID) edn.Kind {
	switch {
	case id.Inline():
		return edn.Int
	case id < firstID:
		return edn.Nil
	}
	return t.owner(id).cell(id).get().kind()
}

// Truthy reports whether id is a value other than nil and false.
func (t *Table) Truthy(id ID) bool {
	k := t.key(id)
	return k.kind != edn.Nil && k != key{kind: edn.Bool}
}

// Append appends the printed form of id to dst.
func (t *Table) Append(dst []byte, id ID) []byte {
	switch {
	case id.Inline():
		return strconv.AppendInt(dst, id.small(), 10)
	case id == None:
		return append(dst, "#<none>"...)
	case id == Failed:
		return append(dst, "#<failed>"...)
	}
	return t.key(id).append(dst)
}

// String returns the printed form of id.
func (t *Table) String(id ID) string {
	var buf [64]byte
	return string(t.Append(buf[:0], id))
}
