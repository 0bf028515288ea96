package tms

import (
	"context"
	"sync/atomic"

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
	profiling atomic.Bool

	version uint64 // transactions committed
	txn     txn    // the one in progress
	feed    feed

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
	e := &Engine{View{base: &base{config: c, engine: settle.New(c.settle)}}}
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

// StartProfile starts a run of the profiler, in place of any that is on.
func (e *Engine) StartProfile(o profile.Options) {
	e.base.between(func() {
		e.base.engine.StartProfile(o)
		e.base.profiling.Store(true)
	})
}

// Profile reports the profiler's run so far, or returns nil if it is off.
func (e *Engine) Profile() (report *profile.Report) {
	e.base.between(func() { report = e.base.engine.Profile() })
	return report
}

// StopProfile ends the profiler's run and reports it, or returns nil if it is off.
func (e *Engine) StopProfile() (report *profile.Report) {
	e.base.between(func() {
		report = e.base.engine.StopProfile()
		e.base.profiling.Store(false)
	})
	return report
}

// Printing calls f, and charges its time to the profile's stage of printing.
func (e *Engine) Printing(f func() error) error {
	if k := e.base; k.profiling.Load() {
		k.between(func() { k.engine.Profiler().EnterStage(profile.Printing) })
		defer k.between(func() { k.engine.Profiler().Leave() })
	}
	return f()
}

// between calls f between two transactions. Readers never touch the profiler, so they go on.
func (k *base) between(f func()) { k.lock.Between(f) }
