package builtin

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
)

func count(c call, args []value.ID) (value.ID, error) {
	switch c.Kind(args[0]) {
	case edn.String:
		return c.integer(utf8.RuneCountInString(c.Text(args[0])))
	case edn.Map:
		return c.integer(c.Parts(args[0]).Len() / 2)
	}
	return c.integer(c.Parts(args[0]).Len())
}

func get(c call, args []value.ID) (value.ID, error) { return follow(c, args[0], args[1:2], args[2:]) }

func getIn(c call, args []value.ID) (value.ID, error) {
	return follow(c, args[0], c.elements(args[1]), args[2:])
}

// follow looks up each key in what the last one gave. If one is missing, it gives the fallback, if there is one.
func follow(c call, from value.ID, keys, fallback []value.ID) (value.ID, error) {
	for _, key := range keys {
		if err := c.need(aCollection.orNil(), from); err != nil {
			return value.Failed, err
		}
		switch found := lookUp(c, from, key); {
		case found != value.None:
			from = found
		case len(fallback) > 0:
			return fallback[0], nil
		default:
			return c.fail("%s has no key %s", from, key)
		}
	}
	return from, nil
}

// lookUp returns what a collection or nil has for a key, or None.
func lookUp(c call, from, key value.ID) value.ID {
	switch kind := c.Kind(from); {
	case kind == edn.Map:
		return c.Get(from, key)
	case kind == edn.Set && c.Has(from, key):
		return key
	case aList.Has(kind) && c.Kind(key) == edn.Int:
		if i, parts := c.long(key), c.Parts(from); i >= 0 && i < int64(parts.Len()) {
			return parts.At(int(i))
		}
	}
	return value.None
}

func entries(c call, args []value.ID) (value.ID, error) {
	b, parts, isMap := listBuilder{call: c}, c.Parts(args[0]), c.Kind(args[0]) == edn.Map
	pair := make([]value.ID, 2)
	for i := 0; i < parts.Len() && b.err == nil; i++ {
		if pair[0] = c.Int(int64(i)); isMap {
			pair[0] = parts.At(i)
			i++
		}
		pair[1] = parts.At(i)
		b.add(c.list(pair...))
	}
	return b.result()
}

func concat(c call, args []value.ID) (value.ID, error) {
	size, length := 0, 0
	for _, arg := range args {
		size, length = size+c.Size(arg), length+c.Parts(arg).Len()
	}
	// Each argument's size counts its own brackets.
	if err := c.CheckCollection(size - len("[]")*len(args)); err != nil {
		return value.Failed, err
	}
	all := make([]value.ID, 0, length)
	for _, arg := range args {
		all = c.Parts(arg).Append(all, 0)
	}
	return c.list(all...)
}

// numbers is range. As in Clojure, each element is the last one plus the step.
func numbers(c call, args []value.ID) (value.ID, error) {
	bounds := [3]value.ID{c.Int(0), args[0], c.Int(1)}
	if len(args) > 1 {
		copy(bounds[:], args)
	}
	var exact [3]*big.Rat
	for i, id := range bounds {
		var err error
		if exact[i], err = c.Rat(id); err != nil {
			return value.Failed, err
		}
	}
	end, step, before := bounds[1], bounds[2], value.Less
	switch exact[2].Sign() {
	case 0:
		return c.fail("a range with the step %s has no end", step)
	case -1:
		before = value.Greater
	}
	length, _ := exact[1].Quo(exact[1].Sub(exact[1], exact[0]), exact[2]).Float64()
	b := listBuilder{call: c, err: c.CheckCollection(int(max(0, min(length*float64(c.Size(c.Int(0))), math.MaxInt32))))}
	for sum := []value.ID{bounds[0], step}; b.err == nil; {
		last := sum[0]
		if more, _ := c.Test(before, last, end); !more || !b.add(last, nil) {
			break
		}
		if sum[0], b.err = c.Apply(value.Add, sum); sum[0] == last {
			return c.fail("the step %s is too small to change %s", step, last)
		}
	}
	return b.result()
}

func distinct(c call, args []value.ID) (value.ID, error) {
	return c.list(seq.DistinctBy(c.elements(args[0]), func(id value.ID) value.ID { return id })...)
}

func reverse(c call, args []value.ID) (value.ID, error) {
	elements := c.elements(args[0])
	slices.Reverse(elements)
	return c.list(elements...)
}

// sorted keeps equal elements, such as 1 and 1.0, in their order.
func sorted(c call, args []value.ID) (value.ID, error) {
	// A rough position settles most comparisons, without reading a text or parsing a fraction.
	type element struct {
		rough uint64
		place int32
		scale value.Scale
	}
	parts, o := c.Parts(args[0]), ordering{call: c}
	elements := make([]element, parts.Len())
	for i := range elements {
		at := c.Position(parts.At(i))
		elements[i] = element{at.High, int32(i), at.Scale}
	}
	slices.SortFunc(elements, func(a, b element) int {
		if a.scale == b.scale && a.rough != b.rough {
			return cmp.Compare(a.rough, b.rough)
		}
		return cmp.Or(o.compare(parts.At(int(a.place)), parts.At(int(b.place))), cmp.Compare(a.place, b.place))
	})
	if o.err != nil {
		return value.Failed, o.err
	}
	return c.list(seq.Map(elements, func(e element) value.ID { return parts.At(int(e.place)) })...)
}

// An ordering is Clojure's compare. Once two values have no order, it has failed, and finds all equal.
type ordering struct {
	call
	err error
}

func (o *ordering) compare(a, b value.ID) int {
	if a == b || o.err != nil {
		return 0
	}
	switch x, y := o.Kind(a), o.Kind(b); {
	case x == edn.Nil || y == edn.Nil:
		return cmp.Compare(x, y) // nil is the first kind
	case Ordered.Has(x) && Ordered.Has(y):
		var sign int
		sign, o.err = o.Compare(a, b)
		return sign
	case aList.Has(x) && aList.Has(y):
		left, right := o.Parts(a), o.Parts(b)
		sign := cmp.Compare(left.Len(), right.Len())
		for i := 0; sign == 0 && i < left.Len(); i++ {
			sign = o.compare(left.At(i), right.At(i))
		}
		return sign
	case x == y && !aCollection.Has(x) && x != edn.Tagged:
		return cmp.Or(cmp.Compare(o.long(a), o.long(b)), strings.Compare(o.Text(a), o.Text(b)))
	}
	o.err = o.Fail("%s and %s have no order", a, b)
	return 0
}
