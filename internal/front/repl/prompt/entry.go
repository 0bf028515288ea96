// Package prompt gathers the lines of an interactive session into entries, with editing,
// history and completion. What an entry means is up to the caller. A [Reader] is for one goroutine.
package prompt

import (
	"strings"
	"unicode/utf8"

	"github.com/tms/tms/internal/seq"
)

// An Entry is a line, with as many more as it takes to close its brackets and strings.
type Entry struct {
	Text string // as typed
	Line int    // on which it starts, from 1
	Args []Arg  // never empty
}

// An Arg is a word, a string or something in brackets, at the top level of an entry.
type Arg struct {
	Text   string
	Offset int // in the entry's text
}

// IsForm reports whether a starts as EDN that can be told does.
func (a Arg) IsForm() bool { return strings.ContainsAny(a.Text[:1], "([{#") }

// From returns the text from the i'th argument on, at the line and column where it was typed.
func (e Entry) From(i int) string {
	start := e.Args[i].Offset
	return strings.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return ' '
	}, e.Text[:start]) + e.Text[start:]
}

// Words returns the text of each argument.
func (e Entry) Words() []string { return seq.Map(e.Args, func(a Arg) string { return a.Text }) }

// A scanner finds where an entry and its arguments end, in one pass. It knows only
// brackets, strings, escapes and comments, and leaves every fault to the EDN reader.
type scanner struct {
	text    []byte
	oneLine []byte // text with no comments or line breaks, for the history
	args    [][2]int

	closers  []byte // that are awaited, the innermost last
	starts   []int  // for each of those, where in oneLine what it closes begins
	inString bool
	inArg    bool
	spoiled  bool // by a wrong bracket, which no more text can mend
}

func (s *scanner) open() bool { return !s.spoiled && (s.inString || len(s.closers) > 0) }

// feed takes a line, without its end.
func (s *scanner) feed(line string) {
	if s.inString {
		s.oneLine = append(s.oneLine, `\n`...)
	} else if len(s.oneLine) > 0 {
		s.space()
	}
	base := len(s.text)
	s.text = append(append(s.text, line...), '\n')
	for i := 0; i < len(line); {
		c, size, nested := line[i], 1, s.inString || len(s.closers) > 0
		if !s.inString && c == ';' {
			break
		}
		if !s.inString && (c == ' ' || c == '\t' || c == '\r') {
			s.inArg, i = s.inArg && nested, i+1
			s.space()
			continue
		}
		if !s.inArg {
			s.inArg, s.args = true, append(s.args, [2]int{base + i})
		}
		if c == '\\' && nested {
			_, escaped := utf8.DecodeRuneInString(line[i+1:])
			size += escaped
		} else {
			s.step(c)
		}
		s.oneLine = append(s.oneLine, line[i:i+size]...)
		i += size
		s.args[len(s.args)-1][1] = base + i
	}
	s.inArg = s.inArg && s.open()
}

func (s *scanner) step(c byte) {
	const openers, closers = "([{", ")]}"
	switch last := len(s.closers) - 1; {
	case c == '"':
		s.inString = !s.inString
	case s.inString:
	case strings.IndexByte(openers, c) >= 0:
		s.closers = append(s.closers, closers[strings.IndexByte(openers, c)])
		s.starts = append(s.starts[:last+1], len(s.oneLine))
	case last >= 0 && c == s.closers[last]:
		s.closers, s.inArg = s.closers[:last], last > 0 || !s.argIsForm()
	case strings.IndexByte(closers, c) >= 0:
		s.spoiled = true
	}
}

// argIsForm tells (a)(b), which is two arguments, from copy(2).edn, which is one.
func (s *scanner) argIsForm() bool {
	return Arg{Text: string(s.text[s.args[len(s.args)-1][0]])}.IsForm()
}

func (s *scanner) space() {
	if n := len(s.oneLine); n > 0 && s.oneLine[n-1] != ' ' {
		s.oneLine = append(s.oneLine, ' ')
	}
}

func (s *scanner) entry(lastLine int) Entry {
	text := strings.TrimSuffix(string(s.text), "\n")
	args := seq.Map(s.args, func(span [2]int) Arg { return Arg{text[span[0]:span[1]], span[0]} })
	return Entry{text, lastLine - strings.Count(text, "\n"), args}
}
