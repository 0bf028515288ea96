// Package kb makes one engine safe to share. A [Base] keeps the engine, its ledger of sources
// and its auditor as a [State], and gives them only to a [Txn] or a [Reader].
//
// Any number of goroutines may use a base and its views. Transactions take turns. Readers run together, and
// beside any transaction that is not brief: see head.go. A [Layer] holds a state still, and may have edits of
// its own. A Txn, a Group and a Reader each belong to the goroutine that began it.
package kb

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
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
	Retained    int64 // bytes
	Contexts    int64 // bytes
	Shared      bool
	ReloadFiles bool
}

// A Base is a knowledge base in memory.
type Base struct {
	*Config
	Observer Observer // may be nil; set it before the base is shared

	// Schemas is as of the last commit, for tables that are read without the lock.
	Schemas atomic.Pointer[conform.Snapshot]

	head     atomic.Pointer[State]
	pool     pool
	settled  contextCache
	met      atomic.Bool                 // a reader and a writer have come at once
	run      atomic.Pointer[profile.Run] // of the profiler, if that is on
	meetings meetings
	recent   recentProfile

	// For whoever has the turn.
	turn       rwlock.Turn
	txn        Txn
	prepared   bool
	flattening *State // the head that is being copied, if any
	rent       int    // what the layers of the head have cost its writes, in rows
	tally      Tally

	gaveWay atomic.Bool // the transaction that is being made in place is to be made again
	giveWay func() bool
}

// An Observer follows the transactions of a base. It is called by whoever has the turn.
type Observer interface {
	// Active reports whether it wants the next transaction.
	Active() bool
	// Settles reports whether it will call [Txn.InContext], which is not brief.
	Settles() bool
	// Prepare reads a transaction before its first edit, if it settles.
	Prepare(*Txn) error
	// Observe reads a transaction that has settled. The function is called if that commits for good.
	Observe(*Txn) (publish func(), _ error)
	// Interrupt says that the state has changed by other means than a transaction.
	Interrupt()
}

// Errors that the API hands out as they are.
var (
	ErrViewExpired = errors.New("the view is of a snapshot that has been closed, or was lent by Rules.With, which has returned")
	ErrRetained    = errors.New("the snapshots that are open keep as much of the past as Limits.Retained allows; close some")
)

// New returns an empty base.
func New(c *Config) *Base {
	k := &Base{Config: c, turn: rwlock.NewTurn()}
	k.giveWay = func() bool {
		if k.isShared() {
			k.gaveWay.Store(true)
		}
		return k.gaveWay.Load()
	}
	s := newState(settle.New(c.Settling))
	s.Auditor, k.pool.bottom = new(audit.Auditor), s
	k.setHead(s)
	if c.Profile != nil {
		k.Between(func(e *settle.Engine) { e.StartProfile(*c.Profile) })
	}
	return k
}

// isShared reports whether readers are to be expected during a write.
func (k *Base) isShared() bool { return k.Shared || k.met.Load() }

func (k *Base) takeTurn(ctx context.Context) error {
	if ctx.Err() != nil || k.turn.Take(ctx) != nil {
		return fault.Cancelled(ctx)
	}
	k.keepMeetings()
	return nil
}

// Alone calls f with the state of a base that nobody else has yet. Its error is one of the engine's.
func (k *Base) Alone(ctx context.Context, f func(*State) error) error {
	return k.InTurn(ctx, func(s *State) error { return s.placed(f(s)) })
}

// InTurn calls f with the head between transactions, while readers go on.
func (k *Base) InTurn(ctx context.Context, f func(*State) error) error {
	if err := k.takeTurn(ctx); err != nil {
		return err
	}
	defer k.turn.End()
	return f(k.head.Load())
}

// Between is [Base.InTurn] for work on the profiler.
func (k *Base) Between(f func(*settle.Engine)) {
	_ = k.InTurn(context.Background(), func(s *State) error { // which never ends
		f(s.Engine)
		k.run.Store(k.head.Load().Engine.Profiler().Run())
		return nil
	})
}

// Profiling reports whether the profiler is on. It does not wait.
func (k *Base) Profiling() bool { return k.run.Load() != nil }

// Usage returns what the layers of the base take. It does not wait for a transaction.
func (k *Base) Usage() Usage { return k.pool.usage() }

// MayRetain returns [ErrRetained] if the states that the head has left behind take too much to let another be held.
func (k *Base) MayRetain() error {
	if k.pool.overdrawn(k.Retained) {
		return ErrRetained
	}
	return nil
}

// Prepare builds what is otherwise built by need: in place, unless readers would notice.
func (k *Base) Prepare(ctx context.Context) error {
	return k.InTurn(ctx, func(*State) error {
		k.tidy()
		head, again := k.head.Load(), k.prepared
		k.prepared = true
		if head.under == nil && !k.met.Load() && head.close() {
			defer head.gate.Open()
			head.changed()
			return head.placed(head.Engine.Prepare(ctx))
		} else if k.flattening == nil && (!again || head.under != nil || !head.Engine.Prepared()) {
			k.flatten(false)
		}
		return nil
	})
}

// Become takes over the state of a base with the same config, which must not be used again.
// It calls then before any reader sees the new state.
func (k *Base) Become(ctx context.Context, fresh *Base, then func()) error {
	// A copy that it is making aside is to come to nothing.
	if err := fresh.InTurn(ctx, func(*State) error { fresh.flattening = nil; return nil }); err != nil {
		return err
	}
	return k.InTurn(ctx, func(was *State) error {
		was.Engine.StopProfile()
		k.Schemas.Store(fresh.Schemas.Load())
		k.run.Store(fresh.run.Load())
		if k.Observer != nil {
			k.Observer.Interrupt()
		}
		then()
		k.prepared, k.flattening = fresh.prepared, nil
		k.setHead(fresh.head.Load())
		return nil
	})
}
