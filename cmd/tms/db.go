package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/spf13/pflag"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tms/tms"
)

func exportCommand() command {
	return command{
		name: "export", usage: "[FILE…]", summary: "write the premises as EDN",
		detail: `Writes every rule, declaration and fact that is told, one on each line, sorted
and with its strength. Loading the result gives the same beliefs. Use it to back
up a knowledge base, to move it to another database, or to turn tables into EDN.`,
		examples: []string{"tms export --db kb.db >backup.edn"},
		files:    filesOrLast,
		define: func(*pflag.FlagSet) func(*call) error {
			return func(c *call) error {
				kb, err := c.open()
				if err != nil {
					return err
				}
				return c.printing(func() error { return kb.Export(c.ctx, c.out) })
			}
		},
	}
}

// A database is what --db names.
type database struct {
	tms.Database
	pool     *sql.DB
	name     string          // safe to print
	postgres *pgx.ConnConfig // nil for SQLite
	unlocked fs.FileInfo     // as it was at first, if the file is read without a lock
}

// connect sets c.database. Unless it is for writing, it creates and changes nothing.
func (c *call) connect(writing bool) (err error) {
	switch {
	case isPostgres(c.db):
		c.database, err = connectPostgres(c.db)
	case c.db == "" || c.db == "-" || containsAny(c.db, "://", "password=", "postgres:", "postgresql:"), hasLogin(c.db) && !exists(c.db):
		return usagef("--db takes the path of a file, or a URL such as postgres://USER@HOST/DATABASE")
	default:
		c.database, err = connectSQLite(c.db, writing)
	}
	return err
}

func isPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// hasLogin reports whether an address starts like USER:PASSWORD@HOST.
func hasLogin(address string) bool {
	return regexp.MustCompile(`^[^/\\:]{2,}:.*@`).MatchString(address)
}

// checkURLs refuses the URL of a database anywhere but after --db, before an error can quote it.
func checkURLs(args []string) error {
	stray := regexp.MustCompile(`(?i)^[^\s"(]*postgres(ql)?://`)
	for i, arg := range args {
		if stray.MatchString(arg) && !strings.HasPrefix(arg, "--db=") && (i == 0 || args[i-1] != "--db") {
			return usagef("an argument holds the URL of a database; put --db before it")
		}
	}
	return nil
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// hasDatabase is true of an empty --db too, which must be refused and not taken for none.
func (c *call) hasDatabase() bool { return c.flags.Changed("db") }

// openDatabase sets c.engine to the knowledge base of --db, or to a copy of it that keeps nothing.
func (c *call) openDatabase(writing bool, onTop ...tms.Input) (err error) {
	if err := c.connect(writing); err != nil {
		return err
	}
	defer c.console.progress("opening")()
	if writing {
		c.engine, err = tms.Open(c.ctx, c.database.Database, c.engineOptions(), onTop...)
	} else {
		c.engine, err = tms.Restore(c.ctx, c.database.Database, c.engineOptions())
	}
	if c.database.changed() {
		return fmt.Errorf("%s changed while it was being read; try again", c.database.name)
	}
	return err
}

// closeDatabase returns err, with the name of the database if that is its cause.
func (c *call) closeDatabase(err error) error {
	if c.database == nil {
		return err
	}
	_ = c.database.pool.Close() // every commit is durable already
	if _, ok := errors.AsType[*tms.StorageError](err); ok {
		return c.database.blame(err)
	}
	return err
}

func (d *database) blame(err error) error {
	switch sqliteCode(err) {
	case sqlite3.SQLITE_READONLY_DIRECTORY:
		return fmt.Errorf("%s: writing needs a log beside the database, and this user may not write in its directory; allow that, or move the file", d.name)
	case sqlite3.SQLITE_READONLY:
		return fmt.Errorf("%s: this user may only read the database; allow writing, or use a copy", d.name)
	}
	// The driver gives each attempt to connect a line of its own.
	return fmt.Errorf("%s: %s", d.name, strings.NewReplacer(":\n\t", ": ", "\n\t", "; ").Replace(err.Error()))
}

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}

