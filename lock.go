package tms

// The lock admits one writer or many readers. It differs from a sync.RWMutex in two
// ways: every wait ends with its context, and readers count themselves in a stripe
// of their processor's, so that they share no cache line that anyone writes.
//
// A writer takes the turn, raises a flag, and waits for the stripes to empty. A reader
// counts itself in and then reads the flag; if it is up, the reader counts itself out
// and queues for the turn. The queue is first in, first out, so nobody starves.

import (
	"context"
	"errors"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// ErrReadOpen says that a write gave up waiting for a call of [View.Read] to return.
var ErrReadOpen = errors.New("a call of Read has kept the engine from changing for longer than MaxReadWait; " +
	"its function must not write, and must ask only the view that it is given")

type lock struct {
	writing atomic.Bool
	stripes []stripe      // a power of two of them
	turn    chan struct{} // full while someone has the turn
	emptied chan struct{} // a stripe may have emptied
}

type stripe struct {
	readers atomic.Int32
	pins    atomic.Int32 // those of the readers that are running a caller's function
	spare   atomic.Pointer[reader]
	_       [128 - 16]byte // processors fetch cache lines in pairs
}

// A sync.Pool keeps an item for each processor, which is how a goroutine finds a
// stripe that is likely its own. Nothing but speed depends on the choice.
var (
	lastTicket atomic.Uint32
	tickets    = sync.Pool{New: func() any { return new(lastTicket.Add(1)) }}
)

func (l *lock) init() {
	l.stripes = make([]stripe, 1<<min(bits.Len(uint(4*runtime.GOMAXPROCS(0)-1)), 6))
	l.turn, l.emptied = make(chan struct{}, 1), make(chan struct{}, 1)
}

// takeTurn keeps writers out, and lets readers be.
func (l *lock) takeTurn(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
		return nil
	default:
	}
	select {
	case l.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return cancelled(ctx)
	}
}

func (l *lock) endTurn() { <-l.turn }

func (l *lock) enter(ctx context.Context) (*stripe, error) {
	ticket := tickets.Get().(*uint32)
	s := &l.stripes[*ticket&uint32(len(l.stripes)-1)]
	tickets.Put(ticket)
	if s.readers.Add(1); !l.writing.Load() {
		return s, nil
	}
	l.leave(s)
	if err := l.takeTurn(ctx); err != nil {
		return nil, err
	}
	s.readers.Add(1)
	l.endTurn()
	return s, nil
}

func (l *lock) leave(s *stripe) {
	if s.readers.Add(-1) == 0 && l.writing.Load() {
		select {
		case l.emptied <- struct{}{}:
		default:
		}
	}
}

// exclude keeps everyone else out until admit. It waits for a pinned reader no longer
// than patience, since that reader may be waiting for this very goroutine.
func (l *lock) exclude(ctx context.Context, patience time.Duration) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	l.writing.Store(true)
	for i := range l.stripes {
		if s := &l.stripes[i]; s.readers.Load() > 0 {
			if err := l.drain(ctx, s, patience); err != nil {
				l.admit()
				return err
			}
		}
	}
	return nil
}

func (l *lock) drain(ctx context.Context, s *stripe, patience time.Duration) error {
	timer := time.NewTicker(patience)
	defer timer.Stop()
	for s.readers.Load() > 0 {
		select {
		case <-l.emptied:
		case <-ctx.Done():
			return cancelled(ctx)
		case <-timer.C:
			if s.pins.Load() > 0 {
				return ErrReadOpen
			}
		}
	}
	return nil
}

func (l *lock) admit() {
	l.writing.Store(false)
	l.endTurn()
}
