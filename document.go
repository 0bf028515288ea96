package tms

import (
	"github.com/tms/tms/internal/govalue"
	"github.com/tms/tms/internal/lang/edn"
)

// A Document is a Go value as its JSON would be read, ready to be an argument of [Tell], [Retract]
// or a query, or of [ValueOf]. It is immutable, and unlike a [Value] is not printed and parsed on the
// way to an engine. The zero Document is nil.
type Document struct{ form edn.Value }

// DocumentOf returns the value that [encoding/json.Marshal] of x would give in a file read with
// [InputOptions.Predicate]: structs and maps are maps with string keys, json tags count, and a
// whole float is an integer. It is quickest for the maps and slices that JSON is decoded into.
func DocumentOf(x any) (Document, error) {
	form, err := govalue.Document(x)
	if err != nil {
		return Document{}, err
	}
	return Document{form}, nil
}

// tree returns the form of d, unpacked.
func (d Document) tree() *edn.Value {
	if d.form.Kind == edn.Packed {
		return new(d.form.Unpack())
	}
	return &d.form
}

// admit returns d as a form, if it is within some limits. It can nest no deeper than it has values.
func (d Document) admit(limits edn.Limits) (edn.Value, error) {
	if d.form.Kind == edn.Packed && d.form.Int <= int64(limits.Depth) && len(d.form.Text) <= limits.ValueBytes {
		return d.form, nil
	}
	return d.form, limits.Admit(d.tree())
}

// String returns the printed form of d.
func (d Document) String() string { return d.form.String() }

// MarshalJSON refuses, since a Document within another would otherwise be taken for an empty object.
func (d Document) MarshalJSON() ([]byte, error) {
	return nil, refusef("a Document cannot be part of another; give the Go value that it was made of")
}
