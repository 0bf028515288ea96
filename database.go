package tms

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/premise"
)

// A Database is where a knowledge base keeps its premises. The caller links the driver,
// and closes the [sql.DB] when it is done with the engines.
type Database struct{ stored durable.Database }

// SQLite returns the database of an SQLite file that holds nothing else.
func SQLite(db *sql.DB) Database {
	return Database{durable.Database{Journal: journal.Journal{DB: db, Dialect: journal.SQLite}}}
}

// PostgreSQL returns the database in the first schema of a connection's search path.
// Its tables have names that start with tms_.
func PostgreSQL(db *sql.DB) Database {
	return Database{durable.Database{Journal: journal.Journal{DB: db, Dialect: journal.PostgreSQL}}}
}

// NotifyChannel is where PostgreSQL announces each commit. To follow other processes,
// LISTEN to it and call [Engine.Sync].
const NotifyChannel = journal.Channel

// Guarded returns a database whose engines call guard before each of their transactions and
// after each commit, and fail with its error. It takes the place of their own check, which is
// that an SQLite file has not been deleted or replaced.
func (db Database) Guarded(guard func() error) Database {
	db.stored.Journal.Dialect = db.stored.Journal.Dialect.Guarded(guard)
	return db
}

// Check returns nil if the database holds a knowledge base. It writes nothing.
func (db Database) Check(ctx context.Context) error { return public(db.stored.Check(ctx)) }

// Open returns an engine whose transactions are durable once they return, and creates the
// knowledge base if need be. Any number of engines, in any processes, may share it. Each
// write first catches up with the others, and [Engine.Sync] does so for readers. Versions
// are the database's numbers of transactions. A write may also fail with a [*StorageError].
//
// A [File] replaces what the same file told before; see [Input.As]. The premises
// of onTop hold in this engine alone, whatever the database says, and are not stored.
func Open(ctx context.Context, db Database, o Options, onTop ...Input) (*Engine, error) {
	return newFilled(o, func(e *Engine) (err error) {
		if db.stored.OnTop, err = load.Overlay(ctx, db.stored, e.base.Base, convert(onTop, Input.internal)); err == nil {
			e.store, err = db.stored.Open(ctx, e.base.Base)
			e.timeline = e.store
		}
		return err
	})
}

// Restore returns an engine that starts from the premises in a database, and does not
// follow it. It writes nothing there, and creates nothing. To load a source again in
// the copy, as the database would, give [Options.ReloadFiles].
func Restore(ctx context.Context, db Database, o Options) (*Engine, error) {
	return newFilled(o, func(e *Engine) (err error) {
		e.timeline, err = db.stored.Restore(ctx, e.base.Base)
		return err
	})
}

// RestoreAt is [Restore] of the premises as they stood at a moment. It reads the history since then.
// Where an engine is loaded already, [Engine.At] costs less.
// The history does not say which file a source was, so a [File] only adds, whatever [Options.ReloadFiles] says.
func RestoreAt(ctx context.Context, db Database, o Options, m Moment) (*Engine, error) {
	o.ReloadFiles = false
	return newFilled(o, func(e *Engine) (err error) {
		e.timeline, err = db.stored.RestoreAt(ctx, e.base.Base, durable.Moment(m))
		return err
	})
}

// At returns what was believed at a moment, with the engine's own inputs on top. It is a layer that takes back the
// premises that have changed since, so it costs those transactions and what they changed, whatever the size of the rest.
//
// The engine is one from [Open], or one from [Restore] or [RestoreAt] that has made no transaction and whose
// database is still open. Any other refuses with [ErrNoHistory].
func (e *Engine) At(ctx context.Context, m Moment) (*Snapshot, error) {
	if e.timeline == nil {
		return nil, public(durable.NoHistory(""))
	} else if err := e.base.MayRetain(); err != nil {
		return nil, err
	}
	l, err := e.timeline.At(ctx, durable.Moment(m))
	if err != nil {
		return nil, public(err)
	}
	l.Count()
	s := &Snapshot{View: e.View, layer: l}
	s.base = l.View()
	return s, nil
}

// newFilled returns an engine that fill has given its premises.
func newFilled(o Options, fill func(*Engine) error) (*Engine, error) {
	e, err := New(o)
	if err == nil {
		err = fill(e)
	}
	if err != nil {
		return nil, public(err)
	}
	return e, nil
}

// Sync brings an engine from [Open] up to date with its database, and does nothing to any
// other. An engine that the database's history no longer reaches is built afresh beside
// the old one, and then its subscriptions end with [ErrLagged] and its profile starts anew.
func (e *Engine) Sync(ctx context.Context) error { return public(e.store.Sync(ctx)) }

// Ping reports whether the database of an engine from [Open] answers, and returns nil for any
// other engine. Unlike [Engine.Sync] it never waits for a write in progress.
func (e *Engine) Ping(ctx context.Context) error {
	if db, isStored := e.Database(); isStored {
		return db.Check(ctx)
	}
	return nil
}

