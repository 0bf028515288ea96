package value

import "github.com/tms/tms/internal/lang/edn"

// The functions that patterns are lowered to. Rules cannot name them. Those that take a collection
// apart give None for a value of another shape, which is no match and no failure.

// A Step leads from a collection to one of its parts: it is AtKey or AtIndex, with its other arguments.
type Step struct {
	Func Func
	Args [2]ID
}

// A Path is steps, from the outside in.
type Path []Step

// Follow returns the part of a value that a path leads to, or None. It writes nothing.
func (t *Table) Follow(id ID, path Path) ID {
	for _, s := range path {
		if s.Func == AtKey {
			id = t.Get(id, s.Args[0])
		} else {
			id = t.element(id, s.Args[0], s.Args[1])
		}
	}
	return id
}

// element returns that at an index of a list, which must have a length, or at least its negation.
func (t *Table) element(list, index, length ID) ID {
	k, want := t.key(list), int(length.small())
	if n := k.parts().Len(); isSequence(k.kind) && (n == want || want < 0 && n >= -want) {
		return k.parts().At(int(index.small()))
	}
	return None
}

func atKey(t *Table, _ Func, args []ID) (ID, error) { return t.Get(args[0], args[1]), nil }

func atIndex(t *Table, _ Func, args []ID) (ID, error) {
	return t.element(args[0], args[1], args[2]), nil
}

// after gives the elements of a list that follow its first few.
func after(t *Table, _ Func, args []ID) (ID, error) {
	k, few := t.key(args[0]), int(args[1].small())
	if !isSequence(k.kind) || k.parts().Len() < few {
		return None, nil
	}
	return t.build(edn.Vector, k.parts().Append(make([]ID, 0, 16), few))
}

func asMap(t *Table, _ Func, args []ID) (ID, error) {
	if t.Kind(args[0]) != edn.Map {
		return None, nil
	}
	return args[0], nil
}

func asNumber(t *Table, _ Func, args []ID) (ID, error) {
	if k := t.key(args[0]); !k.isNumber() {
		return Failed, notNumber(k)
	}
	return args[0], nil
}

func falsy(t *Table, _ Func, args []ID) (ID, error) { return t.boolean(!t.Truthy(args[0])), nil }

func (t *Table) boolean(b bool) ID {
	k := key{kind: edn.Bool}
	if b {
		k.word = 1
	}
	return t.intern(k)
}

func makeList(t *Table, _ Func, args []ID) (ID, error) { return t.build(edn.Vector, args) }

// makeMap takes keys and values by turns.
func makeMap(t *Table, _ Func, args []ID) (ID, error) {
	return t.build(edn.Map, append(make([]ID, 0, 16), args...))
}

// prepend gives its last argument, a list, after the others.
func prepend(t *Table, _ Func, args []ID) (ID, error) {
	last := len(args) - 1
	rest := t.key(args[last])
	if !isSequence(rest.kind) {
		return Failed, fail("%s is not a list", rest)
	}
	return t.build(edn.Vector, rest.parts().Append(append(make([]ID, 0, 16), args[:last]...), 0))
}
