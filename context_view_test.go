package tms_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/naive"
)

func TestContextsAgreeWithTheNaiveEvaluator(t *testing.T) {
	refused, compared := 0, 0
	for seed := range uint64(16) {
		ctx, e, model := t.Context(), must(tms.New(tms.Options{Shared: seed%2 == 0})), new(naive.Contexts)
		history := naive.HistoryOfContexts(seed)
	replay:
		for i, text := range history {
			want := model.Apply(text)
			worlds := map[string]*naive.KB{}
			for _, name := range append(model.Names(), "") {
				var err error
				if worlds[name], err = model.In(name); err != nil { // it has lost the premise that made it end
					break replay
				}
			}
			if _, err := e.Apply(ctx, tms.Tell(text)); err != nil {
				refused++
				same(t, want != nil, true)
			} else {
				same(t, want, nil)
			}
			same(t, len(must(e.Contexts(ctx))), len(worlds)-1)
			for name, world := range worlds {
				compared++
				same(t, dump(t, e.In(name)), world.Dump())
			}
			if t.Failed() {
				t.Fatalf("seed %d:\n%s", seed, strings.Join(history[:i+1], "\n(settle)\n"))
			}
		}
	}
	if refused < 5 || compared < 500 {
		t.Errorf("only %d transactions were refused, and %d contexts compared", refused, compared)
	}
}

// The naive evaluator has no schemas, so here each context is judged by a new engine that is told its premises.
func TestATransactionIsRefusedExactlyWhenSomeContextWouldBe(t *testing.T) {
	premises := []string{
		"(set/schema (p [a :int]))", "(set/schema (p [a :symbol]))", "(set/schema (q [a :any]))", "(set/schema :closed)", "(set/least p)", "(set/greatest q)",
		"(p 1)", "(p a)", "(p 1 2)", "(not (p a))", "(p ##NaN)", "(q a)", "(q 2.5)", "(genl q p)",
		"(implies (q ?x) (p ?x))", "(implies (and (q ?x) (unknown (r ?x))) (s ?x))", "(implies (s ?x) (r ?x))",
	}
	names := []string{"a", "b", "c"}
	type statement struct{ context, verb, object string }
	var of func(told map[statement]bool, context string) []string
	of = func(told map[statement]bool, context string) (all []string) {
		parents := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !told[statement{context, "sees", other}] })
		if len(parents) == 0 && context != "" {
			parents = []string{""}
		}
		for _, parent := range parents {
			all = append(all, slices.DeleteFunc(of(told, parent), func(p string) bool { return told[statement{context, "hides", p}] })...)
		}
		return append(all, slices.DeleteFunc(slices.Clone(premises), func(p string) bool { return !told[statement{context, "tells", p}] })...)
	}
	byContext := 0
	for seed := range uint64(40) {
		rng, e, told := rand.New(rand.NewPCG(seed, 0)), must(tms.New(tms.Options{})), map[statement]bool{}
		for range 50 {
			next, forms := maps.Clone(told), ""
			for range 1 + rng.IntN(2) {
				c, p := rng.IntN(3), premises[rng.IntN(len(premises))]
				s, form := statement{names[c], "tells", p}, fmt.Sprintf("(set/in %s %s)", names[c], p)
				if roll := rng.IntN(10); roll < 3 {
					s.context, form = "", p
				} else if roll < 6 {
					s.verb, form = "hides", fmt.Sprintf("(set/in %s (set/without %s))", names[c], p)
				} else if roll < 7 && c > 0 {
					s.verb, s.object = "sees", names[rng.IntN(c)]
					form = fmt.Sprintf("(set/sees %s %s)", names[c], s.object)
				}
				if next[s] = !next[s]; !next[s] {
					form = "(retract " + form + ")"
				}
				forms += form
			}
			var want error
			for _, name := range append(names, "") {
				_, err := must(tms.New(tms.Options{})).Apply(t.Context(), tms.Tell(strings.Join(of(next, name), " ")))
				want = errors.Join(want, err)
			}
			_, err := e.Apply(t.Context(), tms.Tell(forms))
			switch {
			case (err == nil) != (want == nil):
				t.Fatalf("seed %d: after\n%s\n%s gives the error %v, and should give %v", seed, strings.Join(exportOf(t, e.View), "\n"), forms, err, want)
			case err == nil:
				told = next
			case strings.Contains(err.Error(), "in the context "):
				byContext++
			}
		}
	}
	if byContext < 100 {
		t.Errorf("only %d transactions were refused for a context", byContext)
	}
}

