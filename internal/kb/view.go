package kb

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/rwlock"
)

// A View reads a base. With nothing but its Base, each use waits for the transaction in progress.
type View struct {
	*Base
	pin  *rwlock.Pin // nil unless someone holds the lock on the view's behalf
	lent bool        // once the pin is released, the base is someone else's
}

// Pin calls f with a view that no transaction changes until f returns. After that it is an ordinary one.
func (v View) Pin(ctx context.Context, f func(View) error) error {
	s, err := v.enter(ctx)
	if err != nil {
		return err
	}
	v.pin = v.lock.PinReader(s)
	defer v.pin.Release()
	return f(v)
}

// View reads the base from inside a transaction that has settled. It is for this goroutine, until the transaction ends.
func (t *Txn) View() View { return View{Base: t.base, pin: t.base.lock.PinWriter()} }

// Lend calls f with a [Txn.View] that any goroutine may use, and that expires when f returns.
func (t *Txn) Lend(f func(View) error) error {
	v := t.View()
	v.lent = true
	defer v.pin.Release() // waits for a goroutine that f has left in the middle of a question
	return f(v)
}

// enter counts the caller as a reader. Under a pin it never waits.
func (v View) enter(ctx context.Context) (rwlock.Stripe, error) {
	if ctx.Err() != nil {
		return 0, fault.Cancelled(ctx)
	}
	if v.pin != nil {
		if s, ok := v.pin.Enter(); ok {
			return s, nil
		}
		if v.lent {
			return 0, ErrViewExpired
		}
	}
	s, err := v.lock.Enter(ctx)
	if err != nil {
		return 0, fault.Cancelled(ctx)
	}
	if v.state.lost {
		defer v.lock.Leave(s)
		return 0, errLost
	}
	return s, nil
}

// A Reader is one goroutine's use of a base, under the read lock. No function of a user's
// may run meanwhile, and no result may point into the engine.
type Reader struct {
	query.Reader
	*State
	base   *Base
	stripe rwlock.Stripe
}

// A spare is a reader that is kept for the next user of a stripe.
type spare struct {
	atomic.Pointer[Reader]
	_ [rwlock.Padding - 8]byte
}

// Borrow returns a reader, which the caller must release.
func (v View) Borrow(ctx context.Context) (*Reader, error) {
	s, err := v.enter(ctx)
	if err != nil {
		return nil, err
	}
	r := v.spares[s].Swap(nil)
	if r == nil {
		r = &Reader{query.NewReader(v.state.Engine.Beliefs, &v.Checking, &v.Functions), &v.state, v.Base, s}
	}
	r.Begin(ctx)
	return r, nil
}

// Release ends the use of a reader.
func (r *Reader) Release() {
	k, s := r.base, r.stripe
	k.spares[s].Store(r)
	k.lock.Leave(s)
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
