// Package abridge prints values for people to read: a small one whole, and a large one in outline,
// with … for what is left out. It takes no longer for a large value than for a small one.
package abridge

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// Sizes, in printed bytes.
const (
	smallCollection = 100
	smallScalar     = 1000
	outline         = 80 // about the size of what stands for a large value
)

// Gap stands for what is left out.
const Gap = "…"

var brackets = [...][2]string{edn.List: {"(", ")"}, edn.Vector: {"[", "]"}, edn.Map: {"{", "}"}, edn.Set: {"#{", "}"}, edn.Tagged: {"#", ""}}

func isCollection(k edn.Kind) bool { return int(k) < len(brackets) && brackets[k][0] != "" }

func small(k edn.Kind) int {
	if isCollection(k) {
		return smallCollection
	}
	return smallScalar
}

// Append appends a value, in outline if it is large.
func Append(dst []byte, values *value.Table, id value.ID) []byte {
	if whole, fits := appendWithin(dst, values, id, len(dst)+small(values.Kind(id))); fits {
		return whole
	}
	return appendOutline(dst, values, id, outline)
}

// String returns what [Append] appends.
func String(values *value.Table, id value.ID) string { return string(Append(nil, values, id)) }

// IsLarge reports whether [Append] leaves out some of a value.
func IsLarge(values *value.Table, id value.ID) bool {
	_, fits := appendWithin(make([]byte, 0, 2*smallCollection), values, id, small(values.Kind(id)))
	return !fits
}

// Printed is for a value of which there is only the kind and the printed form. Of a large one it keeps the start.
func Printed(k edn.Kind, text string) string {
	if len(text) <= small(k) {
		return text
	}
	return edn.Excerpt(text[:small(k)])
}

// AppendKey appends a text that orders values as their printed forms do. Those that print alike for the
// first thousand bytes are in the order of their ids, so no two values have the same.
func AppendKey(dst []byte, values *value.Table, id value.ID) []byte {
	end := len(dst) + smallScalar
	dst, fits := appendWithin(dst, values, id, end)
	if fits {
		return dst
	}
	return fmt.Appendf(dst[:end], "%08x", uint32(id))
}

// appendWithin prints a value, and reports whether that ends by end. If not, it has printed at least that far.
func appendWithin(dst []byte, values *value.Table, id value.ID, end int) (_ []byte, fits bool) {
	kind := values.Kind(id)
	if !isCollection(kind) {
		if _, _, text := values.Flat(id); kind == edn.String && len(text) > smallScalar+utf8.UTFMax {
			return edn.AppendString(dst, text[:smallScalar+utf8.UTFMax]), false
		}
		dst = values.Append(dst, id)
		return dst, len(dst) <= end
	}
	dst = append(dst, brackets[kind][0]...)
	for i, parts := 0, values.Parts(id); i < parts.Len() && len(dst) <= end; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst, _ = appendWithin(dst, values, parts.At(i), end)
	}
	dst = append(dst, brackets[kind][1]...)
	return dst, len(dst) <= end
}

// appendOutline prints a value in about so many bytes. No part but the last may take all that is left.
func appendOutline(dst []byte, values *value.Table, id value.ID, room int) []byte {
	const word = 24 // a scalar has this much room anywhere
	kind, start := values.Kind(id), len(dst)
	if !isCollection(kind) {
		room = max(room, word)
	}
	dst, fits := appendWithin(dst, values, id, start+room)
	switch {
	case fits:
		return dst
	case !isCollection(kind):
		end := start + room
		for !utf8.RuneStart(dst[end]) {
			end--
		}
		if dst = append(dst[:end], Gap...); kind == edn.String {
			dst = append(dst, '"')
		}
		return dst
	}
	dst = append(dst[:start], brackets[kind][0]...)
	parts, count := foremost(values, id), values.Parts(id).Len()
	for i := range count {
		if i > 0 {
			dst = append(dst, ' ')
		}
		left := start + room - len(dst)
		if followsKey := kind == edn.Map && i%2 == 1; i == len(parts) || left < word/2 && !followsKey {
			dst = append(dst, Gap...)
			break
		}
		if i < count-1 {
			left = left * 3 / 4
		}
		dst = appendOutline(dst, values, parts[i], left)
	}
	return append(dst, brackets[kind][1]...)
}

// foremost returns more parts of a collection than an outline has room for. Of a map,
// the keys with scalars come first, since those are what names a thing.
func foremost(values *value.Table, id value.ID) (first []value.ID) {
	var nested []value.ID
	parts, isMap := values.Parts(id), values.Kind(id) == edn.Map
	for i := range min(parts.Len(), outline) {
		if isMap && isCollection(values.Kind(parts.At(i|1))) {
			nested = append(nested, parts.At(i))
		} else {
			first = append(first, parts.At(i))
		}
	}
	return append(first, nested...)
}

// plainKey finds the name in a keyword or a string that has only letters, digits, _ and -.
var plainKey = regexp.MustCompile(`^[:"]([\pL_][\pL\pN_-]*)"?$`)

// Path prints a path as spec.containers[1].image. A key that is no plain keyword or string is in square brackets.
func Path(values *value.Table, path value.Path) string {
	var text []byte
	for _, step := range path {
		key := String(values, step.Args[0])
		if plain := plainKey.FindStringSubmatch(key); plain != nil {
			text = fmt.Appendf(text, ".%s", plain[1])
		} else {
			text = fmt.Appendf(text, "[%s]", key)
		}
	}
	return strings.TrimPrefix(string(text), ".")
}
