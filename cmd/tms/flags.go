package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/rule"
)

// settings are the values of the flags that commands share.
type settings struct {
	format  string
	facts   string
	db      string
	at      tms.Moment
	threads int
	timeout time.Duration
	input   tms.InputOptions
	limits  tms.Limits

	profile      bool
	pprof, trace string
}

// A flagGroup is the flags under one heading of the help.
type flagGroup struct {
	title string
	*pflag.FlagSet
}

func newFlagSet() *pflag.FlagSet {
	fs := pflag.NewFlagSet("tms", pflag.ContinueOnError)
	fs.SortFlags, fs.Usage = false, func() {}
	return fs
}

// flagGroups declares every flag of the command, its own first, and returns what it runs.
func (cmd command) flagGroups(s *settings) ([]flagGroup, func(*call) error) {
	own := newFlagSet()
	action := cmd.define(own)
	if cmd.formats != nil {
		choiceFlag(own, &s.format, "format", cmd.formats, "write `F`: "+english.WordSeries(cmd.formats, "or"))
	}
	groups := []flagGroup{{"Flags", own}}
	if cmd.files == onlyDatabase {
		groups = append(groups, flagGroup{"Loading", s.engineFlags(newFlagSet())}, flagGroup{"Limits", s.limitFlags()})
	} else if cmd.files != noFiles {
		groups = append(groups,
			flagGroup{"Loading", s.loadingFlags()}, flagGroup{"Reading files", s.inputFlags()},
			flagGroup{"Profiling", s.profileFlags()}, flagGroup{"Limits", s.limitFlags()})
	}
	return groups, action
}

// allFlags returns the command's flags, bound to nothing that is run.
func (cmd command) allFlags() *pflag.FlagSet {
	groups, _ := cmd.flagGroups(new(settings))
	return mergeFlags(groups)
}

func mergeFlags(groups []flagGroup) *pflag.FlagSet {
	all := newFlagSet()
	for _, g := range groups {
		all.AddFlagSet(g.FlagSet)
	}
	return all
}

// takesValue reports whether arg is a flag of some command that takes the next argument.
func takesValue(arg string) bool {
	return slices.ContainsFunc(commands(), func(cmd command) (takes bool) {
		cmd.allFlags().VisitAll(func(f *pflag.Flag) {
			takes = takes || f.NoOptDefVal == "" && slices.Contains(spellings(f), arg)
		})
		return takes
	})
}

func spellings(f *pflag.Flag) []string {
	if f.Shorthand == "" {
		return []string{"--" + f.Name}
	}
	return []string{"--" + f.Name, "-" + f.Shorthand}
}

func (s *settings) loadingFlags() *pflag.FlagSet {
	fs := newFlagSet()
	choiceFlag(fs, &s.facts, "facts", []string{"monotonic", "default"}, "read unmarked facts at `STRENGTH`: monotonic or default")
	markRemembered(fs)
	valueFlag(s.engineFlags(fs), &s.at, "at", tms.ParseMoment, "with --db, take the premises of `WHEN`: a transaction or a time")
	return fs
}

func (s *settings) engineFlags(fs *pflag.FlagSet) *pflag.FlagSet {
	fs.StringVar(&s.db, "db", "", "use the durable knowledge base at `PATH`, or at a PostgreSQL address")
	valueFlag(fs, &s.threads, "threads", atLeast(1), "work on at most `N` threads (default: one for each core)")
	valueFlag(fs, &s.timeout, "timeout", parseDuration, "stop after `D`, such as 30s or 5m")
	return fs
}

func (s *settings) inputFlags() *pflag.FlagSet {
	fs, in := newFlagSet(), &s.input
	fs.StringVar(&in.Format, "input-format", "", "read `F`: "+input.ListFormats()+", or F.gz")
	fs.StringVar(&in.Encoding, "encoding", "", "read text in `E`, such as windows-1252 (default UTF-8)")
	valueFlag(fs, &in.Delimiter, "delimiter", parseCharacter, "split cells at `C`, one character or tab")
	valueFlag(fs, &in.Decimal, "decimal", parseCharacter, "take `C`, a point or a comma, as the decimal mark")
	fs.BoolVar(&in.Header, "header", false, "take a table's first row as its header")
	fs.BoolVar(&in.NoHeader, "no-header", false, "take a table's first row as data")
	valueFlag(fs, &in.Skip, "skip", atLeast(0), "pass over `N` lines at the top of a table")
	fs.BoolVar(&in.Ragged, "ragged", false, "pad short rows with nil, and keep long rows whole")
	fs.BoolVar(&in.Total, "total", false, "pass over a table's last row, which is a total")
	fs.BoolVar(&in.NoTotal, "no-total", false, "take a table's last row as data, whatever it adds up to")
	fs.BoolVar(&in.Distinct, "distinct", false, "let rows that repeat count once")
	markRemembered(fs)
	return fs
}

func (s *settings) profileFlags() *pflag.FlagSet {
	fs := newFlagSet()
	fs.BoolVar(&s.profile, "profile", false, "report where the time went")
	fs.StringVar(&s.pprof, "pprof", "", "write the profile to `FILE`, for go tool pprof")
	fs.StringVar(&s.trace, "trace", "", "write a trace to `FILE`, for Perfetto")
	return fs
}

