package journal

import (
	"strconv"
	"strings"
	"time"
)

// A Dialect is all that differs between the databases.
type Dialect struct {
	read, write, create string // each begins a transaction
	commit              string
	identity            string // whether the database is a knowledge base, and whether it is another program's
	claim               string // marks a new knowledge base

	bytes, serial string // types

	numbered bool          // parameters are $1, $2 and so on, in place of ?
	rows     int           // in one statement; a power of two
	patience time.Duration // how long a small statement may take before the connection counts as lost
	busy     string        // in the error of a lock that is worth asking for again
	ended    string        // in the error of a rollback that found no transaction
	alien    string        // in the error of a file of another kind
	damaged  []string      // in the errors of a damaged file
}

// Channel is where PostgreSQL announces each commit.
const Channel = "tms"

// applicationID is "tms1" in ASCII, in the header of an SQLite file.
const applicationID = "1953329969"

// A short wait for SQLite's lock, repeated, is one that a context can end.
const sqliteWait = "PRAGMA busy_timeout = 100; "

// SQLite keeps a write-ahead log, and flushes it to the disk at every commit.
var SQLite = &Dialect{
	read:   sqliteWait + "BEGIN; PRAGMA schema_version",
	write:  sqliteWait + "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; BEGIN IMMEDIATE",
	create: sqliteWait + "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
	commit: "COMMIT",
	identity: "SELECT application_id = " + applicationID +
		", application_id <> 0 OR EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_application_id",
	claim: "PRAGMA application_id = " + applicationID + ";",

	bytes: "BLOB", serial: "INTEGER",

	rows:    64,
	busy:    "database is locked",
	ended:   "no transaction is active",
	alien:   "file is not a database",
	damaged: []string{"disk image is malformed", "malformed database schema", "no such table", "no such column"},
}

// PostgreSQL keeps the tables in the first schema of the search path. A writer overrides
// a server that would not wait for the disk, and has its lock released within half a
// minute if its machine vanishes.
var PostgreSQL = &Dialect{
	read: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
	write: `BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL tcp_keepalives_idle = 10; SET LOCAL tcp_keepalives_interval = 5; SET LOCAL tcp_keepalives_count = 3;
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
		SELECT FROM tms_head FOR UPDATE`,
	create:   "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(" + applicationID + ")",
	commit:   "NOTIFY " + Channel + "; COMMIT",
	identity: "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'tms_head'), false",

	bytes: "BYTEA", serial: "BIGINT",

	numbered: true,
	rows:     128,
	patience: 30 * time.Second,
}

// parameters rewrites each ? of a statement for the dialect.
func (d *Dialect) parameters(statement string) string {
	if !d.numbered {
		return statement
	}
	var out strings.Builder
	for i, text := range strings.Split(statement, "?") {
		if i > 0 {
			out.WriteString("$" + strconv.Itoa(i))
		}
		out.WriteString(text)
	}
	return out.String()
}
