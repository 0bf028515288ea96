package tms

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/premise"
)

// Database returns the database of an engine from [Open], and whether it is one. An engine that
// is restored from it has the same inputs on top.
func (v View) Database() (Database, bool) {
	if s := v.base.store; s != nil {
		return Database{*s.journal, s.overlay}, true
	}
	return Database{}, false
}

// Check returns nil if the database holds a knowledge base. It writes nothing.
func (db Database) Check(ctx context.Context) error {
	if db.journal.DB == nil {
		return errNoDatabase
	}
	return storageError(ctx, db.journal.Check(ctx))
}

// reading puts a question to the latest snapshot. It writes nothing, and creates nothing.
func reading[T any](ctx context.Context, db Database, ask func(*journal.Snapshot) (T, error)) (none T, _ error) {
	if err := db.Check(ctx); err != nil {
		return none, err
	}
	snapshot, err := db.journal.Read(ctx)
	if err != nil {
		return none, storageError(ctx, err)
	}
	defer snapshot.Close()
	answer, err := ask(snapshot)
	if err != nil {
		return none, storageError(ctx, err)
	}
	return answer, nil
}

// A Moment is a point in the history of a database: the end of a transaction or, unless it is zero, a time.
type Moment struct {
	Transaction uint64
	Time        time.Time
}

// ParseMoment reads the number of a transaction, "now", or a time as in RFC 3339. A time may
// leave out its zone, which is then the local one, and its seconds or all but its date.
func ParseMoment(text string) (Moment, error) {
	if n, err := strconv.ParseUint(strings.TrimPrefix(text, "@"), 10, 63); err == nil {
		return Moment{Transaction: n}, nil
	} else if text == "now" {
		return Moment{Time: time.Now()}, nil
	}
	text = strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil && !t.IsZero() {
			return Moment{Time: t}, nil
		}
	}
	return Moment{}, errors.New("the number of a transaction, or a time such as 2026-03-17T09:30:00Z")
}

// ErrNoSuchMoment is the cause of the refusal of a moment that is not in the history.
var ErrNoSuchMoment = errors.New("the history does not have that moment")

// find returns the last transaction at a moment, and where the history starts. One that is
// before that is refused if it is needed, and otherwise taken for the start.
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
	return 0, &RefusalError{[]Fault{{Message: message, Err: ErrNoSuchMoment}}}
}

// TimeLayout prints the time of a transaction so that [ParseMoment] finds it again.
const TimeLayout = "2006-01-02T15:04:05.000000Z07:00"

// RestoreAt is [Restore] of the premises as they stood at a moment. It reads the history since then.
// The history does not say which file a source was, so a [File] only adds, whatever [Options.ReloadFiles] says.
func RestoreAt(ctx context.Context, db Database, o Options, m Moment) (*Engine, error) {
	o.ReloadFiles = false
	s, err := newStore(db, o)
	if err != nil {
		return nil, err
	}
	return reading(ctx, db, func(snapshot *journal.Snapshot) (*Engine, error) {
		number, err := m.find(ctx, snapshot, true)
		if err == nil {
			err = s.rewind(ctx, snapshot, number)
		}
		return &Engine{View{base: s.base}}, err
	})
}

func (s *store) rewind(ctx context.Context, snapshot *journal.Snapshot, number int64) (err error) {
	if s.at, err = snapshot.Rewind(ctx, number); err == nil {
		err = s.fill(ctx, s.base, snapshot)
	}
	s.version = uint64(number)
	return err
}

// A Transaction is an entry in the history of a database.
type Transaction struct {
	Number  uint64
	Time    time.Time      // by the clock of its writer, and never before that of the one before
	Sources []SourceChange // with their counts of what came and went

	// Was and Is are the verdicts before and after, in [Database.LogOf]. The first has no Was.
	Was, Is explain.Verdict
}

// Log returns the transactions since the history was last pruned, in order. The first is where it starts.
func (db Database) Log(ctx context.Context) ([]Transaction, error) {
	return reading(ctx, db, func(s *journal.Snapshot) ([]Transaction, error) {
		log, err := logOf(ctx, s)
		return withoutCreation(log), err
	})
}

func logOf(ctx context.Context, s *journal.Snapshot) (log []Transaction, _ error) {
	err := s.Log(ctx, func(e journal.Entry) error {
		log = append(log, Transaction{Number: uint64(e.Number), Time: e.Time, Sources: sourceChanges(e.Sources, false)})
		return nil
	})
	if err == nil && (len(log) == 0 || uint64(s.Head.Number)-log[0].Number != uint64(len(log)-1)) {
		err = journal.Damagedf("the history is not whole")
	}
	return log, err
}

func withoutCreation(log []Transaction) []Transaction {
	if len(log) > 0 && log[0].Number == 0 {
		return log[1:]
	}
	return log
}

// LogOf is [Database.Log] of the transactions that changed the verdict on a sentence, after the
// one where a pruned history starts. It settles the whole history, in an engine with some options.
func (db Database) LogOf(ctx context.Context, o Options, sentence Sentence) ([]Transaction, error) {
	s, err := newStore(db, o)
	if err != nil {
		return nil, err
	}
	return reading(ctx, db, func(snapshot *journal.Snapshot) (changed []Transaction, _ error) {
		log, err := logOf(ctx, snapshot)
		if err != nil {
			return nil, err
		}
		var verdict explain.Verdict
		judge := func() (err error) {
			t := log[s.version-log[0].Number]
			t.Was = verdict
			if verdict, err = (View{base: s.base}).Verdict(ctx, sentence); verdict != t.Was {
				t.Is = verdict
				changed = append(changed, t)
			}
			return err
		}
		if err = s.rewind(ctx, snapshot, int64(log[0].Number)); err == nil {
			err = judge()
		}
		if err == nil {
			err = snapshot.Since(ctx, s.at, func(_ journal.Mark, c *premise.Change) error {
				if _, err := s.run(ctx, plan{stored: true}, c); err != nil {
					return err
				}
				return judge()
			})
		}
		return withoutCreation(changed), err
	})
}

// Prune forgets the history before a moment, and returns the transaction at which it then starts.
// It has the database rewrite its files, so that they keep no text of a premise that has not stood
// since. Writers wait meanwhile, and an engine that is further behind is built afresh.
func (db Database) Prune(ctx context.Context, before Moment) (start uint64, _ error) {
	if _, err := reading(ctx, db, func(s *journal.Snapshot) (int64, error) { return before.find(ctx, s, false) }); err != nil {
		return 0, err
	}
	if err := db.journal.Create(ctx); err != nil {
		return 0, storageError(ctx, err)
	}
	w, err := db.journal.Write(ctx)
	if err != nil {
		return 0, storageError(ctx, err)
	}
	defer w.Close()
	number, err := before.find(ctx, w.Snapshot, false)
	if err == nil {
		err = w.Prune(ctx, number)
	}
	if w.Close(); err != nil {
		return 0, storageError(ctx, err)
	}
	if err := db.journal.Compact(ctx); err != nil {
		return 0, &StorageError{Err: fmt.Errorf("the history is pruned, but its text may still be in the database's files; prune again: %w", err)}
	}
	return uint64(number), nil
}