// connectPostgres never quotes the URL, nor an error that might.
func connectPostgres(address string) (*database, error) {
	u, err := url.Parse(address)
	if err != nil || u.Fragment != "" || containsAny(u.EscapedPath(), "@", "password=") || u.User == nil && u.Path == "" && strings.Contains(u.RawQuery, "@") {
		return nil, usagef("the URL of --db is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of / ? # @ %% in the password")
	}
	name := (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, usagef("the options of %s are not valid; check those after its ?, the files that they name, and the PG… variables", name)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	pool := stdlib.OpenDB(*config)
	return &database{Database: tms.PostgreSQL(pool), pool: pool, name: name, postgres: config}, nil
}

func connectSQLite(path string, writing bool) (*database, error) {
	if err := checkSQLite(path, writing); err != nil {
		return nil, err
	}
	absolute, err := filepath.EvalSymlinks(path)
	if err == nil {
		absolute, err = filepath.Abs(absolute)
	}
	if err != nil {
		return nil, err
	}
	// Even a reader asks for mode=rw, which creates nothing and lets the last to leave remove the write-ahead log.
	d, options := &database{name: path}, "mode=rw"
	if !writing {
		options += "&_pragma=query_only(1)"
		if d.unlocked = unlockable(absolute, options); d.unlocked != nil {
			options = "mode=ro&immutable=1"
		}
	}
	if d.pool, err = openSQLite(absolute, options); err != nil {
		return nil, err
	}
	d.Database = tms.SQLite(d.pool)
	return d, nil
}

func openSQLite(absolute, options string) (*sql.DB, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: options}
	return sql.Open("sqlite", uri.String())
}

// unlockable describes a database that nobody has open, if this user may only read it or its directory.
// To lock it, SQLite would have to make files beside it, which fails or else keeps its owner out.
func unlockable(path, options string) fs.FileInfo {
	if info, err := os.Stat(path); err == nil && !exists(path+"-wal") && !lockable(path, options) {
		return info
	}
	return nil
}

func lockable(path, options string) bool {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	_ = f.Close() // nothing was written
	pool, err := openSQLite(path, options)
	if err == nil {
		defer pool.Close()
		_, err = pool.Exec("PRAGMA schema_version")
	}
	return sqliteCode(err) != sqlite3.SQLITE_READONLY_DIRECTORY
}

// changed reports whether someone has written to a file that was read without a lock.
func (d *database) changed() bool {
	if d.unlocked == nil {
		return false
	}
	now, err := os.Stat(d.name)
	return err != nil || !now.ModTime().Equal(d.unlocked.ModTime())
}

// checkSQLite refuses what cannot be a database. For writing it creates a missing file,
// for its owner alone; SQLite gives the log the same permissions.
func checkSQLite(path string, writing bool) error {
	const leastPage = 512 // SQLite takes a file of one byte for an empty database, and overwrites it
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && writing:
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return fmt.Errorf("cannot create the database: %w", err)
		}
		return f.Close()
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: there is no such database; check its path, or create it with: tms load FILE --db %[1]s", path)
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 0 && info.Size() < leastPage:
		return fmt.Errorf("%s: this is not a database, and is left as it is; give --db a file of its own", path)
	}
	return nil
}

// announcements returns how often to look for the writes of other processes, and a channel
// that says when there are some. PostgreSQL's is on a connection of its own until ctx ends.
func (d *database) announcements(ctx context.Context) (time.Duration, <-chan struct{}) {
	if d.postgres == nil {
		return 100 * time.Millisecond, nil
	}
	wake := make(chan struct{}, 1)
	go func() {
		for ctx.Err() == nil {
			d.listen(ctx, wake)
			time.Sleep(250 * time.Millisecond)
		}
	}()
	return 2 * time.Second, wake
}

// listen returns when the connection is lost, which it announces as it does a commit: the
// server then finds out what is wrong. So it does the start, to make up for what was missed.
func (d *database) listen(ctx context.Context, wake chan<- struct{}) {
	conn, err := pgx.ConnectConfig(ctx, d.postgres)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	for _, err = conn.Exec(ctx, "LISTEN "+tms.NotifyChannel); ; _, err = conn.WaitForNotification(ctx) {
		select {
		case wake <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
	}
}
