package tms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"time"

	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/feed"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// An Engine is a knowledge base. It holds nothing but memory, and needs no closing.
type Engine struct {
	// View reads the engine. Hand it to code that must not write.
	View

	timeline durable.Timeline // nil unless it is from a database
}

// New returns an empty engine. It fails only for options that make no sense.
func New(o Options) (*Engine, error) {
	c, err := o.config()
	if err != nil {
		return nil, err
	}
	return newEngine(c), nil
}

func newEngine(c *kb.Config) *Engine {
	k, f := kb.New(c), &feed.Feed[Change]{Copier: copyChange, Restate: restate}
	k.Observer = f
	return &Engine{View: View{base: kb.View{Base: k}, feed: f}}
}

// Prepare builds the indexes, links and marks that are otherwise built by need, so
// that the next update pays for none of them. A service calls it after its first load.
func (e *Engine) Prepare(ctx context.Context) error { return public(e.base.Prepare(ctx)) }

// StartProfile starts a run of the profiler, in place of any that is on. Like the other calls
// on the profiler, it waits for a transaction and for no reader.
func (e *Engine) StartProfile(o profile.Options) {
	e.base.Between(func(e *settle.Engine) { e.StartProfile(o) })
}

// Profile reports the profiler's run so far, or returns nil if it is off.
func (e *Engine) Profile() (report *profile.Report) {
	e.base.Between(func(e *settle.Engine) { report = e.Profile() })
	return report
}

// RecentProfile is [Engine.Profile] for a service, and waits for no transaction. During one, it returns the report that
// it last had made, or nil if there is none. Callers share the report, and must not change it.
func (e *Engine) RecentProfile() *profile.Report { return e.base.RecentProfile() }

// StopProfile ends the profiler's run and reports it, or returns nil if it is off.
func (e *Engine) StopProfile() (report *profile.Report) {
	e.base.Between(func(e *settle.Engine) { report = e.StopProfile() })
	return report
}

// Printing calls f, and charges its time to the profile's stage of printing.
func (e *Engine) Printing(f func() error) error {
	if e.base.Profiling() {
		e.base.Between(func(e *settle.Engine) { e.Profiler().EnterStage(profile.Printing) })
		defer e.base.Between(func(e *settle.Engine) { e.Profiler().Leave() })
	}
	return f()
}

// Options configure an [Engine]. The zero value works.
type Options struct {
	// DefaultFacts reads a fact with no set/ wrapper as a default, and not as monotonic.
	DefaultFacts bool

	// ReloadFiles makes a [File] replace its last load, as it always does in an engine from [Open]; see [Input.As].
	ReloadFiles bool

	// Threads bounds the goroutines that work on one transaction. Zero means GOMAXPROCS.
	// No result depends on it.
	Threads int

	Limits Limits

	// Funcs are functions that rules and queries may call by name, in an expression
	// of evaluate or as a test. A literal that is spelt nearly like one of them is refused,
	// unless its predicate has a fact, a rule or a schema.
	Funcs map[string]Func

	// Profile, unless nil, starts the profiler with the engine.
	Profile *profile.Options

	// Shared says that other goroutines will read while the engine is written. An engine learns that by itself
	// when it first happens, but that one reader may have to wait for the write to end, or to roll back.
	Shared bool

	// MaxReadWait has no effect.
	//
	// Deprecated: no write waits for [View.Read].
	MaxReadWait time.Duration

	// MaxChanges, if positive, bounds the cost of [Outcome.Changes]. Of a transaction with
	// more, it has the first of each predicate and pair of statuses, in equal shares of at
	// least one, and [Outcome.Omitted] counts the rest.
	MaxChanges int
}

// Limits bound what input may cost. A zero field takes its default.
type Limits struct {
	Depth      int   // levels of nesting; 1,000
	ValueBytes int   // the size of one form, computed value, or scalar of a document; 16 MiB
	Items      int   // in one branch of a body; 256
	Branches   int   // of the ors of one body, or of the inherited arguments of one predicate; 4,096
	Steps      int   // successive steps of one rule that compute new values; 1 million
	Beliefs    int   // and, apart from them, the answers of one query; 200 million
	Expansion  int   // how many times its size gzip data or YAML may expand; 200
	Memory     int64 // bytes on the heap of the whole process; no limit
	Retained   int64 // bytes of earlier states that snapshots keep, past which no more are taken; twice the engine, and 256 MiB
	Contexts   int64 // bytes of settled contexts, past which the least recently used are dropped; 512 MiB, or a quarter of Memory if less
}

// A Func is a function of the host program. It must be pure: its result depends on its
// arguments alone, it may be called from several goroutines at once, and it does not
// use the engine. It is called by need: with every input bound, after the body's other
// conditions hold, and once for each distinct input that the engine still remembers.
//
// An error or a panic makes a failed value. As a test, any result but nil and false holds.
type Func func(args ...Value) (Value, error)

