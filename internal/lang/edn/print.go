package edn

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendValue appends the canonical text of v, which reads back as v and is the same for
// two values exactly when they are [Equal]. Maps and sets are sorted by the text of
// their members. A list equals a vector, so content picks the brackets: round for a
// sequence that starts with a symbol, and square for any other. The text is one line,
// and holds nothing that a terminal acts on.
func AppendValue(dst []byte, v *Value) []byte { return printer{canonical: true}.value(dst, v) }

// Append is [AppendValue] for what may be a form: a list that starts with a keyword stays round.
func Append(dst []byte, v *Value) []byte { return printer{}.value(dst, v) }

// AppendAtom appends the canonical text of a predicate and its arguments.
func AppendAtom(dst []byte, atom *Value) []byte {
	return append(printer{canonical: true}.items(append(dst, '('), atom.Items), ')')
}

// String returns the text that [Append] gives.
func (v Value) String() string {
	if v.Kind == Symbol || v.Kind == Keyword {
		return v.Text
	}
	return string(Append(nil, &v))
}

// AppendAsWritten is [Append] with v's own brackets and order. A rule needs them, since
// in an expression a list is a call and a vector is a constant.
func AppendAsWritten(dst []byte, v *Value) []byte { return printer{asWritten: true}.value(dst, v) }

// Brief returns the start of v for a message, with its own brackets and order.
func (v *Value) Brief() string { return Excerpt(string(printer{asWritten: true}.value(nil, v))) }

type printer struct{ asWritten, canonical bool }

func (p printer) value(dst []byte, v *Value) []byte {
	switch v.Kind {
	case Nil:
		return append(dst, "nil"...)
	case Bool:
		return strconv.AppendBool(dst, v.Int != 0)
	case Int:
		return strconv.AppendInt(dst, v.Int, 10)
	case BigInt:
		return append(append(dst, v.Text...), 'N')
	case Decimal:
		return append(append(dst, v.Text...), 'M')
	case Float:
		return appendFloat(dst, v.Float)
	case Char:
		return appendChar(dst, rune(v.Int))
	case String:
		return AppendString(dst, v.Text)
	case Inst:
		return AppendString(append(dst, "#inst "...), v.Text)
	case UUID:
		return AppendString(append(dst, "#uuid "...), v.Text)
	case List, Vector:
		if p.round(v) {
			return append(p.items(append(dst, '('), v.Items), ')')
		}
		return append(p.items(append(dst, '['), v.Items), ']')
	case Map:
		return append(p.members(append(dst, '{'), v.Items, 2), '}')
	case Set:
		return append(p.members(append(dst, "#{"...), v.Items, 1), '}')
	case Tagged:
		return p.items(append(append(append(dst, '#'), v.Text...), ' '), v.Items)
	case Packed:
		return p.value(dst, new(v.Unpack()))
	case Ratio, Symbol, Keyword:
	}
	return append(dst, v.Text...)
}

func (p printer) round(v *Value) bool {
	if p.asWritten {
		return v.Kind == List
	}
	return len(v.Items) > 0 && (v.Items[0].Kind == Symbol || v.Items[0].Kind == Keyword && v.Kind == List && !p.canonical)
}

func (p printer) items(dst []byte, items []Value) []byte {
	for i := range items {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = p.value(dst, &items[i])
	}
	return dst
}

// members appends items in groups of width, sorted by their text.
func (p printer) members(dst []byte, items []Value, width int) []byte {
	if p.asWritten || len(items) <= width {
		return p.items(dst, items)
	}
	start := len(dst)
	texts := make([][]byte, 0, len(items)/width)
	for member := range slices.Chunk(items, width) {
		from := len(dst)
		dst = p.items(dst, member)
		texts = append(texts, dst[from:])
	}
	slices.SortFunc(texts, bytes.Compare)
	return append(dst[:start], bytes.Join(texts, []byte{' '})...)
}

// appendFloat appends the shortest text that reads back as f. It has a point, or an
// exponent when f is below 1e-4 or at least 1e16.
func appendFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case f == 0:
		return append(dst, "0.0"...)
	case math.IsNaN(f):
		return append(dst, "##NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "##Inf"...)
	case math.IsInf(f, -1):
		return append(dst, "##-Inf"...)
	case size < 1e-4 || size >= 1e16:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendString appends text as an EDN string, in quotes.
func AppendString(dst []byte, text string) []byte {
	plain := 0
	for plain < len(text) && text[plain]-' ' <= '~'-' ' && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	dst = append(append(dst, '"'), text[:plain]...)
	for _, c := range text[plain:] {
		switch {
		case c == '"' || c == '\\' || hidden(c):
			dst = appendEscape(dst, c)
		default:
			dst = utf8.AppendRune(dst, c)
		}
	}
	return append(dst, '"')
}

// hidden reports whether c, printed raw, could move a terminal's cursor, break the
// line or reorder the text around it.
func hidden(c rune) bool {
	if c < '\u00a0' {
		return c < ' ' || c > '~'
	}
	return c == '\u2028' || c == '\u2029' || c == '\ufeff' || unicode.Is(unicode.Bidi_Control, c)
}

func appendEscape(dst []byte, c rune) []byte {
	if i := strings.IndexRune(escapedBytes, c); i >= 0 {
		return append(dst, '\\', escapeLetters[i])
	}
	return fmt.Appendf(dst, `\u%04x`, c)
}

func appendChar(dst []byte, c rune) []byte {
	switch {
	case int(c) < len(charNames) && charNames[c] != "":
		return append(append(dst, '\\'), charNames[c]...)
	case c <= 0xffff && (!unicode.IsPrint(c) || c == utf8.RuneError):
		return appendEscape(dst, c)
	}
	return utf8.AppendRune(append(dst, '\\'), c)
}
