package builtin

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// onText makes a test of a function on two strings that cannot fail.
func onText(holds func(s, part string) bool) func(call, value.ID, value.ID) (bool, error) {
	return func(c call, s, part value.ID) (bool, error) { return holds(c.Text(s), c.Text(part)), nil }
}

// offset returns the byte at which a text has had n code points, and false if it has fewer or n is negative.
func offset(text string, n int64) (int, bool) {
	for at := range text {
		if n <= 0 {
			return at, n == 0
		}
		n--
	}
	return len(text), n == 0
}

func subs(c call, args []value.ID) (value.ID, error) {
	text := c.Text(args[0])
	span := [2]int{0, len(text)}
	for i, position := range args[1:] {
		var ok bool
		if span[i], ok = offset(text, c.long(position)); !ok {
			return c.fail("%s has no position %s", args[0], position)
		}
	}
	if span[0] > span[1] {
		return c.fail("the start %s is after the end %s", args[1], args[2])
	}
	return c.str(text[span[0]:span[1]])
}

func indexOf(c call, args []value.ID) (value.ID, error) {
	text, from := c.Text(args[0]), 0
	if len(args) > 2 {
		from, _ = offset(text, c.long(args[2])) // a position beyond either end stands for that end
	}
	at := strings.Index(text[from:], c.Text(args[1]))
	if at < 0 {
		return c.null()
	}
	return c.integer(utf8.RuneCountInString(text[:from+at]))
}

func join(c call, args []value.ID) (value.ID, error) {
	separator, parts := "", c.Parts(args[len(args)-1])
	if len(args) > 1 {
		separator = c.Text(args[0])
	}
	var text []byte
	for i := range parts.Len() {
		if i > 0 {
			text = append(text, separator...)
		}
		if part := parts.At(i); c.Kind(part) == edn.String {
			text = append(text, c.Text(part)...)
		} else {
			text = c.Append(text, part)
		}
		if err := c.CheckText(len(text)); err != nil {
			return value.Failed, err
		}
	}
	return c.str(string(text))
}

func replace(c call, args []value.ID) (value.ID, error) {
	text, old, by := c.Text(args[0]), c.Text(args[1]), c.Text(args[2])
	if err := c.CheckText(len(text) + strings.Count(text, old)*(len(by)-len(old))); err != nil {
		return value.Failed, err
	}
	return c.str(strings.ReplaceAll(text, old, by))
}

// recase makes a function of a mapping of case, which may triple the length of a text, and no more.
func recase(ascii func(string) string, full func(language.Tag, ...cases.Option) cases.Caser) func(call, []value.ID) (value.ID, error) {
	return func(c call, args []value.ID) (value.ID, error) {
		text := c.Text(args[0])
		if utf8.RuneCountInString(text) == len(text) {
			return c.str(ascii(text))
		}
		return c.str(full(language.Und).String(text))
	}
}

var (
	lowerCase = recase(strings.ToLower, cases.Lower)
	upperCase = recase(strings.ToUpper, cases.Upper)
)

func trim(c call, args []value.ID) (value.ID, error) {
	return c.str(strings.TrimFunc(c.Text(args[0]), isWhitespace))
}

// isWhitespace is Clojure's notion, which has ASCII's four separators, and no space that forbids a break.
func isWhitespace(r rune) bool {
	return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r) || '\x1c' <= r && r <= '\x1f'
}

var normalForms = map[string]norm.Form{":nfc": norm.NFC, ":nfd": norm.NFD, ":nfkc": norm.NFKC, ":nfkd": norm.NFKD}

func normalize(c call, args []value.ID) (value.ID, error) {
	form, known := norm.NFC, true
	if len(args) > 1 {
		form, known = normalForms[c.Text(args[1])]
	}
	if !known {
		return c.fail("%s is not a normal form; give :nfc, :nfd, :nfkc or :nfkd", args[1])
	}
	// One code point may become eighteen, so a long text goes a piece at a time.
	const piece = 64 << 10
	var normal []byte
	for text := c.Text(args[0]); text != ""; {
		end := min(piece, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		normal, text = form.AppendString(normal, text[:end]), text[end:]
		if err := c.CheckText(len(normal)); err != nil {
			return value.Failed, err
		}
	}
	return c.str(string(normal))
}
