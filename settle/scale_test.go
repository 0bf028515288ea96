package settle

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/tuning"
)

// These tests count the rows that the engine examines, which depends on no clock.

func each(n int, form func(i int) string) string {
	forms := make([]string, n)
	for i := range forms {
		forms[i] = form(i)
	}
	return strings.Join(forms, "\n")
}

func work(t *testing.T, e *Engine, text string) uint64 {
	t.Helper()
	before := e.writer.Work()
	must(t, e, text)
	return e.writer.Work() - before
}

func TestALoadCostsAboutItsSize(t *testing.T) {
	for name, world := range map[string]func(n int) string{
		"tied values of one key": func(n int) string {
			return "(functional f) (f other 1)" + each(n, func(i int) string { return fmt.Sprintf("(set/default (f k %d))", i) })
		},
		"many losers of one key": func(n int) string {
			return "(functional f)" + each(n, func(i int) string { return fmt.Sprintf("(set/default (f k %d))", i) }) + "(f k last)"
		},
		"rules that differ in a constant": func(n int) string {
			return each(n/10, func(i int) string { return fmt.Sprintf("(implies (and (attr ?x ?y) (type ?x T%d)) (tag ?y %d))", i, i) }) +
				each(n, func(i int) string { return fmt.Sprintf("(type x%d T%d) (attr x%d y)", i, i/10, i) })
		},
		"recursive rules that differ in a constant": func(n int) string {
			return each(n/10, func(i int) string { return fmt.Sprintf("(implies (is ?x T%d) (is ?x U%[1]d))", i) }) +
				each(5*n, func(i int) string { return fmt.Sprintf("(is x%d T%d)", i, i/50) })
		},
		"a body in its worst order": func(n int) string {
			return "(implies (and (a ?x) (b ?y) (c ?z) (ab ?x ?y) (bc ?y ?z)) (abc ?x ?z))" +
				each(n, func(i int) string {
					return fmt.Sprintf("(a %d) (b %[1]d) (c %[1]d) (ab %[1]d %[1]d) (bc %[1]d %[1]d)", i)
				})
		},
		"a join through evaluate": func(n int) string {
			return "(implies (and (a ?x) (a ?y) (evaluate ?y (+ ?x 1))) (next ?x ?y))" + each(n, func(i int) string { return fmt.Sprintf("(a %d)", i) })
		},
		"a join by a range alone": func(n int) string {
			return "(implies (and (at ?n) (span ?low ?high) (<= ?low ?n) (< ?n ?high)) (inside ?n ?low))" +
				each(n, func(i int) string { return fmt.Sprintf("(at %d) (span %[1]d %d)", 2*i, 2*i+5) })
		},
		"triangles round a hub": func(n int) string {
			return "(implies (and (e ?a ?b) (e ?b ?c) (e ?c ?a)) (triangle ?a ?b ?c))" +
				each(n, func(i int) string { return fmt.Sprintf("(e hub out%d) (e in%[1]d hub)", i) })
		},
	} {
		small, large := work(t, New(Options{}), world(300)), work(t, New(Options{}), world(3000))
		if large > 13*small {
			t.Errorf("%s: ten times the input took the work from %d to %d", name, small, large)
		}
	}
}

func TestATransitiveChainCostsItsConclusions(t *testing.T) {
	const links = 600
	e := New(Options{})
	got := work(t, e, "(transitive p)"+each(links, func(i int) string { return fmt.Sprintf("(p %d %d)", i, i+1) }))
	if want := links*(links+1)/2 + 1; e.counts.Beliefs != want || got > 50*uint64(want) {
		t.Errorf("%d beliefs for %d rows examined, want %d for a small multiple of that", e.counts.Beliefs, got, want)
	}
}

func TestAnEditCostsWhatItChanges(t *testing.T) {
	for name, c := range map[string]struct {
		world func(n int) string
		edits []string
	}{
		"a member of a sum and a minimum": {
			func(n int) string {
				return `(implies (and (sale ?s _ _) (agg/sum ?n ?v (sale ?s _ ?v))) (takings ?s ?n))
					(implies (agg/min ?n ?v (sale _ _ ?v)) (least ?n))` + each(n, func(i int) string { return fmt.Sprintf("(sale S t%d %[1]d)", i) })
			},
			[]string{"(retract (sale S t0 0)) (sale S t0 7)", "(retract (sale S t1 1))"},
		},
		"a bird among defeats, dilemmas and idle strata": {
			func(n int) string {
				return `(genl penguin bird) (set/default (implies (bird ?x) (flies ?x))) (implies (penguin ?x) (not (flies ?x)))
					(set/default (implies (heavy ?x) (not (flies ?x))))` + each(n, func(i int) string {
					return fmt.Sprintf("(penguin p%d) (bird b%[1]d) (heavy b%[1]d) (implies (and (u ?x) (unknown (s%[1]d ?x))) (s%d ?x))", i, i+1)
				})
			},
			[]string{"(retract (penguin p1))", "(penguin b2)", "(retract (heavy b3))"},
		},
		"a leaf of a taxonomy": {
			func(n int) string {
				return "(genl t1 t0)" + each(n, func(i int) string { return fmt.Sprintf("(genl t%d t%d) (t%[1]d x%[1]d)", i+2, i%2) })
			},
			[]string{"(genl leaf t5) (leaf y)", "(retract (genl t7 t1))"},
		},
	} {
		cost := func(n int) (total uint64) {
			e := New(Options{})
			must(t, e, c.world(n))
			if err := e.Prepare(t.Context()); err != nil {
				t.Fatal(err)
			}
			for _, edit := range c.edits {
				total += work(t, e, edit)
			}
			return total
		}
		if small, large := cost(20), cost(2000); large > 2*small {
			t.Errorf("%s: a hundred times the knowledge took the work from %d to %d", name, small, large)
		}
	}
}

