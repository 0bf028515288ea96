package edn

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The escapes of a string: \ and a letter of the first stands for that byte of the second.
const (
	escapeLetters = `"\nrtbf`
	escapedBytes  = "\"\\\n\r\t\b\f"
)

var charNames = [...]string{
	'\n': "newline", '\r': "return", ' ': "space", '\t': "tab", '\f': "formfeed", '\b': "backspace",
}

// quoted reads a string into v. One of plain ASCII is cut from the input as it is.
func (r *Reader) quoted(v *Value, pos Pos) error {
	n, plain := 1, true
	for {
		text := r.in.Text[r.i:]
		if plain {
			n = plainEnd(text, n)
		}
		for ; n < len(text) && text[n] != '"'; n++ {
			if plain = false; text[n] == '\\' {
				n++
			}
		}
		if n < len(text) {
			break
		}
		if err := r.more(); unlessEOF(err) != nil {
			return err
		} else if err != nil {
			return incomplete(Errorf(pos, `the string opened here is never closed; add the missing "`))
		}
	}
	end := r.i + n
	v.Set(String, pos, r.in.Text[r.i+1:end])
	if !plain {
		r.i++
		var err error
		if v.Text, err = r.unescape(end); err != nil {
			return err
		}
	}
	r.i = end + 1
	return nil
}

// plainEnd returns the place of the first quote, backslash, control character or byte
// outside ASCII from i on, or the end of text. It looks at eight bytes at a time.
func plainEnd(text string, i int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		w := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
		// A borrow can mark a plain byte, but only after one that is not.
		if odd := (w | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & tops; odd != 0 {
			return i + bits.TrailingZeros64(odd)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] < utf8.RuneSelf && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// unescape decodes the text from the cursor to end. Every line end becomes \n, so
// that a string does not depend on the system that saved the file.
func (r *Reader) unescape(end int) (string, error) {
	text := r.in.Text[:end]
	var out strings.Builder
	copied := r.i // the text before this is in out
	replace := func(size int, with string) {
		out.WriteString(text[copied:r.i])
		out.WriteString(with)
		copied = r.i + size
	}
	start := copied
	for r.i < end {
		c, size := utf8.DecodeRuneInString(text[r.i:])
		switch {
		case c == '\\':
			var fault string
			if c, size, fault = decodeEscape(text[r.i:]); fault != "" {
				return "", &Error{Pos: r.pos(), Msg: fault}
			}
			replace(size, string(c))
		case c == '\r' || c == '\n':
			if !r.lineEnd(byte(c), r.i) {
				replace(1, "")
			} else if c == '\r' {
				replace(1, "\n")
			}
		case c == utf8.RuneError && size == 1:
			return "", &Error{Pos: r.pos(), Msg: NotUTF8}
		default:
			r.lineStart += size - 1
		}
		r.i += size
	}
	if copied == start {
		return text[start:], nil
	}
	replace(0, "")
	return out.String(), nil
}

// decodeEscape decodes the escape that starts text, which has at least two bytes.
func decodeEscape(text string) (c rune, size int, fault string) {
	if i := strings.IndexByte(escapeLetters, text[1]); i >= 0 {
		return rune(escapedBytes[i]), 2, ""
	}
	if text[1] != 'u' {
		c, _ = utf8.DecodeRuneInString(text[1:])
		return 0, 0, `\` + Excerpt(string(c)) + ` is not an escape; write \\ for a backslash`
	}
	c, size, ok := DecodeUnicodeEscape(text)
	if !ok {
		return 0, 0, BadUnicodeEscape
	}
	return c, size, ""
}

// BadUnicodeEscape is the message for what [DecodeUnicodeEscape] refuses.
const BadUnicodeEscape = `\u needs four hexadecimal digits, and half of a surrogate pair needs its other half; write \\ for a backslash`

// DecodeUnicodeEscape decodes the \uXXXX, or the surrogate pair of them, that starts text.
func DecodeUnicodeEscape(text string) (c rune, size int, ok bool) {
	const width = len(`\u0000`)
	unit := func(text string) (rune, bool) {
		if len(text) < width || text[:2] != `\u` {
			return 0, false
		}
		n, err := strconv.ParseUint(text[2:width], 16, 16)
		return rune(n), err == nil
	}
	if c, ok = unit(text); !ok || !utf16.IsSurrogate(c) {
		return c, width, ok
	}
	low, _ := unit(text[width:])
	c = utf16.DecodeRune(c, low)
	return c, 2 * width, c != utf8.RuneError
}

// char reads a character such as \a, \newline or \u00e9 into v.
func (r *Reader) char(v *Value, pos Pos) error {
	first, err := r.peek(1)
	if unlessEOF(err) != nil {
		return err
	}
	if err != nil || first <= ' ' {
		return Errorf(pos, `\ has no character after it; write \space, \tab or \newline for white space`)
	}
	word, _, err := r.word(2)
	if err != nil {
		return err
	}
	c, ok := decodeChar(word)
	if !ok {
		return Errorf(pos, `%s is not a character such as \a, \newline or \u00e9; write text in quotes`, Excerpt(word))
	}
	*v = Value{Kind: Char, Pos: pos, Int: int64(c)}
	return nil
}

func decodeChar(word string) (rune, bool) {
	name := word[1:]
	if c, size := utf8.DecodeRuneInString(name); size == len(name) {
		return c, utf8.ValidString(name)
	}
	if c := slices.Index(charNames[:], name); c >= 0 {
		return rune(c), true
	}
	if name[0] == 'o' {
		n, err := strconv.ParseUint(name[1:], 8, 8)
		return rune(n), err == nil
	}
	c, size, ok := DecodeUnicodeEscape(word)
	return c, ok && size == len(word)
}
