package edn

import (
	"fmt"
	"unicode/utf8"
)

// CodePoints returns text with each character outside ASCII as its number, to tell apart texts that look the same.
func CodePoints(text string) string {
	var out []byte
	for _, c := range text {
		if c < utf8.RuneSelf {
			out = append(out, byte(c))
		} else {
			out = fmt.Appendf(out, "<%U>", c)
		}
	}
	return string(out)
}
