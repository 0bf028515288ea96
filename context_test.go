package tms_test

import (
	"strings"
	"testing"

	"github.com/tms/tms"
)

func exportOf(t testing.TB, v tms.View) []string {
	t.Helper()
	var out strings.Builder
	if err := v.Export(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return lines(out.String())
}

const tenants = `(feature beta)
(set/in prod (set/priority 10 (replicas 6))
             (set/name scale (implies (replicas ?n) (scaled [?n])))
             (set/without (feature beta))
             (set/without (set/default (implies (a ?x) (b ?x)))))
(set/in :eu (not (feature beta)) (genl a b) (set/least cost) (set/schema (cost [of :symbol] [is :int])))
(set/in :eu (set/default (implies (and (a ?x) (unknown (c ?x))) (d ?x))))
(set/sees canary prod)`

var tenantsExported = []string{
	"(feature beta)",
	"(set/in :eu (genl a b))",
	"(set/in :eu (not (feature beta)))",
	"(set/in :eu (set/default (implies (and (a ?x) (unknown (c ?x))) (d ?x))))",
	"(set/in :eu (set/least cost))",
	"(set/in :eu (set/schema (cost [of :symbol] [is :int])))",
	"(set/in prod (set/name scale (implies (replicas ?n) (scaled [?n]))))",
	"(set/in prod (set/priority 10 (replicas 6)))",
	"(set/in prod (set/without (feature beta)))",
	"(set/in prod (set/without (implies (a ?x) (b ?x))))",
	"(set/sees canary prod)",
}

func TestThePremisesOfContextsAreNoBeliefsOfTheRoot(t *testing.T) {
	ctx, e := t.Context(), must(tms.New(tms.Options{}))
	out := must(e.Transact(ctx, tms.Tell(tenants)))
	same(t, len(out.Changes), 1)
	same(t, dump(t, e.View), []string{"in monotonic (feature beta)"})
	same(t, len(must(e.Relations(ctx))), 1)
	same(t, must(e.Contexts(ctx)), []tms.Context{{Name: ":eu", Premises: 5}, {Name: "canary", Sees: []string{"prod"}}, {Name: "prod", Premises: 2, Hidden: 2}})
	same(t, exportOf(t, e.View), tenantsExported)
	same(t, exportOf(t, loaded(t, tms.Options{}, strings.Join(tenantsExported, "\n")).View), tenantsExported)
}

func TestThePremisesOfContextsAreEditedLikeAnyOthers(t *testing.T) {
	for _, c := range []struct{ forms, want string }{
		{"(set/in c (set/default (p 1)) (p 1) (set/priority 3 (p 1)))", "(set/in c (p 1))"},
		{"(set/in c (p (f 1)) (p [f 1]))", "(set/in c (p (f 1)))"},
		{"(set/in c (implies (p ?x) (q ?x)) (implies (p ?y) (q ?y)))", "(set/in c (implies (p ?x) (q ?x)))"},
		{"(set/in c (implies (p ?x) (q ?x))) (retract (set/in c (set/default (implies (p ?y) (q ?y)))))", ""},
		{"(set/in c (p 1) (p 2) (p 3)) (set/in d (p 1)) (retract (set/in c (p 1) (p 3)))", "(set/in c (p 2)) (set/in d (p 1))"},
		{"(set/in c (p 1) (set/without (p 1))) (retract (set/in c (set/without (p 1))))", "(set/in c (p 1))"},
		{"(set/sees c d) (set/sees c e) (retract (set/sees c d))", "(set/sees c e)"},
		{"(set/sees c d) (set/sees d c) (retract (set/sees c d))", "(set/sees d c)"},
		{"(p 1 2) (set/in c (p 1 2) (p 1 3) (p 2 2) (set/without (p 1 4))) (retract (set/in c (p 1 ?x)))", "(p 1 2) (set/in c (p 2 2)) (set/in c (set/without (p 1 4)))"},
		{"(set/in c (genl a b) (p 1)) (p 2) (retract (p _)) (retract (set/in c (genl _ b)))", "(set/in c (p 1))"},
		{"(set/in c (set/without (not (p 1))) (not (p 1))) (retract (set/in c (set/without (not (p _)))))", "(set/in c (not (p 1)))"},
	} {
		same(t, strings.Join(exportOf(t, loaded(t, tms.Options{}, c.forms).View), " "), c.want)
		eachDatabase(t, func(t *testing.T, db testDB) {
			must(db.open(t).Apply(t.Context(), tms.Tell(c.forms)))
			same(t, strings.Join(exportOf(t, db.open(t).View), " "), c.want)
		})
	}
}

func TestMalformedFormsOfContextsAreRefused(t *testing.T) {
	for forms, want := range map[string]string{
		"(set/in c)":                                    "1:1: set/in takes a context and at least one premise",
		"(set/in root (p 1) (p 2))":                     "1:9: root cannot name a context",
		"(set/sees c root)":                             "1:13: root cannot name a context",
		`(set/in "@3" (p 1))`:                           "@ marks a transaction",
		"(set/in 3 (p 1))":                              "write a symbol or a keyword",
		"(set/in ?c (p 1))":                             "write a symbol or a keyword",
		"(set/in c (set/in d (p 1)))":                   "1:11: contexts do not nest",
		"(set/in c (set/without (set/sees c d)))":       "contexts do not nest",
		"(set/in c (p 1)\n(p ?x))":                      "2:4: a fact cannot hold the variable",
		"(set/in c (retract (p 1)))":                    "belongs at the top level",
		"(set/in c (settle))":                           "belongs at the top level",
		"(set/without (p 1))":                           "directly inside a context",
		"(set/in c (set/default (set/without (p 1))))":  "directly inside a context",
		"(set/default (set/in c (p 1)))":                "a strength or a name goes inside",
		"(set/sees c d e)":                              "set/sees takes 2 arguments",
		"(set/see c d)":                                 "did you mean set/sees?",
		"(set/sees c c)":                                "a cycle of contexts: c sees c",
		"(set/sees a b) (set/sees c a)\n(set/sees b c)": "2:1: a cycle of contexts: b sees c sees a sees b",
	} {
		e := must(tms.New(tms.Options{}))
		_, err := e.Apply(t.Context(), tms.Tell(forms))
		fails(t, err, want)
		same(t, len(as[*tms.RefusalError](t, err).Faults), 1)
		same(t, must(e.Contexts(t.Context())), nil)
	}
}

func TestEditsAndInputsGoIntoAContext(t *testing.T) {
	ctx, e := t.Context(), must(tms.New(tms.Options{}))
	must(e.Apply(ctx,
		tms.Tell("(p $1) (p 2) (p 3) (set/without (q 1)) (retract (p 2))", "one").In("c"), tms.Retract("(p 3)").In("c"),
		tms.TellFactsAt(tms.Default, tms.Atom("r", tms.Int(1))).In("d"), tms.Tell("(q 1)").In(tms.Root),
		tms.TellFrom(tms.Text("s.csv", "name,n\nann,1\n")).In("e")))
	same(t, exportOf(t, e.View), []string{"(q 1)", `(set/in c (p "one"))`, "(set/in c (set/without (q 1)))", "(set/in d (set/default (r 1)))", `(set/in e (s "ann" 1))`})

	_, err := e.Apply(ctx, tms.Tell("(set/in d (p 1))").In("c"))
	fails(t, err, "contexts do not nest")
	_, err = e.Load(ctx, tms.Text("f.edn", "(p 1)").In("c) (p 1"))
	fails(t, err, "cannot name a context")
	_, err = e.Apply(ctx, tms.Tell("(p 1)").In("@1"))
	fails(t, err, "cannot name a context")
}

func TestUndoAndReplaceCarryContexts(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, tenants)
	must(e.Apply(ctx, tms.Tell("(set/in prod (set/default (set/name other (implies (replicas ?m) (scaled [?m])))))").From("second")))
	sources := func() string {
		var out strings.Builder
		same(t, e.ExportSources(ctx, &out), nil)
		return out.String()
	}
	before := sources()
	_, undo, err := e.TransactWithUndo(ctx, tms.Tell("(set/in prod (replicas 6) (replicas 7)) (retract (set/in :eu (not (feature _))))"),
		tms.Retract("(set/sees canary prod) (set/in prod (implies (replicas ?k) (scaled [?k])))"))
	same(t, err, nil)
	same(t, must(e.Contexts(ctx)), []tms.Context{{Name: ":eu", Premises: 4}, {Name: "prod", Premises: 2, Hidden: 2}})
	must(e.Apply(ctx, undo))
	same(t, sources(), before)

	must(e.Apply(ctx, tms.Forget("test.edn")))
	same(t, exportOf(t, e.View), []string{"(set/in prod (set/default (set/name other (implies (replicas ?m) (scaled [?m])))))"})
	must(e.Replace(ctx, tms.Text("test.edn", tenants)))
	same(t, exportOf(t, e.View), tenantsExported)
	must(e.Replace(ctx, tms.Text("test.edn", "(set/in prod (set/default (replicas 6))) (set/sees canary prod)")))
	same(t, exportOf(t, e.View), []string{"(set/in prod (set/default (replicas 6)))", "(set/sees canary prod)"})
}

