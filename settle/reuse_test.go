package settle

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tms/tms/internal/limit"
)

func TestAPredicateDoesNotTakeTheStratumOfOneThatWasSwept(t *testing.T) {
	const late = "(set/monotonic (implies (and (u0 ?x) (unknown (u1 ?x))) (gone ?x)))"
	const taxonomy = "(genl a b) (genl b c) (set/priority 2 (a x)) (not (c x))"
	rules := each(40, func(i int) string { return fmt.Sprintf("(implies (u%d ?x) (v ?x))", i) })
	e, fresh := New(Options{}), New(Options{})
	must(t, e, rules+late)
	must(t, e, "(retract "+late+")")
	e.Sweep()
	must(t, e, taxonomy)
	must(t, fresh, rules+taxonomy)
	for _, e := range []*Engine{e, fresh} {
		must(t, e, "(retract (genl b c))")
	}
	if got, want := dumped(e), dumped(fresh); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStepsCountTheLongestChainOnly(t *testing.T) {
	world := "(implies (and (n ?k ?x) (< ?x 20) (evaluate ?y (+ ?x 1))) (n ?k ?y))" + each(3000, func(i int) string { return fmt.Sprintf("(n k%d 0)", i) })
	must(t, New(Options{Limits: limit.Limits{Steps: 20}}), world)
	err := transact(t.Context(), New(Options{Limits: limit.Limits{Steps: 19}}), world)
	if passed, _ := errors.AsType[*limit.Error](err); passed == nil || passed.Kind != limit.Steps {
		t.Errorf("20 steps under a limit of 19: got %v", err)
	}
}

func TestTheLimitOnBeliefsHoldsForSmallTransactions(t *testing.T) {
	e := New(Options{Limits: limit.Limits{Beliefs: 10}})
	must(t, e, each(10, func(i int) string { return fmt.Sprintf("(p %d)", i) }))
	err := transact(t.Context(), e, "(p 10)")
	if passed, _ := errors.AsType[*limit.Error](err); passed == nil || passed.Kind != limit.Beliefs {
		t.Errorf("11 beliefs under a limit of 10: got %v", err)
	}
	must(t, e, "(retract (p 0))")
}

func TestANewPredicateDoesNotReopenEveryDoubt(t *testing.T) {
	cost := func(n int) uint64 {
		e := New(Options{})
		must(t, e, "(implies (and (m ?v) (< ?v 1)) (not (p ?v))) (m x)"+each(n, func(i int) string { return fmt.Sprintf("(set/default (p %d))", i) }))
		if err := e.TrackDoubt(t.Context()); err != nil {
			t.Fatal(err)
		}
		return work(t, e, "(implies (a ?x) (b ?x))")
	}
	if small, large := cost(20), cost(2000); large > 2*small {
		t.Errorf("a hundred times the doubts took the work from %d to %d", small, large)
	}
}

func TestAnAbsenceCountsTheRowsThatItPassesOver(t *testing.T) {
	const n = 5000
	e := New(Options{})
	must(t, e, "(implies (and (a ?x) (unknown (b ?x _))) (c ?x))"+each(n, func(i int) string { return fmt.Sprintf("(set/default (b k %d)) (not (b k %[1]d))", i) }))
	if got := work(t, e, "(a k)"); got < n/2 {
		t.Errorf("%d defeated rows were read as %d, so a stop would go unseen", n, got)
	}
}
