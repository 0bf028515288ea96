// Package database connects to what --db names: an SQLite file or a PostgreSQL database.
// It links the drivers, and knows nothing of what is stored. No error shows a password.
// Goroutines may share a [Database] once it is opened.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tms/tms"
)

// A Database is a pool of connections, which must be closed.
type Database struct {
	tms.Database
	Name string // safe to print

	pool     *sql.DB
	listener *listener // nil for SQLite

	// Of an SQLite file.
	path     string      // absolute, and with no symbolic links
	unlocked fs.FileInfo // as it was at first, if it is read without a lock
	guard    *guard      // nil unless it is for writing
}

// Open makes no connection yet. Unless it is for writing, it creates and changes nothing.
func Open(address string, writing bool) (*Database, error) {
	switch file, err := isFile(address); {
	case err != nil:
		return nil, err
	case file:
		return openSQLite(address, writing)
	}
	return openPostgres(address)
}

// Close ends the connections. Every commit is durable already, so it cannot fail.
func (d *Database) Close() {
	d.guard.release()
	_ = d.pool.Close()
	d.guard.close()
}

// Announcements returns how often to look for the writes of other processes, and a channel
// that says when there are some. PostgreSQL's is on a connection of its own until ctx ends.
func (d *Database) Announcements(ctx context.Context) (time.Duration, <-chan struct{}) {
	if d.listener == nil {
		return 100 * time.Millisecond, nil
	}
	wake := make(chan struct{}, 1)
	go d.listener.run(ctx, wake)
	return time.Second, wake
}

// Blame returns err, reworded and with the name of the database if that is its cause.
func (d *Database) Blame(err error) error {
	if _, ok := errors.AsType[*tms.StorageError](err); !ok {
		return err
	}
	switch sqliteCode(err) {
	case sqlite3.SQLITE_READONLY_DIRECTORY:
		return fmt.Errorf("%s: writing needs a log beside the database, and this user may not write in its directory; allow that, or move the file", d.Name)
	case sqlite3.SQLITE_READONLY:
		return fmt.Errorf("%s: this user may only read the database; allow writing, or use a copy", d.Name)
	}
	// The driver gives each attempt to connect a line of its own.
	return fmt.Errorf("%s: %s", d.Name, strings.NewReplacer(":\n\t", ": ", "\n\t", "; ").Replace(err.Error()))
}
