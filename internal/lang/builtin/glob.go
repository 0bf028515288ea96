package builtin

import (
	"regexp"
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
	if strings.Contains(pattern, "[") {
		pattern = escapeOrClass.ReplaceAllStringFunc(pattern, excludeSlash)
	}
	// Both get one more segment, since the matcher overlooks some patterns that match nothing at the end, as *{,-eu} does.
	return doublestar.MatchUnvalidated(pattern+"/$", text+"/$"), nil
}

var escapeOrClass = regexp.MustCompile(`(?s)\\.|\[[!^]?\]?(\\.|[^\]])*\]`)

// excludeSlash keeps a negated class within its segment, as a shell does and the matcher does not.
func excludeSlash(class string) string {
	switch {
	case class[0] != '[' || class[1] != '!' && class[1] != '^':
		return class
	case class[2] == ']' || class[2] == '-': // which stand for themselves only in the first place
		return `[!/\` + class[2:]
	}
	return "[!/" + class[2:]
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
