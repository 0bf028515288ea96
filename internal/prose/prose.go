// Package prose puts numbers into the English of reports and messages.
package prose

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number returns n with its thousands set off, as in "1,200".
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Count returns "1 match" or "1,200 matches".
func Count[N int | int64](n N, noun string) string { return Number(n) + " " + Noun(n, noun) }

// Noun returns the form of a regular noun, or of a phrase that ends in one, that goes with n.
func Noun[N int | int64](n N, noun string) string {
	return english.PluralWord(int(min(n, 2)), noun, "")
}