func TestADatabaseCarriesContexts(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		ctx, dir, e, follower := t.Context(), t.TempDir(), db.open(t), db.open(t)
		long := `(set/in prod (note "` + strings.Repeat("x", 600) + `"))`
		must(e.Load(ctx, savedFile(t, dir, "tenants.edn", tenants+long)))
		must(e.Load(ctx, savedFile(t, dir, "tenants.edn", strings.Replace(tenants, "(set/priority 10 (replicas 6))", "(replicas 7)", 1))))
		must(e.Load(ctx, savedFile(t, dir, "tenants.edn", "\n"+tenants)))
		same(t, follower.Sync(ctx), nil)
		for _, reader := range []*tms.Engine{e, follower, db.open(t)} {
			same(t, exportOf(t, reader.View), tenantsExported)
		}
		then := must(tms.RestoreAt(ctx, db.Database, tms.Options{}, tms.Moment{Transaction: 1}))
		same(t, exportOf(t, then.View), exportOf(t, loaded(t, tms.Options{}, tenants+long).View))

		var sources strings.Builder
		same(t, e.ExportSources(ctx, &sources), nil)
		same(t, exportOf(t, loaded(t, tms.Options{}, sources.String()).View), tenantsExported)
	})
}

func TestAFileIsASourceInEachContext(t *testing.T) {
	check := func(t *testing.T, open func() *tms.Engine) {
		ctx, dir := t.Context(), t.TempDir()
		file := savedFile(t, dir, "f.edn", "(p 1)")
		must(open().Load(ctx, file))
		must(open().Load(ctx, file.In("a"), file.In("b")))
		e := open()
		must(e.Load(ctx, savedFile(t, dir, "f.edn", "(p 2)").In("a")))
		same(t, exportOf(t, e.View), []string{"(p 1)", "(set/in a (p 2))", "(set/in b (p 1))"})
		must(e.Apply(ctx, tms.Forget("b:"+file.Name)))
		same(t, exportOf(t, e.View), []string{"(p 1)", "(set/in a (p 2))"})
	}
	eachDatabase(t, func(t *testing.T, db testDB) { check(t, func() *tms.Engine { return db.open(t) }) })
	e := must(tms.New(tms.Options{ReloadFiles: true}))
	check(t, func() *tms.Engine { return e })
}
