package builtin

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// Apply is [value.Table.Apply] for any function. No argument may be a failure.
func Apply(t *value.Table, f value.Func, args []value.ID) (value.ID, error) {
	if f.Primitive() {
		return t.Apply(f, args)
	}
	c, d := call{value.Call{Table: t}}, Funcs.Of(f)
	if err := c.check(d, args...); err != nil {
		return value.Failed, err
	}
	return d.apply(c, args)
}

// Holds is [value.Table.Test] for any test. Neither argument may be a failure.
func Holds(t *value.Table, op value.Test, a, b value.ID) (bool, error) {
	if op.Primitive() {
		return t.Test(op, a, b)
	}
	c, d := call{value.Call{Table: t}}, Tests.Of(op.Positive())
	if !d.takes[0].Has(c.Kind(a)) || !d.takes[0].Has(c.Kind(b)) { // the two have one domain
		return false, c.check(d, a, b)
	}
	holds, err := d.holds(c, a, b)
	return err == nil && holds != op.Negated(), err
}

// A call adds to [value.Call] the results that many functions give.
type call struct{ value.Call }

func (c call) check(d *Definition, args ...value.ID) error {
	for i, arg := range args {
		if err := c.need(d.Takes(i, len(args)), arg); err != nil {
			return err
		}
	}
	return nil
}

// need fails unless a value is in a domain. NaN is not a number.
func (c call) need(d Domain, id value.ID) error {
	if kind := c.Kind(id); !d.Has(kind) || kind == edn.Float && d.Kinds == aNumber.Kinds && !c.IsNumber(id) {
		return c.Fail("%s is not "+d.Noun, id)
	}
	return nil
}

func (c call) long(id value.ID) int64 { return c.Scalar(id).Int }

func (c call) fail(format string, subjects ...value.ID) (value.ID, error) {
	return value.Failed, c.Fail(format, subjects...)
}

func (c call) null() (value.ID, error) { return c.Result(edn.Value{}) }

func (c call) integer(n int) (value.ID, error) { return c.Int(int64(n)), nil }

// str returns the id of a string, which must be UTF-8.
func (c call) str(text string) (value.ID, error) {
	return c.Result(edn.Value{Kind: edn.String, Text: text})
}

// elements returns a copy of the parts of a collection.
func (c call) elements(id value.ID) []value.ID {
	parts := c.Parts(id)
	return parts.Append(make([]value.ID, 0, parts.Len()), 0)
}

func (c call) list(elements ...value.ID) (value.ID, error) { return c.Apply(value.MakeList, elements) }

// A listBuilder makes a list, and stops as soon as that is too large or an element fails.
type listBuilder struct {
	call
	ids  []value.ID
	size int
	err  error
}

// add takes the outcome of computing the next element, and reports whether to go on.
func (b *listBuilder) add(id value.ID, err error) bool {
	if b.err == nil {
		b.err = err
	}
	if b.err == nil {
		if len(b.ids) == cap(b.ids) {
			b.ids = slices.Grow(b.ids, max(8, len(b.ids)))
		}
		b.ids, b.size = append(b.ids, id), b.size+b.Size(id)
		b.err = b.CheckCollection(b.size)
	}
	return b.err == nil
}

func (b *listBuilder) result() (value.ID, error) {
	if b.err != nil {
		return value.Failed, b.err
	}
	return b.list(b.ids...)
}
