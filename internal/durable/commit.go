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
// [kb.Group]. Every write is settled in a layer, which readers enter only once the commit has
// returned. So none of them waits for the database, or learns of a write that is not durable.
//
// A large write goes alone, and so does one that depends on what is stored, as a reload does.
// It is stored first, and committed between the engine's settle and the engine's commit.

// A write is a transaction on its way to the database.
type write struct {
	*kb.Write
	ctx  context.Context
	done chan struct{} // closed once the result is set
	out  kb.Outcome
	err  error
}

func (w *write) small() bool { return len(w.Change.Text) <= tuning.SmallWrite && w.Change.Plain() }

var errAbandoned = errors.New("a write that shared the commit panicked")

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
	writes []*write
	writer *journal.Writer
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
	if err == nil {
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
	plan := w.Plan
	plan.Apart, plan.Large = true, true
	plan.Settled = func(t *kb.Txn) error {
		if w.Settled != nil {
			if err := w.Settled(t); err != nil {
				return err
			}
		}
		w.out = t.Outcome // it is wanted even after an error, since a commit in doubt may turn out well
		return c.writer.Commit()
	}
	_, err = c.base.Transact(w.ctx, plan, func(t *kb.Txn) error {
		t.Resolved(w.Write, &result)
		return c.Database.OnTop.replay(t, result.Effect...)
	})
	return err
}

func (c *commit) together(g *kb.Group) error {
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
	if _, err := c.writer.Store(context.WithoutCancel(c.writes[0].ctx)); err != nil { // it is not the first write's to cancel
		return &fault.StorageError{Err: fmt.Errorf("nothing was stored: %w", err)}
	}
	return c.writer.Commit()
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
