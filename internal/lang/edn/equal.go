package edn

import (
	"bytes"
	"math"
)

// Equal reports whether a and b are the same value, wherever they were read.
func Equal(a, b *Value) bool {
	if a.Kind == Packed || b.Kind == Packed {
		return bytes.Equal(AppendValue(nil, a), AppendValue(nil, b))
	}
	if a.Kind != b.Kind && (!a.IsSequence() || !b.IsSequence()) {
		return false
	}
	if a.Int != b.Int || a.Text != b.Text || len(a.Items) != len(b.Items) {
		return false
	}
	switch a.Kind {
	case Float:
		return a.Float == b.Float || math.IsNaN(a.Float) && math.IsNaN(b.Float)
	case Map, Set:
		return bytes.Equal(AppendValue(nil, a), AppendValue(nil, b))
	default:
		for i := range a.Items {
			if !Equal(&a.Items[i], &b.Items[i]) {
				return false
			}
		}
		return true
	}
}

// IsSequence reports whether v is a list or a vector.
func (v *Value) IsSequence() bool { return v.Kind == List || v.Kind == Vector }

// CheckMembers returns an [Error] if v is a map with a key repeated or left without
// a value, or a set with a member repeated. It does not look inside v's items.
func (v *Value) CheckMembers() error {
	switch {
	case v.Kind == Set:
		if again := Repeated(v.Items, 1); again != nil {
			return Errorf(again.Pos, "the set has the duplicate member %s; remove one", again.Brief())
		}
	case v.Kind != Map:
	case len(v.Items)%2 != 0:
		return Errorf(v.Pos, "the map has an odd number of items, and ends with %s; give every key one value",
			v.Items[len(v.Items)-1].Brief())
	default:
		return CheckKeys(v.Items, 2)
	}
	return nil
}

// CheckKeys returns an [Error] if a map's keys, which are every stride-th of some items, have one twice.
func CheckKeys(items []Value, stride int) error {
	if again := Repeated(items, stride); again != nil {
		return Errorf(again.Pos, "the map has the key %s twice; remove the duplicate, or put its values in one set", again.Brief())
	}
	return nil
}

// Repeated returns the first of every stride-th item that equals an earlier one, or nil.
func Repeated(items []Value, stride int) *Value {
	const few = 16 // comparing every pair of so many costs less than a table
	if len(items) <= few*stride {
		for i := stride; i < len(items); i += stride {
			for j := 0; j < i; j += stride {
				if items[i].Text == items[j].Text && Equal(&items[i], &items[j]) {
					return &items[i]
				}
			}
		}
		return nil
	}
	type identity struct {
		isString bool // so it need not be printed
		text     string
	}
	seen := make(map[identity]struct{}, len(items)/stride)
	for i := 0; i < len(items); i += stride {
		id := identity{items[i].Kind == String, items[i].Text}
		if !id.isString {
			id.text = string(AppendValue(nil, &items[i]))
		}
		if seen[id] = struct{}{}; len(seen) == i/stride {
			return &items[i]
		}
	}
	return nil
}
