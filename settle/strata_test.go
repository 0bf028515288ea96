package settle

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func idleRules(n int, wrapper string) string {
	return each(n, func(i int) string {
		return fmt.Sprintf("(%s (implies (and (a%d ?x) (unknown (b%[2]d ?x))) (c%[2]d ?x)))", wrapper, i)
	})
}

func TestARuleLiftsWhatDependsOnIt(t *testing.T) {
	const blocker = "(set/default (implies (and (item ?x) (unknown (c1 ?x))) (low ?x)))"
	for _, above := range []string{
		"(implies (and (item ?x) (unknown (low ?x))) (high ?x))",
		"(implies (and (item 1) (low 1)) (middle 1)) (implies (and (item ?x) (unknown (middle ?x))) (high ?x))",
		"(genl low middle) (implies (agg/count ?n (middle _)) (high ?n))",
		"(implies (low ?x) (under ?x top)) (transitiveInArg high 1 under) (set/default (high top))",
		"(set/priority 2 (implies (and (low ?x) (unknown (b2 ?x))) (not (high ?x)))) (set/priority 1 (implies (item ?x) (high ?x)))",
	} {
		e, world := New(Options{}), idleRules(40, "set/default")+"(item 1) (item 2) (a1 2)"+above
		must(t, e, world)
		for _, edit := range []string{blocker, "(retract (a1 2))", "(a1 1)"} {
			if err := try(t.Context(), e, edit); err != nil {
				t.Fatal(err)
			}
			e.Rollback()
			must(t, e, edit)
			world += edit
			fresh := New(Options{})
			if must(t, fresh, world); !slices.Equal(dumped(e), dumped(fresh)) {
				t.Errorf("%s: after %s, got %q, want %q", above, edit, dumped(e), dumped(fresh))
			}
		}
		if transact(t.Context(), e, "(implies (high ?x) (b1 ?x))") == nil {
			t.Errorf("%s: a cycle through a guard was accepted", above)
		}
	}
}

func TestAStrictRuleMakesLateWhatItCouldDefeat(t *testing.T) {
	const strict = "(implies (and (item ?x) (unknown (c1 ?x))) (low ?x))"
	const rest = "(set/priority 1 (rival 1)) (set/priority 1 (rival 2)) (implies (and (item ?x) (unknown (rival ?x))) (high ?x))"
	for _, clash := range []string{
		"(implies (low ?x) (not (rival ?x)))",
		"(nogood (and (low ?x) (rival ?x)))",
		"(disjoint low rival)",
		"(disjoint rival low)",
		"(genl rival kind) (nogood (and (low ?x) (kind ?x)))",
		"(implies (low ?x) (not (kind ?x))) (genl rival kind)",
		"(genl low kind) (nogood (and (kind ?x) (rival ?x)))",
	} {
		for _, edits := range [][]string{{clash, strict}, {strict, clash}} {
			e, world := New(Options{}), idleRules(60, "set/default")+"(item 1) (item 2) (a1 2)"+rest
			must(t, e, world)
			for _, edit := range append(edits, "(retract (a1 2))", "(a1 1)") {
				must(t, e, edit)
				world += edit
				fresh := New(Options{})
				if must(t, fresh, world); !slices.Equal(dumped(e), dumped(fresh)) {
					t.Errorf("%s: after %s, got %q, want %q", edits, edit, dumped(e), dumped(fresh))
				}
			}
			if !slices.Contains(dumped(e), "defeated (rival 2)") {
				t.Errorf("%s defeated nothing: %q", edits, dumped(e))
			}
			if transact(t.Context(), e, "(implies (high ?x) (a1 ?x))") == nil {
				t.Errorf("%s: a cycle through a defeat was accepted", edits)
			}
		}
	}
}

func TestARuleThatDoesNotFitSortsNoOthers(t *testing.T) {
	const rule = "(implies (and (c0 ?x) (unknown (c1 ?x))) (d ?x))"
	allocated := func(n int) uint64 {
		e := New(Options{})
		must(t, e, idleRules(n, "set/monotonic")+"(implies (d ?x) (e ?x))")
		if err := try(t.Context(), e, "(implies (c0 ?x) (d ?x))"); err != nil { // so that the lists have room
			t.Fatal(err)
		}
		e.Rollback()
		e.Begin(t.Context())
		if err := apply(e, rule); err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := e.Install(); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(20), allocated(2000); large > 4*small {
		t.Errorf("a hundred times the rules took the memory of one more from %d to %d bytes", small, large)
	}
}
