package tms_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/dbtest"
)

// Each sample was written once, by the first release of its format. Never write one again:
// if a test of it fails, the change needs a new format version that still reads it.
const (
	format1Sample = "testdata/format1/sources"
	format2Sample = "testdata/format2"

	// Its sources have the second line of tms_source.header: what each table showed as it was read.
	evidenceSample = "testdata/format2/evidence"
)

func sampleText(dir, name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }

// sampleAddress returns the address of a copy of a sample.
func sampleAddress(t *testing.T, kind, dir string) string {
	address := dbtest.New(t, kind)
	if dbtest.IsPostgres(address) {
		connect(t, address).exec(t, sampleText(dir, "postgres.sql"))
	} else {
		same(t, os.WriteFile(address, []byte(sampleText(dir, "kb.db")), 0o600), nil)
	}
	return address
}

func eachSample(t *testing.T, dir string, test func(*testing.T, testDB)) {
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) { test(t, connect(t, sampleAddress(t, kind, dir))) })
	}
}

func (db testDB) number(t *testing.T, query string) (n int) {
	same(t, db.pool.QueryRowContext(t.Context(), query).Scan(&n), nil)
	return n
}

func (db testDB) sources(t *testing.T) (texts []string) {
	for _, s := range must(db.Sources(t.Context())) {
		texts = append(texts, fmt.Sprint(s.Name, " ", s.Premises))
	}
	return texts
}

func (db testDB) at(t *testing.T, n uint64) []string {
	return dump(t, must(tms.RestoreAt(t.Context(), db.Database, tms.Options{}, tms.Moment{Transaction: n})).View)
}

func TestFormatVersion1IsReadAsItIsAndMigratedByAWriter(t *testing.T) {
	eachSample(t, format1Sample, func(t *testing.T, db testDB) {
		whole := lines(sampleText(format1Sample, "dump.txt"))
		sources := []string{"/tmp/kb/east/site.edn 2", "/tmp/kb/west/site.edn 2", "grants.edn 4", "readings.edn 299", "staff.csv 3", "stdin 1"}
		export := exportedSources(t, must(tms.Restore(t.Context(), db.Database, tms.Options{ReloadFiles: true})).View)
		for format := 1; format <= 2; format++ {
			same(t, db.stored(t), whole)
			same(t, db.at(t, 5), whole)
			same(t, db.sources(t), sources)
			same(t, len(must(db.Log(t.Context()))), 1)
			_, err := tms.RestoreAt(t.Context(), db.Database, tms.Options{}, tms.Moment{Transaction: 4})
			same(t, errors.Is(err, tms.ErrNoSuchMoment), true)
			same(t, db.number(t, "SELECT format FROM tms_head"), format)
			var all sync.WaitGroup
			for range 3 {
				all.Go(func() { same(t, dump(t, db.open(t).View), whole) })
			}
			all.Wait()
		}
		same(t, strings.Count(export, "set/retracted"), 2)

		// What was revoked before the migration stays so, and a table is still that of its predicate.
		e := db.open(t)
		reloaded := must(e.Load(t.Context(), tms.File(format1Sample+"/grants.edn").As("grants.edn"))).Sources
		same(t, reloaded, []tms.SourceChange{{Name: "grants.edn", Withheld: 1}})
		must(e.Load(t.Context(), savedFile(t, t.TempDir(), "staff.csv", "name\nDan\n").With(tms.InputOptions{Predicate: "guest"})))
		must(e.Apply(t.Context(), tms.Retract("(guest _)")))
		same(t, db.stored(t), whole)
		same(t, db.at(t, 5), whole)
	})
}

func TestFormatVersion2(t *testing.T) {
	eachSample(t, format2Sample, func(t *testing.T, db testDB) {
		e := db.open(t)
		same(t, dump(t, e.View), lines(sampleText(format2Sample, "dump.txt")))
		same(t, db.at(t, 2), lines(sampleText(format2Sample, "dump-at-2.txt")))
		same(t, db.sources(t), []string{"grants.edn 4", "readings.edn 297", "revoked.edn 0", "site.edn 2", "staff.csv 3", "stdin 1"})
		log := must(db.LogOf(t.Context(), tms.Options{}, must(tms.ParseSentence(`(allowed "Bob")`))))
		same(t, []explain.Verdict{log[0].Is, log[1].Is}, []explain.Verdict{explain.Believed, explain.Unsupported})
		same(t, log[1].Sources, []tms.SourceChange{{Name: "revoked.edn", Retracted: 1}})
		reloaded := must(e.Load(t.Context(), tms.File(format2Sample+"/grants.edn").As("grants.edn"))).Sources
		same(t, reloaded, []tms.SourceChange{{Name: "grants.edn", Withheld: 1}})
		_, err := e.Load(t.Context(), tms.Text("staff.csv", "desk,name\n1,Ann\n").As("staff.csv"))
		fails(t, err, "had the header name, desk")
	})
}

