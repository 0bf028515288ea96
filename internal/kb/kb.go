// Package kb makes one engine safe to share. A [Base] keeps the engine, its ledger of sources
// and its auditor behind a lock, and gives them only to a [Txn] or a [Reader].
//
// Any number of goroutines may use a base and its views. Transactions take turns and readers run
// together. A Txn, a Group and a Reader each belong to the goroutine that began it.
package kb

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A Config is the options of an engine, checked and with their defaults. It never changes.
type Config struct {
	Reading   edn.Limits
	Checking  rule.Options
	Settling  settle.Options
	Functions nearmiss.Functions
	Profile   *profile.Options

	Expansion   int
	MaxChanges  int
	MaxReadWait time.Duration
	ReloadFiles bool
}

// A Base is a knowledge base in memory.
type Base struct {
	*Config
	Observer Observer // may be nil; set it before the base is shared

	// Schemas is as of the last commit, for tables that are read without the lock.
	Schemas atomic.Pointer[conform.Snapshot]

	lock      rwlock.Lock
	spares    []spare // by stripe of the lock
	profiling atomic.Bool
	state     State
	txn       Txn // the one in progress
	replayer  premise.Reader
}

// State is what the lock guards.
type State struct {
	Engine  *settle.Engine
	Ledger  *ledger.Ledger
	Auditor *audit.Auditor
	Version uint64 // transactions committed

	recalled *premise.Directory // the last that the auditor was told of
	lost     bool               // belief is not to be read until the base is rebuilt
}

// An Observer follows the transactions of a base. It is called with the base locked.
type Observer interface {
	// Active reports whether it wants the next transaction.
	Active() bool
	// Observe reads a transaction that has settled. The function is called if that commits for good.
	Observe(*Txn) (publish func(), _ error)
	// Interrupt says that the state has changed by other means than a transaction.
	Interrupt()
}

// Errors that the API hands out as they are.
var (
	ErrReadOpen = errors.New("a call of Read has kept the engine from changing for longer than MaxReadWait; " +
		"its function must not write, and must ask only the view that it is given")
	ErrViewExpired = errors.New("the view was lent by Rules.With, which has returned")
)

// New returns an empty base.
func New(c *Config) *Base {
	e := settle.New(c.Settling)
	k := &Base{Config: c, state: State{Engine: e, Ledger: ledger.New(e), Auditor: new(audit.Auditor)}}
	k.lock.Init()
	k.spares = make([]spare, k.lock.Stripes())
	if c.Profile != nil {
		k.Between(func(e *settle.Engine) { e.StartProfile(*c.Profile) })
	}
	return k
}

func (k *Base) exclude(ctx context.Context) error {
	if ctx.Err() != nil {
		return fault.Cancelled(ctx)
	}
	switch err := k.lock.Exclude(ctx, k.MaxReadWait); {
	case err == nil:
		return nil
	case errors.Is(err, rwlock.ErrPinned):
		return ErrReadOpen
	}
	return fault.Cancelled(ctx)
}

// Alone calls f with the state, between transactions and with no reader. Its error is one of the engine's.
func (k *Base) Alone(ctx context.Context, f func(*State) error) error {
	if err := k.exclude(ctx); err != nil {
		return err
	}
	defer k.lock.Admit()
	return k.state.placed(f(&k.state))
}

// Between calls f between transactions, while readers go on. It is for work on the profiler.
func (k *Base) Between(f func(*settle.Engine)) {
	k.lock.Between(func() {
		f(k.state.Engine)
		k.profiling.Store(k.state.Engine.Profiler() != nil)
	})
}

// Profiling reports whether the profiler is on. It takes no lock.
func (k *Base) Profiling() bool { return k.profiling.Load() }

// Wanted reports whether anyone is waiting for the writer.
func (k *Base) Wanted() bool { return k.lock.Wanted() }

// Prepare builds what is otherwise built by need.
func (k *Base) Prepare(ctx context.Context) error {
	return k.Alone(ctx, func(s *State) error { return s.Engine.Prepare(ctx) })
}

// Become takes over the state of a base with the same config, which must not be used again.
// It calls then before any reader sees the new state.
func (k *Base) Become(ctx context.Context, fresh *Base, then func()) error {
	return k.Alone(ctx, func(s *State) error {
		*s = fresh.state
		k.Schemas.Store(fresh.Schemas.Load())
		k.profiling.Store(fresh.Profiling())
		clear(k.spares)
		if k.Observer != nil {
			k.Observer.Interrupt()
		}
		then()
		return nil
	})
}

func (s *State) position(p settle.Place) fault.Position {
	if p.Line == 0 {
		return fault.Position{}
	}
	return fault.At(s.Engine.SourceName(p.Source), p.Pos)
}

// placed returns an error of the engine, if any, as a refusal or a stop that names its sources.
func (s *State) placed(err error) error {
	if err == nil {
		return nil
	}
	var found fault.List
	if cycles, ok := errors.AsType[*settle.CycleError](err); ok {
		for _, f := range cycles.Faults {
			found.Add(s.position(f.Place), f.Message)
		}
	} else if misfits, ok := errors.AsType[*conform.Error](err); ok {
		for _, f := range misfits.Faults {
			found.Add(fault.At(s.Engine.SourceName(f.Source), f.Pos), f.Message)
		}
	} else if stop, ok := errors.AsType[*settle.StopError](err); ok {
		return &fault.StopError{Err: stop.Cause, Position: s.position(stop.Place), Rule: stop.Rule, Latest: stop.Latest}
	}
	return cmp.Or[error](found.Err(), &fault.StopError{Err: err})
}
