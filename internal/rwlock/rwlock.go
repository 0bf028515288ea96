// Package rwlock has the two halves of a lock that admits one writer or many readers, and in which
// neither waits long for the other. Writers take a [Turn]. To change what readers read, the writer closes
// its [Gate], and gives up if they do not soon leave. Every wait ends with its context, and returns the context's cause.
package rwlock

import (
	"context"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Turn is a mutex whose queue is first in, first out. Make one with [NewTurn].
type Turn chan struct{}

// NewTurn returns a turn that nobody has.
func NewTurn() Turn { return make(Turn, 1) }

// Take waits for the turn.
func (t Turn) Take(ctx context.Context) error {
	if t.TryTake() {
		return nil
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// TryTake takes the turn if nobody has it.
func (t Turn) TryTake() bool {
	select {
	case t <- struct{}{}:
		return true
	default:
		return false
	}
}

// End gives the turn up.
func (t Turn) End() { <-t }

// A Gate counts readers, each in a stripe of its processor's, so that they share no cache line that anyone writes.
//
// A reader counts itself in and then reads a flag. A writer raises the flag and then reads the counts.
// A reader that finds the flag up waits, and is counted in by the writer as it opens the gate, so none starves.
type Gate struct {
	closed  atomic.Bool
	wanted  atomic.Bool // there may be a queue
	stripes []count     // a power of two of them

	mu    sync.Mutex
	queue *queue
}

type queue struct {
	readers  int32
	admitted chan struct{} // closed once they are counted in the first stripe
}

// A Stripe is where a reader is counted. It is below [Gate.Stripes], so a caller can keep scratch space for each.
type Stripe uint32

// Padding is the size that keeps two stripes' data apart. Processors fetch cache lines in pairs.
const Padding = 128

type count struct {
	atomic.Int32
	_ [Padding - 4]byte
}

// A sync.Pool keeps an item for each processor, which is how a goroutine finds a
// stripe that is likely its own. Nothing but speed depends on the choice.
var (
	lastTicket atomic.Uint32
	tickets    = sync.Pool{New: func() any { return new(lastTicket.Add(1)) }}
)

// NewGate returns a gate that is open.
func NewGate() *Gate {
	return &Gate{stripes: make([]count, 1<<min(bits.Len(uint(4*runtime.GOMAXPROCS(0)-1)), 6))}
}

// Stripes returns how many there are.
func (g *Gate) Stripes() int { return len(g.stripes) }

// TryEnter counts the caller as a reader until [Gate.Leave], unless the gate is closed.
func (g *Gate) TryEnter() (Stripe, bool) {
	ticket := tickets.Get().(*uint32)
	s := Stripe(*ticket & uint32(len(g.stripes)-1))
	tickets.Put(ticket)
	if g.stripes[s].Add(1); g.closed.Load() {
		g.Leave(s)
		return 0, false
	}
	return s, true
}

// Enter is [Gate.TryEnter] that waits for the gate to open.
func (g *Gate) Enter(ctx context.Context) (Stripe, error) {
	const spins = 1 << 13 // about as long as a small write, and as going to sleep
	for i := 0; i < spins && g.closed.Load(); i++ {
	}
	g.mu.Lock()
	g.wanted.Store(true)
	if s, ok := g.TryEnter(); ok {
		g.mu.Unlock()
		return s, nil
	}
	if g.queue == nil {
		g.queue = &queue{admitted: make(chan struct{})}
	}
	q := g.queue
	q.readers++
	g.mu.Unlock()
	select {
	case <-q.admitted:
		return 0, nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if q.readers--; q != g.queue {
		g.Leave(0)
	}
	return 0, context.Cause(ctx)
}

// Leave counts a reader out.
func (g *Gate) Leave(s Stripe) { g.stripes[s].Add(-1) }

// Empty reports whether no reader is inside.
func (g *Gate) Empty() bool {
	for i := range g.stripes {
		if g.stripes[i].Load() > 0 {
			return false
		}
	}
	return true
}

// Close keeps readers out until [Gate.Open], if those inside leave within some time, and reports whether
// they did. It stops waiting for them once hopeless returns true. It is for whoever has the turn.
func (g *Gate) Close(patience time.Duration, hopeless func() bool) bool {
	if g.closed.Store(true); g.Empty() {
		return true
	}
	// The count of tries is for a clock that stands still, as in a test.
	for start, tries := time.Now(), 0; time.Since(start) < patience && tries < 1<<12 && !hopeless(); tries++ {
		if runtime.Gosched(); g.Empty() {
			return true
		}
	}
	g.Open()
	return false
}

// Open lets readers in, and first those that wait.
func (g *Gate) Open() {
	if g.closed.Store(false); !g.wanted.Load() {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if q := g.queue; q != nil {
		g.stripes[0].Add(q.readers)
		close(q.admitted)
	}
	g.queue = nil
	g.wanted.Store(false)
}
