package tms

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/premise"
)

// A Database is where a knowledge base keeps its premises. The caller links the driver,
// and closes the [sql.DB] when it is done with the engines.
type Database struct {
	journal journal.Journal
	onTop   overlay // of the engine that gave it
}

// SQLite returns the database of an SQLite file that holds nothing else.
func SQLite(db *sql.DB) Database {
	return Database{journal: journal.Journal{DB: db, Dialect: journal.SQLite}}
}

// PostgreSQL returns the database in the first schema of a connection's search path.
// Its tables have names that start with tms_.
func PostgreSQL(db *sql.DB) Database {
	return Database{journal: journal.Journal{DB: db, Dialect: journal.PostgreSQL}}
}

// NotifyChannel is where PostgreSQL announces each commit. To follow other processes,
// LISTEN to it and call [Engine.Sync].
const NotifyChannel = journal.Channel

// Causes of a [StorageError].
var (
	ErrNoKnowledgeBase = journal.ErrEmpty
	ErrDamaged         = journal.ErrDamaged
)

// A StorageError says that the database failed. Unless the outcome is unknown, nothing
// of the transaction is kept.
type StorageError struct {
	Err error

	// Unknown says that the database was lost during the commit, and stayed away. The
	// transaction is there whole or not at all, and the next write or Sync finds out which.
	Unknown bool
}

func (e *StorageError) Error() string {
	if e.Unknown {
		return "the database was lost during the commit, so the transaction may or may not be stored; send it again: " + e.Err.Error()
	}
	return e.Err.Error()
}

func (e *StorageError) Unwrap() error { return e.Err }

// storageError returns an error of the journal, or one that passed through it, in this package's terms.
func storageError(ctx context.Context, err error) error {
	switch err = sourceError(err); err.(type) { //nolint:errorlint // these are never wrapped on the way
	case nil, *StopError, *RefusalError, *StorageError:
		return err
	}
	switch {
	case errors.Is(err, ErrReadOpen):
		return err
	case ctx.Err() != nil:
		return cancelled(ctx)
	}
	return &StorageError{Err: err}
}

// A store keeps an engine and a database alike. Whoever has its turn takes the database's
// lock and then the engine's, in that order. Input is read and checked before either.
type store struct {
	*base
	journal *journal.Journal
	overlay overlay
	stamps  stamps

	turn    chan struct{} // full while someone has the turn, which guards the next three
	at      journal.Mark  // the engine has every transaction up to this one
	origins journal.Cache
	reader  premise.Reader

	mu      sync.Mutex
	waiting []*write // for someone to share a commit with
}

// Open returns an engine whose transactions are durable once they return, and creates the
// knowledge base if need be. Any number of engines, in any processes, may share it. Each
// write first catches up with the others, and [Engine.Sync] does so for readers. Versions
// are the database's numbers of transactions. A write may also fail with a [*StorageError].
//
// A [File] replaces what the same file told before; see [Input.As]. The premises
// of onTop hold in this engine alone, whatever the database says, and are not stored.
func Open(ctx context.Context, db Database, o Options, onTop ...Input) (*Engine, error) {
	s, err := newStore(db, o)
	if err != nil {
		return nil, err
	}
	if err := s.readOverlay(ctx, onTop); err != nil {
		return nil, err
	}
	if err := s.journal.Create(ctx); err != nil {
		return nil, storageError(ctx, err)
	}
	if err := s.journal.GuardFile(ctx); err != nil {
		return nil, storageError(ctx, err)
	}
	if err := s.open(ctx); err != nil {
		return nil, storageError(ctx, err)
	}
	s.store, s.overlay.audited = s, nil
	return &Engine{View{base: s.base}}, nil
}

// Restore returns an engine that starts from the premises in a database, and has nothing
// more to do with it. It writes nothing there, and creates nothing. To load a source again in
// the copy, as the database would, give [Options.ReloadFiles].
func Restore(ctx context.Context, db Database, o Options) (*Engine, error) {
	s, err := newStore(db, o)
	if err != nil {
		return nil, err
	}
	return reading(ctx, db, func(snapshot *journal.Snapshot) (*Engine, error) {
		err := s.fill(ctx, s.base, snapshot)
		if err == nil {
			err = s.adoptSources(ctx, snapshot)
		}
		return &Engine{View{base: s.base}}, err
	})
}

// adoptSources is for an engine that has just been filled, and that nobody else has yet.
func (s *store) adoptSources(ctx context.Context, snapshot *journal.Snapshot) error {
	var marks []premise.Mark
	d, err := snapshot.Directory(ctx)
	if err == nil && s.ReloadFiles {
		marks, err = premise.MarksOfLoads(ctx, snapshot, d)
	}
	if err != nil {
		return err
	}
	defer s.ledger.Commit(0)
	return s.ledger.Adopt(d, marks)
}

