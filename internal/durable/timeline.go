package durable

import (
	"context"
	"errors"
	"fmt"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/premise"
)

// A Timeline is a base that has the premises of some transaction of a database, and so can be taken to any other.
type Timeline interface {
	// At returns a layer over the base that has the premises of a moment, and its version. The caller releases it.
	At(ctx context.Context, m Moment) (*kb.Layer, error)
}

// ErrNoHistory is the cause of the refusal of a moment by a base that is not at any transaction in a history.
var ErrNoHistory = errors.New("only a database has a history")

// NoHistory returns that refusal, with what is to be added to its message.
func NoHistory(detail string) error {
	return fault.List{{Message: fmt.Sprint(ErrNoHistory, detail), Err: ErrNoHistory}}.Err()
}

// A restored is the timeline of a base that has been filled once.
type restored struct {
	db   Database
	base *kb.Base
	at   journal.Mark
}

func (r restored) At(ctx context.Context, m Moment) (*kb.Layer, error) {
	l, version, err := hold(ctx, r.base)
	if err != nil {
		return nil, err
	} else if version != r.at.Number {
		l.Release()
		return nil, NoHistory(", and this copy of one has been changed; use RestoreAt")
	}
	if l, err = r.db.travel(ctx, l, r.at, m); errors.Is(err, journal.ErrGone) {
		return nil, NoHistory(", and that no longer has the transaction of this copy; use RestoreAt")
	}
	return l, err
}

// At waits for a write only if the history no longer reaches the base, which must then catch up.
func (s *Store) At(ctx context.Context, m Moment) (*kb.Layer, error) {
	l, err := s.travel(ctx, m)
	if !errors.Is(err, journal.ErrGone) {
		return l, err
	} else if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	return s.travel(ctx, m)
}

func (s *Store) travel(ctx context.Context, m Moment) (*kb.Layer, error) {
	s.lineage.RLock()
	l, version, err := hold(ctx, s.base)
	stamp, _ := s.stampOf(version) // the history has no transaction with a stamp that is not known
	s.lineage.RUnlock()
	if err != nil {
		return nil, err
	}
	return s.Database.travel(ctx, l, journal.Mark{Number: version, Stamp: stamp}, m)
}

// hold returns a layer over a base as it is now, and its version.
func hold(ctx context.Context, k *kb.Base) (*kb.Layer, int64, error) {
	l, err := kb.View{Base: k}.Layer(ctx)
	if err != nil {
		return nil, 0, err
	}
	version, err := kb.Ask(ctx, l.View(), func(r *kb.Reader) (int64, error) { return int64(r.Version), nil })
	if err != nil {
		l.Release()
		return nil, 0, err
	}
	return l, version, nil
}

// travel takes a layer from a transaction to a moment and returns it, or else releases it.
// It has done with the database before it settles.
func (db Database) travel(ctx context.Context, l *kb.Layer, from journal.Mark, to Moment) (*kb.Layer, error) {
	var number int64
	var change *premise.Change
	err := db.latest(ctx, func(snapshot *journal.Snapshot) (err error) {
		if number, err = to.find(ctx, snapshot, true); err == nil {
			change, err = snapshot.Between(ctx, from, number)
		}
		return err
	})
	if err == nil && number != from.Number {
		p := kb.Plan{In: l, Stored: true, Settled: func(t *kb.Txn) error { t.Version = uint64(number); return nil }}
		_, err = l.View().Transact(ctx, p, func(t *kb.Txn) error { return db.OnTop.replay(t, change) })
	}
	if err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}
