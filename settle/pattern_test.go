package settle

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWhatIsBoundInAPatternIsLookedUp(t *testing.T) {
	docs := func(n int) string {
		return each(n, func(i int) string { return fmt.Sprintf(`(doc {:id %d :spec {:ports [%d 80]}}) (want %[1]d)`, i, n+i) })
	}
	list := func(n, version int) string {
		return fmt.Sprintf("(list %d [%s])", version, each(n, func(i int) string { return fmt.Sprintf("{:id %d}", i) }))
	}
	for name, c := range map[string]func(n int) (world, edit string){
		"a variable in a literal": func(n int) (string, string) {
			return "(implies (and (want ?i) (doc {:id ?i :spec {:ports [?p _]}})) (port ?p))" + docs(n), "(retract (want 5)) (settle) (want 5)"
		},
		"a variable in a guard": func(n int) (string, string) {
			return "(implies (and (want ?i) (unknown (doc {:spec {:ports [?i & _]}}))) (free ?i))" + docs(n), "(want -1)"
		},
		"a constant in a new rule": func(n int) (string, string) {
			return "(implies (doc {:id 1 :spec ?s}) (first ?s))" + docs(n), "(implies (doc {:id 2 :spec ?s}) (second ?s))"
		},
		"a built head whose support is sought": func(n int) (string, string) {
			return "(implies (e ?a ?b _) (edge {:ends [?a ?b]}))" + each(n, func(i int) string { return fmt.Sprintf("(e %d 0 x) (e %[1]d 0 y)", i) }),
				"(retract (e 5 0 x)) (settle) (e 5 0 x) (retract (e 5 0 y))"
		},
	} {
		var cost [2]uint64
		for i, n := range []int{300, 3000} {
			e := New(Options{})
			world, edit := c(n)
			must(t, e, world)
			for _, text := range strings.Split(edit, "(settle)") {
				cost[i] += work(t, e, text)
			}
		}
		if cost[1] > 2*cost[0] {
			t.Errorf("%s: in ten times the facts, the edit costs %d and not %d", name, cost[1], cost[0])
		}
	}

	var cost [2]uint64
	for i, n := range []int{300, 3000} {
		e := New(Options{})
		e.withdrawer.large = func(int, int) bool { return false }
		must(t, e, "(implies (and (list _ ?l) (evaluate {:id ?i} (each ?l))) (has ?i))"+list(n, 1))
		must(t, e, list(n, 2))
		cost[i] = work(t, e, "(retract "+list(n, 1)+")")
	}
	if cost[1] > 13*cost[0] {
		t.Errorf("finding each element again in ten times the list costs %d and not %d", cost[1], cost[0])
	}
}

func TestAnIndexOutlastsTheRuleThatNamedItsKey(t *testing.T) {
	const rule = "(implies (and (want ?i) (doc {:rare ?i})) (found ?i))"
	wide := each(100, func(i int) string { return fmt.Sprintf(":k%d 0", i) }) // so a key is sought by its text
	docs := func(start int) string {
		return each(20, func(i int) string { return fmt.Sprintf("(doc {:id %d %s})", start+i, wide) })
	}
	e := New(Options{})
	must(t, e, docs(0)+"(want 0) (found 0)")
	junk := "(junk [" + each(5000, func(i int) string { return fmt.Sprintf("s%d", i) }) + "])" // so the key's id is past those that stay
	must(t, e, junk)
	must(t, e, rule)
	must(t, e, "(want 1)")
	must(t, e, "(retract "+junk+") (retract "+rule+")")
	e.Sweep()
	must(t, e, docs(20)+"(retract (doc {:id 3 "+wide+"}))")
	e.Sweep() // which frees a row, so the index catches up
	must(t, e, rule+"(doc {:rare 1})")
	if !slices.Contains(dumped(e), "in monotonic (found 1)") {
		t.Error("the rule does not find the document")
	}
}

func TestAHeadThatCannotBeBuiltStopsNoOther(t *testing.T) {
	e := New(Options{})
	must(t, e, "(implies (p ?x) (and (q [0 & ?x]) (r [?x]))) (p 1) (p [2])")
	want := []string{"failed (p 1)", "in monotonic (p 1)", "in monotonic (p [2])", "in monotonic (q [0 2])", "in monotonic (r [1])", "in monotonic (r [[2]])"}
	if got := dumped(e); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASymmetricTransitiveClassCostsItsPairs(t *testing.T) {
	const members = 200
	e := New(Options{})
	got := work(t, e, "(symmetric same) (transitive same)"+each(members-1, func(i int) string { return fmt.Sprintf("(same %d %d)", i, i+1) }))
	if want := members*members + 2; e.counts.Beliefs != want || got > 50*uint64(want) {
		t.Errorf("%d beliefs for %d rows examined, want %d for a small multiple of that", e.counts.Beliefs, got, want)
	}
}

// With these pairs denied, no chain of told links and their mirrors gives (same A E), and (same A C) with (same C E) does.
func TestADenialMakesEveryPairOfAClassALink(t *testing.T) {
	e := New(Options{})
	must(t, e, "(symmetric same) (transitive same) (set/default (same A B)) (set/default (same B C)) (set/default (same C D)) (set/default (same D E))")
	must(t, e, "(not (same B E)) (not (same E B)) (not (same D A)) (not (same A D))")
	if got := dumped(e); !slices.Contains(got, "in default (same A E)") {
		t.Errorf("got %q", got)
	}
}
