package tms

// A commit is made with the engine locked, which costs readers a flush to the disk. If the
// database stalls and a reader is waiting, the write is taken out of the engine again as if
// it had failed, and the lock is given up. Should the commit then succeed, the engine learns
// of it from the database, as it does of another process's.

import (
	"context"
	"errors"
	"time"
)

// leastStall is how long readers wait for the database. They also wait as long as the write
// took to settle, since giving way means settling it twice.
const leastStall = 250 * time.Millisecond

var errStalled = errors.New("the commit goes on without the engine's lock")

// A flush is the part of a write that waits for the database with the engine locked.
type flush struct {
	settling time.Time
	result   chan error
}

// begin comes before the settle.
func (f *flush) begin() { f.settling = time.Now() }

// run returns the result of commit, or errStalled while that is yet to come.
func (f *flush) run(l *lock, commit func() error) error {
	f.result = make(chan error, 1)
	go func() { f.result <- commit() }()
	patience := time.NewTimer(max(leastStall, time.Since(f.settling)))
	defer patience.Stop()
	for {
		select {
		case err := <-f.result:
			return err
		case <-patience.C:
			if l.Wanted() {
				return errStalled
			}
			patience.Reset(leastStall / 10)
		}
	}
}

// outlast waits for a commit that has stalled, and then brings the engine up to it.
func (s *store) outlast(g *group) error {
	if err := <-g.flush.result; err != nil {
		return err
	}
	g.writer.Close()
	// Should this fail, the write is durable all the same, and the next write or Sync applies it.
	ctx := context.Background()
	if snapshot, err := s.journal.Read(ctx); err == nil {
		defer snapshot.Close()
		_ = s.catchUp(ctx, snapshot)
	}
	return nil
}
