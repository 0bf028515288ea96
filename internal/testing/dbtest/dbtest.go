// Package dbtest gives tests empty databases of both kinds.
package dbtest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "modernc.org/sqlite"             // the driver "sqlite"
)

// Variable holds the URL of a PostgreSQL database that tests may make schemas in.
const Variable = "TMS_TEST_POSTGRES"

// Kinds are the arguments of [New].
var Kinds = []string{"sqlite", "postgres"}

// New returns the path or URL of a database that lasts as long as the test. It skips a
// test of PostgreSQL if [Variable] is not set.
func New(t testing.TB, kind string) string {
	if kind == "sqlite" {
		return filepath.Join(t.TempDir(), "kb.db")
	}
	address := os.Getenv(Variable)
	if address == "" {
		t.Skip(Variable + " is not set")
	}
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(Variable + " is not a URL")
	}
	pool, schema := Pool(t, address), "tms_test_"+strings.ToLower(rand.Text())
	exec := func(statement string) {
		if _, err := pool.ExecContext(context.Background(), statement); err != nil {
			t.Fatal(err)
		}
	}
	exec("CREATE SCHEMA " + schema)
	t.Cleanup(func() { exec("DROP SCHEMA " + schema + " CASCADE") })
	options := u.Query()
	options.Set("search_path", schema)
	u.RawQuery = options.Encode()
	return u.String()
}

// IsPostgres tells the kind of an address.
func IsPostgres(address string) bool { return strings.Contains(address, "://") }

// Pool returns connections to an address, which close when the test ends.
func Pool(t testing.TB, address string) *sql.DB {
	driver := "sqlite"
	if IsPostgres(address) {
		driver = "pgx"
	}
	pool, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pool.Close() })
	return pool
}
