package value

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// Test reports whether (op a b) holds. An error is a failure, and says why.
// Only str/matches? writes to the table, to keep its compiled pattern.
func (t *Table) Test(op Test, a, b ID) (bool, error) {
	if (a & b).Inline() && op <= NumEq {
		return tests[op].bySign[1+cmp.Compare(a.small(), b.small())], nil
	}
	holds, err := t.test(op&^negated, a, b)
	return err == nil && holds != (op&negated != 0), t.worded(err)
}

func (t *Table) test(op Test, a, b ID) (bool, error) {
	switch {
	case a < firstID || b < firstID:
		return false, errFailedInput
	case op <= NotEqual:
		return (a == b) == (op == Equal), nil
	case op <= NumEq:
		sign, err := order(t.key(a), t.key(b))
		return err == nil && tests[op].bySign[1+sign], err
	}
	s, part := t.key(a), t.key(b)
	for _, k := range [...]key{s, part} {
		if k.kind != edn.String {
			return false, fail("%s is not a string", k)
		}
	}
	return tests[op].onText(t, s, part)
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

func infallible(holds func(s, part string) bool) func(*Table, key, key) (bool, error) {
	return func(_ *Table, s, part key) (bool, error) { return holds(s.text, part.text), nil }
}

func matches(t *Table, s, part key) (bool, error) {
	p := t.patterns.get(part)
	return p.err == nil && p.re.MatchString(s.text), p.err
}

// A pattern is a compiled regular expression, or the reason why there is none.
type pattern struct {
	re  *regexp.Regexp
	err error
}

// A patternCache holds recent patterns by their text, since an id may be reused.
// When it is full it starts again, so patterns that come from data cannot grow it.
type patternCache struct {
	byText map[string]pattern
	bytes  int // the length of all the texts
}

const (
	maxPatterns     = 8192
	maxPatternBytes = 512 << 10
)

func (c *patternCache) get(k key) pattern {
	if p, ok := c.byText[k.text]; ok {
		return p
	}
	if c.byText == nil || len(c.byText) == maxPatterns || c.bytes > maxPatternBytes {
		*c = patternCache{byText: map[string]pattern{}}
	}
	k = k.detach()
	re, err := regexp.Compile(k.text)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		err = fmt.Errorf("%w: %s", fail("%s is not a valid pattern", k), bad.Code)
	}
	c.byText[k.text] = pattern{re, err}
	c.bytes += len(k.text)
	return pattern{re, err}
}
