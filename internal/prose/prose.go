// Package prose puts numbers, lists and places into the English of reports and messages.
package prose

import (
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number returns n with its thousands set off, as in "1,200".
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Count returns "1 match" or "1,200 matches".
func Count[N int | int64](n N, noun string) string { return Number(n) + " " + Noun(n, noun) }

// Counts returns the [Count] of each noun, but for those whose number is 0.
func Counts[Noun ~string](nouns []Noun, numbers ...int) (counts []string) {
	for i, n := range numbers {
		if n > 0 {
			counts = append(counts, Count(n, string(nouns[i])))
		}
	}
	return counts
}

// Noun returns the form of a regular noun, or of a phrase that ends in one, that goes with n.
func Noun[N int | int64](n N, noun string) string {
	return english.PluralWord(int(min(n, 2)), noun, "")
}

// And returns "a, b and c", or with more left out, "a, b, c and 2 more".
func And(words []string, more int) string { return series(words, more, "and") }

// Or is [And] for alternatives.
func Or(words []string, more int) string { return series(words, more, "or") }

func series(words []string, more int, conjunction string) string {
	if more > 0 {
		words = append(slices.Clip(words), Number(more)+" more")
	}
	return english.WordSeries(words, conjunction)
}

// AppendPlace appends "source:line", or the source alone if the line is 0.
func AppendPlace(dst []byte, source string, line int) []byte {
	if line == 0 {
		return append(dst, source...)
	}
	return strconv.AppendInt(append(append(dst, source...), ':'), int64(line), 10)
}
