package tms_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/testing/dbtest"
)

func TestATimeFindsTheLastTransactionBeforeIt(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		for i := range 3 {
			must(e.Apply(t.Context(), tms.Tell("(retract (p _)) (p $1)", i)))
		}
		db.exec(t, "UPDATE tms_history SET time = 1000000 * (number + 1)")
		log := must(db.Log(t.Context()))
		for text, want := range map[string][]string{
			log[1].Time.Format(durable.TimeLayout): {"in monotonic (p 1)"},
			"1970-01-01T00:00:02.999Z":             {"in monotonic (p 0)"},
			"1970-01-01 01:00:03+01:00":            {"in monotonic (p 1)"},
			"1970-01-01t00:00:01z":                 nil,
			"1971-01-01":                           {"in monotonic (p 2)"},
			"@1":                                   {"in monotonic (p 0)"},
		} {
			same(t, dump(t, must(tms.RestoreAt(t.Context(), db.Database, tms.Options{}, must(tms.ParseMoment(text)))).View), want)
		}
		for _, m := range []tms.Moment{{Transaction: 4}, {Time: time.Unix(0, 0)}} {
			_, err := tms.RestoreAt(t.Context(), db.Database, tms.Options{}, m)
			same(t, errors.Is(err, tms.ErrNoSuchMoment), true)
		}
	})
}

func TestALargeTransactionIsKeptWhole(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		var text strings.Builder
		for i := range 1500 {
			fmt.Fprintf(&text, "(p %d %q)\n", i, strings.Repeat("x", 1000))
		}
		writer, follower := db.open(t), db.open(t)
		feed := must(follower.Subscribe(t.Context(), 10_000))
		must(writer.Load(t.Context(), tms.Text("p", text.String()).As("p")))
		whole := dump(t, writer.View)
		must(writer.Apply(t.Context(), tms.Forget("p")))
		same(t, db.number(t, "SELECT max(part) FROM tms_history"), 1)
		same(t, db.at(t, 1), whole)
		same(t, follower.Sync(t.Context()), nil)
		same(t, len(must(feed.Next(t.Context())).Changes), len(whole))

		db.exec(t, "DELETE FROM tms_history WHERE number = 2 AND part = 1")
		_, err := tms.RestoreAt(t.Context(), db.Database, tms.Options{}, tms.Moment{Transaction: 1})
		same(t, errors.Is(err, tms.ErrDamaged), true)
	})
}

// filesOf returns the bytes of the files that hold a database.
func filesOf(t *testing.T, db testDB) (data []byte) {
	if address := db.tap.address; !dbtest.IsPostgres(address) {
		log, _ := os.ReadFile(address + "-wal") // there may be none
		return append(must(os.ReadFile(address)), log...)
	}
	db.exec(t, "CHECKPOINT")
	same(t, db.pool.QueryRowContext(t.Context(), `SELECT string_agg(pg_read_binary_file(pg_relation_filepath(oid)), '') FROM pg_class
		WHERE relnamespace = current_schema()::regnamespace
		OR oid IN (SELECT reltoastrelid FROM pg_class WHERE relnamespace = current_schema()::regnamespace)`).Scan(&data), nil)
	return data
}

func TestPruningRemovesRetractedText(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		var text strings.Builder
		for i := range 2000 { // enough for some to be the low keys of blocks
			fmt.Fprintf(&text, "(p %d secret) (p %[1]d vacant)\n", i)
		}
		e, behind := db.open(t), db.open(t)
		file := savedFile(t, t.TempDir(), "p.edn", text.String())
		must(e.Load(t.Context(), file, savedFile(t, t.TempDir(), "secret.edn", "(q secret)")))
		must(e.Load(t.Context(), savedFile(t, t.TempDir(), "r.edn", "(retract (p 0 secret)) (retract (p _ secret))")))
		must(e.Apply(t.Context(), tms.Forget("secret.edn")))
		must(e.Apply(t.Context(), tms.Tell("(last)")))
		same(t, bytes.Contains(filesOf(t, db), []byte("secret")), true)

		same(t, must(db.Prune(t.Context(), must(tms.ParseMoment("now")))), 4)
		data := filesOf(t, db)
		same(t, []bool{bytes.Contains(data, []byte("secret")), bytes.Contains(data, []byte("vacant"))}, []bool{false, true})
		same(t, db.stored(t), dump(t, e.View))
		same(t, must(e.Load(t.Context(), file)).Sources, []tms.SourceChange{{Name: "p.edn", Withheld: 2000}})
		same(t, behind.Sync(t.Context()), nil)
		same(t, dump(t, behind.View), dump(t, e.View))
		_, err := tms.RestoreAt(t.Context(), db.Database, tms.Options{}, tms.Moment{Transaction: 3})
		fails(t, err, "starts later, at transaction 4")
	})
}

func TestAFollowerJustBeforeThePruningMissesNothing(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e, follower := db.open(t), db.open(t)
		must(e.Apply(t.Context(), tms.Tell("(a)")))
		must(db.Prune(t.Context(), tms.Moment{Transaction: 1}))
		same(t, follower.Sync(t.Context()), nil)
		same(t, dump(t, follower.View), []string{"in monotonic (a)"})
	})
}
