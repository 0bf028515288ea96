// Package option reads the options that users give as text, and words the faults in them.
//
// An option is declared once, as a flag. The command and the REPL parse it from their arguments,
// and the server sets it from the parameter of the same name. A flag set is for one goroutine.
package option

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// NewSet returns a set that prints nothing, and keeps its flags in the order of their declaration.
func NewSet() *pflag.FlagSet {
	fs := pflag.NewFlagSet("tms", pflag.ContinueOnError)
	fs.SortFlags, fs.Usage = false, func() {}
	return fs
}

// A parsed is a flag's value that keeps the text it was given.
type parsed[T any] struct {
	to    *T
	parse func(string) (T, error)
	text  string
}

func (v *parsed[T]) String() string { return v.text }
func (v *parsed[T]) Type() string   { return "value" }

func (v *parsed[T]) Set(text string) (err error) {
	v.text = text
	*v.to, err = v.parse(text)
	return err
}

// Value declares a flag that parse reads. The error of parse says what the flag takes.
func Value[T any](fs *pflag.FlagSet, to *T, name string, parse func(string) (T, error), usage string) {
	fs.Var(&parsed[T]{to: to, parse: parse}, name, usage)
}

// Choices is the annotation that lists the values of a flag, for a shell to complete.
const Choices = "choices"

// Choice declares a flag that takes one of choices, and by default the first. They end its usage.
func Choice[T ~string](fs *pflag.FlagSet, to *T, name string, choices []T, usage string) {
	words := seq.Map(choices, func(choice T) string { return string(choice) })
	list := prose.Or(words, 0)
	*to = choices[0]
	Value(fs, to, name, func(text string) (T, error) {
		if !slices.Contains(words, text) {
			return choices[0], errors.New(list)
		}
		return T(text), nil
	}, usage+": "+list)
	fs.Lookup(name).Annotations = map[string][]string{Choices: words}
}

// AtLeast returns a parser of whole numbers.
func AtLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("a whole number, %d or more", least)
		}
		return n, nil
	}
}

// Duration parses a time such as 30s.
func Duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("a time with its unit, such as 500ms, 30s or 5m")
	}
	return d, nil
}

// Size parses a number of bytes such as 64MiB.
func Size[T int | int64](text string) (T, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt {
		return 0, errors.New("a size, such as 64MiB or 2GB")
	}
	return T(n), nil
}

func character(text string) (rune, error) {
	if text == "tab" || text == `\t` {
		return '\t', nil
	}
	if utf8.RuneCountInString(text) != 1 {
		return 0, errors.New("one character")
	}
	return []rune(text)[0], nil
}

// Input returns the flags that say how to read an input.
func Input(o *tms.InputOptions) *pflag.FlagSet {
	fs := NewSet()
	fs.StringVar(&o.Format, "input-format", "", "read `F`: "+input.ListFormats()+", or F.gz")
	fs.Lookup("input-format").Annotations = map[string][]string{Choices: input.FormatNames()}
	fs.StringVar(&o.Encoding, "encoding", "", "read text in `E`, such as windows-1252 (default UTF-8)")
	Value(fs, &o.Delimiter, "delimiter", character, "split cells at `C`, one character or tab")
	Value(fs, &o.Decimal, "decimal", character, "take `C`, a point or a comma, as the decimal mark")
	fs.BoolVar(&o.Header, "header", false, "take a table's first row as its header")
	fs.BoolVar(&o.NoHeader, "no-header", false, "take a table's first row as data")
	Value(fs, &o.Skip, "skip", AtLeast(0), "pass over `N` lines at the top of a table")
	fs.BoolVar(&o.Ragged, "ragged", false, "pad short rows with nil, and keep long rows whole")
	fs.BoolVar(&o.Total, "total", false, "pass over a table's last row, which is a total")
	fs.BoolVar(&o.NoTotal, "no-total", false, "take a table's last row as data, whatever it adds up to")
	fs.BoolVar(&o.Distinct, "distinct", false, "let rows that repeat count once")
	return fs
}

// ForLimit returns the name of the flag that raises a limit, or "" if none does.
func ForLimit(l tms.Limit) string {
	return map[tms.Limit]string{
		tms.LimitDepth: "max-nesting", tms.LimitValueBytes: "max-value-size", tms.LimitItems: "max-items",
		tms.LimitBranches: "max-branches", tms.LimitSteps: "max-steps", tms.LimitBeliefs: "max-beliefs",
		tms.LimitExpansion: "max-expansion", tms.LimitMemory: "max-memory",
	}[l]
}

// Names returns those of the flags in fs.
func Names(fs *pflag.FlagSet) (names []string) {
	fs.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

// WriteHelp lists the flags of fs under a title, if it has any. Unlike pflag's own list, it
// does not follow each switch with "[=true|false]".
func WriteHelp(w io.Writer, title string, fs *pflag.FlagSet) {
	if fs.HasFlags() {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	fs.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal == "" && f.DefValue != "" && f.DefValue != "[]" {
			usage += " (default " + f.DefValue + ")"
		}
		name := "--" + f.Name
		if f.Shorthand != "" {
			name += ", -" + f.Shorthand
		}
		fmt.Fprintf(w, "  %-21s  %s\n", name+" "+value, usage)
	})
}

// A UsageError is a fault in how a command was written.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Usagef returns a [UsageError].
func Usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

// Takes says what a flag takes in place of the value that it has refused.
func Takes(e *pflag.InvalidValueError) string {
	if e.GetFlag().Value.Type() == "bool" {
		return "true or false"
	}
	return e.Unwrap().Error()
}

// Fault rewords an error from parsing fs as a [UsageError] that says what to do.
func Fault(err error, fs *pflag.FlagSet) error {
	if e, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return Usagef("--%s takes %s, not %q", e.GetFlag().Name, Takes(e), e.GetValue())
	}
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		_, usage := pflag.UnquoteUsage(e.GetFlag())
		return Usagef("--%s needs a value: %s", e.GetFlag().Name, usage)
	}
	e, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return Usagef("%s", err)
	}
	dashes, name := "--", e.GetSpecifiedName()
	if short := e.GetSpecifiedShortnames(); short != "" {
		dashes, name = "-", short
	}
	if near := Nearest(name, Names(fs)); near != "" {
		return Usagef("there is no flag %s%s; did you mean --%s?", dashes, name, near)
	}
	return Usagef("there is no flag %s%s", dashes, name)
}

// Nearest returns the name that word most likely misspells or cuts short, or "".
func Nearest(word string, names []string) string {
	if near, ok := rule.Nearest(word, slices.Values(names)); ok {
		return near
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, word) }); i >= 0 && len(word) > 2 {
		return names[i]
	}
	return ""
}
