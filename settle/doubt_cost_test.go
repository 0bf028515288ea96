package settle

import (
	"fmt"
	"testing"
)

const tiedAt = "(set/default (%[1]s %[2]s)) (set/default (not (%[1]s %[2]s)))"

func tied(predicate string, i int) string { return fmt.Sprintf(tiedAt, predicate, fmt.Sprint("u", i)) }

// troubledWorlds have about n ties or failures each, and edits that bear on one or on none.
var troubledWorlds = map[string]struct {
	world func(n int) string
	edits []string
}{
	"ties and failures behind a guard": {
		func(n int) string {
			return `(implies (and (strikes ?u ?n) (> ?n 2)) (suspended ?u)) (opens g r)
				(implies (and (within ?u ?g) (opens ?g ?r) (unknown (suspended ?u))) (canRead ?u ?r))` + each(n, func(i int) string {
				return tied("suspended", i) + fmt.Sprintf(`(within u%d g) (within v%[1]d g) (strikes v%[1]d "x")`, i)
			})
		},
		[]string{"(within w g)", "(retract (not (suspended u1)))", `(retract (strikes v1 "x"))`, `(strikes w "y")`, "(implies (a ?x) (b ?x))"},
	},
	"ties behind two guards and a count": {
		func(n int) string {
			return `(implies (and (user ?u) (unknown (trained ?u))) (barred ?u)) (implies (and (user ?u) (unknown (barred ?u))) (canRead ?u))
				(implies (agg/count ?n (canRead _)) (readers ?n))` + each(n, func(i int) string { return tied("trained", i) + fmt.Sprintf("(user u%d)", i) })
		},
		[]string{"(user w) (trained w)", "(retract (not (trained u1)))", tied("trained", 1), "(retract (user u2))"},
	},
	"ties under a default that reads its own opposite": {
		func(n int) string {
			return `(implies (member ?u) (allowed ?u)) (implies (and (user ?u) (unknown (allowed ?u))) (not (allowed ?u)))` +
				each(n, func(i int) string { return tied("member", i) + fmt.Sprintf("(user u%d)", i) })
		},
		[]string{"(user w)", "(retract (not (member u1)))", tied("member", 1)},
	},
	"defaults that a possible rival threatens": {
		func(n int) string {
			return `(set/default (implies (user ?u) (allowed ?u))) (set/default (implies (and (user ?u) (unknown (trained ?u))) (not (allowed ?u))))
				(implies (and (user ?u) (unknown (allowed ?u))) (refused ?u))` + each(n, func(i int) string { return tied("trained", i) + fmt.Sprintf("(user u%d)", i) })
		},
		[]string{"(user w)", "(retract (not (trained u1)))", tied("trained", 1)},
	},
	"a long path from a tie": {
		func(n int) string {
			return `(implies (and (at ?x) (edge ?x ?y)) (at ?y))` + tied("at", 0) + each(n, func(i int) string { return fmt.Sprintf("(edge u%d u%d)", i, i+1) })
		},
		[]string{"(edge u1 leaf)", "(edge u5 u2)", "(retract (edge u1 leaf))"},
	},
	"failed values of a functional key": {
		func(n int) string {
			return `(functional months) (set/default (implies (and (age ?u ?n) (evaluate ?m (* 12 ?n))) (months ?u ?m)))` +
				each(n, func(i int) string { return fmt.Sprintf(`(age u%d "x") (age u%[1]d 3)`, i) })
		},
		[]string{"(age w 4)", `(retract (age u1 "x"))`, `(age w "y")`},
	},
	"many losers to a tie": {
		func(n int) string {
			return `(functional f) (f k a) (f k b) (implies (and (q ?v) (unknown (f k ?v))) (free ?v))` +
				each(n, func(i int) string { return fmt.Sprintf("(set/default (f k %d)) (q %[1]d)", i) })
		},
		[]string{"(f other 1)", "(q new)"},
	},
}

// tracking returns an engine that holds a world and its doubts, and the work that the doubts took.
func tracking(t *testing.T, world string) (*Engine, uint64) {
	t.Helper()
	e := New(Options{})
	must(t, e, world)
	before := e.writer.Work()
	if err := e.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	return e, e.writer.Work() - before
}

func TestDoubtCostsAboutItsSize(t *testing.T) {
	for name, c := range troubledWorlds {
		_, small := tracking(t, c.world(200))
		if _, large := tracking(t, c.world(2000)); large > 13*small {
			t.Errorf("%s: ten times the input took the work from %d to %d", name, small, large)
		}
	}
}

func TestAnEditAmongDoubtsCostsWhatItChanges(t *testing.T) {
	for name, c := range troubledWorlds {
		small, _ := tracking(t, c.world(20))
		large, _ := tracking(t, c.world(2000))
		for _, edit := range c.edits {
			if a, b := work(t, small, edit), work(t, large, edit); b > 2*a {
				t.Errorf("%s: a hundred times the doubts took the work of %s from %d to %d", name, edit, a, b)
			}
		}
	}
}

func TestWhatNoGuardCanSeeIsNotWorkedOut(t *testing.T) {
	cost := func(n int, more string) uint64 {
		_, work := tracking(t, "(implies (and (user ?u) (doc ?d) (unknown (suspended ?u))) (canRead ?u ?d)) (user u0)"+tied("suspended", 0)+more+
			each(n, func(i int) string { return fmt.Sprintf("(doc %d)", i) }))
		return work
	}
	if small, large := cost(20, ""), cost(2000, ""); large > 2*small {
		t.Errorf("a hundred times the possible sentences, all out of sight, took the work from %d to %d", small, large)
	}
	if seen := cost(2000, "(implies (unknown (canRead _ _)) (idle))"); seen < 2000 {
		t.Errorf("in sight, 2,000 possible sentences took a work of %d", seen)
	}
}
