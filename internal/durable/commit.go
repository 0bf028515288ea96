package durable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/tuning"
)

// Small writes share commits. Whoever gets the turn takes along all that are waiting, as one
// [kb.Group]. The base stays locked until the one commit returns, so no reader or subscriber
// learns of a write that is not durable.
//
// A large write goes alone, and so does one that depends on what is stored, as a reload does.
// It is stored first, while readers go on, and committed between the engine's settle and the
// engine's commit, so that it needs no record to undo it by.
//
// If the database stalls in a commit while a reader is waiting, the writes are taken out of the
// base again as if they had failed, and the lock is given up. Should the commit then succeed, the
// base learns of it from the database, as it does of another process's.

// A write is a transaction on its way to the database.
type write struct {
	*kb.Write
	ctx  context.Context
	done chan struct{} // closed once the result is set
	out  kb.Outcome
	err  error
}

func (w *write) small() bool { return len(w.Change.Text) <= tuning.SmallWrite && w.Change.Plain() }

var (
	errAbandoned = errors.New("a write that shared the commit panicked")
	errStalled   = errors.New("the commit goes on without the engine's lock")
)

// Submit returns when a write is durable or has failed. Once it is part of a commit, it waits
// for the result whatever its context says. The functions of its plan may run on another goroutine.
func (s *Store) Submit(ctx context.Context, recorded *kb.Write) (kb.Outcome, error) {
	for i, line := range audit.Describe(recorded.Audited) { // the database keeps what each input showed
		in := &recorded.Change.Inputs[recorded.AuditedAt[i]]
		in.Evidence = cmp.Or(line, in.Evidence) // an export brings its own
	}
	w := &write{Write: recorded, ctx: ctx, done: make(chan struct{})}
	if w.small() {
		s.mu.Lock()
		s.waiting = append(s.waiting, w)
		s.mu.Unlock()
	}
	select {
	case <-w.done:
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		if s.leave(w) {
			s.lead(w)
		}
	case <-ctx.Done():
		if s.leave(w) {
			return kb.Outcome{}, fault.Cancelled(ctx)
		}
		<-w.done
	}
	return w.out, w.err
}

// Waiting returns how many writes are waiting to share a commit.
func (s *Store) Waiting() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting)
}

// leave takes w from the waiting, and reports whether nobody has taken it along.
func (s *Store) leave(w *write) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.waiting, w)
	if i >= 0 {
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
	return i >= 0 || !w.small()
}

// A commit is some writes that become durable together.
type commit struct {
	*Store
	writes   []*write
	writer   *journal.Writer
	settling time.Time  // when the base began on them
	flushed  chan error // the database's answer
}

// lead makes the commit that starts with a write, and gives each of its writes a result.
func (s *Store) lead(first *write) {
	c := commit{Store: s, writes: []*write{first}}
	err := error(&fault.StorageError{Err: errAbandoned})
	defer func() {
		for _, w := range c.writes {
			if err != nil {
				w.out, w.err = kb.Outcome{}, err
			}
			close(w.done)
		}
	}()
	result := c.run(first.ctx)
	if errors.Is(result, journal.ErrInDoubt) {
		result = s.inquire(c.writer.Last(), result)
	}
	err = failure(first.ctx, result)
}

func (c *commit) run(ctx context.Context) (err error) {
	if c.writer, err = c.Database.Journal.Write(ctx); err != nil {
		return err
	}
	defer c.writer.Close()
	if err := c.catchUp(ctx, c.writer.Snapshot); err != nil {
		return err
	}
	if err := c.writer.Begin(ctx); err != nil {
		return err
	}
	if c.writes[0].small() {
		err = c.base.Together(ctx, c.together)
	} else {
		err = c.alone(c.writes[0])
	}
	if errors.Is(err, errStalled) {
		return c.outlast()
	} else if err == nil {
		c.at = c.writer.Last()
	}
	return err
}

