package tms

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A View reads an engine and cannot change it. Each call sees the latest transaction
// that has committed, and waits for one that is in progress. Get one from [Engine.View].
type View struct {
	base *base
	pin  *rwlock.Pin // nil unless someone holds the lock on the view's behalf
	lent bool        // once the pin is released, the engine is someone else's
}

// ErrReadOpen says that a write gave up waiting for a call of [View.Read] to return.
var ErrReadOpen = errors.New("a call of Read has kept the engine from changing for longer than MaxReadWait; " +
	"its function must not write, and must ask only the view that it is given")

// lock is an engine's lock, with this package's errors and a spare reader for each stripe.
type lock struct {
	rwlock.Lock
	stripes []stripe
}

type stripe struct {
	spare atomic.Pointer[reader]
	_     [rwlock.Padding - 8]byte
}

func (l *lock) init() {
	l.Init()
	l.stripes = make([]stripe, l.Stripes())
}

func (l *lock) exclude(ctx context.Context, patience time.Duration) error {
	switch err := l.Exclude(ctx, patience); {
	case err == nil:
		return nil
	case errors.Is(err, rwlock.ErrPinned):
		return ErrReadOpen
	}
	return cancelled(ctx)
}

func (l *lock) admit() { l.Admit() }

// Read calls f with a view that no transaction changes until f returns, so that several
// questions get answers from one state. After that the view is an ordinary one.
//
// Writers wait meanwhile. So f must not write to the engine, nor ask any other view of
// it; a write that is kept waiting for [Options.MaxReadWait] fails with [ErrReadOpen].
func (v View) Read(ctx context.Context, f func(View) error) error {
	s, err := v.enter(ctx)
	if err != nil {
		return err
	}
	pin := v.base.lock.PinReader(s)
	defer pin.Release()
	return f(View{v.base, pin, v.lent})
}

// enter counts the caller as a reader. Under a pin it never waits.
func (v View) enter(ctx context.Context) (rwlock.Stripe, error) {
	if ctx.Err() != nil {
		return 0, cancelled(ctx)
	}
	if v.pin != nil {
		if s, ok := v.pin.Enter(); ok {
			return s, nil
		}
		if v.lent {
			return 0, ErrViewExpired
		}
	}
	s, err := v.base.lock.Enter(ctx)
	if err != nil {
		return 0, cancelled(ctx)
	}
	if v.base.lost != nil {
		defer v.base.lock.Leave(s)
		return 0, v.base.lost
	}
	return s, nil
}

// A reader is one goroutine's use of an engine, under the read lock:
//
//	r, err := v.borrow(ctx)
//	defer r.release()
//	… r.engine, r.runner, r.node(sentence), r.sentence(node) …
//	return r.err()   // what the runner found is incomplete unless this is nil
//
// No function of the caller's may run meanwhile, and no result may point into the engine.
type reader struct {
	*base
	runner   *join.Runner
	stripe   rwlock.Stripe
	compiled map[*Query]*compiledQuery
}

func (v View) borrow(ctx context.Context) (*reader, error) {
	s, err := v.enter(ctx)
	if err != nil {
		return nil, err
	}
	r := v.base.lock.stripes[s].spare.Swap(nil)
	if r == nil {
		r = &reader{base: v.base, runner: v.base.engine.Program.NewReader(), stripe: s}
	}
	r.runner.Begin(ctx)
	return r, nil
}

func (r *reader) release() {
	k, s := r.base, r.stripe
	k.lock.stripes[s].spare.Store(r)
	k.lock.Leave(s)
}

// err returns what stopped the runner as a [*StopError], or nil.
func (r *reader) err() error {
	if err := r.runner.Err(); err != nil {
		return &StopError{Err: stopCause(err)}
	}
	return nil
}

func (r *reader) status(n jtms.Node) Status {
	if n == jtms.None {
		return Absent
	}
	return Status(r.engine.Status(r.runner, n))
}

// A Status is what the engine holds of a sentence, or of an answer. A greater one is surer.
type Status uint8

// The statuses. Contested and doubtful sentences are among the beliefs, but are not to be relied on.
const (
	Absent    = Status(settle.Absent)    // nothing tells or concludes it
	Defeated  = Status(settle.Defeated)  // something does, and stronger beliefs rule it out
	Contested = Status(settle.Contested) // it is a member of a conflict or a dilemma
	Doubtful  = Status(settle.Doubtful)  // a tie that is broken, or a failure that is mended, could make it fall
	Believed  = Status(settle.Firm)
)

// String returns the status in lower case.
func (s Status) String() string {
	return [...]string{Absent: "absent", Defeated: "defeated", Contested: "contested", Doubtful: "doubtful", Believed: "believed"}[s]
}

// MarshalText returns the status in lower case.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Holds reports whether s is [Believed]. It allocates nothing for up to eight arguments.
// To bound the wait for a transaction in progress, use [View.Status].
func (v View) Holds(s Sentence) bool {
	status, _, err := v.Status(context.Background(), s)
	return err == nil && status == Believed
}

// Status returns the status of s, and its class if it is among the beliefs.
func (v View) Status(ctx context.Context, s Sentence) (Status, Class, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return Absent, jtms.Out, err
	}
	defer r.release()
	n := r.node(s)
	status := r.status(n)
	if status < Contested {
		return status, jtms.Out, r.err()
	}
	return status, r.engine.Program.Store.Net.Class(n), nil
}

// ParseSentence returns the sentence that text spells, under the engine's limits. Unlike
// the function of that name it takes $1 for a plain symbol, so it suits a user's text.
func (v View) ParseSentence(text string) (Sentence, error) {
	return v.base.sentenceFrom(parseOne(text, v.base.read))
}

// Version returns the number of transactions that have committed.
func (v View) Version(ctx context.Context) (uint64, error) {
	s, err := v.enter(ctx)
	if err != nil {
		return 0, err
	}
	defer v.base.lock.Leave(s)
	return v.base.version, nil
}
