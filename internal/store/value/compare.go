package value

import (
	"cmp"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// Test reports whether (op a b) holds, for a primitive test. An error is a failure, and says why.
func (t *Table) Test(op Test, a, b ID) (bool, error) {
	switch {
	case (a & b).Inline() && op <= NumEq:
		return bySign[op][1+cmp.Compare(a.small(), b.small())], nil
	case a < firstID || b < firstID:
		return false, errFailedInput
	case op <= NotEqual:
		return (a == b) == (op == Equal), nil
	}
	sign, err := order(t.key(a), t.key(b))
	if err != nil {
		return false, t.worded(err)
	}
	return bySign[op.Positive()][1+sign] != op.Negated(), nil
}

// order compares two numbers, two strings or two instants.
func order(a, b key) (int, error) {
	switch {
	case a.isNumber() && b.isNumber():
		return compareNumbers(a, b), nil
	case a.isNumber():
		return 0, notNumber(b)
	case b.isNumber():
		return 0, notNumber(a)
	case a.kind == edn.String && b.kind == edn.String:
		return strings.Compare(a.text, b.text), nil
	case a.kind == edn.Inst && b.kind == edn.Inst:
		// Without the zone, a whole second is a prefix of its fractions, and sorts first.
		return strings.Compare(strings.TrimSuffix(a.text, "Z"), strings.TrimSuffix(b.text, "Z")), nil
	}
	return 0, fail("%s and %s are not two numbers, two strings or two instants", a, b)
}
