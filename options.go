package tms

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// Options configure an [Engine]. The zero value works.
type Options struct {
	// DefaultFacts reads a fact with no set/ wrapper as a default, and not as monotonic.
	DefaultFacts bool

	// Threads bounds the goroutines that work on one load. Zero means GOMAXPROCS.
	// No result depends on it.
	Threads int

	Limits Limits

	// Funcs are functions that rules and queries may call by name, in an expression
	// of evaluate or as a test.
	Funcs map[string]Func

	// Profile, unless nil, starts the profiler with the engine.
	Profile *profile.Options

	// MaxReadWait is how long a write waits for a call of [View.Read] to return, before
	// it gives up with [ErrReadOpen]. Zero means 5 seconds.
	MaxReadWait time.Duration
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
			Limits:     chain.Limits{Beliefs: l.Beliefs, Steps: l.Steps, Branches: l.Branches, Memory: l.Memory},
			ValueBytes: l.ValueBytes,
		},
	}
	if o.DefaultFacts {
		c.check.UnmarkedFacts = Default
	}
	if len(o.Funcs) == 0 {
		return c, nil
	}
	hosts := make(map[string]chain.HostFunc, len(o.Funcs))
	for name, f := range o.Funcs {
		if f == nil || Symbol(name).check() != nil || rule.Reserved(name) || builtIn(name) {
			return nil, fmt.Errorf("%q cannot be a function; give a Func under a symbol that the language does not use", name)
		}
		hosts[name] = c.host(f)
	}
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

func (c *config) host(f Func) chain.HostFunc {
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