// Stamp tells a version of an engine from [Open] from the same version of another database,
// of a backup that has gone its own way, or with other premises on top. Engines that give a
// version the same stamp believed the same at it. An engine knows the stamps of its latest
// 131,072 versions since it was built, and one that is not from Open knows none.
func (e *Engine) Stamp(version uint64) (stamp uint64, known bool) {
	if e.store == nil {
		return 0, false
	}
	return e.store.Stamp(version)
}

// Database returns the database of an engine from [Open], and whether it is one. An engine that
// is restored from it has the same inputs on top.
func (v View) Database() (Database, bool) {
	if v.store == nil {
		return Database{}, false
	}
	return Database{v.store.Database}, true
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
var ErrNoSuchMoment = durable.ErrNoSuchMoment

// ErrNoHistory is the cause of the refusal of [Engine.At] by an engine that cannot go back.
var ErrNoHistory = durable.ErrNoHistory

// A Transaction is an entry in the history of a database.
type Transaction struct {
	Number  uint64
	Time    time.Time      // by the clock of its writer, and never before that of the one before
	Sources []SourceChange // with their counts of what came and went

	// Was and Is are the verdicts before and after, in [Database.LogOf]. The first has no Was.
	Was, Is explain.Verdict
}

func transactionOf(e journal.Entry) Transaction {
	return Transaction{Number: uint64(e.Number), Time: e.Time, Sources: convert(e.Sources, sourceChangeOf)}
}

// Log returns the transactions since the history was last pruned, in order. The first is where it starts.
func (db Database) Log(ctx context.Context) ([]Transaction, error) {
	var log []journal.Entry
	err := db.stored.Read(ctx, func(s *journal.Snapshot) (err error) {
		log, err = s.Log(ctx)
		return err
	})
	return withoutCreation(convert(log, transactionOf)), public(err)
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
	return db.LogIn(ctx, o, Root, sentence)
}

// LogIn is [Database.LogOf] in a context. While no premise names that, it has the verdict of the root.
// It is refused only if none ever did.
func (db Database) LogIn(ctx context.Context, o Options, context string, sentence Sentence) ([]Transaction, error) {
	e, err := New(o)
	if err != nil {
		return nil, err
	}
	var changed []Transaction
	var was explain.Verdict
	var unnamed error
	named := false
	err = db.stored.Replay(ctx, e.base.Base, func(entry journal.Entry) error {
		is, err := e.In(context).Verdict(ctx, sentence)
		if errors.Is(err, ErrNoSuchContext) {
			unnamed = err
			is, err = e.Verdict(ctx, sentence)
		} else {
			named = true
		}
		if is != was {
			t := transactionOf(entry)
			t.Was, t.Is, was = was, is, is
			changed = append(changed, t)
		}
		return err
	})
	if err != nil {
		return nil, public(err)
	} else if !named {
		return nil, unnamed
	}
	return withoutCreation(changed), nil
}

// Prune forgets the history before a moment, and returns the transaction at which it then starts.
// It has the database rewrite its files, so that they keep no text of a premise that has not stood
// since. Writers wait meanwhile, and an engine that is further behind is built afresh.
func (db Database) Prune(ctx context.Context, before Moment) (start uint64, _ error) {
	start, err := db.stored.Prune(ctx, durable.Moment(before))
	return start, public(err)
}

// A Source is a file, a client or anything else that has told premises.
type Source struct {
	Name        string   `json:"name"`
	Premises    int      `json:"premises"`        // that it tells now
	Transaction uint64   `json:"transaction"`     // the last that it had a part in
	Files       []string `json:"files,omitempty"` // the absolute paths that it was last loaded from
}

// Sources returns the sources in order of name. Those of an engine from [Open] are its database's.
func (v View) Sources(ctx context.Context) ([]Source, error) {
	return sourcesOf(durable.AskKeeper(ctx, v.base, v.store, premise.Sources))
}

// Sources returns the sources in order of name, and settles nothing.
func (db Database) Sources(ctx context.Context) ([]Source, error) {
	return sourcesOf(durable.Ask(ctx, db.stored, premise.Sources))
}

func sourcesOf(found []premise.Source, err error) ([]Source, error) {
	if err != nil {
		return nil, public(err)
	}
	return convert(found, func(s premise.Source) Source { return Source{s.Name, s.Premises, uint64(s.Transaction), s.Files} }), nil
}

// ExportSources is [View.Export] that keeps who told each premise and where, and what a reload
// must not apply again. Loading the result into an engine from [Open] restores all that.
func (v View) ExportSources(ctx context.Context, w io.Writer) error {
	lines, err := durable.AskKeeper(ctx, v.base, v.store, premise.Export)
	return writeLines(ctx, w, lines, err)
}

// ExportSources is [View.ExportSources], and settles nothing.
func (db Database) ExportSources(ctx context.Context, w io.Writer) error {
	lines, err := durable.Ask(ctx, db.stored, premise.Export)
	return writeLines(ctx, w, lines, err)
}
