package kb_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/load"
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

func tell(t *testing.T, k *kb.Base, p kb.Plan, text string) (kb.Outcome, error) {
	return load.Target{Base: k}.Transact(t.Context(), p, []load.Edit{{Input: new(load.Text(text))}}, nil)
}

// expect compares the premises of a base, and its version.
func expect(t *testing.T, k *kb.Base, version uint64, want string) {
	t.Helper()
	expectOf(t, kb.View{Base: k}, version, want)
}

func expectOf(t *testing.T, v kb.View, version uint64, want string) {
	t.Helper()
	r := must(v.Borrow(t.Context()))
	defer r.Release()
	sections := r.Premises()
	lines := slices.SortedFunc(slices.Values(slices.Concat(sections[:]...)), bytes.Compare)
	if got := strings.Join(strings.Fields(string(bytes.Join(lines, nil))), " "); got != want || r.Version != version {
		t.Errorf("version %d has %s, want %d with %s", r.Version, got, version, want)
	}
}

// A recorder is an observer that notes the numbers of the transactions that are published.
type recorder struct{ published []uint64 }

func (*recorder) Active() bool { return true }
func (*recorder) Interrupt()   {}

func (r *recorder) Observe(t *kb.Txn) (func(), error) {
	number := t.Number
	return func() { r.published = append(r.published, number) }, nil
}

var errTest = errors.New("the step has failed")

func TestOnlyATransactionThatCommitsIsKeptAndPublished(t *testing.T) {
	k, seen := newBase(), new(recorder)
	k.Observer = seen
	must(tell(t, k, kb.Plan{}, "(a)"))
	must(tell(t, k, kb.Plan{In: must(kb.View{Base: k}.Layer(t.Context()))}, "(b)"))
	if _, err := tell(t, k, kb.Plan{Settled: func(*kb.Txn) error { return errTest }}, "(c)"); !errors.Is(err, errTest) {
		t.Errorf("got %v", err)
	}
	func() {
		defer func() { _ = recover() }()
		must(tell(t, k, kb.Plan{Settled: func(*kb.Txn) error { panic(errTest) }}, "(d)"))
	}()
	expect(t, k, 1, "(a)")
	if !slices.Equal(seen.published, []uint64{1}) {
		t.Errorf("published %v", seen.published)
	}
}

func TestAGroupIsKeptOrTakenBackWhole(t *testing.T) {
	k, seen := newBase(), new(recorder)
	k.Observer = seen
	must(tell(t, k, kb.Plan{}, "(a)"))
	group := func(result error) error {
		return k.Together(t.Context(), func(g *kb.Group) error {
			must(tell(t, k, kb.Plan{Group: g}, "(retract (a)) (b)"))
			if _, err := tell(t, k, kb.Plan{Group: g}, "(x) (implies (unknown (y)) (y))"); err == nil {
				t.Error("a cycle through a guard is let in")
			}
			must(tell(t, k, kb.Plan{Group: g}, "(c)"))
			if len(seen.published) != 1 {
				t.Errorf("published %v before the group was kept", seen.published)
			}
			return result
		})
	}
	if err := group(errTest); !errors.Is(err, errTest) {
		t.Errorf("got %v", err)
	}
	expect(t, k, 1, "(a)")
	if err := group(nil); err != nil || !slices.Equal(seen.published, []uint64{1, 2, 3}) {
		t.Errorf("got %v, and published %v", err, seen.published)
	}
	expect(t, k, 3, "(b) (c)")
}

func TestALayerHoldsItsStateAndThenExpires(t *testing.T) {
	k := newBase()
	must(tell(t, k, kb.Plan{}, "(a)"))
	l := must(kb.View{Base: k}.Layer(t.Context()))
	must(tell(t, k, kb.Plan{}, "(b)"))
	must(tell(t, k, kb.Plan{In: l}, "(c)"))
	expectOf(t, l.View(), 1, "(a) (c)")
	expect(t, k, 2, "(a) (b)")
	if depth := k.Usage().Depth; depth != 1 {
		t.Errorf("%d layers are over a state that is held", depth)
	}
	l.Release()
	if _, err := l.View().Borrow(t.Context()); !errors.Is(err, kb.ErrViewExpired) {
		t.Errorf("a released layer gives %v", err)
	}
	must(tell(t, k, kb.Plan{}, "(d)"))
	expect(t, k, 3, "(a) (b) (d)")
	if usage := k.Usage(); usage != (kb.Usage{}) {
		t.Errorf("with nothing held, the layers take %+v", usage)
	}
}

func TestASharedBaseBuildsItsDoubtsBesideReadersAndOnlyByNeed(t *testing.T) {
	k := newBase()
	k.Shared = true
	must(tell(t, k, kb.Plan{}, "(set/default (a)) (set/default (not (a)))"))
	for i, c := range []struct {
		plan            kb.Plan
		apart, doubting bool
	}{
		{kb.Plan{Apart: true}, true, false},
		{kb.Plan{Compare: true}, true, true},
		{kb.Plan{Compare: true}, false, true},
	} {
		c.plan.Begun = func(txn *kb.Txn) error {
			if apart, doubting := txn.Engine.Program.Store.GiveWay == nil, txn.Engine.Beliefs.TracksDoubt(); apart != c.apart || doubting != c.doubting {
				t.Errorf("transaction %d is apart from the readers: %t, and tracks doubt: %t", i, apart, doubting)
			}
			return nil
		}
		must(tell(t, k, c.plan, fmt.Sprintf("(b %d)", i)))
	}
}

func TestReadersFollowABaseThatBecomesAnother(t *testing.T) {
	k, fresh := newBase(), newBase()
	must(tell(t, k, kb.Plan{}, "(a)"))
	expect(t, k, 1, "(a)") // leaves a spare reader of the old engine
	must(tell(t, fresh, kb.Plan{}, "(b)"))
	if err := k.Become(t.Context(), fresh, func() {}); err != nil {
		t.Fatal(err)
	}
	expect(t, k, 1, "(b)")
}
