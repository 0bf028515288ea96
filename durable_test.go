package tms_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
)

func TestEveryCaseSurvivesStorageAndExport(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		writer, follower := db.open(t), db.open(t)
		paths := must(filepath.Glob("testdata/cases/*.edn"))
		same(t, len(paths) > 10, true)
		for _, path := range paths {
			text := string(must(os.ReadFile(path)))
			want := dump(t, loaded(t, tms.Options{}, text).View)
			must(writer.Load(t.Context(), tms.Text("case.edn", text).Replacing("the case").Forced()))
			same(t, follower.Sync(t.Context()), nil)
			same(t, dump(t, writer.View), want)
			same(t, dump(t, follower.View), want)
			same(t, db.stored(t), want)
			same(t, dump(t, loaded(t, tms.Options{}, exported(t, writer)).View), want)
		}
	})
}

func TestPremisesKeepTheirIdentity(t *testing.T) {
	long := strings.Repeat("0123456789", 2000)
	pairs := [][2]string{ // as told, and as retracted
		{`(p "\u0000" "é\n")`, `(p "\u0000" "\u00e9\n")`},
		{`(p [:a 1] #{2 1} {:b 2 :a 1} -0.0 1.50M)`, `(p (:a 1) #{1 2} {:a 1 :b 2} 0.0 1.5M)`},
		{`(p "` + long + `")`, `(set/default (p "` + long + `"))`},
		{`[e :attr 1]`, `(:attr e 1)`},
		{`(set/name "two words" (set/priority 3 (implies (q ?x) (r ?x "` + long + `"))))`, `(implies (q ?y) (r ?y "` + long + `"))`},
		{`(implies (and (q ?x) (evaluate ?v [+ 1 2])) (r ?v))`, `(implies (and (q ?a) (evaluate ?b [+ 1 2])) (r ?b))`},
		{`(set/monotonic (exceptWhen (s ?x) (implies (q ?x) (t ?x))))`, `(exceptWhen (s ?y) (implies (q ?y) (t ?y)))`},
		{`(set/name :k (nogood (q 1)))`, `(nogood (q 1))`},
	}
	eachDatabase(t, func(t *testing.T, db testDB) {
		must(db.open(t).Apply(t.Context(), tms.Tell("(q 1)")))
		for _, pair := range pairs {
			must(db.open(t).Load(t.Context(), tms.Text("in\x00\xff.edn", pair[0])))
			want := loaded(t, tms.Options{}, "(q 1)"+pair[0])
			same(t, db.stored(t), dump(t, want.View))
			same(t, exported(t, db.open(t)), exported(t, want))
			same(t, dump(t, loaded(t, tms.Options{}, exported(t, want)).View), dump(t, want.View))
			same(t, must(db.open(t).Apply(t.Context(), tms.Retract(pair[1]))).Warnings, nil)
			same(t, exported(t, db.open(t)), "(q 1)\n")
		}
	})
}

func TestAFileReplacesItsEarlierLoad(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		dir, elsewhere := t.TempDir(), t.TempDir()
		load := func(in tms.Input) (int, error) {
			result, err := db.open(t).Load(t.Context(), in)
			return result.Transactions, err
		}
		must(load(savedFile(t, elsewhere, "b.edn", "\n(set/priority 2 (both))")))
		same(t, must(load(savedFile(t, dir, "a.edn", "(old) (settle) (both) (late)"))), 2)

		_, err := load(savedFile(t, dir, "a.edn", "(new) (settle) (bad ?x) (late)"))
		fails(t, as[*tms.RefusalError](t, err), "variable")
		same(t, db.stored(t), []string{"in monotonic (both)", "in monotonic (late)", "in monotonic (old)"})

		same(t, must(load(savedFile(t, dir, "a.edn", "(new) (settle) (late)"))), 1)
		same(t, db.stored(t), []string{"in 2 (both)", "in monotonic (late)", "in monotonic (new)"})

		link := filepath.Join(elsewhere, "current")
		if err := os.Symlink(dir, link); err != nil {
			t.Skip(err)
		}
		must(load(savedFile(t, link, "a.edn", "(linked)")))
		same(t, db.stored(t), []string{"in 2 (both)", "in monotonic (linked)"})
		same(t, errors.Join(os.Remove(link), os.Symlink(t.TempDir(), link)), nil)
		must(load(savedFile(t, link, "a.edn", "").Forced()))
		same(t, db.stored(t), []string{"in 2 (both)"})
	})
}

func TestAFirstLoadKeepsWhatCameBeforeARefusal(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := must(tms.Open(t.Context(), db.Database, tms.Options{DefaultFacts: true}))
		_, err := e.Load(t.Context(), savedFile(t, t.TempDir(), "a.edn", "(a) (settle) (b) (implies (and (a) (unknown (c))) (c))"))
		fails(t, err, "a.edn:1:18")
		same(t, db.stored(t), []string{"in default (a)"})
		same(t, must(db.open(t).Version(t.Context())), 1)
	})
}

func TestARuleNeedsTheFunctionsThatItWasStoredWith(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		o := tms.Options{Funcs: map[string]tms.Func{"sure?": func(args ...tms.Value) (tms.Value, error) { return args[0], nil }}}
		must(must(tms.Open(t.Context(), db.Database, o)).Apply(t.Context(), tms.Tell("(p 1) (implies (and (p ?x) (sure? ?x)) (q ?x))").From("host.edn")))
		same(t, marked(t, must(tms.Restore(t.Context(), db.Database, o)).View, "(q ?x)"), []string{"believed {?x 1}"})
		_, err := tms.Restore(t.Context(), db.Database, tms.Options{})
		fails(t, err, "host.edn:1:7 does not mean here")
	})
}

