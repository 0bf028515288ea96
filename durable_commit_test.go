package tms_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
)

// together makes some writes share a commit, which calls commit in its own place, and returns their errors.
func together(t *testing.T, db testDB, e *tms.Engine, commit func(func() error) error, texts ...string) []error {
	errs := make([]error, len(texts))
	var all sync.WaitGroup
	db.tap.nextCommit(func(first func() error) error {
		for i, text := range texts {
			all.Go(func() { _, errs[i] = e.Transact(t.Context(), tms.Tell(text)) })
			for e.WaitingWrites() <= i {
				time.Sleep(time.Millisecond)
			}
		}
		db.tap.nextCommit(commit)
		return first()
	})
	must(e.Apply(t.Context()))
	all.Wait()
	return errs
}

func TestWritesThatShareACommitAreRefusedAlone(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		commits := db.tap.commits.Load()
		errs := together(t, db, e, func(commit func() error) error { return commit() },
			"(a) (implies (and (a) (unknown (b))) (c))", "(d)", "(e) (implies (c) (b))", "(f)")
		same(t, db.tap.commits.Load()-commits, 2)
		same(t, []error{errs[0], errs[1], errs[3]}, []error{nil, nil, nil})
		fails(t, as[*tms.RefusalError](t, errs[2]), "cycle")
		want := []string{"in monotonic (a)", "in monotonic (c)", "in monotonic (d)", "in monotonic (f)"}
		same(t, dump(t, e.View), want)
		same(t, db.stored(t), want)
		same(t, must(e.Version(t.Context())), 4)
	})
}

func TestAFailedCommitLeavesNoTrace(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		must(e.Apply(t.Context(), tms.Tell("(set/default (p 1)) (p 2) (genl q r) (set/name up (implies (p ?x) (q ?x)))")))
		before, premises := dump(t, e.View), exported(t, e)
		feed := must(e.Subscribe(t.Context(), 100))
		fail := func(func() error) error {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			var seen strings.Builder
			if e.Dump(ctx, &seen) == nil {
				same(t, lines(seen.String()), before)
			}
			return errCut
		}
		errs := together(t, db, e, fail, "(p 1) (p 3)", "(retract (p 2)) (retract (genl q r))", "(retract (implies (p ?y) (q ?y))) (p 2)")
		db.tap.nextCommit(fail)
		_, err := e.Apply(t.Context(), tms.Tell("(p $1)", strings.Repeat("large", 10_000)))
		for _, err := range append(errs, err) {
			same(t, errors.Is(err, errCut) && !as[*tms.StorageError](t, err).Unknown, true)
		}
		same(t, dump(t, e.View), before)
		same(t, exported(t, e), premises)
		same(t, db.stored(t), before)

		out := must(e.Transact(t.Context(), tms.Tell("(s)")))
		update := must(feed.Next(t.Context()))
		same(t, []uint64{out.Version, update.Version}, []uint64{3, 3})
		same(t, printed(update.Changes), []string{"(s): absent → believed"})
	})
}

func TestReadersGoOnWhileACommitStalls(t *testing.T) {
	for _, size := range []int{1, 100_000} {
		for _, outcome := range []error{nil, errCut} {
			synctest.Test(t, func(t *testing.T) {
				db := connect(t, dbtest.New(t, "sqlite"))
				e := db.open(t)
				must(e.Apply(t.Context(), tms.Tell("(a) (implies (p _) (b))")))
				before, feed := dump(t, e.View), must(e.Subscribe(t.Context(), 100))
				db.tap.nextCommit(func(commit func() error) error {
					same(t, dump(t, e.View), before)
					if outcome != nil {
						return outcome
					}
					return commit()
				})
				out, err := e.Transact(t.Context(), tms.Tell("(retract (a)) (p $1)", strings.Repeat("x", size)))
				same(t, errors.Is(err, outcome), true)
				same(t, dump(t, e.View), db.stored(t))
				if outcome == nil {
					update := must(feed.Next(t.Context()))
					same(t, []int{int(out.Version), len(out.Changes), int(update.Version), len(update.Changes)}, []int{2, 3, 2, 3})
				} else {
					same(t, dump(t, e.View), before)
				}
			})
		}
	}
}

func TestACommitThatIsNotConfirmedIsFoundOut(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		feed := must(e.Subscribe(t.Context(), 100))
		for i, size := range []int{1, 100_000} {
			db.tap.nextCommit(func(commit func() error) error {
				defer time.AfterFunc(30*time.Millisecond, func() { db.tap.down.Store(false) })
				defer db.tap.down.Store(true)
				return errors.Join(commit(), errCut)
			})
			out := must(e.Transact(t.Context(), tms.Tell("(p $1)", strings.Repeat("x", size))))
			same(t, []int{int(out.Version), len(out.Changes), len(dump(t, e.View))}, []int{i + 1, 1, i + 1})
			same(t, must(feed.Next(t.Context())).Version, out.Version)
		}
		same(t, db.stored(t), dump(t, e.View))
	})
}

func TestAnUnknownOutcomeIsSettledBeforeTheNextWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := connect(t, dbtest.New(t, "sqlite"))
		e := db.open(t)
		db.tap.nextCommit(func(commit func() error) error {
			defer db.tap.down.Store(true)
			return errors.Join(commit(), errCut)
		})
		_, err := e.Apply(t.Context(), tms.Tell("(a)"))
		same(t, as[*tms.StorageError](t, err).Unknown, true)
		same(t, dump(t, e.View), nil)
		db.tap.down.Store(false)
		same(t, must(e.Apply(t.Context(), tms.Tell("(b)"))).Version, 2)
		same(t, dump(t, e.View), []string{"in monotonic (a)", "in monotonic (b)"})
	})
}

func TestWritesFailOnceTheFileIsDeleted(t *testing.T) {
	path := dbtest.New(t, "sqlite")
	e := connect(t, path).open(t)
	must(e.Apply(t.Context(), tms.Tell("(a)")))
	if err := os.Remove(path); err != nil {
		t.Skipf("an open file cannot be deleted here: %v", err)
	}
	_, err := e.Apply(t.Context(), tms.Tell("(b)"))
	fails(t, as[*tms.StorageError](t, err), "deleted or replaced")
	fails(t, e.Ping(t.Context()), "deleted or replaced")
	same(t, dump(t, e.View), []string{"in monotonic (a)"})
}

func TestEnginesOnOneDatabaseCheckEachOthersWrites(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		engines := make([]*tms.Engine, 3)
		var all sync.WaitGroup
		for i := range engines {
			all.Go(func() { engines[i] = db.open(t) }) // each tries to create it
		}
		all.Wait()
		for i := range 12 {
			all.Go(func() {
				for j := range 10 {
					must(engines[i%3].Apply(t.Context(), tms.Tell(fmt.Sprintf("(p %d %d)", i, j))))
				}
			})
		}
		all.Wait()
		same(t, len(db.stored(t)), 120)
		same(t, must(engines[0].Apply(t.Context(), tms.Tell("(implies (and (a) (unknown (b))) (c))"))).Version, 121)
		_, err := engines[1].Apply(t.Context(), tms.Tell("(implies (c) (b))"))
		fails(t, as[*tms.RefusalError](t, err), "cycle")
	})
}