var errNoDatabase = errors.New("the database is empty; make it with SQLite or PostgreSQL")

func newStore(db Database, o Options) (*store, error) {
	if db.journal.DB == nil {
		return nil, errNoDatabase
	}
	e, err := New(o)
	if err != nil {
		return nil, err
	}
	return &store{base: e.base, journal: &db.journal, overlay: db.onTop, turn: make(chan struct{}, 1)}, nil
}

func (s *store) open(ctx context.Context) error {
	snapshot, err := s.journal.Read(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	s.at = snapshot.Head
	s.stamps.begin(s.at)
	return s.fill(ctx, s.base, snapshot)
}

// fill gives an empty engine the premises of a snapshot, which a second goroutine reads.
func (s *store) fill(ctx context.Context, k *base, snapshot *journal.Snapshot) error {
	d, err := snapshot.Directory(ctx)
	if err != nil {
		return err
	}
	reading, stop := context.WithCancel(ctx)
	changes := make(chan *premise.Change, chunksAhead)
	var readErr error
	go func() {
		defer close(changes)
		readErr = snapshot.Premises(reading, func(c *premise.Change) error {
			changes <- c
			return reading.Err()
		})
	}()
	defer func() {
		stop()
		for range changes {
		}
	}()
	_, err = k.transact(ctx, plan{stored: true, audited: s.overlay.audited, begun: func(t *txn) error {
		t.recall(d)
		for c := range changes {
			if err := t.replay(&s.reader, c); err != nil {
				return err
			}
		}
		if readErr != nil {
			return readErr
		}
		return t.replay(&s.reader, &s.overlay.Change)
	}}, nil)
	k.version = uint64(snapshot.Head.Number)
	return err
}

// Sync brings an engine from [Open] up to date with its database, and does nothing to any
// other. An engine that the database's history no longer reaches is built afresh beside
// the old one, and then its subscriptions end with [ErrLagged] and its profile starts anew.
func (e *Engine) Sync(ctx context.Context) error {
	s := e.base.store
	if s == nil {
		return nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return cancelled(ctx)
	}
	snapshot, err := s.journal.Read(ctx)
	if err != nil {
		return storageError(ctx, err)
	}
	defer snapshot.Close()
	return storageError(ctx, s.catchUp(ctx, snapshot))
}

func (s *store) catchUp(ctx context.Context, snapshot *journal.Snapshot) error {
	if snapshot.Use(&s.origins); s.lost == nil {
		if s.at == snapshot.Head {
			return nil
		}
		d, err := snapshot.Directory(ctx)
		if err != nil {
			return err
		}
		recall := func(t *txn) error { t.recall(d); return nil }
		err = snapshot.Since(ctx, s.at, func(m journal.Mark, c *premise.Change) error {
			s.stamps.add(m)
			_, err := s.run(ctx, plan{stored: true, begun: recall}, c)
			if err == nil {
				s.at = m
			}
			return err
		})
		if !errors.Is(err, journal.ErrGone) {
			return err
		}
	}
	return s.rebuild(ctx, snapshot)
}

func (s *store) rebuild(ctx context.Context, snapshot *journal.Snapshot) error {
	fresh := s.newEngine()
	if err := s.fill(ctx, fresh.base, snapshot); err != nil {
		return err
	}
	if err := fresh.Prepare(ctx); err != nil {
		return err
	}
	if err := s.lock.exclude(ctx, s.MaxReadWait); err != nil {
		return err
	}
	defer s.lock.admit()
	s.engine, s.ledger, s.version, s.lost, s.at = fresh.base.engine, fresh.base.ledger, fresh.base.version, nil, snapshot.Head
	s.auditor, s.recalled = fresh.base.auditor, fresh.base.recalled
	s.stamps.begin(s.at)
	s.schemas.Store(fresh.base.schemas.Load())
	s.profiling.Store(fresh.base.profiling.Load())
	for i := range s.lock.stripes {
		s.lock.stripes[i].spare.Store(nil)
	}
	for _, subscription := range s.feed.subs {
		subscription.end(ErrLagged)
	}
	return nil
}

// run makes one transaction of the engine out of changes. It does not touch the database.
func (s *store) run(ctx context.Context, p plan, changes ...*premise.Change) (Outcome, error) {
	t, err := s.begin(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	defer t.end()
	again, warnings := s.overlay.retractedBy(changes)
	for _, c := range append(changes[:len(changes):len(changes)], again) {
		if err := t.replay(&s.reader, c); err != nil {
			return Outcome{}, err
		}
	}
	out, err := t.finish()
	if err == nil {
		out.Warnings = append(warnings, out.Warnings...)
	}
	return out, err
}
