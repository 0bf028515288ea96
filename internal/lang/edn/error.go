package edn

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Error is a fault in the input, with its place.
type Error struct {
	Pos        Pos
	Msg        string // the cause and what to do; safe to print on a terminal
	Passed     Bound  // the limit that the input passed, if any
	Incomplete bool   // the input ended inside a form, so more of it might mend it
}

// A Bound names a limit on input.
type Bound uint8

// The bounds.
const (
	DepthBound Bound = iota + 1
	ValueBytesBound
	ExpansionBound
	ItemsBound
	BranchesBound
	FixedBound // no option raises it
)

// Errorf is [Errorf] for input that passes the bound.
func (b Bound) Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Msg: fmt.Sprintf(format, args...), Passed: b}
}

func (e *Error) Error() string {
	if e.Pos.Line == 0 {
		return e.Msg
	}
	return fmt.Sprintf("%d:%d: %s", e.Pos.Line, e.Pos.Column, e.Msg)
}

// Errorf returns an [Error] at pos. Users' text belongs in it only by way of
// [Excerpt] or [Value.Brief].
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Msg: fmt.Sprintf(format, args...)}
}

// Limits bound what one top-level form may cost. A zero field takes its default.
type Limits struct {
	Depth      int // levels of nesting; 1,000 by default
	ValueBytes int // bytes of source; 16 MiB by default
}

// OrDefault returns l with its zero fields filled in.
func (l Limits) OrDefault() Limits {
	return Limits{cmp.Or(max(l.Depth, 0), 1000), cmp.Or(max(l.ValueBytes, 0), 16<<20)}
}

// Admit returns the error for a value that nests too deeply, or has a scalar that is too long, or else nil.
func (l Limits) Admit(v *Value) error { return l.admit(v, 0) }

func (l Limits) admit(v *Value, depth int) (err error) {
	switch {
	case len(v.Text) > l.ValueBytes:
		return l.TooLong(Pos{})
	case v.Kind >= List && depth == l.Depth:
		return l.TooDeep(Pos{})
	}
	for i := 0; i < len(v.Items) && err == nil; i++ {
		err = l.admit(&v.Items[i], depth+1)
	}
	return err
}

// TooDeep returns the error for nesting past l.Depth at pos.
func (l Limits) TooDeep(pos Pos) *Error {
	return DepthBound.Errorf(pos, "this is nested more than %d levels deep; flatten it, or raise the limit on nesting", l.Depth)
}

// TooLong returns the error for a value at pos that passes l.ValueBytes.
func (l Limits) TooLong(pos Pos) *Error {
	size := strconv.Itoa(l.ValueBytes) + " bytes"
	if l.ValueBytes%(1<<20) == 0 {
		size = strconv.Itoa(l.ValueBytes>>20) + " MiB"
	}
	return ValueBytesBound.Errorf(pos, "the value that starts here is longer than %s; look for a missing closing bracket or quote, "+
		"or raise the limit on the size of a value", size)
}

// Excerpt returns the start of text for use in a message, as [Printable] has it.
func Excerpt(text string) string { return ExcerptOf(text, 60) }

// ExcerptOf is [Excerpt] for at most so many characters.
func ExcerptOf(text string, most int) string {
	if start := fmt.Sprintf("%.*s", most, text); start != text {
		return Printable(start) + "…"
	}
	return Printable(text)
}

// Printable returns text with whatever a terminal would act on escaped.
func Printable(text string) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if !strings.ContainsFunc(text[plain:], func(c rune) bool { return hidden(c) || c == utf8.RuneError }) {
		return text
	}
	var out []byte
	for _, c := range text {
		if hidden(c) {
			out = appendEscape(out, c)
		} else {
			out = utf8.AppendRune(out, c)
		}
	}
	return string(out)
}
