// Package journal keeps the premises of a knowledge base in an SQL database. It knows
// nothing of belief: a premise is a key, a text, a strength and a place.
//
// Format version 1 has four tables:
//
//	tms_head         one row: the format, the latest transaction and the count of premises
//	tms_source       who has told something: a file, standard input, a client
//	tms_premises     each premise once for each source that told it, in blocks
//	tms_transaction  the latest transactions, for other processes to follow
//
// Whoever holds the database's lock on tms_head is the one writer, so the database
// orders all transactions. Opening reads tms_premises, and never the history.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// Format is the version of the tables and of everything in them.
const Format = 1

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

// Keys and texts are bytes, so that no encoding or collation of the database can alter them.
const schema = `
CREATE TABLE tms_head (
	format   INTEGER NOT NULL,
	number   BIGINT NOT NULL,
	stamp    BIGINT NOT NULL,
	premises BIGINT NOT NULL,
	logged   BIGINT NOT NULL
);
CREATE TABLE tms_source (
	id       INTEGER PRIMARY KEY,
	name     %[1]s NOT NULL,
	path     %[1]s NOT NULL,
	resolved %[1]s NOT NULL
);
CREATE TABLE tms_premises (
	low   %[1]s PRIMARY KEY NOT NULL,
	block %[1]s NOT NULL
);
CREATE TABLE tms_transaction (
	number  %[2]s PRIMARY KEY,
	stamp   BIGINT NOT NULL,
	parent  BIGINT NOT NULL,
	logged  BIGINT NOT NULL,
	payload %[1]s
);
INSERT INTO tms_head VALUES (%[3]d, 0, 0, 0, 0)`

// Check returns nil if the database holds a knowledge base. It writes nothing.
func (j *Journal) Check(ctx context.Context) error {
	s, err := j.connect(ctx, j.Dialect.read)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.identify(ctx)
}

// Create makes an empty knowledge base, unless the database holds one or is not free to.
// Any number of processes may call it at once.
func (j *Journal) Create(ctx context.Context) error {
	if err := j.Check(ctx); !errors.Is(err, ErrEmpty) {
		return err
	}
	d := j.Dialect
	s, err := j.connect(ctx, d.create)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := s.identify(ctx); !errors.Is(err, ErrEmpty) {
		return err
	}
	if err := s.exec(ctx, d.claim+fmt.Sprintf(schema, d.bytes, d.serial, Format)); err != nil {
		return err
	}
	if err := s.exec(ctx, "INSERT INTO tms_premises VALUES (?, ?)", []byte(firstLow), seal([]byte(firstLow), nil)); err != nil {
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