// config checks the options, and returns them in the terms of the packages below.
func (o Options) config() (*kb.Config, error) {
	l := &o.Limits
	if min(o.Threads, l.Depth, l.ValueBytes, l.Items, l.Branches, l.Steps, l.Beliefs, l.Expansion) < 0 || l.Memory < 0 || l.Retained < 0 || l.Contexts < 0 {
		return nil, errors.New("a limit or a number of threads is negative; give zero for its default")
	}
	c := &kb.Config{
		Reading:  edn.Limits{Depth: l.Depth, ValueBytes: l.ValueBytes}.OrDefault(),
		Checking: rule.Options{MaxItems: l.Items, MaxBranches: l.Branches},
		Settling: settle.Options{
			Threads: cmp.Or(o.Threads, runtime.GOMAXPROCS(0)),
			Limits:  limit.Limits{Beliefs: l.Beliefs, Steps: l.Steps, Branches: l.Branches, Memory: l.Memory},
			Values:  edn.Limits{Depth: l.Depth, ValueBytes: l.ValueBytes},
		},
		Profile: o.Profile, Expansion: l.Expansion, MaxChanges: o.MaxChanges, ReloadFiles: o.ReloadFiles,
		Shared: o.Shared, Retained: l.Retained, Contexts: l.Contexts,
	}
	if o.DefaultFacts {
		c.Checking.UnmarkedFacts = Default
	}
	if len(o.Funcs) == 0 {
		return c, nil
	}
	hosts := make(map[string]join.HostFunc, len(o.Funcs))
	for name, f := range o.Funcs {
		if f == nil || Symbol(name).check() != nil || rule.Reserved(name) {
			return nil, fmt.Errorf("%q cannot be a function; give a Func under a symbol that the language does not use", name)
		}
		hosts[name] = f.host(c.Reading)
	}
	c.Functions = nearmiss.NewFunctions(maps.Keys(hosts))
	c.Settling.Hosts, c.Checking.Hosts = hosts, func(name string) bool { return hosts[name] != nil }
	return c, nil
}

func (f Func) host(limits edn.Limits) join.HostFunc {
	return func(args []edn.Value) (edn.Value, error) {
		result, err := f(valuesOf(args)...)
		if err != nil {
			return edn.Value{}, err
		}
		return result.admit(limits)
	}
}

// Rules are premises that have been read and checked once, with the options of the
// engines that are to start from them. They never change, and goroutines may share them.
type Rules struct {
	config   *kb.Config
	parts    []kb.Part
	warnings []fault.Warning
	schemas  *conform.Snapshot
	settled  View // of an engine that holds just the rules
}

// Compile reads inputs as one transaction of rules, nogoods, declarations and facts.
// It settles them once, so it makes every refusal that [Engine.Load] would.
func Compile(ctx context.Context, o Options, inputs ...Input) (*Rules, error) {
	c, err := o.config()
	if err != nil {
		return nil, err
	}
	e := newEngine(c)
	k := e.base.Base
	parts, out, err := load.Compile(ctx, k, convert(inputs, Input.internal))
	if err != nil {
		return nil, public(err)
	}
	return &Rules{config: c, parts: parts, warnings: out.Warnings, schemas: k.Schemas.Load(), settled: e.View}, nil
}

// Warnings returns those of the inputs, and of settling them.
func (r *Rules) Warnings() []Warning { return convert(r.warnings, warningOf) }

// New returns an engine whose first transaction is the rules and then the edits.
func (r *Rules) New(ctx context.Context, edits ...Edit) (*Engine, error) {
	e := newEngine(r.config)
	e.base.Schemas.Store(r.schemas)
	if _, err := e.transact(ctx, kb.Plan{Begun: func(t *kb.Txn) error { return t.ApplyParts(r.parts) }}, edits); err != nil {
		return nil, err
	}
	return e, nil
}

// With calls f with a view of the rules and the edits, and nothing else, and returns its error.
// It is [View.With] on an engine that holds just the rules, so it costs what the edits change, and
// any number of goroutines may call it at once. The view expires when f returns.
func (r *Rules) With(ctx context.Context, f func(View) error, edits ...Edit) error {
	s, err := r.settled.with(ctx, kb.Plan{}, edits)
	if err != nil {
		return err
	}
	defer s.Close()
	return f(s.View)
}

// NewQuery is [View.NewQuery] for the engines that the rules make.
func (r *Rules) NewQuery(body string, params ...string) (*Query, error) {
	form, err := parseBound(r.config.Reading, body, nil)
	return queryFrom(r.config, params, form, err)
}
