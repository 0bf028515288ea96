package database

// Both ways go through SQLite's backup API, which reads one state of the source and writes it
// as one transaction of the destination. So either may be in use, and a kill damages neither.

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/premise"
)

// Backup copies the knowledge base in an SQLite file to a new, private file, checks the copy,
// and returns the number of its latest transaction.
func Backup(ctx context.Context, address, path string) (transaction int64, err error) {
	if _, err := os.Lstat(path); err == nil {
		return 0, fmt.Errorf("%s exists, and a backup is written only to a new file; give another name", path)
	}
	if err := requireFile(address); err != nil {
		return 0, err
	}
	source, err := openSQLite(address, false)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	if err := journalOf(source.pool).Check(ctx); err != nil {
		return 0, fmt.Errorf("cannot back up %s: %w", address, err)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".tms-")
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err)) // without the temporary name
	}
	_ = draft.Close() // nothing was written
	defer os.Remove(draft.Name())
	// With no log, the backup is one file, and one that lands beside a stale log is known for it.
	if transaction, err = source.copyTo(ctx, draft.Name(), "DELETE"); err != nil {
		return 0, fmt.Errorf("cannot back up %s: %w", address, err)
	}
	return transaction, os.Rename(draft.Name(), path)
}

// Restore checks a backup, makes it the whole of the knowledge base in an SQLite file, and
// returns the number of its latest transaction. The file may be missing or damaged.
func Restore(ctx context.Context, address, path string) (transaction int64, err error) {
	if err := requireFile(address); err != nil {
		return 0, err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s: there is no such backup; check its path", path)
	}
	if target, _ := os.Stat(address); os.SameFile(info, target) {
		return 0, addressErrorf("%s is the database itself; name a backup of it", path)
	}
	source, err := openSQLite(path, false)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	if _, err := verify(ctx, source.pool); err != nil {
		return 0, fmt.Errorf("%s cannot be restored, so %s is as it was: %w", path, address, err)
	}
	transaction, err = source.copyTo(ctx, address, "WAL")
	switch {
	case sqliteCode(err) == sqlite3.SQLITE_CORRUPT:
		return 0, fmt.Errorf("%s is too damaged to be written to; stop what uses it, move it away with its %s and %s files, and restore again", address, logSuffix, indexSuffix)
	case err != nil:
		return 0, fmt.Errorf("%s: %w", address, err)
	}
	return transaction, nil
}

func requireFile(address string) error {
	file, err := isFile(address)
	if err == nil && !file {
		return addressErrorf("backup and restore are for SQLite files; for PostgreSQL use pg_dump and pg_restore")
	}
	return err
}

// copyTo replaces what a file holds, unless that is another program's, and checks the result.
func (d *Database) copyTo(ctx context.Context, path, journalMode string) (transaction int64, err error) {
	absolute, err := findSQLite(path, true)
	if err != nil {
		return 0, err
	}
	// With writable_schema, SQLite puts up with a file that is cut short or has lost its schema.
	uri := fileURI(absolute, "mode=rw&_pragma=writable_schema(1)&_pragma=busy_timeout(60000)&_pragma=fullfsync(1)")
	target, err := sql.Open("sqlite", uri)
	if err != nil {
		return 0, err
	}
	defer target.Close()
	if err := journalOf(target).Check(ctx); err != nil && !errors.Is(err, journal.ErrEmpty) && !errors.Is(err, journal.ErrDamaged) {
		return 0, err
	}
	if err := copyPages(ctx, d.pool, uri); err != nil {
		return 0, err
	}
	// The read shows the connection that the copy has changed the mode.
	if _, err := target.ExecContext(ctx, "PRAGMA schema_version; PRAGMA journal_mode = "+journalMode); err != nil {
		return 0, err
	}
	if transaction, err = verify(ctx, target); err != nil {
		return 0, err
	}
	return transaction, d.Opened(ctx, nil)
}

func copyPages(ctx context.Context, source *sql.DB, uri string) error {
	conn, err := source.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 60000"); err != nil {
		return err
	}
	return conn.Raw(func(driver any) error {
		backup, err := driver.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		}).NewBackup(uri)
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return cmp.Or(err, backup.Finish())
	})
}

func journalOf(pool *sql.DB) *journal.Journal {
	return &journal.Journal{DB: pool, Dialect: journal.SQLite}
}

// verify checks SQLite's own structure and every premise, and returns the latest transaction.
func verify(ctx context.Context, pool *sql.DB) (transaction int64, err error) {
	j := journalOf(pool)
	if err := j.Check(ctx); err != nil {
		return 0, err
	}
	var verdict string
	if err := pool.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, journal.Damagedf("%q", verdict)
	}
	snapshot, err := j.Read(ctx)
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	return snapshot.Head.Number, snapshot.Premises(ctx, func(*premise.Change) error { return nil })
}
