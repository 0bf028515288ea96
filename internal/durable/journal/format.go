package journal

// Format version 2 has five tables, each with a primary key:
//
//	tms_head      one row: the format, the latest transaction and the count of tellings
//	tms_source    each premise.Origin; name is its label, and any second line of header its evidence, and of predicate its context
//	tms_premises  each premise once for each origin that tells it, in blocks (block.go)
//	tms_mark      each premise.Mark
//	tms_history   each transaction since the last pruning, in parts (payload.go)
//
// The column directory of tms_head changes whenever tms_source does, other than in latest. Its
// column origin, unless zero, is one whose latest is the head, whatever tms_source says: so a run
// of writes from one source leaves that table alone.
// Times are microseconds since 1970, and never go back. The oldest row of tms_history is
// where the history starts, and has no steps.

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// Format is the version of the tables and of everything in them.
const Format = 2

// Keys and texts are bytes, so that no encoding or collation of the database can alter them.
const (
	headTable = `
CREATE TABLE tms_head (
	format    INTEGER PRIMARY KEY,
	number    BIGINT NOT NULL,
	stamp     BIGINT NOT NULL,
	premises  BIGINT NOT NULL,
	time      BIGINT NOT NULL,
	directory BIGINT NOT NULL,
	origin    INTEGER NOT NULL
);`
	premiseTables = `
CREATE TABLE tms_source (
	id        INTEGER PRIMARY KEY,
	name      %[1]s NOT NULL,
	path      %[1]s NOT NULL,
	resolved  %[1]s NOT NULL,
	source    %[1]s NOT NULL,
	predicate %[1]s NOT NULL,
	header    %[1]s NOT NULL,
	state     INTEGER NOT NULL,
	latest    BIGINT NOT NULL
);
CREATE TABLE tms_premises (
	low   %[1]s PRIMARY KEY NOT NULL,
	block %[1]s NOT NULL
);`
	historyTables = `
CREATE TABLE tms_mark (
	origin   INTEGER NOT NULL,
	digest   %[1]s NOT NULL,
	strength INTEGER NOT NULL,
	PRIMARY KEY (origin, digest, strength)
);
CREATE TABLE tms_history (
	number  BIGINT NOT NULL,
	part    INTEGER NOT NULL,
	stamp   BIGINT NOT NULL,
	parent  BIGINT NOT NULL,
	time    BIGINT NOT NULL,
	summary %[1]s NOT NULL,
	payload %[1]s NOT NULL,
	PRIMARY KEY (number, part)
);`
)

// isReady reports whether the database holds a knowledge base that can be written as it is.
func (j *Journal) isReady(ctx context.Context) (claimed bool, _ error) {
	s, err := j.connect(ctx, j.Dialect.read)
	if err != nil {
		return false, err
	}
	defer s.Close()
	if err := s.identify(ctx); errors.Is(err, ErrEmpty) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if format, err := s.readFormat(ctx); err != nil || format < Format {
		return false, err
	}
	err = s.row(ctx, s.claimed, nil, &claimed)
	return claimed, err
}

func (s *session) createTables(ctx context.Context) error {
	tables := s.claim + headTable + fmt.Sprintf(premiseTables+historyTables, s.bytes)
	if err := s.exec(ctx, tables+"INSERT INTO tms_head VALUES (0, 0, 0, 0, 0, 0, 0)"); err != nil {
		return err
	}
	if err := s.exec(ctx, "INSERT INTO tms_premises VALUES (?, ?)", []byte(firstLow), seal([]byte(firstLow), nil)); err != nil {
		return err
	}
	return s.startHistory(ctx, Mark{})
}

// startHistory completes the tables, with a history that starts at the head.
func (s *session) startHistory(ctx context.Context, head Mark) error {
	now := time.Now().UnixMicro()
	if err := s.run(ctx, insertHistory, historyRows(nil, head, 0, now, nil, new(payload))); err != nil {
		return err
	}
	return s.exec(ctx, "UPDATE tms_head SET format = ?, time = ?, directory = ?", Format, now, rand.Int64())
}
