package naive

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

// onCollections holds the functions that take collections apart and put them together.
var onCollections = map[string]func(args []term) term{
	"vector": listOf, "count": count, "get": get, "concat": concat, "entries": entries,
}

func count(args []term) term {
	switch v := *args[0].value; {
	case v.Kind == edn.String:
		return integer(utf8.RuneCountInString(v.Text))
	case v.Kind == edn.Map:
		return integer(len(v.Items) / 2)
	case isList(v) || v.Kind == edn.Set:
		return integer(len(v.Items))
	}
	return failed
}

func get(args []term) term {
	v, key := *args[0].value, args[1]
	switch {
	case v.Kind == edn.Set:
		if slices.ContainsFunc(mapped(v.Items, newTerm), key.fits) {
			return key
		}
	case v.Kind != edn.Map && !isList(v):
		return failed
	default:
		if held, ok := lookUp(v, *key.value); ok {
			return newTerm(held)
		}
	}
	if len(args) == 3 {
		return args[2]
	}
	return failed
}

func concat(args []term) term {
	var items []edn.Value
	for _, arg := range args {
		if !isList(*arg.value) {
			return failed
		}
		items = append(items, arg.value.Items...)
	}
	return newTerm(vector(items...))
}

func entries(args []term) term {
	if v := *args[0].value; v.Kind == edn.Map || isList(v) {
		return newTerm(vector(entriesOf(v)...))
	}
	return failed
}

// each returns the elements of a list or a set, and for anything else the failed value.
func each(t term) []term {
	if !isList(*t.value) && t.value.Kind != edn.Set {
		return []term{failed}
	}
	return mapped(t.value.Items, newTerm)
}

// inOrder lists the numbers by value, and then the rest as printed.
func inOrder(values []term) term {
	slices.SortFunc(values, func(a, b term) int { return strings.Compare(a.text, b.text) })
	numbers := filtered(values, isNumber)
	slices.SortStableFunc(numbers, func(a, b term) int {
		if p, q := exactly(a), exactly(b); p != nil && q != nil {
			return p.Cmp(q)
		}
		return cmp.Compare(a.value.Float, b.value.Float)
	})
	return listOf(append(numbers, slices.DeleteFunc(values, isNumber)...))
}