func (c *commit) alone(w *write) error {
	mark, err := c.writer.Append(&w.Change)
	if err != nil {
		return err
	}
	result, err := c.writer.Store(w.ctx)
	if err != nil {
		return err
	}
	c.noteStamp(mark)
	c.settling = time.Now()
	plan := w.Plan
	plan.Settled = func(t *kb.Txn) error {
		if w.Settled != nil {
			if err := w.Settled(t); err != nil {
				return err
			}
		}
		w.out = t.Outcome // it is wanted even after an error, since a commit in doubt may turn out well
		return c.flush(c.writer.Commit)
	}
	_, err = c.base.Transact(w.ctx, plan, func(t *kb.Txn) error {
		t.Resolved(w.Write, &result)
		return c.Database.OnTop.replay(t, result.Effect...)
	})
	return err
}

func (c *commit) together(g *kb.Group) error {
	c.settling = time.Now()
	c.mu.Lock()
	n := min(len(c.waiting), tuning.WritesPerCommit-1)
	c.writes = append(c.writes, c.waiting[:n]...)
	c.waiting = slices.Delete(c.waiting, 0, n)
	c.mu.Unlock()

	for _, w := range c.writes {
		w.Group = g
		w.out, w.err = c.base.Transact(w.ctx, w.Plan, func(t *kb.Txn) error { return c.Database.OnTop.replay(t, &w.Change) })
		if w.err != nil {
			continue
		}
		mark, err := c.writer.Append(&w.Change)
		if err != nil {
			return err
		}
		c.noteStamp(mark)
	}
	if c.writer.Last() == c.writer.Head { // all were refused
		return nil
	}
	return c.flush(func() error {
		if _, err := c.writer.Store(context.WithoutCancel(c.writes[0].ctx)); err != nil { // it is not the first write's to cancel
			return &fault.StorageError{Err: fmt.Errorf("nothing was stored: %w", err)}
		}
		return c.writer.Commit()
	})
}

// flush waits for the database with the base locked. It returns the result of send, or errStalled
// while that is yet to come. Readers wait at least as long as the writes took to settle, since
// giving way means settling them twice.
func (c *commit) flush(send func() error) error {
	c.flushed = make(chan error, 1)
	go func() { c.flushed <- send() }()
	patience := time.NewTimer(max(tuning.Stall, time.Since(c.settling)))
	defer patience.Stop()
	for {
		select {
		case err := <-c.flushed:
			return err
		case <-patience.C:
			if c.base.Wanted() {
				return errStalled
			}
			patience.Reset(tuning.Stall / 10)
		}
	}
}

// outlast waits for a commit that has stalled, and then brings the base up to it.
func (c *commit) outlast() error {
	if err := <-c.flushed; err != nil {
		return err
	}
	c.writer.Close()
	// Should this fail, the write is durable all the same, and the next write or Sync applies it.
	_ = c.sync(context.Background())
	return nil
}

// longestInquiry is how long a writer tries to reach a database that it lost during a commit.
const longestInquiry = 10 * time.Second

// inquire finds out whether the commit that ends at last took effect. Taking the write
// lock waits for the database to make up its mind.
func (s *Store) inquire(last journal.Mark, doubt error) error {
	ctx, cancel := context.WithTimeout(context.Background(), longestInquiry)
	defer cancel()
	for pause := 10 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, time.Second/2) {
		switch committed, err := s.committed(ctx, last); {
		case committed:
			return nil
		case err == nil:
			return &fault.StorageError{Err: fmt.Errorf("nothing was stored: %w", doubt)}
		}
		time.Sleep(pause)
	}
	return &fault.StorageError{Err: doubt, Unknown: true}
}

func (s *Store) committed(ctx context.Context, last journal.Mark) (bool, error) {
	writer, err := s.Database.Journal.Write(ctx)
	if err != nil {
		return false, err
	}
	defer writer.Close()
	has, err := writer.Has(ctx, last)
	if has {
		err = s.catchUp(ctx, writer.Snapshot) // should this fail, the write is durable all the same
	}
	return has, err
}
