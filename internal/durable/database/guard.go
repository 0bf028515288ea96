package database

// SQLite works on open files, and goes on committing to one that has been deleted, replaced
// or overwritten. A guard looks before each transaction and after each commit, at the cost of
// three calls of stat and two small reads.
//
// The first two show in the identity of the files. For the third: SQLite itself writes to the
// database file only in a checkpoint, and notes each in the log's index before it begins. So
// a file that has changed while those notes have not was changed by something else.

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"github.com/tms/tms/internal/durable/journal"
)

var (
	errReplaced    = fmt.Errorf("%w, and use tms restore to replace a database that is in use", journal.ErrReplaced)
	errOverwritten = errors.New("another program wrote over the database's file while it was open, so nothing more is stored; stop what uses it, and then use tms restore")
)

type guard struct {
	path string

	mu    sync.Mutex
	conn  *sql.Conn              // keeps SQLite from removing the log and its index; nil while the guard is off
	index *os.File               // to close it sooner than the pool would give up the process's locks
	files map[string]fs.FileInfo // as they were at the start, by suffix

	rested      fs.FileInfo // the database file when last seen with no checkpoint under way; may be nil
	checkpoints checkpoints // at that time

	err     error // for good
	rescued bool
}

func (g *guard) start(ctx context.Context, pool *sql.DB) (err error) {
	if runtime.GOOS == "windows" { // which lets nobody delete or replace an open file
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if g.conn == nil {
			_ = conn.Close()
		}
	}()
	// A backup keeps no log, and one that is recovered after a kill looks like a checkpoint under way.
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA schema_version; PRAGMA wal_checkpoint; PRAGMA busy_timeout = 100"); err != nil {
		return err
	}
	g.files = map[string]fs.FileInfo{}
	for _, suffix := range []string{"", logSuffix, indexSuffix} {
		if g.files[suffix], err = os.Stat(g.path + suffix); err != nil {
			return err
		}
	}
	if g.index, err = os.Open(g.path + indexSuffix); err != nil {
		return err
	}
	g.conn = conn
	return g.look()
}

// check returns an error once the files are no longer the database.
func (g *guard) check() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.conn == nil {
		return nil
	}
	if g.err == nil {
		err := g.look()
		if !errors.Is(err, errReplaced) && !errors.Is(err, errOverwritten) {
			return err
		}
		g.err = err
	}
	if errors.Is(g.err, errReplaced) && !g.rescued {
		g.rescued = g.rescue()
	}
	return g.err
}

func (g *guard) look() error {
	before, beforeErr := readCheckpoints(g.index)
	file, err := g.stat("")
	after, afterErr := readCheckpoints(g.index)
	_, logErr := g.stat(logSuffix)
	_, indexErr := g.stat(indexSuffix)
	switch err := cmp.Or(err, logErr, indexErr, beforeErr, afterErr); {
	case err != nil:
		return err
	case g.rested != nil && after == g.checkpoints && (file.Size() != g.rested.Size() || !file.ModTime().Equal(g.rested.ModTime())):
		return errOverwritten
	case before == after && after.done == after.begun:
		g.rested, g.checkpoints = file, after
	}
	return nil
}

// stat returns errReplaced unless a file is the one that it was at the start.
func (g *guard) stat(suffix string) (fs.FileInfo, error) {
	info, err := os.Stat(g.path + suffix)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(info, g.files[suffix]) {
		return info, errReplaced
	}
	return info, err
}

// rescue moves the log into the database's own file, wherever that is now, so that one which
// was only renamed has every write. It takes the log away from a file that has taken the
// name, which it would damage. It reports whether there is nothing more to try.
func (g *guard) rescue() bool {
	var ours []string
	for _, suffix := range []string{logSuffix, indexSuffix} {
		if info, err := g.stat(suffix); err == nil {
			ours = append(ours, g.path+suffix)
		} else if info != nil {
			return true // another database is at work here
		}
	}
	var busy bool
	var frames, moved int
	if err := g.conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil || busy {
		return false
	}
	for _, path := range ours {
		_ = os.Remove(path) // the log is empty, so little depends on it
	}
	return true
}

// release comes before the pool is closed, and close after it. The guard may be nil.
func (g *guard) release() {
	if g == nil {
		return
	}
	_ = g.check() // for the rescue
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.conn != nil {
		_, g.conn = g.conn.Close(), nil
	}
}

func (g *guard) close() {
	if g != nil && g.index != nil {
		_ = g.index.Close()
	}
}

// checkpoints is what the log's index says of them. See sqlite.org/walformat.html.
type checkpoints struct {
	salt        [8]byte // changes each time the log starts again
	done, begun [4]byte // frames of the log: nBackfill and nBackfillAttempted
}

func readCheckpoints(index *os.File) (checkpoints, error) {
	var header [132]byte
	_, err := index.ReadAt(header[:], 0)
	return checkpoints{[8]byte(header[32:]), [4]byte(header[96:]), [4]byte(header[128:])}, err
}