func TestARefusalNamesItsContextAndPlace(t *testing.T) {
	e := loaded(t, tms.Options{}, "(implies (and (a ?x) (unknown (b ?x))) (c ?x))\n(set/sees canary prod)\n(set/in prod (set/schema (n [v :int])))")
	_, err := e.Apply(t.Context(), tms.Tell("(a 1)\n (implies (c ?x) (b ?x))").In("canary").From("new.edn"))
	fails(t, err, "new.edn:2:2: in the context canary: a cycle through a guard: test.edn:1 concludes c")
	_, err = e.Apply(t.Context(), tms.Tell("(n one)"))
	fails(t, err, "edit:1: in the context canary: one does not fit [v :int] in the schema of n (test.edn:3)")
	same(t, e.Layers().Contexts, 0)
}

func TestAMisspeltFunctionIsRefusedInAContext(t *testing.T) {
	o := tms.Options{Funcs: map[string]tms.Func{"in-cidr?": func(...tms.Value) (tms.Value, error) { return tms.Bool(true), nil }}}
	e, rule := must(tms.New(o)), "(implies (and (ip ?x) (in-cdir? ?x)) (inside ?x))"
	_, err := e.Apply(t.Context(), tms.Tell(rule).In("c"))
	fails(t, err, "in the context c: nothing tells or concludes in-cdir?")
	must(e.Apply(t.Context(), tms.Tell("(in-cdir? 1)").In("c"), tms.Tell(rule)))
	same(t, len(must(e.NearMisses(t.Context()))), 0)
}

const environments = `(functional replicas) (set/default (replicas 1)) (feature beta)
(implies (and (replicas ?n) (> ?n 1)) (needs balancer))
(set/in prod (set/priority 10 (replicas 6)) (set/without (feature beta)))
(set/sees canary prod)`

func TestTheViewOfAContext(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, environments)
	canary, balancer := e.In("canary"), tms.Atom("needs", tms.Symbol("balancer"))
	same(t, []bool{e.Holds(balancer), canary.Holds(balancer), canary.In(tms.Root).Holds(balancer)}, []bool{false, true, false})
	same(t, exportOf(t, canary), []string{
		"(implies (and (replicas ?n) (> ?n 1)) (needs balancer))", "(functional replicas)", "(set/default (replicas 1))", "(set/priority 10 (replicas 6))",
	})
	same(t, must(canary.Contexts(ctx)), must(e.Contexts(ctx)))
	same(t, must(canary.Version(ctx)), 1)
	if grounds := must(canary.RestsOn(ctx, balancer)); !strings.Contains(grounds, "test.edn:3") {
		t.Errorf("it rests on %s", grounds)
	}

	before := must(e.Snapshot(ctx))
	defer before.Close()
	out := must(e.Apply(ctx, tms.Retract("(set/in canary (replicas 6)) (set/in prod (replicas 6))")))
	same(t, len(out.Warnings), 1)
	same(t, []bool{before.In("canary").Holds(balancer), canary.Holds(balancer)}, []bool{true, false})

	out = must(e.Apply(ctx, tms.Retract("(replicas 1)").In("canary")))
	same(t, out.Warnings[0].Message, "(set/in canary (replicas 1)) is not told, so retracting it changes nothing; "+
		"canary inherits it, and (set/in canary (set/without (replicas 1))) would hide it")

	_, err := e.In("canry").Version(ctx)
	fails(t, as[*tms.RefusalError](t, err), "there is no context canry; did you mean canary?")
	must(e.Apply(ctx, tms.Retract("(set/sees canary prod)")))
	_, _, err = canary.Status(ctx, balancer)
	same(t, errors.Is(err, tms.ErrNoSuchContext), true)
}

