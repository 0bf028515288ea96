package builtin

// A search takes at most one step for each instruction of its pattern and each byte that it reads. One
// that could take more than maxSteps reads its text through a meter, and fails if that runs out. So do
// the searches of a split, together, since each might read to the end of the text.

import (
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tms/tms/internal/store/value"
)

const (
	maxSteps        = 1 << 28 // of one call of a function or test
	maxInstructions = 1 << 20 // of one pattern
)

const tooCostly = "matching %s against %s would take too long"

type pattern struct {
	*regexp.Regexp
	steps   int    // for each byte
	literal string // the one text that it matches, if there is just one

	// onward is the pattern, as group 1, after any one character. It goes on from within a text, where ^ and \b must see what came before.
	onward func() (*regexp.Regexp, error)
}

var patterns = cache[*pattern]{what: "a valid pattern", compile: compilePattern}

func compilePattern(text string) (*pattern, int, error) {
	errTooLarge := errors.New(syntax.ErrLarge.String())
	if len(text) > maxInstructions {
		return nil, 0, errTooLarge
	}
	tree, err := syntax.Parse(text, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, 0, errors.New(bad.Code.String())
	}
	size, runes := measure(tree)
	if size > maxInstructions {
		return nil, 0, errTooLarge
	}
	re, err := regexp.Compile(text)
	if err != nil {
		return nil, 0, err
	}
	// Each thread of a search has its own copy of the places of the groups.
	p := &pattern{Regexp: re, steps: size * (1 + re.NumSubexp()/16)}
	if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
		p.literal = string(tree.Rune)
	}
	p.onward = sync.OnceValues(func() (*regexp.Regexp, error) {
		tree, _ := syntax.Parse(text, syntax.Perl) // printing it closes any \Q
		return regexp.Compile("(?s:.)(" + tree.String() + ")")
	})
	return p, 128*size + 8*runes, nil
}

// measure returns about how many instructions an expression compiles to, and how many runes those hold.
func measure(re *syntax.Regexp) (size, runes int) {
	size, runes = 1, len(re.Rune)
	if re.Op == syntax.OpLiteral {
		size = runes
	}
	for _, sub := range re.Sub {
		subSize, subRunes := measure(sub)
		size, runes = size+subSize, runes+subRunes
	}
	if re.Op == syntax.OpRepeat {
		size *= max(1, re.Min, re.Max)
	}
	return size, runes
}

// A meter reads texts until it has read so many characters in all.
type meter struct {
	strings.Reader
	left int
}

func (p *pattern) meter(text string) *meter {
	m := &meter{left: maxSteps / p.steps}
	m.Reset(text)
	return m
}

func (m *meter) ReadRune() (rune, int, error) {
	if m.left--; m.ranOut() {
		return 0, 0, io.EOF
	}
	return m.Reader.ReadRune()
}

func (m *meter) ranOut() bool { return m.left < 0 }

func (p *pattern) affords(text string) bool { return p.literal != "" || len(text) < maxSteps/p.steps }

func matches(c call, s, re value.ID) (bool, error) {
	p, err := patterns.get(c, re)
	switch text := c.Text(s); {
	case err != nil:
		return false, err
	case p.literal != "":
		return strings.Contains(text, p.literal), nil
	case p.affords(text):
		return p.MatchString(text), nil
	}
	m := p.meter(c.Text(s))
	if found := p.MatchReader(m); !m.ranOut() {
		return found, nil
	}
	return false, c.Fail(tooCostly, s, re)
}

func reFind(c call, args []value.ID) (value.ID, error) {
	p, err := patterns.get(c, args[0])
	if err != nil {
		return value.Failed, err
	}
	var spans []int
	text := c.Text(args[1])
	if p.affords(text) {
		spans = p.FindStringSubmatchIndex(text)
	} else {
		m := p.meter(text)
		if spans = p.FindReaderSubmatchIndex(m); m.ranOut() {
			return c.fail(tooCostly, args[1], args[0])
		}
	}
	switch len(spans) {
	case 0:
		return c.null()
	case 2:
		return c.str(text[spans[0]:spans[1]])
	}
	b := listBuilder{call: c}
	for ; len(spans) > 0 && b.err == nil; spans = spans[2:] {
		if spans[0] < 0 {
			b.add(c.null())
		} else {
			b.add(c.str(text[spans[0]:spans[1]]))
		}
	}
	return b.result()
}

// A finder returns the span of the first separator that starts at or after some byte, or a start of -1.
type finder func(from int) (start, end int, err error)

func literalFinder(text, separator string) finder {
	return func(from int) (int, int, error) {
		at := strings.Index(text[from:], separator)
		if at < 0 {
			return -1, -1, nil
		}
		return from + at, from + at + len(separator), nil
	}
}

// separators returns a finder for the matches of re in s. A pattern of one character stands for
// itself, since nobody who splits at "." or "|" means what those would match.
func separators(c call, s, re value.ID) (finder, error) {
	text := c.Text(s)
	if separator := c.Text(re); len(separator) == 1 {
		return literalFinder(text, separator), nil
	}
	p, err := patterns.get(c, re)
	if err != nil {
		return nil, err
	}
	if p.literal != "" {
		return literalFinder(text, p.literal), nil
	}
	onward, err := p.onward()
	if err != nil { // it was within one level or instruction of the most that may be compiled
		return nil, c.Fail(tooCostly, s, re)
	}
	m := p.meter(text)
	return func(from int) (int, int, error) {
		var span []int
		_, back := utf8.DecodeLastRuneInString(text[:from])
		m.Reset(text[from-back:])
		if from == 0 {
			span = p.FindReaderIndex(m)
		} else if span = onward.FindReaderSubmatchIndex(m); span != nil {
			span = span[2:]
		}
		switch {
		case m.ranOut():
			return -1, -1, c.Fail(tooCostly, s, re)
		case span == nil:
			return -1, -1, nil
		}
		return from - back + span[0], from - back + span[1], nil
	}, nil
}

// split follows Clojure. A positive limit is the most pieces; with none, or 0, empty pieces at the end are dropped.
func split(c call, args []value.ID) (value.ID, error) {
	find, err := separators(c, args[0], args[1])
	text, limit := c.Text(args[0]), int64(0)
	if len(args) > 2 {
		limit = c.long(args[2])
	}
	b, piece := listBuilder{call: c, err: err}, 0
	for from := 0; b.err == nil && from <= len(text) && int64(len(b.ids))+1 != limit; {
		var start, end int
		if start, end, b.err = find(from); start < 0 {
			break
		}
		if end > 0 { // an empty separator at the very start has no piece before it
			b.add(c.str(text[piece:start]))
		}
		piece, from = end, end
		if start == end {
			_, width := utf8.DecodeRuneInString(text[end:])
			from += max(1, width)
		}
	}
	b.add(c.str(text[piece:]))
	for limit == 0 && text != "" && len(b.ids) > 0 && c.Text(b.ids[len(b.ids)-1]) == "" {
		b.ids = b.ids[:len(b.ids)-1]
	}
	return b.result()
}
