package value

import (
	"math/big"

	"github.com/tms/tms/internal/lang/edn"
)

// A Call is a table as the functions of the library see it: they read their arguments, and make
// their results within its limits. A text that they read is the table's own memory, so they must copy any that they keep.
type Call struct{ *Table }

// Scalar returns the value of id, which is no collection.
func (c Call) Scalar(id ID) edn.Value { return c.key(id).value() }

// Text returns the Text of that value.
func (c Call) Text(id ID) string { return c.key(id).text }

// Rat returns a number exactly. It fails for one that is infinite or has too many digits.
func (c Call) Rat(id ID) (*big.Rat, error) { return ratOf(c.key(id)) }

// Float returns the float that is nearest to a number. It fails for one that has too many digits.
func (c Call) Float(id ID) (float64, error) {
	f, ok := nearestFloat(c.key(id))
	if !ok {
		return 0, errTooManyDigits
	}
	return f, nil
}

// Has reports whether a set has a member.
func (c Call) Has(set, member ID) bool { return c.search(c.Parts(set), 1, member) >= 0 }

// Compare orders two numbers, two strings or two instants, and fails for any other values.
func (c Call) Compare(a, b ID) (int, error) {
	sign, err := order(c.key(a), c.key(b))
	return sign, c.worded(err)
}

// Size returns what a value counts for towards the size of a collection.
func (c Call) Size(id ID) int {
	size, _ := c.key(id).measure()
	return size
}

// CheckText returns [ErrTooLarge] if a computed text may not have so many bytes.
func (c Call) CheckText(bytes int) error {
	if bytes > c.limits.ValueBytes {
		return c.tooLarge()
	}
	return nil
}

// CheckCollection does the same for a collection whose parts have such a size in all.
func (c Call) CheckCollection(size int) error { return c.checkSize(size) }

// Result returns the id of a computed value that is no collection. A float must be finite.
func (c Call) Result(v edn.Value) (ID, error) {
	if v.Kind == edn.Float {
		return c.result(finiteKey(v.Float))
	}
	return c.result(keyOf(&v), nil)
}

// Exact returns the id of the integer or the float that equals r, and fails if there is none.
func (c Call) Exact(r *big.Rat, kind edn.Kind) (ID, error) { return c.result(exactKey(r, kind)) }

// Fail returns a failure. Each %s of the format stands for the next of at most two values.
func (c Call) Fail(format string, subjects ...ID) error {
	f := &failure{format: format}
	for i, id := range subjects {
		f.subjects[i] = c.key(id)
	}
	return c.worded(f)
}
