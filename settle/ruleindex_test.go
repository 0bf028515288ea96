package settle

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// crowds are worlds in which n rules name one relation, and each row concerns a few of them.
var crowds = map[string]struct {
	world func(n int) string
	edits []string
}{
	"nogoods that differ in a constant": {
		func(n int) string {
			return each(n, func(i int) string {
				return fmt.Sprintf("(nogood (and (on ?x f%d) (off ?x f%[1]d))) (set/default (on x f%[1]d)) (off x f%d)", i, 2*i)
			})
		},
		[]string{"(off x f1)", "(retract (off x f2))", "(on x f4)"},
	},
	"heads that differ in a constant": {
		func(n int) string {
			return each(n, func(i int) string { return fmt.Sprintf("(implies (e ?x %d) (tag ?x %d)) (e x %[1]d)", i, i/2) })
		},
		[]string{"(retract (e x 0))", "(retract (e x 3))", "(retract (implies (e ?x 4) (tag ?x 2)))"},
	},
	"rules that share a literal": {
		func(n int) string {
			return each(n, func(i int) string {
				return fmt.Sprintf(`(implies (and (person ?x) (has ?x state live) (has ?x kind %d)) (must ?x %[1]d))
					(person x%[1]d) (has x%[1]d state live) (has x%[1]d kind %[1]d) (has y%[1]d kind %[1]d) (has z kind %[1]d)`, i)
			})
		},
		[]string{"(person y30)", "(has y30 state live)", "(person z) (has z state live)", "(retract (has x35 kind 35))", "(has x35 kind 36)"},
	},
	"guards that differ in a constant": {
		func(n int) string {
			return each(n, func(i int) string {
				return fmt.Sprintf(`(exceptWhen (exempt ?x _ %d) (implies (kind ?x %[1]d) (must ?x %[1]d)))
					(implies (agg/count ?n (kind _ %[1]d)) (size %[1]d ?n)) (kind x %[1]d) (exempt x y %d)`, i, 2*i)
			})
		},
		[]string{"(exempt x z 1)", "(retract (kind x 3))", "(retract (exempt x y 2))", "(implies (agg/count ?n (kind _ 3)) (more ?n))", "(kind y 3)"},
	},
}

func probes(e *Engine) uint64 {
	total := e.writer.Work()
	for rel := range e.Program.Relations() {
		total += uint64(rel.Probes)
	}
	return total
}

func TestARowMeetsOnlyTheRulesThatItFits(t *testing.T) {
	for name, c := range crowds {
		cost := func(n int) (load, edits uint64) {
			e := New(Options{})
			must(t, e, c.world(n))
			load = probes(e)
			if err := e.Prepare(t.Context()); err != nil {
				t.Fatal(err)
			}
			before := probes(e)
			for _, edit := range c.edits[:2] {
				must(t, e, edit)
			}
			return load, probes(e) - before
		}
		smallLoad, smallEdits := cost(100)
		largeLoad, largeEdits := cost(1000)
		if largeLoad > 13*smallLoad || largeEdits > 2*smallEdits {
			t.Errorf("%s: ten times the rules took a load from %d to %d, and edits from %d to %d", name, smallLoad, largeLoad, smallEdits, largeEdits)
		}
	}
}

func TestALoadIntoManyRulesJoinsEachAsAWhole(t *testing.T) {
	for _, form := range []string{"%s", "(set/default %s)"} {
		cost := func(n int) uint64 {
			e := New(Options{})
			must(t, e, each(n/20, func(i int) string {
				return fmt.Sprintf("(implies (and (has ?x state live) (has ?x kind %d)) (must ?x %[1]d))", i)
			}))
			cost := work(t, e, each(2*n, func(i int) string {
				return fmt.Sprintf(form, fmt.Sprintf("(has x%d %s)", i/2, []string{"state live", fmt.Sprint("kind ", i/40)}[i%2]))
			}))
			if e.counts.Beliefs != 3*n {
				t.Errorf("%d beliefs, want %d", e.counts.Beliefs, 3*n)
			}
			return cost
		}
		if small, large := cost(800), cost(8000); large > 13*small {
			t.Errorf("%s: ten times the rules and facts took the work from %d to %d", form, small, large)
		}
	}
}

func TestRuleIndexesOutliveRollbacks(t *testing.T) {
	for name, c := range crowds {
		e, text := New(Options{}), c.world(40)
		must(t, e, text)
		for i, edit := range c.edits {
			for _, whatIf := range slices.Backward(c.edits[i:]) {
				if err := try(t.Context(), e, whatIf); err != nil {
					t.Fatal(err)
				}
				e.Rollback()
			}
			must(t, e, edit)
			fresh := New(Options{})
			text += edit
			if must(t, fresh, text); !slices.Equal(dumped(e), dumped(fresh)) {
				t.Errorf("%s: after %s, missing %q, extra %q", name, edit, without(dumped(fresh), dumped(e)), without(dumped(e), dumped(fresh)))
			}
		}
	}
}

// Whichever place of a guard makes its relation's index be built, each is filed once.
func TestAGuardThatReadsARelationTwiceCountsAChangeOnce(t *testing.T) {
	const sum = "(implies (and (item ?x) (agg/sum ?n ?w (and (has ?x size ?s) (has ?x weight ?w)))) (total ?x ?n))"
	for others := range 5 {
		e := New(Options{})
		must(t, e, each(others, func(i int) string {
			return fmt.Sprintf("(implies (and (item ?x) (unknown (has ?x ban %d))) (ok ?x))", i)
		})+sum+"(item A) (has A size 1) (has A weight 10)")
		for _, step := range [][2]string{{"(has A weight 5)", "(total A 15)"}, {"(retract (has A weight 10))", "(total A 5)"}} {
			must(t, e, step[0])
			if got := dumped(e); !slices.ContainsFunc(got, func(line string) bool { return strings.Contains(line, step[1]) }) {
				t.Errorf("beside %d other guards, %s gave %q; want %s", others, step[0], got, step[1])
			}
		}
	}
}

func TestManyRulesDoNotEachReadARelationThatIsMostlyOut(t *testing.T) {
	cost := func(n int) uint64 {
		e := New(Options{})
		must(t, e, each(n, func(i int) string {
			if i%11 == 0 {
				return fmt.Sprintf("(has x%d %d)", i, i/20)
			}
			return fmt.Sprintf("(set/default (has x%d %d)) (not (has x%[1]d %[2]d))", i, i/20)
		}))
		return work(t, e, each(n/20, func(i int) string { return fmt.Sprintf("(implies (has ?x %d) (must ?x %[1]d))", i) }))
	}
	if small, large := cost(1000), cost(10000); large > 13*small {
		t.Errorf("ten times the rules and facts took the work from %d to %d", small, large)
	}
}
