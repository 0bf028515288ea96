package main

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
)

// settings are the values of the flags that commands share.
type settings struct {
	format    render.Format
	facts     string
	db        store
	at        tms.Moment
	place     files.Place
	threads   int
	timeout   time.Duration
	in        files.Reader
	limits    tms.Limits
	profiling profiling
}

// A flagGroup is the flags under one heading of the help.
type flagGroup struct {
	title string
	*pflag.FlagSet
}

// flagGroups declares every flag of the command, its own first, and returns what it runs.
func (cmd command) flagGroups(s *settings) ([]flagGroup, action) {
	own, run, formats := option.NewSet(), cmd.run, cmd.formats
	if cmd.define != nil {
		run = cmd.define(own)
	} else if cmd.asks != nil {
		run = defineRequest(own, cmd.asks)
	}
	if cmd.asks != nil {
		formats, cmd.scope = cmd.asks.Formats, cmd.asks.Scope
	}
	if formats != nil {
		option.Choice(own, &s.format, "format", formats, "write `F`")
	}
	where := option.NewSet()
	s.place.Define(where, cmd.scope)
	groups := []flagGroup{{"Flags", own}, {"Where to ask", where}}
	switch cmd.files {
	case noFiles, oneWord:
	case onlyDatabase:
		groups = append(groups, flagGroup{"Loading", s.engineFlags(option.NewSet())}, flagGroup{"Limits", s.limitFlags()})
	default:
		groups = append(groups,
			flagGroup{"Loading", s.loadingFlags()}, flagGroup{"Reading files", markRemembered(option.Input(&s.in.Options))},
			flagGroup{"Profiling", s.profiling.flags()}, flagGroup{"Limits", s.limitFlags()})
	}
	return groups, run
}

// allFlags returns the command's flags, bound to nothing that is run.
func (cmd command) allFlags() (all []*pflag.Flag) {
	groups, _ := cmd.flagGroups(new(settings))
	for _, g := range groups {
		g.VisitAll(func(f *pflag.Flag) { all = append(all, f) })
	}
	return all
}

func (s *settings) loadingFlags() *pflag.FlagSet {
	fs := option.NewSet()
	option.Choice(fs, &s.facts, "facts", []string{"monotonic", "default"}, "read unmarked facts at `STRENGTH`")
	markRemembered(fs)
	option.Value(s.engineFlags(fs), &s.at, "at", tms.ParseMoment, "with --db, take the premises of `WHEN`: a transaction or a time")
	return fs
}

func (s *settings) engineFlags(fs *pflag.FlagSet) *pflag.FlagSet {
	option.Value(fs, &s.db, "db", parseStore, "use the durable knowledge base at `PATH`, or at a PostgreSQL address")
	option.Value(fs, &s.threads, "threads", option.AtLeast(1), "work on at most `N` threads (default: one for each core)")
	option.Value(fs, &s.timeout, "timeout", option.Duration, "stop after `D`, such as 30s or 5m")
	return fs
}

func (s *settings) limitFlags() *pflag.FlagSet {
	fs, l := option.NewSet(), &s.limits
	option.Value(fs, &l.Depth, option.ForLimit(tms.LimitDepth), option.AtLeast(1), "`N` levels of nesting (default 1000)")
	option.Value(fs, &l.ValueBytes, option.ForLimit(tms.LimitValueBytes), option.Size[int], "`SIZE` of one form or computed value (default 16MiB)")
	option.Value(fs, &l.Items, option.ForLimit(tms.LimitItems), option.AtLeast(1), "`N` items in a rule body (default 256)")
	option.Value(fs, &l.Branches, option.ForLimit(tms.LimitBranches), option.AtLeast(1), "`N` branches of or in a rule (default 4096)")
	option.Value(fs, &l.Steps, option.ForLimit(tms.LimitSteps), option.AtLeast(1), "`N` steps in a row that compute values (default 1000000)")
	option.Value(fs, &s.in.Expansion, option.ForLimit(tms.LimitExpansion), option.AtLeast(1), "gzip data or YAML may expand `N` times (default 200)")
	markRemembered(fs) // these decide whether the files can be read at all
	option.Value(fs, &l.Beliefs, option.ForLimit(tms.LimitBeliefs), option.AtLeast(1), "`N` beliefs (default 200000000)")
	option.Value(fs, &l.Memory, option.ForLimit(tms.LimitMemory), option.Size[int64], "`SIZE` of the heap (default: from what the process may use)")
	return fs
}
