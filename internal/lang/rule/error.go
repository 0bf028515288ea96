package rule

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

func refuse(at *edn.Value, format string, args ...any) error {
	return edn.Errorf(at.Pos, format, args...)
}

// needArguments refuses the list v unless it has n arguments, as usage shows.
func needArguments(v *edn.Value, n int, usage string) error {
	if len(v.Items)-1 == n {
		return nil
	}
	return refuse(v, "%s takes %s, not %d; write %s", v.Items[0].Text, prose.Count(n, "argument"), len(v.Items)-1, usage)
}

// unknownName refuses a name that is none of the known ones.
func unknownName(name *edn.Value, what string, known iter.Seq[string]) error {
	if near, ok := Nearest(name.Text, known); ok {
		return refuse(name, "there is no %s %s; did you mean %s?", what, name.Brief(), near)
	}
	return refuse(name, "there is no %s %s; use one of %s", what, name.Brief(), strings.Join(slices.Collect(known), " "))
}

// Nearest returns the candidate that word is most likely a misspelling of: the
// one fewest edits away, with at most one edit for every three characters. Case
// is free, a swap of neighbours is one edit, and ties go to the least candidate.
// It never returns word itself.
func Nearest(word string, candidates iter.Seq[string]) (string, bool) {
	const maxLength = 200 // edit distance is quadratic
	length := utf8.RuneCountInString(word)
	if length > maxLength {
		return "", false
	}
	folded := strings.ToLower(word)
	best, least, found := "", min(max(1, length/3), length-1), false
	for c := range candidates {
		if gap := utf8.RuneCountInString(c) - length; c == word || max(gap, -gap) > least {
			continue
		}
		other := strings.ToLower(c)
		edits := levenshtein.ComputeDistance(folded, other)
		if edits == 2 && swapped([]rune(folded), []rune(other)) {
			edits = 1
		}
		if edits < least || edits == least && (!found || c < best) {
			best, least, found = c, edits, true
		}
	}
	return best, found
}

// swapped reports whether a and b, which are two edits apart, differ by a swap of neighbours.
func swapped(a, b []rune) bool {
	if len(a) != len(b) {
		return false
	}
	i := 0
	for a[i] == b[i] {
		i++
	}
	return a[i] == b[i+1] && a[i+1] == b[i] && string(a[i+2:]) == string(b[i+2:])
}
