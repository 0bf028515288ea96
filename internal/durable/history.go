package durable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/premise"
)

// A Moment is a point in the history of a database: the end of a transaction or, unless it is zero, a time.
type Moment struct {
	Transaction uint64
	Time        time.Time
}

// ErrNoSuchMoment is the cause of the refusal of a moment that is not in the history.
var ErrNoSuchMoment = errors.New("the history does not have that moment")

// TimeLayout prints the time of a transaction in full.
const TimeLayout = "2006-01-02T15:04:05.000000Z07:00"

// find returns the last transaction at a moment. A moment before the history starts
// is refused if it is needed, and otherwise taken for the start.
func (m Moment) find(ctx context.Context, s *journal.Snapshot, needed bool) (int64, error) {
	start, err := s.Start(ctx)
	number := int64(min(m.Transaction, 1<<63-1))
	if err == nil && !m.Time.IsZero() {
		number, err = s.NumberAt(ctx, m.Time)
	}
	var message string
	switch {
	case err != nil:
		return 0, err
	case number > s.Head.Number:
		message = fmt.Sprintf("there is no transaction %d; the latest is %d", number, s.Head.Number)
	case number >= start.Number || !needed:
		return max(number, start.Number), nil
	case start.Time.IsZero():
		message = fmt.Sprintf("the history starts at transaction %d, and will have times once this version has written to the database", start.Number)
	default:
		message = fmt.Sprintf("the history starts later, at transaction %d (%s)", start.Number, start.Time.Format(TimeLayout))
	}
	return 0, fault.List{{Message: message, Err: ErrNoSuchMoment}}.Err()
}

// RestoreAt gives an empty base the premises as they stood at a moment.
func (db Database) RestoreAt(ctx context.Context, k *kb.Base, m Moment) (Timeline, error) {
	r := restored{db: db, base: k}
	err := db.Read(ctx, func(snapshot *journal.Snapshot) error {
		number, err := m.find(ctx, snapshot, true)
		if err == nil {
			r.at, err = db.rewind(ctx, k, snapshot, number)
		}
		return err
	})
	return r, err
}

func (db Database) rewind(ctx context.Context, k *kb.Base, snapshot *journal.Snapshot, number int64) (journal.Mark, error) {
	at, err := snapshot.Rewind(ctx, number)
	if err == nil {
		err = db.fill(ctx, k, snapshot, number)
	}
	return at, err
}

// Replay takes an empty base through the whole history, and calls visit after each entry of
// its log. An error of visit ends that, and is returned as it is.
func (db Database) Replay(ctx context.Context, k *kb.Base, visit func(journal.Entry) error) error {
	var visitErr error
	err := db.Read(ctx, func(snapshot *journal.Snapshot) error {
		log, err := snapshot.Log(ctx)
		if err != nil {
			return err
		}
		start, err := db.rewind(ctx, k, snapshot, log[0].Number)
		if err != nil {
			return err
		}
		if visitErr = visit(log[0]); visitErr != nil {
			return visitErr
		}
		return snapshot.Since(ctx, start, func(m journal.Mark, c *premise.Change) error {
			if _, err := k.Transact(ctx, kb.Plan{Stored: true}, func(t *kb.Txn) error { return db.OnTop.replay(t, c) }); err != nil {
				return err
			}
			visitErr = visit(log[m.Number-start.Number])
			return visitErr
		})
	})
	return cmp.Or(visitErr, err)
}

// Prune forgets the history before a moment, and returns the transaction at which it then starts.
func (db Database) Prune(ctx context.Context, before Moment) (start uint64, _ error) {
	if err := db.Read(ctx, func(s *journal.Snapshot) error { _, err := before.find(ctx, s, false); return err }); err != nil {
		return 0, err
	}
	if err := db.Journal.Create(ctx); err != nil {
		return 0, failure(ctx, err)
	}
	w, err := db.Journal.Write(ctx)
	if err != nil {
		return 0, failure(ctx, err)
	}
	defer w.Close()
	number, err := before.find(ctx, w.Snapshot, false)
	if err == nil {
		err = w.Prune(ctx, number)
	}
	w.Close()
	if err != nil {
		return 0, failure(ctx, err)
	}
	if err := db.Journal.Compact(ctx); err != nil {
		return 0, &fault.StorageError{Err: fmt.Errorf("the history is pruned, but its text may still be in the database's files; prune again: %w", err)}
	}
	return uint64(number), nil
}
