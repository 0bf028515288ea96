package value

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// Append appends the printed form of id to dst.
func (t *Table) Append(dst []byte, id ID) []byte {
	switch {
	case id.Inline():
		return strconv.AppendInt(dst, id.small(), 10)
	case id == None:
		return append(dst, "#<none>"...)
	case id == Failed:
		return append(dst, "#<failed>"...)
	}
	return t.appendKey(dst, t.key(id), math.MaxInt)
}

// String returns the printed form of id.
func (t *Table) String(id ID) string {
	var buf [64]byte
	return string(t.Append(buf[:0], id))
}

// Brief returns the start of that, for a message. It takes no longer for a large collection than for a small one.
func (t *Table) Brief(id ID) string { return t.brief(t.key(id)) }

func (t *Table) brief(k key) string {
	const enough = 1 << 10 // for any excerpt
	return edn.Excerpt(string(t.appendKey(nil, k, enough)))
}

var brackets = [...][2]string{edn.List: {"(", ")"}, edn.Vector: {"[", "]"}, edn.Map: {"{", "}"}, edn.Set: {"#{", "}"}, edn.Tagged: {"#", ""}}

// appendKey prints as [edn.AppendValue] does. It adds no more parts once dst has most bytes.
func (t *Table) appendKey(dst []byte, k key, most int) []byte {
	if !isCollection(k.kind) {
		return k.append(dst)
	}
	dst = append(dst, brackets[k.kind][0]...)
	for i, parts := 0, k.parts(); i < parts.Len() && len(dst) < most; i++ {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = t.appendKey(dst, t.key(parts.At(i)), most)
	}
	return append(dst, brackets[k.kind][1]...)
}

// comparePrinted orders two values by the bytes of their printed forms. Names and plain strings need no printing.
func (t *Table) comparePrinted(a, b ID) int {
	if a == b {
		return 0
	}
	x, y := t.key(a), t.key(b)
	switch {
	case x.kind != y.kind:
	case x.kind == edn.Symbol || x.kind == edn.Keyword:
		return strings.Compare(x.text, y.text)
	case x.kind == edn.String:
		i := 0
		for i < min(len(x.text), len(y.text)) && x.text[i] == y.text[i] {
			i++
		}
		if p, q := plainAt(x.text, i), plainAt(y.text, i); p != 0 && q != 0 {
			return cmp.Compare(p, q)
		}
	}
	var left, right [64]byte
	return bytes.Compare(t.appendKey(left[:0], x, math.MaxInt), t.appendKey(right[:0], y, math.MaxInt))
}

// plainAt returns the byte that a string prints for its i'th, which is the quote at its end, or 0 if that may be an escape.
func plainAt(text string, i int) byte {
	switch {
	case i == len(text):
		return '"'
	case text[i] < ' ' || text[i] > '~' || text[i] == '"' || text[i] == '\\':
		return 0
	}
	return text[i]
}

// compareValues is the order of sorted lists: numbers first, by value, and then the rest. Otherwise it goes by printed form.
func (t *Table) compareValues(a, b ID) int {
	if (a & b).Inline() {
		return cmp.Compare(a.small(), b.small())
	}
	switch x, y := t.key(a), t.key(b); {
	case x.isNumber() && y.isNumber():
		if sign := compareNumbers(x, y); sign != 0 {
			return sign
		}
	case x.isNumber():
		return -1
	case y.isNumber():
		return 1
	}
	return t.comparePrinted(a, b)
}