// TestLargeHistoriesAgreeWithAFreshLoad reaches the sizes at which rounds are parked,
// tables change form and a withdrawal becomes a restart.
func TestLargeHistoriesAgreeWithAFreshLoad(t *testing.T) {
	const rules = `
		(implies (edge ?a ?b) (path ?a ?b))
		(implies (and (edge ?a ?b) (path ?b ?c)) (path ?a ?c))
		(implies (and (edge ?a _) (unknown (path ?a ?a))) (acyclic ?a))
		(implies (and (acyclic ?a) (agg/count ?n (path ?a _))) (reaches ?a ?n))
		(implies (and (path ?a ?c) (edge ?a ?b) (closed ?b ?d) (edge ?d _)) (detour ?c ?d))
		(implies (and (closed ?a ?c) (path ?b ?a) (closed ?b ?d)) (linked ?c ?d))
		(set/priority 2 (implies (closed ?a ?b) (not (path ?a ?b))))`
	random := rand.New(rand.NewPCG(1, 0))
	fact := func(i int) string {
		return fmt.Sprintf([]string{"(edge %d %d)", "(set/default (edge %d %d))", "(closed %d %d)"}[i%7/3], random.IntN(150), random.IntN(150))
	}
	facts := strings.Split(each(420, fact), "\n")
	e := New(Options{})
	must(t, e, rules+strings.Join(facts, "\n"))
	restarts := 0
	for step := range 16 {
		var edit string
		for range []int{1, 1, 4, 150}[step%4] {
			i := random.IntN(len(facts))
			gone := facts[i]
			facts[i] = fact(i)
			edit += "(retract " + gone + ")"
		}
		must(t, e, edit+strings.Join(facts, "\n"))
		if e.withdrawer.restarted {
			restarts++
		}
		fresh := New(Options{})
		must(t, fresh, rules+strings.Join(facts, "\n"))
		if got, want := dumped(e), dumped(fresh); !slices.Equal(got, want) {
			t.Fatalf("step %d: %d lines, and %d from a fresh load", step, len(got), len(want))
		}
	}
	if restarts == 0 || restarts == 16 {
		t.Errorf("%d of 16 edits restarted, so one of the ways to withdraw went untested", restarts)
	}
	if e.Program.Store.Switches.Fired()&tuning.SplitClosures == 0 {
		t.Error("no round was large enough to be parked")
	}
}

func TestFailingOverDoesNotKeepRestarting(t *testing.T) {
	for name, end := range map[string]func(*Engine){"edits": (*Engine).Commit, "what-ifs": (*Engine).Rollback} {
		e, restarts := New(Options{}), 0
		must(t, e, "(implies (up ?s) (service)) (implies (and (service) (item ?x)) (ok ?x)) (up 0) (up 1)"+
			each(50000, func(i int) string { return fmt.Sprintf("(item %d)", i) }))
		for range 8 {
			var active string
			for n := range e.Beliefs.Sentences() {
				if e.Beliefs.Text(n) == "(service)" {
					active = e.Beliefs.Text(e.net.Support(n).Antecedents[0])
					break
				}
			}
			if err := try(t.Context(), e, "(retract "+active+")"); err != nil {
				t.Fatal(err)
			}
			if end(e); e.withdrawer.restarted {
				restarts++
			}
			must(t, e, active)
		}
		if restarts > 1 {
			t.Errorf("%s: %d of 8 restarted, though no conclusion was lost", name, restarts)
		}
	}
}

func TestEverNewNamesAndValuesAreReclaimed(t *testing.T) {
	e := New(Options{})
	must(t, e, "(implies (and (p ?x) (evaluate ?y (str ?x))) (q ?y))")
	most := 0
	for i := range 3000 {
		forms := []string{
			fmt.Sprintf("(p v%d)", i), fmt.Sprintf("(r%d a)", i), fmt.Sprintf("(not (r%d b))", i),
			fmt.Sprintf("(implies (and (r%d ?x) (agg/count ?n (p _))) (s c%[1]d ?n))", i), fmt.Sprintf("(genl r%d top)", i),
		}
		must(t, e, strings.Join(forms, " "))
		must(t, e, "(retract "+strings.Join(forms, ") (retract ")+")")
		rows, others := e.Program.Garbage.Size()
		most = max(most, rows+others)
		if i == 1000 {
			defer func(early int) {
				if most > early+early/8 {
					t.Errorf("the engine grew from %d to %d", early, most)
				}
			}(most)
		}
	}
}