func TestEditsOnTheViewOfAContext(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, environments)
	canary, balancer := e.In("canary"), tms.Atom("needs", tms.Symbol("balancer"))
	edited := must(canary.With(ctx, tms.Retract("(replicas 6)")))
	defer edited.Close()
	same(t, []bool{edited.Holds(balancer), canary.Holds(balancer)}, []bool{false, true})
	_, err := canary.With(ctx, tms.Tell("(set/in prod (a 1))"))
	fails(t, err, "edit:1:1: these edits apply to the premises of the context canary")

	diff, _, err := canary.WhatIf(ctx, explain.Options{}, tms.Retract("(replicas 6)"))
	same(t, err, nil)
	same(t, diff, must(canary.Diff(ctx, edited.View, explain.Options{})))

	rewired := must(e.With(ctx, tms.Tell("(set/in test (set/priority 10 (replicas 2))) (set/sees test prod)")))
	defer rewired.Close()
	same(t, len(must(rewired.In("test").Resolve(ctx, tms.ResolveOptions{})).Choices), 1)
	same(t, len(must(e.Contexts(ctx))), 2)
}

func TestContextsAreSettledByNeedAndDropped(t *testing.T) {
	var calls atomic.Int64
	count := func(args ...tms.Value) (tms.Value, error) { calls.Add(1); return args[0], nil }
	forms := "(implies (and (n ?x) (evaluate ?y (counted ?x))) (m ?y))"
	for i := range 100 {
		forms += fmt.Sprintf("(set/in c%d (n %[1]d))", i)
	}
	ctx, e := t.Context(), loaded(t, tms.Options{Funcs: map[string]tms.Func{"counted": count}, Limits: tms.Limits{Contexts: 1 << 20}}, forms)
	holds := func(i int) { same(t, e.In(fmt.Sprint("c", i)).Holds(tms.Atom("m", tms.Int(int64(i)))), true) }
	same(t, calls.Load(), 0)
	var askers sync.WaitGroup
	for range 8 {
		askers.Go(func() { holds(0) })
	}
	askers.Wait()
	once := calls.Load()
	for i := range 100 {
		holds(i)
		holds(0)
	}
	same(t, calls.Load(), 100*once) // the one in use has never been dropped
	if stats := e.Layers(); stats.Contexts < 2 || stats.Contexts > 50 || stats.Bytes > 1<<20 {
		t.Errorf("the layers are %+v", stats)
	}
	must(e.Apply(ctx, tms.Tell("(other 1)")))
	same(t, e.Layers(), tms.LayerStats{})
	same(t, calls.Load(), 100*once)
	holds(1)
}

func TestACancelledAskerOfAContextFailsNobodyElse(t *testing.T) {
	first, cancel := context.WithCancel(t.Context())
	var once sync.Once
	settling, asked := make(chan struct{}), make(chan struct{})
	stall := func(args ...tms.Value) (tms.Value, error) {
		once.Do(func() { close(settling); <-asked; cancel() })
		return args[0], nil
	}
	e := loaded(t, tms.Options{Funcs: map[string]tms.Func{"stall": stall}}, "(implies (and (n ?x) (evaluate ?y (stall ?x))) (m ?y)) (set/in c (n 1))")
	var askers sync.WaitGroup
	askers.Go(func() {
		_, err := e.In("c").Version(first)
		same(t, errors.Is(err, context.Canceled), true)
	})
	<-settling
	must(e.Apply(t.Context(), tms.Tell("(other 1)"))) // no write waits for it
	askers.Go(func() { same(t, e.In("c").Holds(tms.Atom("m", tms.Int(1))), true) })
	close(asked)
	askers.Wait()
}

func TestDataIsReadInTheLightOfItsContext(t *testing.T) {
	check := func(t *testing.T, open func() *tms.Engine) {
		ctx, dir := t.Context(), t.TempDir()
		table := savedFile(t, dir, "zip.csv", "code\n1234\n")
		must(open().Load(ctx, tms.Text("a.edn", "(set/schema (zip [code :string])) (set/in eu (set/without (set/schema (zip [code :string]))))")))
		must(open().Load(ctx, table.In("us"), table.In("fr"), tms.Text("b.edn", "(set/sees fr eu)"), tms.Text("c.edn", "(set/schema (zip [code :float]))").In("eu")))
		same(t, marked(t, open().In("us"), "(zip ?z)"), []string{`believed {?z "1234"}`})
		same(t, marked(t, open().In("fr"), "(zip ?z)"), []string{"believed {?z 1234.0}"})

		must(open().Load(ctx, tms.Text("users.edn", `{:db/id :email :db/unique :db.unique/identity} {:db/id :plan :db/cardinality :db.cardinality/one}
			{:db/id Ann :email "ann@example.com" :plan :free}`)))
		for range 2 { // a reload still hides what it supersedes
			must(open().Load(ctx, savedFile(t, dir, "plans.edn", `{:email "ann@example.com" :plan :paid}`).In("us")))
			same(t, marked(t, open().In("us"), "(:plan ?e ?p)"), []string{"believed {?e Ann ?p :paid}"})
			same(t, marked(t, open().View, "(:plan ?e ?p)"), []string{"believed {?e Ann ?p :free}"})
		}

		must(open().Load(ctx, tms.Text("rules.edn", "(implies (owns ?who ?what) (owner ?who))").In("us")))
		_, err := open().Load(ctx, savedFile(t, dir, "owns.csv", "who,what,since\nann,car,2001\n").In("us"))
		fails(t, err, "in the context us: ")
		must(open().Load(ctx, savedFile(t, dir, "owns.csv", "who,what,since\nann,car,2001\n").In("fr")))
	}
	eachDatabase(t, func(t *testing.T, db testDB) { check(t, func() *tms.Engine { return db.open(t) }) })
	e := must(tms.New(tms.Options{ReloadFiles: true}))
	check(t, func() *tms.Engine { return e })
}

