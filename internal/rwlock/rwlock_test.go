package rwlock

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"
)

func newLock() *Lock {
	l := new(Lock)
	l.Init()
	return l
}

func TestReadersNeverSeeHalfAWrite(t *testing.T) {
	l := newLock()
	var a, b int
	var all sync.WaitGroup
	for i := range 6 {
		all.Go(func() {
			for range 2000 {
				if i < 2 && l.Exclude(t.Context(), time.Hour) == nil {
					a++
					b++
					l.Admit()
				} else if s, err := l.Enter(t.Context()); err == nil {
					if a != b {
						t.Errorf("read %d and %d", a, b)
					}
					l.Leave(s)
				}
			}
		})
	}
	if all.Wait(); a != 4000 {
		t.Errorf("%d writes, want 4000", a)
	}
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	l, cause := newLock(), errors.New("enough")
	ended, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	s, _ := l.Enter(t.Context())
	if err := l.Exclude(ended, time.Hour); !errors.Is(err, cause) {
		t.Fatalf("a writer behind a reader got %v", err)
	}
	l.Leave(s)
	if err := l.Exclude(t.Context(), time.Hour); err != nil {
		t.Fatal(err)
	}
	if _, err := l.Enter(ended); !errors.Is(err, cause) {
		t.Fatalf("a reader behind a writer got %v", err)
	}
}

func TestAPinOutlastsAWritersPatience(t *testing.T) {
	l := newLock()
	s, _ := l.Enter(t.Context())
	p := l.PinReader(s)
	if err := l.Exclude(t.Context(), time.Millisecond); !errors.Is(err, ErrPinned) {
		t.Fatalf("a writer behind a pin got %v", err)
	}
	p.Release()
	if _, ok := p.Enter(); ok {
		t.Error("entered under a released pin")
	}
	if err := l.Exclude(t.Context(), time.Millisecond); err != nil {
		t.Fatal(err)
	}
}

func TestAWritersPinWaitsForItsReaders(t *testing.T) {
	l := newLock()
	if err := l.Exclude(t.Context(), time.Hour); err != nil {
		t.Fatal(err)
	}
	p, done := l.PinWriter(), false
	s, ok := p.Enter()
	if !ok {
		t.Fatal("kept out under the writer's pin")
	}
	go func() {
		done = true
		l.Leave(s)
	}()
	if p.Release(); !done {
		t.Error("released with a reader still in")
	}
}
