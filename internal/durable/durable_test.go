package durable_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/testing/dbtest"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func newBase() *kb.Base {
	return kb.New(&kb.Config{Reading: edn.Limits{}.OrDefault(), Settling: settle.Options{Threads: 2}})
}

// expect compares the premises of a base, and its version.
func expect(t *testing.T, k *kb.Base, version uint64, want string) {
	t.Helper()
	r := must(kb.View{Base: k}.Borrow(t.Context()))
	defer r.Release()
	sections := r.Premises()
	lines := slices.SortedFunc(slices.Values(slices.Concat(sections[:]...)), bytes.Compare)
	if got := strings.Join(strings.Fields(string(bytes.Join(lines, nil))), " "); got != want || r.Version != version {
		t.Errorf("version %d has %s, want %d with %s", r.Version, got, version, want)
	}
}

func eachDatabase(t *testing.T, test func(*testing.T, durable.Database)) {
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) {
			address := dbtest.New(t, kind)
			j := journal.Journal{DB: dbtest.Pool(t, address), Dialect: journal.SQLite}
			if dbtest.IsPostgres(address) {
				j.Dialect = journal.PostgreSQL
			}
			test(t, durable.Database{Journal: j})
		})
	}
}

func open(t *testing.T, db durable.Database) (*kb.Base, *durable.Store) {
	k := newBase()
	return k, must(db.Open(t.Context(), k))
}

func change(op premise.Op, fact string) premise.Change {
	c := premise.Change{Inputs: []premise.Input{{Name: "test"}}}
	c.Add(premise.Edit{Op: op, Line: 1, Strength: uint8(jtms.Monotonic)}, []byte(fact))
	return c
}

func write(t *testing.T, s *durable.Store, op premise.Op, fact string) kb.Outcome {
	return must(s.Submit(t.Context(), &kb.Write{Change: change(op, fact)}))
}

func TestStoresCatchUpWithEachOther(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db durable.Database) {
		first, one := open(t, db)
		second, other := open(t, db)
		write(t, one, premise.Tell, "(a)")
		write(t, other, premise.Tell, "(b)")
		expect(t, first, 1, "(a)")
		expect(t, second, 2, "(a) (b)")

		write(t, other, premise.Retract, "(a)")
		must(db.Prune(t.Context(), durable.Moment{Transaction: 3})) // so that the first must be built afresh
		must(0, one.Sync(t.Context()))
		expect(t, first, 3, "(b)")
		stamp, known := one.Stamp(3)
		if want, _ := other.Stamp(3); !known || stamp != want {
			t.Errorf("one version has the stamps %x and %x", stamp, want)
		}
	})
}

func TestAnOverlayOutlastsRetractionAndIsNotStored(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db durable.Database) {
		topped := db
		topped.OnTop = durable.NewOverlay(new(change(premise.Tell, "(a)")), nil, new(fault.List))
		k, s := open(t, topped)
		if out := write(t, s, premise.Retract, "(a)"); len(out.Warnings) != 1 {
			t.Errorf("the warnings are %v", out.Warnings)
		}
		expect(t, k, 1, "(a)")
		plain, _ := open(t, db)
		expect(t, plain, 1, "")
	})
}

func TestHistoryIsReplayedAndRestored(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db durable.Database) {
		_, s := open(t, db)
		write(t, s, premise.Tell, "(a)")
		write(t, s, premise.Tell, "(b)")
		write(t, s, premise.Retract, "(a)")
		k, states := newBase(), []string{"", "(a)", "(a) (b)", "(b)"}
		must(0, db.Replay(t.Context(), k, func(e journal.Entry) error {
			then := newBase()
			must(db.RestoreAt(t.Context(), then, durable.Moment{Transaction: uint64(e.Number)}))
			expect(t, then, uint64(e.Number), states[0])
			expect(t, k, uint64(e.Number), states[0])
			states = states[1:]
			return nil
		}))
		if len(states) > 0 {
			t.Errorf("the replay never came to %v", states)
		}
		_, err := db.RestoreAt(t.Context(), newBase(), durable.Moment{Transaction: 4})
		if r, ok := errors.AsType[*fault.RefusalError](err); !ok || !errors.Is(r.Faults[0].Err, durable.ErrNoSuchMoment) {
			t.Errorf("a moment to come gives %v", err)
		}
	})
}
