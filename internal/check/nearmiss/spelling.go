package nearmiss

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A spelling is a name, taken apart for comparison.
type spelling struct {
	name    string
	letters []rune // in lower case, without the punctuation that people forget or vary
	marks   string // what tells apart the names of a family: edge1 and edge2, zoneA and zoneB, path and path*
}

func spell(name string) spelling {
	s, runes := spelling{name: name}, []rune(strings.TrimRight(name, "?!"))
	var marks []rune
	for i, c := range runes {
		switch {
		case isSeparator(c) && i > 0 && i+1 < len(runes) && unicode.IsDigit(runes[i-1]) && unicode.IsDigit(runes[i+1]):
			c = '-'
		case isSeparator(c):
			continue
		}
		s.letters = append(s.letters, unicode.ToLower(c))
		lastWord := i > 0 && i+1 == len(runes) && (isSeparator(runes[i-1]) || unicode.IsUpper(c) && !unicode.IsUpper(runes[i-1]))
		if lastWord || !unicode.IsLetter(c) {
			marks = append(marks, unicode.ToLower(c))
		}
	}
	s.marks = string(marks)
	return s
}

func isSeparator(c rune) bool { return strings.ContainsRune("-_.:", c) }

// The fewest letters that a name needs before each kind of difference is more likely a slip
// than another word.
const (
	forPunctuation = 2 // or case
	forSwap        = 4 // or a plural s
	forOmission    = 5
	forWrongLetter = 6
)

// near reports whether one name is very likely a slip for the other. A match refuses a
// program, so this asks for much more than a "did you mean" does: the names differ only in case
// and punctuation, or else by one edit that changes neither the first letter nor the marks.
func (s spelling) near(t spelling) bool {
	long, short := s.letters, t.letters
	if len(long) < len(short) {
		long, short = short, long
	}
	n := len(long)
	if n > len(short)+1 || s.name == t.name {
		return false
	}
	i := 0
	for i < len(short) && long[i] == short[i] {
		i++
	}
	switch last := i == n-1; {
	case i == n:
		return n >= forPunctuation
	case s.marks != t.marks:
		return false
	case n > len(short):
		return i > 0 && slices.Equal(long[i+1:], short[i:]) && (n >= forOmission || n >= forSwap && last && long[i] == 's')
	case !last && long[i] == short[i+1] && long[i+1] == short[i]:
		return n >= forSwap && slices.Equal(long[i+2:], short[i+2:])
	case last && strings.ContainsRune("der", long[i]) && strings.ContainsRune("der", short[i]): // employed, employee, employer
		return false
	}
	return i > 0 && n >= forWrongLetter && slices.Equal(long[i+1:], short[i+1:])
}

// An index finds the names that are near a given one without comparing it with them all. Two
// names that are one edit apart are the same once at most one letter is dropped from each.
type index map[string][]spelling

func (s spelling) keys(yield func(string) bool) {
	const longest = 200 // the keys of a name take the square of its length
	whole := string(s.letters)
	if !yield(whole) || len(whole) > longest {
		return
	}
	for at, c := range whole {
		if unicode.IsLetter(c) && !yield(whole[:at]+whole[at+utf8.RuneLen(c):]) {
			return
		}
	}
}

func newIndex(names iter.Seq[string]) index {
	x := index{}
	for name := range names {
		s := spell(name)
		for key := range s.keys {
			x[key] = append(x[key], s)
		}
	}
	return x
}

// near returns the names in x that are near a name, sorted.
func (x index) near(name string) (names []string) {
	s := spell(name)
	for key := range s.keys {
		for _, t := range x[key] {
			if s.near(t) {
				names = append(names, t.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
