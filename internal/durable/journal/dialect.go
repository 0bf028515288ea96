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
	file                string // gives the path of the database, if it may have one

	bytes string // the type

	// Any of these statements may be empty.
	claimed    string // whether it is marked as a knowledge base, which a restored dump is not
	exclude    string // keeps every other session from the tables
	rekey      string // gives the tms_head of format 1 its key and its new columns
	grant      string // gives the new tables the owner and the privileges of tms_transaction
	idle       string // starts a session that has no transaction
	owned      string // fails unless compact can do its work
	compact    string // rewrites the files without what has been deleted
	checkpoint string // empties the write-ahead log; its first column is zero once it has

	numbered bool          // parameters are $1, $2 and so on, in place of ?
	prepares bool          // the driver keeps what it has learnt of each statement, so there should be few
	rows     int           // in one statement; a power of two
	patience time.Duration // how long a small statement may take before the connection counts as lost
	leased   bool          // the database ends a writer's transaction unless it is renewed; see lease.go
	busy     string        // in the error of a lock that is worth asking for again
	ended    string        // in the error of a rollback that found no transaction
	alien    string        // in the error of a file of another kind
	damaged  []string      // in the errors of a damaged file

	guard func() error // may be nil
}

// Guarded returns a dialect that calls guard before each transaction and after each commit,
// and takes an error of it for one of the database.
func (d Dialect) Guarded(guard func() error) *Dialect {
	d.guard = guard
	return &d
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
	// A database that is rebuilt from a dump has the tables, and has lost the id.
	identity: "SELECT application_id = " + applicationID + " OR application_id = 0 AND EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'tms_head')" +
		", application_id <> 0 OR EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_application_id",
	claim: "PRAGMA application_id = " + applicationID + ";",
	file:  "SELECT file FROM pragma_database_list WHERE name = 'main'",

	bytes: "BLOB",

	claimed: "SELECT application_id = " + applicationID + " FROM pragma_application_id",
	rekey: "ALTER TABLE tms_head RENAME TO tms_old_head;" + headTable +
		"INSERT INTO tms_head SELECT format, number, stamp, premises, 0, 0, 0 FROM tms_old_head; DROP TABLE tms_old_head;",

	idle:       sqliteWait + "PRAGMA synchronous = FULL",
	compact:    "VACUUM",
	checkpoint: "PRAGMA wal_checkpoint(TRUNCATE)",

	rows:    64,
	busy:    "database is locked",
	ended:   "no transaction is active",
	alien:   "file is not a database",
	damaged: []string{"disk image is malformed", "malformed database schema", "no such table", "no such column"},
}

// postgresHome gives the schema of the knowledge base, if there is one. That is the first of
// the search path. But a schema named after the role becomes the first just by being created,
// and must not hide a knowledge base that was there before.
const postgresHome = `SELECT schemaname FROM pg_tables
	WHERE tablename = 'tms_head' AND schemaname = ANY (current_schemas(false)) AND (schemaname = current_schema()
		OR current_schema() = current_user AND current_setting('search_path') LIKE '%$user%')
	ORDER BY array_position(current_schemas(false), schemaname) LIMIT 1`

// PostgreSQL sets nothing beyond one transaction, so a pooler may come between. A writer
// overrides a server that would not wait for the disk, and a reader one that would not wait
// for a settle.
var PostgreSQL = &Dialect{
	read: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0",
	write: `BEGIN ISOLATION LEVEL READ COMMITTED; ` + takeLease + `
		SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
		SELECT FROM tms_head FOR UPDATE`,
	create: `BEGIN ISOLATION LEVEL READ COMMITTED; ` + takeLease + `SELECT pg_advisory_xact_lock(` + applicationID + `);
		SELECT set_config('search_path', quote_ident(schemaname), true) FROM (` + postgresHome + `) AS home`,
	commit:   "NOTIFY " + Channel + "; COMMIT",
	identity: "SELECT EXISTS (" + postgresHome + "), false",

	bytes: "BYTEA",

	claimed: "SELECT true",
	exclude: "LOCK TABLE tms_head",
	// The tables are altered in place, so that they keep their privileges and publications.
	rekey: `ALTER TABLE tms_head ADD PRIMARY KEY (format), DROP COLUMN logged,
		ADD COLUMN time BIGINT NOT NULL DEFAULT 0, ADD COLUMN directory BIGINT NOT NULL DEFAULT 0, ADD COLUMN origin INTEGER NOT NULL DEFAULT 0;`,
	grant: `DO $$ DECLARE g record; t text; BEGIN
		FOREACH t IN ARRAY ARRAY['tms_mark', 'tms_history'] LOOP
			EXECUTE format('ALTER TABLE %I OWNER TO %s', t, (SELECT relowner::regrole FROM pg_class WHERE oid = 'tms_transaction'::regclass));
			FOR g IN SELECT (aclexplode(relacl)).* FROM pg_class WHERE oid = 'tms_transaction'::regclass LOOP
				EXECUTE format('GRANT %s ON %I TO %s', g.privilege_type, t, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END);
			END LOOP;
		END LOOP; END $$;`,

	idle: "SELECT",
	// VACUUM passes over another role's tables with only a warning.
	owned:   "ALTER TABLE tms_history ALTER payload SET STATISTICS 0",
	compact: "VACUUM (FULL, ANALYZE) tms_source, tms_premises, tms_history",

	numbered: true,
	prepares: true,
	rows:     128,
	patience: 30 * time.Second,
	leased:   true,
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
