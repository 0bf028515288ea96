package tms_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
)

// A testDB is an empty database, reached through a tap.
type testDB struct {
	tms.Database
	pool *sql.DB
	tap  *tap
}

func eachDatabase(t *testing.T, test func(*testing.T, testDB)) {
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) { test(t, connect(t, dbtest.New(t, kind))) })
	}
}

func connect(t testing.TB, address string) testDB {
	tap := &tap{address: address, driver: dbtest.Pool(t, address).Driver()}
	db := testDB{pool: sql.OpenDB(tap), tap: tap}
	t.Cleanup(func() { db.pool.Close() })
	if db.Database = tms.SQLite(db.pool); dbtest.IsPostgres(address) {
		db.Database = tms.PostgreSQL(db.pool)
	}
	return db
}

func (db testDB) open(t testing.TB, onTop ...tms.Input) *tms.Engine {
	return must(tms.Open(t.Context(), db.Database, tms.Options{}, onTop...))
}

// stored returns the dump of what a new process would find.
func (db testDB) stored(t testing.TB) []string {
	return dump(t, must(tms.Restore(t.Context(), db.Database, tms.Options{})).View)
}

func (db testDB) exec(t testing.TB, statement string) {
	must(db.pool.ExecContext(t.Context(), statement))
}

// A tap counts the commits on its connections, and lets a test stand in for them.
type tap struct {
	address  string
	driver   driver.Driver
	commits  atomic.Int64
	onCommit atomic.Pointer[func(commit func() error) error]
	down     atomic.Bool
	wrap     func(fullConn) fullConn // may be nil
}

var errCut = errors.New("the line is cut")

// nextCommit calls f in place of the next commit.
func (t *tap) nextCommit(f func(commit func() error) error) { t.onCommit.Store(&f) }

func (t *tap) Driver() driver.Driver { return t.driver }

func (t *tap) Connect(context.Context) (driver.Conn, error) {
	conn, err := t.driver.Open(t.address)
	if err != nil {
		return nil, err
	}
	if t.wrap != nil {
		conn = t.wrap(conn.(fullConn))
	}
	return tapped{conn.(fullConn), t}, nil
}

type fullConn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
}

type tapped struct {
	fullConn
	tap *tap
}

func (c tapped) ExecContext(ctx context.Context, statement string, args []driver.NamedValue) (result driver.Result, err error) {
	exec := func() error {
		result, err = c.fullConn.ExecContext(ctx, statement, args)
		return err
	}
	if c.tap.down.Load() {
		return nil, errCut
	}
	if strings.HasSuffix(statement, "COMMIT") {
		c.tap.commits.Add(1)
		if f := c.tap.onCommit.Swap(nil); f != nil {
			err = (*f)(exec)
			return result, err
		}
	}
	err = exec()
	return result, err
}

// savedFile writes a file, and returns the input that reads it under its bare name.
func savedFile(t testing.TB, dir, name, text string) tms.Input {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	in := tms.File(path)
	in.Name = name
	return in
}
