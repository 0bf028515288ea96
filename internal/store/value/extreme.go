package value

import (
	"github.com/tms/tms/internal/lang/edn"
)

// extreme returns the least of some values if f is Min, and the greatest if it is Max.
// They must be all numbers, all strings or all instants.
func (t *Table) extreme(f Func, ids []ID) (ID, error) {
	best := ids[0]
	for _, id := range ids {
		if k := t.key(id); !k.isOrdered() {
			return Failed, notOrdered(k)
		}
		switch ahead, err := t.outranks(f, id, best); {
		case err != nil:
			return Failed, err
		case ahead:
			best = id
		}
	}
	return best, nil
}

// Prefers reports whether f, which is Min or Max, gives a rather than b. They must be two numbers.
func (t *Table) Prefers(f Func, a, b ID) bool {
	ahead, _ := t.outranks(f, a, b)
	return ahead
}

// outranks reports whether f, which is Min or Max, prefers a to b. Of two equal numbers,
// such as 1 and 1.0, both prefer the first as printed, so the order of arguments has no effect.
func (t *Table) outranks(f Func, a, b ID) (bool, error) {
	if a == b {
		return false, nil
	}
	if (a & b).Inline() {
		return a.small() < b.small() == (f == Min), nil
	}
	x, y := t.key(a), t.key(b)
	sign, err := order(y, x)
	if sign == 0 && err == nil {
		return t.comparePrinted(a, b) < 0, nil
	}
	return sign > 0 == (f == Min), err
}

func (k key) isOrdered() bool { return k.isNumber() || k.kind == edn.String || k.kind == edn.Inst }

func notOrdered(k key) error { return fail("%s is not a number, a string or an instant", k) }