func TestTheCasesOfContexts(t *testing.T) {
	const path = "testdata/cases/contexts/environments"
	e := must(tms.New(tms.Options{}))
	var got strings.Builder
	must(e.LoadWith(t.Context(), tms.LoadOptions{After: func(out tms.Outcome) error {
		fmt.Fprintln(&got, "settle", out.Version)
		return e.In("canary").Dump(t.Context(), &got)
	}}, tms.File(path+".edn")))
	same(t, got.String(), string(must(os.ReadFile(path+".out"))))
}

func TestADocumentInAContextKeepsItsLines(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	e := loaded(t, tms.Options{ReloadFiles: true}, `(implies (doc {"spec" {"image" ?i}}) (uses ?i))`)
	for _, c := range []struct{ text, want string }{
		{"kind: Pod\nspec:\n  name: web\n  image: nginx\n", "pod.yaml:4"},
		{"kind: Pod\nspec:\n  image: nginx\n  name: web\n", "pod.yaml:3"},
	} {
		must(e.Load(ctx, savedFile(t, dir, "pod.yaml", c.text).With(tms.InputOptions{Predicate: "doc"}).In("prod")))
		proof := must(e.In("prod").Explain(ctx, tms.Atom("uses", tms.String("nginx")), explain.Options{}))
		if !strings.Contains(proof.String(), c.want) {
			t.Errorf("the proof does not cite %s:\n%s", c.want, proof)
		}
	}
}

// The layer that lay over the transaction is used again, and must not remember what that had done.
func TestATransactionThatIsRolledBackLeavesNoTraceInLaterLayers(t *testing.T) {
	const premises = "(p 1) (q 0) (r 1) (s 0) (set/schema (p [a :int])) (set/in c (q 1))"
	for _, edit := range []string{"(retract (r 1))", "(r 2)"} {
		t.Run("refused for a context: "+edit, func(t *testing.T) {
			ctx, e := t.Context(), loaded(t, tms.Options{}, premises)
			if _, err := e.Transact(ctx, tms.Tell(edit+" (set/in c (p A))")); err == nil {
				t.Fatal("a fact that does not fit its schema was accepted")
			}
			same(t, must(e.In("c").Find(ctx, "(r ?x)")).Count, 1)
		})
		t.Run("closed below a snapshot: "+edit, func(t *testing.T) {
			ctx, e := t.Context(), loaded(t, tms.Options{}, premises)
			count := func(lower, upper string) int {
				below := must(e.With(ctx, tms.Tell(lower)))
				defer below.Close()
				above := must(below.With(ctx, tms.Tell(upper)))
				defer above.Close()
				return must(above.Find(ctx, "(r ?x)")).Count
			}
			count(edit, "(s 1)")
			same(t, count("(s 2)", "(s 1)"), 1)
		})
	}
}

func TestAFactToldWhileAConstraintIsAwayMustStillFitIt(t *testing.T) {
	for _, constraint := range []string{"(set/in c (set/schema (p [a :int])))", "(set/in c (set/least p))"} {
		e := loaded(t, tms.Options{}, constraint)
		_, err := e.Transact(t.Context(), tms.Retract(constraint), tms.Tell("(p A)"), tms.Tell(constraint))
		same(t, err != nil && strings.Contains(err.Error(), "in the context c: "), true)
	}
}
