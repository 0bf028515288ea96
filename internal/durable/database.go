// Package durable keeps a base in memory in step with a journal in a database: it fills the
// base, commits its writes, catches up with other processes, and replays history.
//
// Any number of goroutines may use a [Database] or a [Store]. Errors are those of package fault.
package durable

import (
	"context"
	"errors"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/tuning"
)

// A Database is a journal, with the premises on top of it that an engine restored from it is to have.
type Database struct {
	Journal journal.Journal
	OnTop   Overlay
}

var errNoDatabase = errors.New("the database is empty; make it with SQLite or PostgreSQL")

// failure returns an error of the journal as a [*fault.StorageError], and one that only passed through it as it is.
func failure(ctx context.Context, err error) error {
	switch err.(type) { //nolint:errorlint // these are never wrapped on the way
	case nil, *fault.StopError, *fault.RefusalError, *fault.StorageError:
		return err
	}
	if ctx.Err() != nil {
		return fault.Cancelled(ctx)
	}
	return &fault.StorageError{Err: err}
}

// Check returns nil if the database holds a knowledge base. It writes nothing.
func (db Database) Check(ctx context.Context) error {
	if db.Journal.DB == nil {
		return errNoDatabase
	}
	return failure(ctx, db.Journal.Check(ctx))
}

// Read calls f with the latest snapshot. It writes nothing, and creates nothing.
func (db Database) Read(ctx context.Context, f func(*journal.Snapshot) error) error {
	if err := db.Check(ctx); err != nil {
		return err
	}
	return db.latest(ctx, f)
}

// latest is Read of a database that is known to hold a knowledge base.
func (db Database) latest(ctx context.Context, f func(*journal.Snapshot) error) error {
	snapshot, err := db.Journal.Read(ctx)
	if err == nil {
		defer snapshot.Close()
		err = f(snapshot)
	}
	return failure(ctx, err)
}

// Ask puts a question to the sources of a database.
func Ask[T any](ctx context.Context, db Database, question func(context.Context, premise.Keeper) (T, error)) (answer T, err error) {
	err = db.Read(ctx, func(s *journal.Snapshot) (err error) {
		answer, err = question(ctx, s)
		return err
	})
	return answer, err
}

// AskKeeper puts a question to whatever has the sources of a base: its store, or if that is nil, its ledger.
func AskKeeper[T any](ctx context.Context, v kb.View, s *Store, question func(context.Context, premise.Keeper) (T, error)) (T, error) {
	if s != nil {
		return Ask(ctx, s.Database, question)
	}
	return kb.Ask(ctx, v, func(r *kb.Reader) (T, error) {
		answer, err := question(ctx, r.Ledger)
		return answer, failure(ctx, err)
	})
}

// Restore gives an empty base the premises and the sources in a database. The base does not follow it.
func (db Database) Restore(ctx context.Context, k *kb.Base) (Timeline, error) {
	r := restored{db: db, base: k}
	err := db.Read(ctx, func(snapshot *journal.Snapshot) error {
		r.at = snapshot.Head
		if err := db.fill(ctx, k, snapshot, snapshot.Head.Number); err != nil {
			return err
		}
		var marks []premise.Mark
		d, err := snapshot.Directory(ctx)
		if err == nil && k.ReloadFiles {
			marks, err = premise.MarksOfLoads(ctx, snapshot, d)
		}
		if err != nil {
			return err
		}
		return k.Alone(ctx, func(s *kb.State) error {
			defer s.Ledger.Commit(0)
			return s.Ledger.Adopt(d, marks)
		})
	})
	return r, err
}

// fill gives an empty base the premises of a snapshot, as some version. A second goroutine reads them.
func (db Database) fill(ctx context.Context, k *kb.Base, snapshot *journal.Snapshot, version int64) error {
	d, err := snapshot.Directory(ctx)
	if err != nil {
		return err
	}
	reading, stop := context.WithCancel(ctx)
	changes := make(chan *premise.Change, tuning.ChunksAhead)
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
	_, err = k.Transact(ctx, kb.Plan{Stored: true, Once: true, Large: true, Audited: db.OnTop.audited}, func(t *kb.Txn) error {
		t.Recall(d)
		for c := range changes {
			if err := t.Replay(c); err != nil {
				return err
			}
		}
		if readErr != nil {
			return readErr
		}
		return t.Replay(&db.OnTop.Change)
	})
	if err != nil {
		return err
	}
	return k.Alone(ctx, func(s *kb.State) error {
		s.Version = uint64(version)
		return nil
	})
}
