package input

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
)

// literal reads a number, true, false or null into the zero value v.
func (p *parser) literal(v *edn.Value) error {
	text, end := p.in.Text, p.i
	for end < len(text) && inLiteral(text[end]) {
		end++
	}
	if end == len(text) && !p.atEnd {
		return errShort
	}
	word, pos := text[p.i:end], p.pos()
	switch v.Pos = pos; {
	case word == "null":
	case word == "true":
		v.Kind, v.Int = edn.Bool, 1
	case word == "false":
		v.Kind = edn.Bool
	case !isJSONNumber(word):
		return p.unexpected("a value")
	case !v.SetNumber(pos, word):
		return edn.Errorf(pos, "%s has a leading zero or is too large for a float; write it as a string", edn.Excerpt(word))
	}
	p.i = end
	return nil
}

func inLiteral(c byte) bool {
	return isDigit(c) || c-'a' < 26 || c == '.' || c == '-' || c == '+' || c == 'E'
}

// isJSONNumber rules out the numbers of EDN that JSON lacks: +1, 1. and 0x1.
func isJSONNumber(word string) bool {
	word = strings.TrimPrefix(word, "-")
	i := skipDigits(word, 0)
	if i == 0 {
		return false
	}
	if i+1 < len(word) && word[i] == '.' && isDigit(word[i+1]) {
		i = skipDigits(word, i+1)
	}
	if i+1 < len(word) && (word[i] == 'e' || word[i] == 'E') {
		i++
		if i+1 < len(word) && (word[i] == '+' || word[i] == '-') {
			i++
		}
		i = skipDigits(word, i)
	}
	return i == len(word)
}

// quoted reads a string. One with no escape is cut from the input as it is.
func (p *parser) quoted() (string, error) {
	text, pos := p.in.Text, p.pos()
	var out []byte
	p.i++
	for start := p.i; ; {
		i := p.i
		for i < len(text) && text[i]-' ' < utf8.RuneSelf-' ' && text[i] != '"' && text[i] != '\\' {
			i++
		}
		if p.i = i; i == len(text) {
			return "", p.cutShort(pos, "string")
		}
		switch c := text[i]; {
		case c == '"':
			p.i++
			if out == nil {
				return text[start:i], nil
			}
			return string(append(out, text[start:i]...)), nil
		case c == '\\':
			escaped, err := p.escape()
			if err != nil {
				return "", err
			}
			out, start = utf8.AppendRune(append(out, text[start:i]...), escaped), p.i
		case c < ' ':
			return "", edn.Errorf(p.pos(), `a JSON string cannot hold a raw control character or line end; write it as %s, or add a missing "`,
				edn.Excerpt(text[i:i+1]))
		default:
			if err := p.character(); err != nil {
				return "", err
			}
		}
	}
}

func (p *parser) escape() (rune, error) {
	rest := p.in.Text[p.i:]
	if len(rest) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, rest[1]); i >= 0 {
			p.i += 2
			return rune("\"\\/\b\f\n\r\t"[i]), nil
		}
	}
	c, size, ok := edn.DecodeUnicodeEscape(rest)
	switch {
	case ok:
		p.i += size
		return c, nil
	case len(rest) < len(`\ud83d\ude00`) && !p.atEnd:
		return 0, errShort
	case strings.HasPrefix(rest, `\u`):
		return 0, &edn.Error{Pos: p.pos(), Msg: edn.BadUnicodeEscape}
	}
	return 0, edn.Errorf(p.pos(), `this is not an escape; write \\ for a backslash`)
}

// A keyCache turns keys into keywords. Records mostly have the same keys in the same
// order, so the nth key is first compared with the nth of the record before.
type keyCache struct {
	slots   [256]cachedKey
	next    uint8
	renamed bool // a key has been percent-encoded
	summary *Summary
}

type cachedKey struct {
	name, keyword string
	written       string // with its quotes; empty unless it is ASCII, in which a byte is a column
}

// slot returns that of the next key.
func (c *keyCache) slot() *cachedKey {
	c.next++
	return &c.slots[c.next-1]
}

// keyword returns the keyword of a key, and keeps it in a slot.
func (c *keyCache) keyword(slot *cachedKey, name, written string, pos edn.Pos) string {
	if name == slot.name && slot.keyword != "" {
		return slot.keyword
	}
	*slot = cachedKey{name: strings.Clone(name)} // it must outlast the batch
	if utf8.RuneCountInString(written) == len(written) {
		slot.written = strings.Clone(written)
	}
	v, err := edn.NewKeyword(slot.name)
	if slot.keyword = v.Text; err == nil {
		return slot.keyword
	}
	slot.keyword = escapeKey(name)
	if !c.renamed {
		c.renamed = true
		c.summary.note(pos, `the key "%s" is read as %s; where a key is not a keyword, its spaces and punctuation are percent-encoded`,
			edn.Excerpt(name), edn.Excerpt(slot.keyword))
	}
	return slot.keyword
}

func escapeKey(key string) string {
	if key == "" {
		return ":%"
	}
	out := []byte{':'}
	for _, c := range key {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '-' || c == '_' || c == '.' {
			out = utf8.AppendRune(out, c)
			continue
		}
		for _, b := range []byte(string(c)) {
			out = fmt.Appendf(out, "%%%02X", b)
		}
	}
	return string(out)
}