func TestInputsOnTopAreNotStored(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t, tms.Text("top.edn", "(implies (p ?x) (q ?x)) (p 0)"))
		out := must(e.Apply(t.Context(), tms.Tell("(p 1) (retract (p 0))")))
		same(t, printed(out.Warnings), []string{"edit:1:7: this stays told here by top.edn:1:25, which is on top of the database"})
		same(t, marked(t, e.View, "(q ?x)"), []string{"believed {?x 0}", "believed {?x 1}"})
		same(t, db.stored(t), []string{"in monotonic (p 1)"})
		_, err := tms.Open(t.Context(), db.Database, tms.Options{}, tms.Text("top.edn", "(retract (p 1))"))
		fails(t, err, "can only tell")
	})
}

func TestAFollowerThatHistoryDoesNotReachStartsAfresh(t *testing.T) {
	for name, damage := range map[string]string{
		"trimmed":  "DELETE FROM tms_history WHERE number = 2",
		"damaged":  "UPDATE tms_history SET payload = substr(payload, 2) WHERE number = 3",
		"restored": "UPDATE tms_history SET parent = 7 WHERE number = 2",
	} {
		t.Run(name, func(t *testing.T) {
			eachDatabase(t, func(t *testing.T, db testDB) {
				writer, follower := db.open(t), db.open(t)
				must(follower.Apply(t.Context(), tms.Tell("(a)")))
				same(t, dump(t, follower.View), []string{"in monotonic (a)"})
				feed := must(follower.Subscribe(t.Context(), 10, "(c)"))
				must(writer.Apply(t.Context(), tms.Tell("(b) (retract (a))")))
				must(writer.Apply(t.Context(), tms.Tell("(c)")))
				db.exec(t, damage)
				same(t, must(follower.Apply(t.Context(), tms.Tell("(d)"))).Version, 4)
				same(t, dump(t, follower.View), []string{"in monotonic (b)", "in monotonic (c)", "in monotonic (d)"})
				_, err := feed.Next(t.Context())
				same(t, errors.Is(err, tms.ErrLagged), true)
			})
		})
	}
}

func TestDamageAndNewerFormatsAreRefused(t *testing.T) {
	for damage, want := range map[string]string{
		"UPDATE tms_head SET format = 3":                   "format version 3",
		"UPDATE tms_premises SET block = substr(block, 2)": "fail their checksum",
		"DELETE FROM tms_premises":                         "it has 0 of 2 premises",
		"DELETE FROM tms_source":                           "is missing",
		"DELETE FROM tms_head":                             "damaged",
		"UPDATE tms_premises SET low = substr(low, 1, 0)":  "fail their checksum",
	} {
		t.Run(want, func(t *testing.T) {
			eachDatabase(t, func(t *testing.T, db testDB) {
				must(db.open(t).Apply(t.Context(), tms.Tell("(a) (b)")))
				db.exec(t, damage)
				commits := db.tap.commits.Load()
				_, err := tms.Open(t.Context(), db.Database, tms.Options{})
				fails(t, as[*tms.StorageError](t, err), want)
				same(t, db.tap.commits.Load(), commits)
			})
		})
	}
}

func TestRestoreCreatesAndKeepsNothing(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		_, err := tms.Restore(t.Context(), db.Database, tms.Options{})
		same(t, errors.Is(err, tms.ErrNoKnowledgeBase), true)
		same(t, db.tap.commits.Load(), 0)
		db.open(t)
		must(must(tms.Restore(t.Context(), db.Database, tms.Options{})).Apply(t.Context(), tms.Tell("(a)")))
		same(t, db.stored(t), nil)
	})
}

// The sample was written once, by the first release of the format. Never write it again:
// if this fails, the change needs a new format version that still reads this one.
func TestFormatVersion1(t *testing.T) {
	const dir = "testdata/format1"
	path := filepath.Join(t.TempDir(), "kb.db")
	same(t, os.WriteFile(path, must(os.ReadFile(dir+"/kb.db")), 0o600), nil)
	db := connect(t, path)
	e := db.open(t)
	same(t, dump(t, e.View), lines(string(must(os.ReadFile(dir+"/dump.txt")))))
	same(t, must(e.Version(t.Context())), 3)
	fails(t, errors.New(must(e.RestsOn(t.Context(), must(tms.ParseSentence("(flies Robin)"))))), "birds-fly")

	// Each premise still has the key that it was stored under.
	out := must(e.Apply(t.Context(), tms.RetractFrom(tms.Text("all.edn", exported(t, e)))))
	same(t, out.Warnings, nil)
	same(t, exported(t, db.open(t)), "")
}

func TestAWriteGivesUpWaitingForTheLock(t *testing.T) {
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) {
			address := dbtest.New(t, kind)
			holder, waiter := connect(t, address), connect(t, address).open(t)
			e := holder.open(t)
			holder.tap.nextCommit(func(commit func() error) error {
				ctx, cancel := context.WithTimeout(t.Context(), 150*time.Millisecond)
				defer cancel()
				_, err := waiter.Apply(ctx, tms.Tell("(late)"))
				fails(t, as[*tms.StopError](t, err), "deadline")
				same(t, dump(t, waiter.View), nil) // its readers do not wait
				return commit()
			})
			must(e.Apply(t.Context(), tms.Tell("(first)")))
			same(t, holder.stored(t), []string{"in monotonic (first)"})
		})
	}
}
