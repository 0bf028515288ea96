package tms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// An Engine is a knowledge base. It holds nothing but memory, and needs no closing.
type Engine struct {
	// View reads the engine. Hand it to code that must not write.
	View
}

// base is the state that an engine and its views share.
type base struct {
	*config
	lock      lock
	engine    *settle.Engine
	ledger    *ledger.Ledger
	profiling atomic.Bool

	version uint64 // transactions committed
	txn     txn    // the one in progress
	feed    feed

	auditor  *audit.Auditor
	recalled *premise.Directory               // the last that the auditor was told of
	schemas  atomic.Pointer[conform.Snapshot] // as of the last commit, for tables that are read without the lock

	store *store // nil unless the engine is from Open
	lost  error  // why belief is not to be read until the store has rebuilt it
}

// New returns an empty engine. It fails only for options that make no sense.
func New(o Options) (*Engine, error) {
	c, err := newConfig(o)
	if err != nil {
		return nil, err
	}
	return c.newEngine(), nil
}

func (c *config) newEngine() *Engine {
	e := &Engine{View{base: &base{config: c, auditor: new(audit.Auditor), engine: settle.New(c.settle)}}}
	e.base.ledger = ledger.New(e.base.engine)
	if e.base.lock.init(); c.Profile != nil {
		e.StartProfile(*c.Profile)
	}
	return e
}

// Prepare builds the indexes, links and marks that are otherwise built by need, so
// that the next update pays for none of them. A service calls it after its first load.
func (e *Engine) Prepare(ctx context.Context) error {
	k := e.base
	if err := k.lock.exclude(ctx, k.MaxReadWait); err != nil {
		return err
	}
	defer k.lock.admit()
	if err := k.engine.Prepare(ctx); err != nil {
		return k.engineError(err)
	}
	return nil
}

// StartProfile starts a run of the profiler, in place of any that is on. Like the other calls
// on the profiler, it waits for a transaction and for no reader.
func (e *Engine) StartProfile(o profile.Options) {
	e.base.lock.Between(func() {
		e.base.engine.StartProfile(o)
		e.base.profiling.Store(true)
	})
}

// Profile reports the profiler's run so far, or returns nil if it is off.
func (e *Engine) Profile() (report *profile.Report) {
	e.base.lock.Between(func() { report = e.base.engine.Profile() })
	return report
}

// StopProfile ends the profiler's run and reports it, or returns nil if it is off.
func (e *Engine) StopProfile() (report *profile.Report) {
	e.base.lock.Between(func() {
		report = e.base.engine.StopProfile()
		e.base.profiling.Store(false)
	})
	return report
}

// Printing calls f, and charges its time to the profile's stage of printing.
func (e *Engine) Printing(f func() error) error {
	if k := e.base; k.profiling.Load() {
		k.lock.Between(func() { k.engine.Profiler().EnterStage(profile.Printing) })
		defer k.lock.Between(func() { k.engine.Profiler().Leave() })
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

	// MaxReadWait is how long a write waits for a call of [View.Read] to return, before
	// it gives up with [ErrReadOpen]. Zero means 5 seconds.
	MaxReadWait time.Duration

	// MaxChanges, if positive, bounds the cost of [Outcome.Changes]. Of a transaction with
	// more, it has the first of each predicate and pair of statuses, in equal shares of at
	// least one, and [Outcome.Omitted] counts the rest.
	MaxChanges int
}

// Limits bound what input may cost. A zero field takes its default.
type Limits struct {
	Depth      int   // levels of nesting; 1,000
	ValueBytes int   // the size of one form or computed value; 16 MiB
	Items      int   // in one branch of a body; 256
	Branches   int   // of the ors of one body, or of the inherited arguments of one predicate; 4,096
	Steps      int   // successive steps of one rule that compute new values; 1 million
	Beliefs    int   // and, apart from them, the answers of one query; 200 million
	Expansion  int   // how many times its size gzip data may expand; 200
	Memory     int64 // bytes on the heap of the whole process; no limit
}

// A Func is a function of the host program. It must be pure: its result depends on its
// arguments alone, it may be called from several goroutines at once, and it does not
// use the engine. It is called by need: with every input bound, after the body's other
// conditions hold, and once for each distinct input that the engine still remembers.
//
// An error or a panic makes a failed value. As a test, any result but nil and false holds.
type Func func(args ...Value) (Value, error)

// config is Options, checked and in the terms of the packages below. It never changes.
type config struct {
	Options
	check  rule.Options
	read   edn.Limits
	settle settle.Options

	functions nearmiss.Functions
}

func newConfig(o Options) (*config, error) {
	l := &o.Limits
	if min(o.Threads, l.Depth, l.ValueBytes, l.Items, l.Branches, l.Steps, l.Beliefs, l.Expansion) < 0 || l.Memory < 0 || o.MaxReadWait < 0 {
		return nil, errors.New("a limit or a number of threads is negative; give zero for its default")
	}
	o.Threads, o.MaxReadWait = cmp.Or(o.Threads, runtime.GOMAXPROCS(0)), cmp.Or(o.MaxReadWait, 5*time.Second)
	c := &config{
		Options: o,
		check:   rule.Options{MaxItems: l.Items, MaxBranches: l.Branches},
		read:    edn.Limits{Depth: l.Depth, ValueBytes: l.ValueBytes}.OrDefault(),
		settle: settle.Options{
			Threads:    o.Threads,
			Limits:     limit.Limits{Beliefs: l.Beliefs, Steps: l.Steps, Branches: l.Branches, Memory: l.Memory},
			ValueBytes: l.ValueBytes,
		},
	}
	if o.DefaultFacts {
		c.check.UnmarkedFacts = Default
	}
	if len(o.Funcs) == 0 {
		return c, nil
	}
	hosts := make(map[string]join.HostFunc, len(o.Funcs))
	for name, f := range o.Funcs {
		if f == nil || Symbol(name).check() != nil || rule.Reserved(name) || builtIn(name) {
			return nil, fmt.Errorf("%q cannot be a function; give a Func under a symbol that the language does not use", name)
		}
		hosts[name] = c.host(f)
	}
	c.functions = nearmiss.NewFunctions(maps.Keys(hosts))
	c.settle.Hosts, c.check.Hosts = hosts, func(name string) bool { return hosts[name] != nil }
	return c, nil
}

func builtIn(name string) bool {
	for f := value.Add; f <= value.Str; f++ {
		if f.String() == name {
			return true
		}
	}
	return false
}

func (c *config) host(f Func) join.HostFunc {
	return func(args []edn.Value) (edn.Value, error) {
		values := make([]Value, len(args))
		for i := range args {
			values[i] = fromEDN(&args[i])
		}
		result, err := f(values...)
		if err != nil {
			return edn.Value{}, err
		}
		return c.admit(result)
	}
}
