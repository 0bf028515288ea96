// Package journal keeps the premises of a knowledge base in an SQL database, with their
// sources and their history. It knows nothing of belief, and package premise decides what a
// transaction changes. The tables are described in format.go.
//
// Whoever holds the database's lock on tms_head is the one writer, so the database
// orders all transactions. Opening reads the premises, and never the history.
//
// Goroutines may share a [Journal]. A [Snapshot], a [Writer] or a [Cache] is for one at a time.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

var (
	// ErrEmpty says that the database holds no knowledge base.
	ErrEmpty = errors.New("the database holds no knowledge base; load something into it first")

	// ErrForeign says that the database belongs to another program.
	ErrForeign = errors.New("this is the database of another program, and is left as it is; give tms a file of its own")

	// ErrDamaged says that what is stored is not what was written.
	ErrDamaged = errors.New("the knowledge base is damaged, and is left as it is; restore a backup")

	// ErrGone says that the history does not lead from a mark to the head.
	ErrGone = errors.New("the history does not reach back that far")
)

// Damagedf returns an [ErrDamaged] with the evidence.
func Damagedf(format string, args ...any) error {
	return fmt.Errorf("%w (%s)", ErrDamaged, fmt.Sprintf(format, args...))
}

// A Journal is a knowledge base in a database. Goroutines may share it.
type Journal struct {
	DB      *sql.DB
	Dialect *Dialect
}

// A Mark names a transaction. The stamp is random, so that two histories which part,
// as after a backup is restored, never pass for one.
type Mark struct {
	Number int64
	Stamp  int64
}

// Check returns nil if the database holds a knowledge base. It writes nothing.
func (j *Journal) Check(ctx context.Context) error {
	s, err := j.connect(ctx, j.Dialect.read)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.identify(ctx)
}

// Create makes an empty knowledge base, or brings one of an older format up to date, unless
// the database is not free to. Any number of processes may call it at once.
func (j *Journal) Create(ctx context.Context) error {
	if ready, err := j.isReady(ctx); ready || err != nil {
		return err
	}
	s, err := j.connect(ctx, j.Dialect.create)
	if err != nil {
		return err
	}
	defer s.Close()
	if err = s.identify(ctx); err == nil {
		err = s.migrate(ctx)
	} else if errors.Is(err, ErrEmpty) {
		err = s.createTables(ctx)
	}
	if err != nil {
		return err
	}
	return s.commit(ctx)
}

func (s *session) identify(ctx context.Context) error {
	var ours, theirs bool
	switch err := s.row(ctx, s.identity, nil, &ours, &theirs); {
	case err != nil || ours:
		return err
	case theirs:
		return ErrForeign
	}
	return ErrEmpty
}
