package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tms/tms"
)

// The files that SQLite keeps beside a database while it is open, and leaves after a kill.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

func openSQLite(path string, writing bool) (*Database, error) {
	absolute, err := findSQLite(path, writing)
	if err != nil {
		return nil, err
	}
	if hasStaleLog(absolute) {
		return nil, fmt.Errorf("%s: the log %[1]s%s is of a database that this file has replaced, and would damage it; stop what uses the database, and use tms restore, or remove the log and %[1]s%[3]s",
			path, logSuffix, indexSuffix)
	}
	// Even a reader asks for mode=rw, which creates nothing and lets the last to leave remove the write-ahead log.
	d, options := &Database{Name: path, path: absolute}, "mode=rw"
	if !writing {
		options += "&_pragma=query_only(1)"
		if info, err := os.Stat(absolute); err == nil && !exists(absolute+logSuffix) && !lockable(absolute, options) {
			d.unlocked, options = info, "mode=ro&immutable=1"
		}
	}
	if d.pool, err = sql.Open("sqlite", fileURI(absolute, options)); err != nil {
		return nil, err
	}
	if d.Database = tms.SQLite(d.pool); writing {
		d.guard = &guard{path: absolute}
		d.Database = d.Guarded(d.guard.check)
	}
	return d, nil
}

// Opened is to be called once an engine has read the database, with the error of that.
// From then on, writes fail if the file is changed behind SQLite's back.
func (d *Database) Opened(ctx context.Context, err error) error {
	if before := d.unlocked; before != nil {
		if now, err := os.Stat(d.path); err != nil || !now.ModTime().Equal(before.ModTime()) {
			return fmt.Errorf("%s changed while it was being read; try again", d.Name)
		}
	}
	if err != nil || d.guard == nil {
		return err
	}
	// What cannot be written needs no guard, and can still be served.
	if err := d.guard.start(ctx, d.pool); err != nil && sqliteCode(err) != sqlite3.SQLITE_READONLY {
		return &tms.StorageError{Err: err}
	}
	return nil
}

func fileURI(absolute, options string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: options}).String()
}

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}

// findSQLite resolves a path, and refuses what cannot be a database. For writing it creates
// a missing file, for its owner alone; SQLite gives the log the same permissions.
func findSQLite(path string, writing bool) (absolute string, err error) {
	const leastPage = 512 // SQLite takes a file of one byte for an empty database, and overwrites it
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && writing:
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return "", fmt.Errorf("cannot create the database: %w", err)
		}
		_ = f.Close() // nothing was written
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: there is no such database; check its path, or create it with: tms load FILE --db %[1]s", path)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > 0 && info.Size() < leastPage:
		return "", fmt.Errorf("%s: this is not a database, and is left as it is; give --db a file of its own", path)
	}
	if absolute, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	return filepath.Abs(absolute)
}

// hasStaleLog reports whether a log lies beside a file that says it keeps none, as a
// backup does. SQLite would apply it all the same.
func hasStaleLog(path string) bool {
	const versionAt, withoutLog = 18, 1 // sqlite.org/fileformat.html, "File format version numbers"
	if log, err := os.Stat(path + logSuffix); err != nil || log.Size() == 0 {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var version [1]byte
	_, err = f.ReadAt(version[:], versionAt)
	return err == nil && version[0] == withoutLog
}

// lockable is false of a database that nobody has open, if this user may only read it or its directory.
// To lock it, SQLite would have to make files beside it, which fails or else keeps its owner out.
func lockable(path, options string) bool {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	_ = f.Close() // nothing was written
	pool, err := sql.Open("sqlite", fileURI(path, options))
	if err == nil {
		defer pool.Close()
		_, err = pool.Exec("PRAGMA schema_version")
	}
	return sqliteCode(err) != sqlite3.SQLITE_READONLY_DIRECTORY
}
