package naive

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

func isList(v edn.Value) bool { return v.Kind == edn.List || v.Kind == edn.Vector }

func isGround(v edn.Value) bool { return len(variablesOf(v)) == 0 }

func isAmpersand(v edn.Value) bool { return v.Kind == edn.Symbol && v.Text == "&" }

// restOf parts [element… & ?rest]. The rest of any other list is nil.
func restOf(v edn.Value) (elements []edn.Value, rest *edn.Value) {
	if n := len(v.Items); isList(v) && n >= 2 && isAmpersand(v.Items[n-2]) && isVariable(v.Items[n-1]) {
		return v.Items[:n-2], &v.Items[n-1]
	}
	return v.Items, nil
}

// checkPattern refuses a variable where no pattern can have one.
func checkPattern(v edn.Value) {
	if isGround(v) || isVariable(v) {
		return
	}
	elements, _ := restOf(v)
	if v.Kind != edn.Map && (!isList(v) || slices.ContainsFunc(elements, isAmpersand)) {
		refuse(v, "not a pattern")
	}
	for i, element := range elements {
		if v.Kind == edn.Map && i%2 == 0 && !isGround(element) {
			refuse(element, "a variable in a key")
		}
		checkPattern(element)
	}
}

// destructure matches a value against a part of a pattern.
func (b *bindings) destructure(pattern, v edn.Value) (_ *bindings, ok bool) {
	switch elements, rest := restOf(pattern); {
	case pattern.Kind == edn.Map:
		ok = v.Kind == edn.Map
		for i := 0; ok && i < len(elements); i += 2 {
			var held edn.Value
			if held, ok = lookUp(v, elements[i]); ok {
				b, ok = b.destructure(elements[i+1], held)
			}
		}
	case isList(pattern):
		ok = isList(v) && (len(v.Items) == len(elements) || rest != nil && len(v.Items) > len(elements))
		for i := 0; ok && i < len(elements); i++ {
			b, ok = b.destructure(elements[i], v.Items[i])
		}
		if ok && rest != nil {
			return b.destructure(*rest, vector(v.Items[len(elements):]...))
		}
	default:
		return b.unify(newTerm(pattern), newTerm(v))
	}
	return b, ok
}

// build returns the value that a pattern stands for, given the function that builds its parts.
func (b *bindings) build(pattern edn.Value, part func(edn.Value) term) term {
	if isGround(pattern) || isVariable(pattern) {
		return b.valueOf(newTerm(pattern))
	}
	elements, rest := restOf(pattern)
	parts := mapped(elements, part)
	switch {
	case slices.Contains(parts, failed):
		return failed
	case pattern.Kind == edn.Map:
		return newTerm(edn.Value{Kind: edn.Map, Items: valuesOf(parts)})
	case rest != nil:
		return call("concat", []term{listOf(parts), part(*rest)})
	}
	return listOf(parts)
}

// construct builds a pattern in which no list is a call.
func (b *bindings) construct(pattern edn.Value) term { return b.build(pattern, b.construct) }

func vector(items ...edn.Value) edn.Value { return edn.Value{Kind: edn.Vector, Items: items} }

func valuesOf(terms []term) []edn.Value {
	return mapped(terms, func(t term) edn.Value { return *t.value })
}

func listOf(elements []term) term { return newTerm(vector(valuesOf(elements)...)) }

// entriesOf returns the [key value] of a map, by their printed keys, or the [index value] of a list.
func entriesOf(v edn.Value) (entries []edn.Value) {
	for i, item := range v.Items {
		if isList(v) {
			entries = append(entries, vector(edn.NewInt(int64(i)), item))
		} else if i%2 == 1 {
			entries = append(entries, vector(v.Items[i-1], item))
		}
	}
	if v.Kind == edn.Map {
		slices.SortFunc(entries, func(a, b edn.Value) int { return strings.Compare(newTerm(a.Items[0]).text, newTerm(b.Items[0]).text) })
	}
	return entries
}

func lookUp(v, key edn.Value) (edn.Value, bool) {
	for _, entry := range entriesOf(v) {
		if newTerm(entry.Items[0]).text == newTerm(key).text {
			return entry.Items[1], true
		}
	}
	return edn.Value{}, false
}
