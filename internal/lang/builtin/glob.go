package builtin

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tms/tms/internal/store/value"
)

func globMatches(c call, s, glob value.ID) (bool, error) {
	text, pattern := c.Text(s), c.Text(glob)
	switch {
	case globSteps(pattern, len(text)) > maxSteps:
		return false, c.Fail(tooCostly, s, glob)
	case !doublestar.ValidatePattern(pattern): // a match alone overlooks a fault in an alternative that it does not try
		return false, c.Fail("%s is not a valid glob", glob)
	}
	return doublestar.MatchUnvalidated(pattern, text), nil
}

// globSteps returns a bound on the cost of a match. The matcher tries every choice of
// alternatives, copies the pattern at each brace, and backtracks over the text at a star.
func globSteps(pattern string, length int) float64 {
	choices, braces := 1.0, 0
	for group := range strings.SplitSeq(pattern, "{") {
		if braces++; braces > 1 {
			choices *= float64(1 + strings.Count(group, ","))
		}
	}
	if !strings.Contains(pattern, "*") {
		length = 0
	}
	const stepsPerCopy = 16 // at the least, for its allocation
	return choices * float64(len(pattern)) * float64(length+stepsPerCopy*braces)
}
