package kb

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/internal/tuning"
)

// A View reads a base. With nothing but its Base, each use reads the latest transaction that has committed.
type View struct {
	*Base
	Lens Lens // may be nil

	pin *Layer // unless nil, what it reads instead
}

// A Lens shows a view another state than the one that it has entered: a layer over that, from [Layer.Keep], or the state itself.
// Any number of goroutines may call it.
type Lens interface {
	// Cached returns the state for one that is being kept still, or nil. It does not wait.
	Cached(root *State) *State
	// Derive returns it when Cached has not. The view is of the root, and holds it.
	Derive(ctx context.Context, root *State, v View) (*State, error)
}

// An entry keeps a state still for one reader, by a pin or else by the gate of the root.
type entry struct {
	root, state *State
	pin         *Layer
	stripe      rwlock.Stripe
}

func (e *entry) leave() {
	if e.pin != nil {
		e.pin.leave()
	} else {
		e.root.gate.Leave(e.stripe)
	}
}

// enter waits only for a write that is being made in place.
func (v View) enter(ctx context.Context) (e entry, err error) {
	switch {
	case ctx.Err() != nil:
		return e, fault.Cancelled(ctx)
	case v.pin != nil && v.pin.enter():
		e = entry{root: v.pin.root, state: v.pin.state, pin: v.pin}
	case v.pin != nil && v.pin.Then == nil:
		return e, ErrViewExpired
	case v.pin != nil:
		then := *v.pin.Then
		then.Lens = cmp.Or(v.Lens, then.Lens)
		return then.enter(ctx)
	default:
		if e.root, e.stripe, err = v.enterHead(ctx); err != nil {
			return e, err
		}
		e.state = e.root
	}
	if v.Lens != nil {
		return v.refract(ctx, e)
	}
	return e, nil
}

func (k *Base) enterHead(ctx context.Context) (*State, rwlock.Stripe, error) {
	for {
		s := k.head.Load()
		stripe, ok := s.gate.TryEnter()
		if !ok {
			if !k.met.Load() {
				k.met.Store(true)
			}
			var err error
			if stripe, err = s.gate.Enter(ctx); err != nil {
				return nil, 0, fault.Cancelled(ctx)
			}
		}
		if k.head.Load() == s {
			return s, stripe, nil
		}
		s.gate.Leave(stripe)
	}
}

// refract moves an entry to the state that the view's lens gives for its root.
func (v View) refract(ctx context.Context, e entry) (_ entry, err error) {
	if e.state = v.Lens.Cached(e.root); e.state != nil {
		return e, nil
	}
	e.state = e.root
	l, derived := e.hold(v.Base), false
	defer func() {
		if !derived {
			l.Release()
		}
	}()
	e.pin = l
	e.state, err = v.Lens.Derive(ctx, e.root, l.View())
	derived = err == nil
	return e, err
}

// View reads the base from inside a transaction that has settled. It is for this goroutine, until the transaction ends.
func (t *Txn) View() View { return t.Layer().View() }

// A Reader is one goroutine's use of a state, which stays still meanwhile. No result may point into the engine.
type Reader struct {
	query.Reader
	*State

	entry      entry
	home       *atomic.Pointer[Reader] // where it is kept for the next user
	briefUntil uint64                  // the work after which it holds the head, so that no writer waits for it
	holding    bool
}

// A spare is a reader that is kept for the next user of a stripe.
type spare struct {
	atomic.Pointer[Reader]
	_ [rwlock.Padding - 8]byte
}

// Borrow returns a reader, which the caller must release.
func (v View) Borrow(ctx context.Context) (*Reader, error) {
	e, err := v.enter(ctx)
	if err != nil {
		return nil, err
	}
	s := e.state
	home := &s.idle[0]
	if e.pin == nil && s == e.root {
		home = &s.spares[e.stripe].Pointer
	} else if home.Load() == nil {
		home = &s.idle[1]
	}
	r := home.Swap(nil)
	if r == nil {
		r = &Reader{Reader: query.NewReader(s.Engine.Beliefs, &v.Checking, &v.Functions), State: s}
		r.Runner.Check = r.announce
	}
	r.entry, r.home, r.briefUntil = e, home, r.Runner.Work()+tuning.BriefRows
	r.Begin(ctx)
	return r, nil
}

// announce has a reader that has stopped being brief hold the head that it has entered.
func (r *Reader) announce() error {
	if !r.holding && r.entry.pin == nil && r.Runner.Work() > r.briefUntil {
		r.holding = true
		r.entry.root.holds.Add(1)
	}
	return nil
}

// Release ends the use of a reader.
func (r *Reader) Release() {
	e := r.entry
	if r.holding {
		e.root.holds.Add(-1)
	}
	r.entry, r.holding = entry{}, false
	if r.home != &r.idle[1] || !r.idle[0].CompareAndSwap(nil, r) {
		r.home.Store(r)
	}
	e.leave()
}

// Ask puts a question to a reader. If a limit or the context has cut the work short, there is no answer.
func Ask[T any](ctx context.Context, v View, question func(*Reader) (T, error)) (none T, _ error) {
	r, err := v.Borrow(ctx)
	if err != nil {
		return none, err
	}
	defer r.Release()
	answer, err := question(r)
	if err = cmp.Or(r.Err(), err); err != nil {
		return none, err
	}
	return answer, nil
}
