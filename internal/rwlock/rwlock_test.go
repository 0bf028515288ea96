package rwlock

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func never() bool { return false }

func TestAClosedGateHasNoReaderInside(t *testing.T) {
	g, turn := NewGate(), NewTurn()
	var a, b int // equal, but for while the gate is closed
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 2000 {
				s, err := g.Enter(t.Context())
				if err != nil || a != b {
					t.Errorf("read %d and %d, with error %v", a, b, err)
				}
				g.Leave(s)
			}
		})
		all.Go(func() {
			for range 500 {
				if err := turn.Take(t.Context()); err != nil {
					t.Error(err)
				}
				if g.Close(time.Second, never) {
					a, b = a+1, b+1
					g.Open()
				}
				turn.End()
			}
		})
	}
	if all.Wait(); a == 0 || !g.Empty() {
		t.Errorf("%d writes, and empty is %t", a, g.Empty())
	}
}

func TestAWriterGivesUpOnAReaderWhoStays(t *testing.T) {
	g := NewGate()
	s, _ := g.TryEnter()
	if g.Close(time.Millisecond, never) || g.Close(time.Hour, func() bool { return true }) {
		t.Fatal("the gate has closed on a reader")
	}
	if other, ok := g.TryEnter(); !ok {
		t.Error("the gate was left closed")
	} else {
		g.Leave(other)
	}
	if g.Leave(s); !g.Close(0, never) {
		t.Error("an empty gate does not close")
	}
}

func TestThoseWhoWaitAreLetInBeforeTheNextWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate()
		g.Close(0, never)
		ctx, cancel := context.WithCancel(t.Context())
		stripes := make(chan Stripe)
		go func() {
			if _, err := g.Enter(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled wait gives %v", err)
			}
		}()
		go func() {
			s, _ := g.Enter(t.Context())
			stripes <- s
		}()
		synctest.Wait()
		cancel()
		synctest.Wait()
		if g.Open(); g.Close(0, never) {
			t.Fatal("a second writer has passed a reader")
		}
		if g.Leave(<-stripes); !g.Empty() {
			t.Error("the cancelled reader is still counted")
		}
	})
}

func TestAWaitForTheTurnEndsWithItsContext(t *testing.T) {
	turn := NewTurn()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if !turn.TryTake() || turn.TryTake() || !errors.Is(turn.Take(ctx), context.Canceled) {
		t.Error("two have the turn")
	}
}
