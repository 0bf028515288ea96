package edn

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// What a byte can be, outside strings.
const (
	blank     uint8 = 1 << iota // white space within a line
	ignorable                   // may start a line end, a comment or a byte-order mark
	delimiter                   // ends a word
	initial                     // starts a symbol, whatever follows
	unusual                     // a word that holds it needs the full check
	foreign                     // is ASCII, and in no symbol
	wide                        // is not ASCII
)

var classes = func() (table [256]uint8) {
	mark := func(bytes string, class uint8) {
		for i := range len(bytes) {
			table[bytes[i]] = class
		}
	}
	for c := range table {
		switch {
		case c >= utf8.RuneSelf:
			table[c] = unusual | wide
		case unicode.IsLetter(rune(c)):
			table[c] = initial
		case !isDigit(byte(c)):
			table[c] = unusual | foreign
		}
	}
	mark("*!_?$%&=<>|", initial)
	mark("+-.#'", 0)
	mark("/:", unusual)
	mark(" \t,\f\v", blank|delimiter|foreign)
	mark("\n\r;", ignorable|delimiter|foreign)
	mark(`()[]{}"\`, delimiter|foreign)
	mark("\xef", ignorable|unusual|wide)
	return table
}()

func isDigit(c byte) bool { return c-'0' < 10 }

// word reads up to the next delimiter, taking the first n bytes unseen, and returns
// the union of the classes of the rest.
func (r *Reader) word(n int) (word string, seen uint8, err error) {
	for {
		text := r.in.Text[r.i:]
		end, more := wordEnd(text, n)
		if n, seen = end, seen|more; n < len(text) {
			break
		}
		if err := r.more(); err != nil {
			if unlessEOF(err) != nil {
				return "", 0, err
			}
			break
		}
	}
	word = r.in.Text[r.i : r.i+n]
	r.i += n
	if seen&wide != 0 {
		r.lineStart += n - utf8.RuneCountInString(word)
	}
	return word, seen, nil
}

// atom reads a symbol, keyword, number, boolean or nil into v.
func (r *Reader) atom(v *Value, pos Pos) error {
	word, seen, err := r.word(0)
	if err != nil {
		return err
	}
	v.Set(Symbol, pos, word)
	if isPlainSymbol(word, seen) {
		return nil
	}
	if fault := v.classify(); fault != "" {
		return &Error{Pos: pos, Msg: fault}
	}
	return nil
}

// wordEnd returns the place of the first delimiter from i on, or the end of text, and
// the union of the classes before it.
func wordEnd(text string, i int) (end int, seen uint8) {
	for ; i < len(text); i++ {
		class := classes[text[i]]
		if class&delimiter != 0 {
			break
		}
		seen |= class
	}
	return i, seen
}

// isPlainSymbol reports whether a word with these classes is a symbol, with no need to classify it.
func isPlainSymbol(word string, seen uint8) bool {
	return classes[word[0]]&initial != 0 && seen&unusual == 0 && word != "nil" && word != "true" && word != "false"
}

// classify makes v, a word that has been set as a symbol, into what it spells, or returns what is wrong with it.
func (v *Value) classify() (fault string) {
	switch word := v.Text; {
	case startsNumber(word):
		v.Text = ""
		return parseNumber(v, word)
	case word[0] == ':':
		v.Kind = Keyword
		return checkKeyword(word)
	case word == "nil":
		v.Kind, v.Text = Nil, ""
	case word == "true":
		v.Kind, v.Text, v.Int = Bool, "", 1
	case word == "false":
		v.Kind, v.Text = Bool, ""
	default:
		return checkSymbol(word)
	}
	return ""
}

// The check functions return what is wrong with a name, or "" if it reads back.

func checkSymbol(name string) string {
	switch digits := unsigned(name); {
	case name == "":
		return "a symbol cannot be empty"
	case name == "nil" || name == "true" || name == "false":
		return name + " is a value of its own, not a symbol; use a string or a keyword"
	case name[0] == '\'':
		return "' is Clojure's quote mark, and EDN has none; remove it, or use \" \" for a string"
	case name[0] == ':' || name[0] == '#' || startsNumber(name):
		return fmt.Sprintf("the symbol %s would read as something else; start it with a letter", Excerpt(name))
	case len(digits) > 1 && digits[0] == '.' && isDigit(digits[1]):
		return Excerpt(name) + " has no digit before its point; put a 0 there"
	}
	if c, size := utf8.DecodeRuneInString(name); size > 1 && (c == '−' || unicode.Is(unicode.Pd, c)) && startsNumber(name[size:]) {
		return fmt.Sprintf("%s starts with a typographic dash (%U); write a minus sign as -", Excerpt(name), c)
	}
	return checkName(name)
}

func checkKeyword(word string) string {
	switch {
	case word == ":":
		return "a : stands alone; a keyword has its name straight after the colon, and a map has none between key and value"
	case word[1] == ':':
		return Excerpt(word) + " is Clojure's shorthand for a namespace; write one colon and the full name"
	}
	return checkName(word[1:])
}

func isTag(name string) bool {
	c, _ := utf8.DecodeRuneInString(name)
	return unicode.IsLetter(c) && checkName(name) == ""
}

func checkName(name string) string {
	for i := 0; i < len(name); {
		if c := name[i]; c < utf8.RuneSelf && classes[c]&foreign == 0 {
			i++
			continue
		}
		c, size := utf8.DecodeRuneInString(name[i:])
		if c == utf8.RuneError {
			return NotUTF8
		}
		// Joiners are part of the spelling of Persian and Indic words.
		if joiner := (c == '\u200c' || c == '\u200d') && i > 0; !joiner {
			if fault := checkRune(c); fault != "" {
				return fault
			}
		}
		i += size
	}
	last := name[len(name)-1]
	switch {
	case last == ':':
		return Excerpt(name) + " ends with a colon; remove it, or put it first to make a keyword"
	case name != "/" && (name[0] == '/' || last == '/' && !strings.HasSuffix(name, "//")):
		return Excerpt(name) + " needs a name on each side of its /; write a path as a string, and start a comment with ;"
	}
	return ""
}

// NotUTF8 is the message for bytes that do not decode.
const NotUTF8 = "the text here is not valid UTF-8; save the file as UTF-8"

func checkRune(c rune) string {
	switch {
	case c == 0:
		return "a NUL byte is here, so this is binary data or UTF-16 with no byte-order mark; save the file as UTF-8 text"
	case c == 0x1f:
		return "the control character U+001F is here, which is how gzip data starts; if it is that, end the file's name in .gz, or use InputOptions{Format: \"edn.gz\"}"
	case c == '`' || c == '~' || c == '^' || c == '@':
		return fmt.Sprintf("%c is Clojure syntax, not EDN; remove it, or put the text in a string", c)
	case c == '\u00a0' || c == '\u202f':
		return fmt.Sprintf("a no-break space (%U) is here; replace it with an ordinary space", c)
	case c > unicode.MaxASCII && unicode.IsSpace(c):
		return fmt.Sprintf("a typographic space (%U) is here; replace it with an ordinary space", c)
	case !unicode.IsGraphic(c):
		return fmt.Sprintf("the invisible character %U is here; remove it, or put the text in a string", c)
	case c <= unicode.MaxASCII:
		return fmt.Sprintf("a name cannot hold %q; use a string", c)
	case unicode.Is(unicode.Quotation_Mark, c):
		return fmt.Sprintf("%c is a smart quote (%U); write strings in straight quotes \" \"", c, c)
	}
	return ""
}