func TestALimitLeavesNothingBehind(t *testing.T) {
	for _, c := range []struct {
		limit limit.Kind
		text  string
	}{
		{limit.Steps, "(set/name runaway (implies (and (n ?x) (evaluate ?y (+ ?x 1))) (n ?y)))"},
		{limit.Beliefs, "(set/name runaway (implies (and (m ?a) (m ?b) (m ?c)) (cube ?a ?b ?c)))"},
		{limit.ValueBytes, "(set/name runaway (implies (and (n ?x) (evaluate ?y (str ?x ?x))) (n ?y)))"},
	} {
		e := New(Options{Limits: limit.Limits{Steps: 500, Beliefs: 5000}, Values: edn.Limits{ValueBytes: 1000}})
		must(t, e, "(n 0)"+each(100, func(i int) string { return fmt.Sprintf("(m %d)", i) }))
		before := dumped(e)
		err := transact(t.Context(), e, "(retract (m 0)) (n 1)"+c.text)
		stopped, _ := errors.AsType[*StopError](err)
		passed, _ := errors.AsType[*limit.Error](err)
		if passed == nil || passed.Kind != c.limit || stopped.Rule != "runaway" || len(stopped.Latest) == 0 {
			t.Fatalf("%s: got %#v", c.text, err)
		}
		if !slices.Equal(dumped(e), before) {
			t.Errorf("%s left a trace", c.text)
		}
	}
}

func TestRepeatedEditsCostWhatTheyChange(t *testing.T) {
	sales := func(n int) string {
		return "(implies (and (shop ?s) (agg/sum ?n ?v (sale ?s _ ?v))) (takings ?s ?n)) (shop S) (shop T)" +
			each(n, func(i int) string { return fmt.Sprintf("(sale S t%d %[1]d)", i) })
	}
	for name, c := range map[string]struct {
		world      func(n int) string
		more, edit string
	}{
		"a sum beside a row in doubt": {sales, "(sale T t 1) (not (sale T t 1))", "(sale S new 5)"},
		"a sum over a row in doubt":   {sales, "(sale S t 1) (not (sale S t 1))", "(sale S new 5)"},
	} {
		cost := func(n int) (last uint64) {
			e := New(Options{})
			must(t, e, c.world(n)+c.more)
			if err := e.Prepare(t.Context()); err != nil {
				t.Fatal(err)
			}
			for range 12 {
				last = work(t, e, c.edit) + work(t, e, "(retract "+c.edit+")")
			}
			return last
		}
		if small, large := cost(30), cost(600); large > 2*small {
			t.Errorf("%s: twenty times the knowledge took the work from %d to %d", name, small, large)
		}
	}
}

func TestManyRulesOfOneRelationAreRetractedTogether(t *testing.T) {
	const n = 40
	rule := func(i int) string {
		return fmt.Sprintf([]string{"(genl t%d p)", "(implies (t%d ?x ?y) (p ?x ?y))"}[i%2], i)
	}
	rest := "(transitive p) (not (t0 0 1))" + each(n, func(i int) string { return fmt.Sprintf("(t%d %d %d)", i, i/2, i/2+1) })
	edit := each(n-9, func(i int) string { return "(retract " + rule(i+9) + ")" }) + "(retract (transitive p))"
	e, fresh := New(Options{}), New(Options{})
	must(t, e, rest+each(n, rule))
	before := dumped(e)
	if err := try(t.Context(), e, edit); err != nil {
		t.Fatal(err)
	}
	if e.Rollback(); !slices.Equal(dumped(e), before) {
		t.Error("the rollback left a trace")
	}
	must(t, e, edit)
	must(t, fresh, rest+each(9, rule)+"(retract (transitive p))")
	if got, want := dumped(e), dumped(fresh); !slices.Equal(got, want) {
		t.Errorf("missing %q\nextra %q", without(want, got), without(got, want))
	}
}

func TestASummaryVisitsOnlyTheNogoodsThatItMust(t *testing.T) {
	e := New(Options{})
	must(t, e, "(disjoint q r) (implies (and (m ?x) (< ?x 0)) (negative ?x))"+each(100, func(i int) string {
		return fmt.Sprintf("(set/default (p %d)) (set/default (not (p %[1]d))) (q %[1]d) (r %[1]d) (m x%[1]d)", i)
	}))
	r := e.Beliefs.NewView()
	r.Begin(t.Context())
	if s := r.Summary(); s.Dilemmas != 100 || s.Conflicts != 100 || s.Failures != 100 || r.Work() > 0 {
		t.Errorf("got %+v for %d of work", s, r.Work())
	}
	must(t, e, "(p 0) (not (p 0)) (disjoint r q) (implies (and (m ?x) (> ?x 0)) (positive ?x))")
	if s := r.Summary(); s.Dilemmas != 99 || s.Conflicts != 101 || s.Failures != 100 {
		t.Errorf("with mixed verdicts and repeated members, got %+v", s)
	}
}
