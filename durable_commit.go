package tms

// Small writes share commits. Whoever gets the turn takes along all that are waiting, and
// with the engine locked gives each a transaction of its own, so that each is checked
// against those before it and is refused alone. The lock is held until the one commit
// returns, so no reader or subscriber learns of a write that is not durable. If the commit
// fails, one more transaction puts back every premise that the group touched.
//
// A large write goes alone, and so does one that depends on what is stored, as a reload does.
// It is stored first, while readers go on, and committed between
// the engine's settle and the engine's commit, so that it needs no record to undo it by.
//
// Either gives way to readers if the database stalls; see durable_stall.go.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
)

const (
	maxSmall   = 32 << 10 // bytes of forms in a write that may share a commit
	maxGroup   = 256      // writes in one commit
	maxInquiry = 10 * time.Second
)

// A write is a transaction that has been read and checked, on its way to the database.
type write struct {
	ctx     context.Context
	changes bool
	change  *premise.Change

	audited   []audit.Input
	auditedAt []int // the index of each among the inputs of the change

	validate func(*txn) error // unless nil, checks what was assumed of the premises when it was read

	done chan struct{} // closed once someone else has set the result
	out  Outcome
	err  error
}

func (w *write) small() bool { return len(w.change.Text) <= maxSmall && w.change.Plain() }

var (
	errAbandoned = errors.New("a write that shared the commit panicked")
	errLost      = errors.New("a write that the database did not keep could not be taken back; the next write or Sync rebuilds the engine")
)

// submit returns when w is durable or has failed. Once it is part of a commit, it waits
// for the result whatever its context says.
func (s *store) submit(w *write) (Outcome, error) {
	if w.done = make(chan struct{}); w.small() {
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
	case <-w.ctx.Done():
		if s.leave(w) {
			return Outcome{}, cancelled(w.ctx)
		}
		<-w.done
	}
	return w.out, w.err
}

// leave takes w from the waiting, and reports whether nobody has taken it along.
func (s *store) leave(w *write) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.waiting, w)
	if i >= 0 {
		s.waiting = slices.Delete(s.waiting, i, i+1)
	}
	return i >= 0 || !w.small()
}

// A group is the writes of one commit.
type group struct {
	writes []*write
	writer *journal.Writer
	flush  flush
}

func (s *store) lead(first *write) {
	g, ctx := group{writes: []*write{first}}, first.ctx
	err := error(&StorageError{Err: errAbandoned})
	defer func() {
		for _, w := range g.writes {
			if err != nil {
				w.out, w.err = Outcome{}, err
			}
			close(w.done)
		}
	}()
	result := s.commit(ctx, &g)
	if errors.Is(result, journal.ErrInDoubt) {
		result = s.inquire(g.writer.Last(), result)
	}
	err = storageError(ctx, result)
}

func (s *store) commit(ctx context.Context, g *group) (err error) {
	if g.writer, err = s.journal.Write(ctx); err != nil {
		return err
	}
	defer g.writer.Close()
	if err := s.catchUp(ctx, g.writer.Snapshot); err != nil {
		return err
	}
	if err := g.writer.Begin(ctx); err != nil {
		return err
	}
	if g.writes[0].small() {
		err = s.commitTogether(ctx, g)
	} else {
		err = s.commitAlone(g)
	}
	if errors.Is(err, errStalled) {
		return s.outlast(g)
	}
	if err == nil {
		s.at = g.writer.Last()
	}
	return err
}

func (s *store) commitAlone(g *group) error {
	writer, w := g.writer, g.writes[0]
	mark, err := writer.Append(w.change)
	if err != nil {
		return err
	}
	result, err := writer.Store(w.ctx)
	if err != nil {
		return err
	}
	s.stamps.add(mark)
	var commitErr error // the outcome is wanted even so, since a commit in doubt may turn out well
	g.flush.begin()
	out, err := s.run(w.ctx, plan{changes: w.changes, begun: w.validate, audited: w.auditedAs(result.Labels), reloaded: sourceChanges(result.Differences[0], true), settled: func(_ *txn, out *Outcome) error {
		w.out, commitErr = *out, g.flush.run(&s.lock, writer.Commit)
		return commitErr
	}}, result.Effect...)
	if commitErr == nil {
		w.out = out
	}
	return err
}

func (s *store) commitTogether(ctx context.Context, g *group) error {
	if err := s.lock.exclude(ctx, s.MaxReadWait); err != nil {
		return err
	}
	defer s.lock.admit()
	g.flush.begin()
	s.mu.Lock()
	n := min(len(s.waiting), maxGroup-1)
	g.writes = append(g.writes, s.waiting[:n]...)
	s.waiting = slices.Delete(s.waiting, 0, n)
	s.mu.Unlock()

	log, version, durable := ledger.Undo{}, s.version, false
	defer func() {
		if !durable && s.version != version {
			s.undo(&log, version)
		}
	}()
	var due [][]delivery
	hold := func(_ uint64, updates []delivery) { due = append(due, updates) }
	for _, w := range g.writes {
		if w.out, w.err = s.run(w.ctx, plan{changes: w.changes, begun: w.validate, audited: w.audited, held: hold, noted: &log}, w.change); w.err != nil {
			continue
		}
		mark, err := g.writer.Append(w.change)
		if s.stamps.add(mark); err != nil {
			return err
		}
	}
	if len(due) == 0 {
		return nil
	}
	err := g.flush.run(&s.lock, func() error {
		if _, err := g.writer.Store(context.WithoutCancel(ctx)); err != nil { // it is not the first write's to cancel
			return &StorageError{Err: fmt.Errorf("nothing was stored: %w", err)}
		}
		return g.writer.Commit()
	})
	if err != nil {
		return err
	}
	durable = true
	for i, updates := range due {
		for j := range updates { // the earlier ones of the group may have used up the room
			if room, _ := updates[j].to.room(); room < len(updates[j].changes) {
				updates[j].room = -1
			}
		}
		s.feed.deliver(version+uint64(i)+1, updates)
	}
	return nil
}

// undo takes the engine back to a version. Belief is a function of the premises, so only
// a limit on memory can stop it, and then nothing is answered until the engine is rebuilt.
func (s *store) undo(log *ledger.Undo, version uint64) {
	lost := error(&StorageError{Err: errLost})
	defer func() { s.version, s.lost = version, lost }()
	t, err := s.begin(context.Background(), plan{stored: true, held: func(uint64, []delivery) {}})
	if err != nil {
		return
	}
	defer t.end()
	if t.applyParts(s.undoing(log)) != nil {
		return
	}
	if _, err := t.finish(); err == nil {
		lost = nil
	}
}

// inquire finds out whether the commit that ends at last took effect. Taking the write
// lock waits for the database to make up its mind.
func (s *store) inquire(last journal.Mark, doubt error) error {
	ctx, cancel := context.WithTimeout(context.Background(), maxInquiry)
	defer cancel()
	for pause := 10 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, time.Second/2) {
		switch committed, err := s.committed(ctx, last); {
		case committed:
			return nil
		case err == nil:
			return &StorageError{Err: fmt.Errorf("nothing was stored: %w", doubt)}
		}
		time.Sleep(pause)
	}
	return &StorageError{Err: doubt, Unknown: true}
}

func (s *store) committed(ctx context.Context, last journal.Mark) (bool, error) {
	writer, err := s.journal.Write(ctx)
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
