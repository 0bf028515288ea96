package value

import (
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

// The functions on collections.

func size(t *Table, _ Func, args []ID) (ID, error) {
	switch k := t.key(args[0]); {
	case k.kind == edn.String:
		return t.Int(int64(utf8.RuneCountInString(k.text))), nil
	case k.kind == edn.Map:
		return t.Int(int64(k.parts().Len() / 2)), nil
	case isSequence(k.kind) || k.kind == edn.Set:
		return t.Int(int64(k.parts().Len())), nil
	default:
		return Failed, fail("%s is not a collection or a string", k)
	}
}

func get(t *Table, _ Func, args []ID) (ID, error) {
	k, found := t.key(args[0]), None
	switch parts, at := k.parts(), args[1]; {
	case k.kind == edn.Map:
		found = t.Get(args[0], at)
	case k.kind == edn.Set:
		if t.search(parts, 1, at) >= 0 {
			found = at
		}
	case !isSequence(k.kind):
		return Failed, fail("%s is not a collection", k)
	case at.Inline() && at.small() >= 0 && at.small() < int64(parts.Len()):
		found = parts.At(int(at.small()))
	}
	switch {
	case found != None:
		return found, nil
	case len(args) > 2:
		return args[2], nil
	}
	return Failed, fail("%s has no key %s", k, t.key(args[1]))
}

func entries(t *Table, _ Func, args []ID) (_ ID, err error) {
	k := t.key(args[0])
	if k.kind != edn.Map && !isSequence(k.kind) {
		return Failed, fail("%s is not a map or a list", k)
	}
	parts, pairs := k.parts(), make([]ID, 0, 16)
	for i := 0; i < parts.Len(); i++ {
		pair := [2]ID{inline(int64(i)), parts.At(i)}
		if k.kind == edn.Map {
			i++
			pair = [2]ID{pair[1], parts.At(i)}
		}
		id, err := t.build(edn.Vector, pair[:])
		if err != nil {
			return Failed, err
		}
		pairs = append(pairs, id)
	}
	return t.build(edn.Vector, pairs)
}
