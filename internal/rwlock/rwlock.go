// Package rwlock is a lock that admits one writer or many readers. It differs from a
// sync.RWMutex in three ways: every wait ends with its context; readers count themselves
// in a stripe of their processor's, so that they share no cache line that anyone writes;
// and whoever holds the lock can let other readers in under a [Pin].
//
// A writer takes the turn, raises a flag, and waits for the stripes to empty. A reader
// counts itself in and then reads the flag; if it is up, the reader counts itself out
// and queues for the turn. The queue is first in, first out, so nobody starves.
package rwlock

import (
	"context"
	"errors"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// ErrPinned says that a writer gave up waiting for a reader that holds a [Pin].
var ErrPinned = errors.New("a pinned reader has kept the lock")

// A Lock is ready after [Lock.Init]. A wait that its context ends returns the context's cause.
type Lock struct {
	writing atomic.Bool
	queued  atomic.Int32  // for the turn
	stripes []counts      // a power of two of them
	turn    chan struct{} // full while someone has the turn
	emptied chan struct{} // a stripe may have emptied
}

// A Stripe is where a reader is counted. It is below [Lock.Stripes], so a caller can keep
// scratch space for each.
type Stripe uint32

// Padding is the size that keeps two stripes' data apart. Processors fetch cache lines in pairs.
const Padding = 128

type counts struct {
	readers atomic.Int32
	pins    atomic.Int32 // those of the readers that hold a pin
	_       [Padding - 8]byte
}

// A sync.Pool keeps an item for each processor, which is how a goroutine finds a
// stripe that is likely its own. Nothing but speed depends on the choice.
var (
	lastTicket atomic.Uint32
	tickets    = sync.Pool{New: func() any { return new(lastTicket.Add(1)) }}
)

// Init makes the lock ready, and free.
func (l *Lock) Init() {
	l.stripes = make([]counts, 1<<min(bits.Len(uint(4*runtime.GOMAXPROCS(0)-1)), 6))
	l.turn, l.emptied = make(chan struct{}, 1), make(chan struct{}, 1)
}

// Stripes returns how many there are.
func (l *Lock) Stripes() int { return len(l.stripes) }

// Between calls f while it keeps writers out, and lets readers be.
func (l *Lock) Between(f func()) {
	_ = l.takeTurn(context.Background()) // which never ends
	defer l.endTurn()
	f()
}

func (l *Lock) takeTurn(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
		return nil
	default:
	}
	l.queued.Add(1)
	defer l.queued.Add(-1)
	select {
	case l.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Wanted reports whether anyone is waiting for the writer.
func (l *Lock) Wanted() bool { return l.queued.Load() > 0 }

func (l *Lock) endTurn() { <-l.turn }

// Enter counts the caller as a reader, until [Lock.Leave].
func (l *Lock) Enter(ctx context.Context) (Stripe, error) {
	ticket := tickets.Get().(*uint32)
	s := Stripe(*ticket & uint32(len(l.stripes)-1))
	tickets.Put(ticket)
	l.stripes[s].readers.Add(1)
	if !l.writing.Load() {
		return s, nil
	}
	l.Leave(s)
	if err := l.takeTurn(ctx); err != nil {
		return 0, err
	}
	l.stripes[s].readers.Add(1)
	l.endTurn()
	return s, nil
}

// Leave counts a reader out.
func (l *Lock) Leave(s Stripe) {
	if l.stripes[s].readers.Add(-1) == 0 && l.writing.Load() {
		select {
		case l.emptied <- struct{}{}:
		default:
		}
	}
}

// Exclude keeps everyone else out until [Lock.Admit]. It waits for a pinned reader no longer
// than patience, since that reader may be waiting for this very goroutine.
func (l *Lock) Exclude(ctx context.Context, patience time.Duration) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	l.writing.Store(true)
	for i := range l.stripes {
		if c := &l.stripes[i]; c.readers.Load() > 0 {
			if err := l.drain(ctx, c, patience); err != nil {
				l.Admit()
				return err
			}
		}
	}
	return nil
}

func (l *Lock) drain(ctx context.Context, c *counts, patience time.Duration) error {
	timer := time.NewTicker(patience)
	defer timer.Stop()
	for c.readers.Load() > 0 {
		select {
		case <-l.emptied:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-timer.C:
			if c.pins.Load() > 0 {
				return ErrPinned
			}
		}
	}
	return nil
}

// Admit ends an [Lock.Exclude].
func (l *Lock) Admit() {
	l.writing.Store(false)
	l.endTurn()
}

// A Pin is a hold on the lock that any goroutine can read under, until it is released.
type Pin struct {
	lock     *Lock
	stripe   Stripe
	byWriter bool
	released atomic.Bool
}

// PinReader turns the reader that has entered at s into a pin, which leaves when it is released.
func (l *Lock) PinReader(s Stripe) *Pin {
	l.stripes[s].pins.Add(1)
	return &Pin{lock: l, stripe: s}
}

// PinWriter returns a pin on the hold of the writer, who must change nothing while it is read under.
func (l *Lock) PinWriter() *Pin { return &Pin{lock: l, byWriter: true} }

// Enter is [Lock.Enter] that never waits, since no writer can have passed the pin's stripe.
// It reports false once the pin is released.
func (p *Pin) Enter() (Stripe, bool) {
	p.lock.stripes[p.stripe].readers.Add(1)
	if p.released.Load() {
		p.lock.Leave(p.stripe)
		return 0, false
	}
	return p.stripe, true
}

// Release ends the pin. A writer's waits for the readers that are still under it.
func (p *Pin) Release() {
	c := &p.lock.stripes[p.stripe]
	p.released.Store(true)
	if !p.byWriter {
		c.pins.Add(-1)
		p.lock.Leave(p.stripe)
		return
	}
	for c.readers.Load() > 0 {
		<-p.lock.emptied
	}
}
