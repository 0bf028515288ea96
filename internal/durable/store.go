package durable

import (
	"context"
	"errors"
	"sync"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/premise"
)

// A Store keeps a base and a database alike. Whoever has its turn takes the database's
// lock and then the base's, in that order. Input is read and checked before either.
type Store struct {
	Database Database
	base     *kb.Base

	turn    chan struct{} // full while someone has the turn, which guards the next two
	at      journal.Mark  // the base has every transaction up to this one
	origins journal.Cache

	lineage sync.RWMutex // locked while the base and its stamps are replaced

	mu      sync.Mutex
	waiting []*write        // for someone to share a commit with
	stamps  map[int64]int64 // of the latest transactions, by number; each is here before a reader can see its version
}

// Open fills an empty base from a database and returns their store. It creates the knowledge base there if need be.
func (db Database) Open(ctx context.Context, k *kb.Base) (*Store, error) {
	if db.Journal.DB == nil {
		return nil, errNoDatabase
	}
	if err := db.Journal.Create(ctx); err != nil {
		return nil, failure(ctx, err)
	}
	if err := db.Journal.GuardFile(ctx); err != nil {
		return nil, failure(ctx, err)
	}
	s := &Store{Database: db, base: k, turn: make(chan struct{}, 1)}
	s.Database.OnTop.audited = nil
	return s, db.latest(ctx, func(snapshot *journal.Snapshot) error {
		s.startAt(snapshot.Head)
		return db.fill(ctx, k, snapshot, snapshot.Head.Number)
	})
}

// Sync brings the base up to date with the database. A nil store has nothing to do.
func (s *Store) Sync(ctx context.Context) error {
	if s == nil {
		return nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return fault.Cancelled(ctx)
	}
	return s.sync(ctx)
}

func (s *Store) sync(ctx context.Context) error {
	return s.Database.latest(ctx, func(snapshot *journal.Snapshot) error { return s.catchUp(ctx, snapshot) })
}

// catchUp replays the history up to a snapshot, or if that no longer reaches the base, builds the base afresh.
func (s *Store) catchUp(ctx context.Context, snapshot *journal.Snapshot) error {
	snapshot.Cache = &s.origins
	if s.at == snapshot.Head {
		return nil
	}
	d, err := snapshot.Directory(ctx)
	if err != nil {
		return err
	}
	err = snapshot.Since(ctx, s.at, func(m journal.Mark, c *premise.Change) error {
		s.noteStamp(m)
		_, err := s.base.Transact(ctx, kb.Plan{Stored: true}, func(t *kb.Txn) error {
			t.Recall(d)
			return s.Database.OnTop.replay(t, c)
		})
		if err == nil {
			s.at = m
		}
		return err
	})
	if errors.Is(err, journal.ErrGone) {
		return s.rebuild(ctx, snapshot)
	}
	return err
}

func (s *Store) rebuild(ctx context.Context, snapshot *journal.Snapshot) error {
	fresh := kb.New(s.base.Config)
	if err := s.Database.fill(ctx, fresh, snapshot, snapshot.Head.Number); err != nil {
		return err
	}
	if err := fresh.Prepare(ctx); err != nil {
		return err
	}
	s.lineage.Lock()
	defer s.lineage.Unlock()
	return s.base.Become(ctx, fresh, func() { s.startAt(snapshot.Head) })
}

func (s *Store) startAt(m journal.Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.at, s.stamps = m, map[int64]int64{m.Number: m.Stamp}
}

func (s *Store) noteStamp(m journal.Mark) {
	const kept = 1 << 17 // as the API documents
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stamps[m.Number] = m.Stamp
	delete(s.stamps, m.Number-kept)
}

// Stamp tells a version from that of another history or another overlay, if it is among the latest.
func (s *Store) Stamp(version uint64) (stamp uint64, known bool) {
	stored, known := s.stampOf(int64(version))
	return uint64(stored) ^ s.Database.OnTop.digest, known
}

func (s *Store) stampOf(number int64) (stamp int64, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stamp, known = s.stamps[number]
	return stamp, known
}
