package value

import (
	"github.com/tms/tms/internal/lang/edn"
)

// key returns the key of id, which is that of nil for None and Failed. Its text
// is valid until the next Reset or Sweep.
func (t *dictionary) key(id ID) key {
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
func (t *dictionary) owner(id ID) *dictionary {
	for id < t.first && (t.reused == nil || t.reused[id] == nil) {
		t = t.base
	}
	return t
}

// Value returns the value of id, which shares no memory with the table. For
// None and Failed it is nil.
func (t *Table) Value(id ID) edn.Value {
	k := t.key(id)
	if !isCollection(k.kind) {
		return k.detach().value()
	}
	v, parts := edn.Value{Kind: k.kind, Items: make([]edn.Value, k.parts().Len())}, k.parts()
	for i := range v.Items {
		v.Items[i] = t.Value(parts.At(i))
	}
	if k.kind == edn.Tagged {
		v.Text, v.Items = v.Items[0].Text, v.Items[1:]
	}
	return v
}

// Kind returns the kind of Value(id).
func (t *dictionary) Kind(id ID) edn.Kind {
	switch {
	case id.Inline():
		return edn.Int
	case id < firstID:
		return edn.Nil
	}
	return t.owner(id).cell(id).get().kind()
}

// IsNumber reports whether id has a place on the number line.
func (t *Table) IsNumber(id ID) bool { return t.key(id).isNumber() }

// Truthy reports whether id is a value other than nil and false.
func (t *Table) Truthy(id ID) bool {
	k := t.key(id)
	return k.kind != edn.Nil && k != key{kind: edn.Bool}
}