func TestFormatVersion2KeepsWhatTablesShowed(t *testing.T) {
	eachSample(t, evidenceSample, func(t *testing.T, db testDB) {
		e := db.open(t)
		same(t, dump(t, e.View), lines(sampleText(evidenceSample, "dump.txt")))
		for body, want := range map[string]string{
			"(agg/sum ?n ?a (pay _ ?a))":               "pay.csv:4: in column a this last row is the sum",
			"(agg/sum ?n ?a (bonus _ ?a))":             "this row repeats bonus.csv:2",
			"(agg/sum ?n ?a (:prices _ ?a))":           "has 10 twice",
			"(and (user ?u) (unknown (suspended ?u)))": "not read as data",
		} {
			fails(t, e.CrossCheck(t.Context(), must(e.NewQuery(body))), want)
		}
		_, err := e.Load(t.Context(), tms.Text("pay.csv", "a,w\n10,ann\n").As("pay.csv"))
		fails(t, err, "its last load had the header w, a; if")
	})
}

// A fatal connection has its process killed once it has run so many statements that may write.
type fatal struct {
	fullConn
	left *int
}

func (c fatal) ExecContext(ctx context.Context, statement string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.fullConn.ExecContext(ctx, statement, args)
	if *c.left--; *c.left == 0 {
		_ = must(os.FindProcess(os.Getpid())).Kill()
		select {}
	}
	return result, err
}

func TestAKillAtAnyStepOfAMigrationLosesNothing(t *testing.T) {
	const addressVariable, stepVariable = "TMS_TEST_MIGRATE", "TMS_TEST_STEP"
	if address := os.Getenv(addressVariable); address != "" {
		db, left := connect(t, address), must(strconv.Atoi(os.Getenv(stepVariable)))
		db.tap.wrap = func(c fullConn) fullConn { return fatal{c, &left} }
		db.open(t)
		return
	}
	whole := lines(sampleText(format1Sample, "dump.txt"))
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) {
			killedAt := map[int]int{} // by the format that was left
			for step := 1; ; step++ {
				address := sampleAddress(t, kind, format1Sample)
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKillAtAnyStepOfAMigrationLosesNothing$")
				child.Env = append(os.Environ(), addressVariable+"="+address, fmt.Sprint(stepVariable, "=", step))
				out, err := child.CombinedOutput()
				if err == nil {
					break
				} else if len(out) > 0 {
					t.Fatalf("%v: %s", err, out)
				}
				db := connect(t, address)
				killedAt[db.number(t, "SELECT format FROM tms_head")]++
				same(t, db.stored(t), whole)
				same(t, must(db.open(t).Apply(t.Context(), tms.Tell("(open)"))).Version, 6)
				same(t, db.at(t, 5), whole)
				db.pool.Close()
			}
			if killedAt[1] < 6 || killedAt[2] == 0 {
				t.Errorf("the kills left these formats: %v", killedAt)
			}
		})
	}
}

// A publication makes PostgreSQL refuse to update or delete in a table that has no key.
func TestEveryTableCanBePublished(t *testing.T) {
	for _, sample := range []string{"", format1Sample} {
		address := dbtest.New(t, "postgres")
		if sample != "" {
			address = sampleAddress(t, "postgres", sample)
		}
		db := connect(t, address)
		var schema string
		same(t, db.pool.QueryRowContext(t.Context(), "SELECT current_schema()").Scan(&schema), nil)
		db.exec(t, "CREATE PUBLICATION "+schema+" FOR TABLES IN SCHEMA "+schema)
		defer db.exec(t, "DROP PUBLICATION "+schema)
		if sample != "" {
			db.exec(t, "GRANT SELECT ON tms_transaction TO PUBLIC")
		}
		e := db.open(t)
		must(e.Load(t.Context(), tms.Text("a", "(a) (retract (b))").As("a")))
		must(e.Apply(t.Context(), tms.Forget("a")))
		must(db.Prune(t.Context(), must(tms.ParseMoment("now"))))
		const tables = "SELECT count(*) FROM pg_class c WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND "
		same(t, db.number(t, tables+"EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)"), db.number(t, tables+"true"))
		if sample != "" {
			same(t, db.number(t, tables+"has_table_privilege('public', oid, 'SELECT')"), 2) // the new tables
		}
	}
}

func TestADatabaseRebuiltFromADumpOpens(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("this needs the sqlite3 command")
	}
	for _, sample := range []string{format1Sample, format2Sample} {
		rebuilt := dbtest.New(t, "sqlite")
		rebuild := exec.CommandContext(t.Context(), "sqlite3", rebuilt)
		rebuild.Stdin = strings.NewReader(string(must(exec.CommandContext(t.Context(), "sqlite3", sampleAddress(t, "sqlite", sample), ".dump").Output())))
		same(t, string(must(rebuild.CombinedOutput())), "")
		db := connect(t, rebuilt)
		same(t, db.stored(t), lines(sampleText(sample, "dump.txt")))
		must(db.open(t).Apply(t.Context(), tms.Tell("(open)")))
		same(t, db.stored(t), lines(sampleText(sample, "dump.txt")))
		same(t, db.number(t, "SELECT journal_mode = 'wal' AND application_id <> 0 FROM pragma_journal_mode, pragma_application_id"), 1)
	}
}