// limitFlag returns the name of the flag that raises a limit, or "" if none does.
func limitFlag(l tms.Limit) string {
	return map[tms.Limit]string{
		tms.LimitDepth: "max-nesting", tms.LimitValueBytes: "max-value-size", tms.LimitItems: "max-items",
		tms.LimitBranches: "max-branches", tms.LimitSteps: "max-steps", tms.LimitBeliefs: "max-beliefs",
		tms.LimitExpansion: "max-expansion", tms.LimitMemory: "max-memory",
	}[l]
}

func (s *settings) limitFlags() *pflag.FlagSet {
	fs, l := newFlagSet(), &s.limits
	valueFlag(fs, &l.Depth, limitFlag(tms.LimitDepth), atLeast(1), "`N` levels of nesting (default 1000)")
	valueFlag(fs, &l.ValueBytes, limitFlag(tms.LimitValueBytes), parseSize[int], "`SIZE` of one form or computed value (default 16MiB)")
	valueFlag(fs, &l.Items, limitFlag(tms.LimitItems), atLeast(1), "`N` items in a rule body (default 256)")
	valueFlag(fs, &l.Branches, limitFlag(tms.LimitBranches), atLeast(1), "`N` branches of or in a rule (default 4096)")
	valueFlag(fs, &l.Steps, limitFlag(tms.LimitSteps), atLeast(1), "`N` steps in a row that compute values (default 1000000)")
	valueFlag(fs, &l.Expansion, limitFlag(tms.LimitExpansion), atLeast(1), "gzip data may expand `N` times (default 200)")
	markRemembered(fs) // these decide whether the files can be read at all
	valueFlag(fs, &l.Beliefs, limitFlag(tms.LimitBeliefs), atLeast(1), "`N` beliefs (default 200000000)")
	valueFlag(fs, &l.Memory, limitFlag(tms.LimitMemory), parseSize[int64], "`SIZE` of the heap (default: from what the process may use)")
	return fs
}

// A parsedValue is a flag's value that keeps the text it was given.
type parsedValue[T any] struct {
	to    *T
	parse func(string) (T, error)
	text  string
}

func (v *parsedValue[T]) String() string { return v.text }
func (v *parsedValue[T]) Type() string   { return "value" }

func (v *parsedValue[T]) Set(text string) (err error) {
	v.text = text
	*v.to, err = v.parse(text)
	return err
}

// valueFlag declares a flag that parse reads. Its error says what the flag takes.
func valueFlag[T any](fs *pflag.FlagSet, to *T, name string, parse func(string) (T, error), usage string) {
	fs.Var(&parsedValue[T]{to: to, parse: parse}, name, usage)
}

const choicesKey = "choices" // annotates a flag with its values, for completion

// choiceFlag declares a flag that takes one of choices, and by default the first.
func choiceFlag(fs *pflag.FlagSet, to *string, name string, choices []string, usage string) {
	*to = choices[0]
	valueFlag(fs, to, name, func(text string) (string, error) {
		if !slices.Contains(choices, text) {
			return choices[0], errors.New(english.WordSeries(choices, "or"))
		}
		return text, nil
	}, usage)
	fs.Lookup(name).Annotations = map[string][]string{choicesKey: choices}
}

func atLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("a whole number, %d or more", least)
		}
		return n, nil
	}
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("a time with its unit, such as 500ms, 30s or 5m")
	}
	return d, nil
}

func parseSize[T int | int64](text string) (T, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt {
		return 0, errors.New("a size, such as 64MiB or 2GB")
	}
	return T(n), nil
}

func parseCharacter(text string) (rune, error) {
	if text == "tab" || text == `\t` {
		return '\t', nil
	}
	if utf8.RuneCountInString(text) != 1 {
		return 0, errors.New("one character")
	}
	return []rune(text)[0], nil
}

// flagError rewords an error of parsing so that it says what to do.
func flagError(err error, fs *pflag.FlagSet) error {
	if e, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if _, plain := errors.AsType[*strconv.NumError](err); !plain {
			return usagef("--%s takes %s, not %q", e.GetFlag().Name, e.Unwrap(), e.GetValue())
		}
		return usagef("--%s cannot be %q", e.GetFlag().Name, e.GetValue())
	}
	if e, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		_, usage := pflag.UnquoteUsage(e.GetFlag())
		return usagef("--%s needs a value: %s", e.GetFlag().Name, usage)
	}
	e, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usagef("%s", err)
	}
	dashes, name := "--", e.GetSpecifiedName()
	if short := e.GetSpecifiedShortnames(); short != "" {
		dashes, name = "-", short
	}
	for _, cmd := range commands() {
		if cmd.allFlags().Lookup(name) != nil && fs.Lookup(name) == nil {
			return usagef("--%s is not a flag of this command, but of tms %s", name, cmd.name)
		}
	}
	var names []string
	fs.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if near := nearest(name, names); near != "" {
		return usagef("there is no flag %s%s; did you mean --%s?", dashes, name, near)
	}
	return usagef("there is no flag %s%s", dashes, name)
}

// nearest returns the name that word most likely misspells or cuts short, or "".
func nearest(word string, names []string) string {
	if near, ok := rule.Nearest(word, slices.Values(names)); ok {
		return near
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, word) }); i >= 0 && len(word) > 2 {
		return names[i]
	}
	return ""
}
