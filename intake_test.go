package tms_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
)

const (
	denyRule   = "(implies (and (user ?u) (unknown (suspended ?u))) (canRead ?u))\n"
	sumRule    = "(implies (agg/sum ?n ?a (pay _ ?a)) (paid ?n))\n"
	denySchema = "(set/schema (suspended [user :symbol]))\n"
)

// texts returns the inputs of names and texts in turn.
func texts(pairs ...string) (inputs []tms.Input) {
	for pair := range slices.Chunk(pairs, 2) {
		inputs = append(inputs, tms.Text(pair[0], pair[1]))
	}
	return inputs
}

func TestFilesAreCheckedAgainstOneAnother(t *testing.T) {
	for want, inputs := range map[string][]tms.Input{
		`add (set/schema (suspended [id :string]))`: texts("u.json", `{"db/id": 1, "id": "1001"}`, "suspended.csv", "id\n1001\n",
			"r.edn", "(implies (and (:id _ ?u) (unknown (suspended ?u))) (canRead ?u))"),
		`u.json:1: a rule joins "admin" here with admin at r.edn:1`:                                             texts("u.json", `{"role": "admin"}`, "r.edn", "(implies (:role ?u admin) (root ?u))"),
		`add (set/schema (user [id :int]))`:                                                                     texts("user.csv", "id\n004\n", "suspended.csv", "id\n4\n", "r.edn", denyRule),
		`write "alice" there too`:                                                                               texts("suspended.csv", "id\nalice\nAnn Lee\n", "r.edn", denyRule+"(user alice)"),
		`add (set/schema (suspended [c1 :string]) :no-header)`:                                                  texts("user.csv", "name\nalice\n", "suspended.csv", "alice\nbob\n", "r.edn", denyRule),
		`b/pay.csv:2: this row repeats a/pay.csv:3`:                                                             texts("a/pay.csv", "w,a\nbob,1\nann,10\n", "b/pay.csv", "w,a\nann,10\n", "r.edn", sumRule),
		`in another at user.csv:2, and both read as 3.1`:                                                        texts("user.csv", "v\n3.10\n", "suspended.csv", "v\n3.1\n", "r.edn", denyRule),
		`this header has the columns of a/pay.csv:1 in another order; add (set/schema (pay [w :any] [a :any]))`: texts("a/pay.csv", "w,a\nbob,1\n", "b/pay.csv", "A,w\n10,ann\n"),
		`change its schema to (set/schema (suspended [id :symbol]))`: texts("suspended.csv", "id\nann\n", "r.edn", denyRule+
			"(set/schema (suspended [id :string])) (set/schema (staff [id :symbol])) (staff ann) (implies (staff ?u) (user ?u))"),
		`joins "04" here with 4`:                              texts("suspended.csv", "id\n004\n04\n", "r.edn", denyRule+`(user "004") (user 4)`),
		`(transitive parent) joins its column`:                texts("parent.csv", "ann,bob\nbob,cat\n", "r.edn", "(transitive parent)"),
		`this row repeats pay.csv:2`:                          texts("pay.csv", "id,w,a\n1,ann,10\n2,ann,10\n", "r.edn", sumRule+"(set/schema (pay [w :string] [a :int]))"),
		`the rule at r.edn:1 reads suspended with 1 argument`: texts("suspended.csv", "u,why\nann,x\n", "r.edn", denyRule+"(implies (suspended _ ?w) (reason ?w))"),
		`read before the schema of suspended was known`: {
			tms.Text("suspended.csv", "b,a\nx,y\n"), tms.Reader("stdin", strings.NewReader("(set/schema (suspended [a :any] [b :any]))"))},
	} {
		e := must(tms.New(tms.Options{}))
		_, err := e.Load(t.Context(), inputs...)
		fails(t, err, want)
		same(t, dump(t, e.View), nil)
	}
}

func TestWhatIsNoMisreadingLoads(t *testing.T) {
	for _, inputs := range [][]tms.Input{
		texts("r.edn", denyRule+`(user alice) (suspended "alice")`, "other.csv", "a\nb\n"),
		texts("r.edn", denyRule+`(user 7) (user "007")`, "suspended.csv", "id\n007\n"),
		texts("r.edn", denyRule+`(user 7) (set/schema (user [id :any])) (set/schema (suspended [id :string]))`, "suspended.csv", "id\n7\n"),
		texts("r.edn", `(implies (and (unknown (a ?x)) (unknown (b ?x))) (none)) (a 1)`, "b.csv", "id\n01\n"),
		texts("r.edn", denyRule+`(word "name")`, "suspended.csv", "name\nbob\n"),
		texts("r.edn", denyRule+"(implies (suspended ?u _) (suspended ?u))", "suspended.csv", "u,why\nann,x\n"),
		texts("r.edn", sumRule+"(set/least pay)", "pay.csv", "w,a\nann,10\nann,10\n"),
		texts("r.edn", sumRule+"(set/least pay) (implies (bid ?w ?a) (pay ?w ?a))", "bid.csv", "w,a\nann,10\nann,10\n"),
		texts("r.edn", `(user {:id "7"}) (implies (and (user {:id ?u}) (suspended ?n) (= ?u (str ?n))) (out [?u]))`, "suspended.csv", "id\n7\n"),
		texts("r.edn", sumRule, "pay.csv", "w,a\nann,10\n", "pay.csv", "w,a\nann,10\n"),
		texts("r.edn", "(implies (a ?x) (both ?x)) (implies (b ?x) (both ?x))", "a.csv", "v\n3.10\n", "b.csv", "v\n3.1\n"),
	} {
		result, err := must(tms.New(tms.Options{})).Load(t.Context(), inputs...)
		same(t, err, nil)
		same(t, result.Warnings, nil)
	}
}

func TestRulesThatComeLaterAreCheckedToo(t *testing.T) {
	e, table := must(tms.New(tms.Options{})), tms.Text("pay.csv", "w,a\nann,10\nann,10\n")
	same(t, printed(must(e.Load(t.Context(), table)).Warnings)[0][:40], "pay.csv:3: this row repeats pay.csv:2, a")
	_, err := e.Load(t.Context(), tms.Text("r.edn", sumRule))
	fails(t, err, "and load pay.csv again")
	must(e.Load(t.Context(), table.With(tms.InputOptions{Distinct: true})))
	must(e.Load(t.Context(), tms.Text("r.edn", sumRule)))
}

func TestWhatWasRepeatedEarlierCanBeSettled(t *testing.T) {
	const order = `{"db/id": 1, "prices": [10, 10, 5]}`
	rule := tms.Text("r.edn", "(implies (agg/sum ?n ?a (:prices _ ?a)) (paid ?n))")
	for _, edit := range []tms.Edit{
		tms.Retract("(:prices 1 10)"),
		tms.Tell("(set/schema (:prices [order :any] [price :int]) :distinct)"),
		tms.TellFrom(tms.Text("o.json", order).With(tms.InputOptions{Distinct: true})),
	} {
		e := must(tms.New(tms.Options{}))
		must(e.Apply(t.Context(), tms.TellFrom(tms.Text("o.json", order))))
		_, err := e.Load(t.Context(), rule)
		fails(t, err, "an option is for the reading of o.json")
		must(e.Apply(t.Context(), edit))
		must(e.Load(t.Context(), rule))
	}
}

func TestASingleEditIsNotCrossChecked(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	must(e.Load(t.Context(), texts("r.edn", denyRule, "suspended.csv", "user\nalice\n")...))
	must(e.Apply(t.Context(), tms.Tell("(user alice)")))
	must(e.Apply(t.Context(), tms.TellFrom(tms.Text("line", "(user bob)"))))
	same(t, len(marked(t, e.View, "(canRead ?u)")), 2)
	must(e.Load(t.Context(), texts("more.edn", sumRule, "pay.csv", "w,a\nann,1\n")...)) // nor is a load that has no part in it refused
}

func TestEveryWayInReadsATableByItsSchema(t *testing.T) {
	const program = denySchema + denyRule + "(user alice) (user zoe)"
	rules, table := tms.Text("r.edn", program), tms.Text("suspended.csv", "why,user\nfraud,alice\n")
	check := func(v tms.View) error {
		t.Helper()
		same(t, slices.Contains(dump(t, v), "in monotonic (suspended alice)"), true)
		return nil
	}
	edits := []tms.Edit{tms.TellFrom(table), tms.Tell(program)}
	for _, load := range []func(*tms.Engine){
		func(e *tms.Engine) { must(e.Load(t.Context(), table, rules)) },
		func(e *tms.Engine) { must(e.Load(t.Context(), tms.Reader("stdin", strings.NewReader(program)), table)) },
		func(e *tms.Engine) { must(e.Load(t.Context(), rules)); must(e.Load(t.Context(), table)) },
		func(e *tms.Engine) { must(e.Apply(t.Context(), edits...)) },
	} {
		e := must(tms.New(tms.Options{}))
		load(e)
		same(t, check(e.View), nil)
		must(e.Replace(t.Context(), table, rules))
		same(t, check(e.View), nil)
		must(e.Apply(t.Context(), tms.RetractFrom(table)))
		same(t, marked(t, e.View, "(suspended ?u)"), nil)
		eachDatabase(t, func(t *testing.T, db testDB) {
			stored := db.open(t)
			if load(stored); !slices.Contains(db.stored(t), "in monotonic (suspended alice)") {
				t.Error("the table was not stored as its schema reads it")
			}
		})
	}
	compiled := must(tms.Compile(t.Context(), tms.Options{}, rules))
	same(t, check(must(compiled.New(t.Context(), edits[0])).View), nil)
	same(t, compiled.With(t.Context(), check, edits[0]), nil)
}

func TestADatabaseChecksItsTables(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		t.Chdir(t.TempDir())
		load := func(name, text string) error {
			same(t, os.WriteFile(name, []byte(text), 0o600), nil)
			_, err := db.open(t).Load(t.Context(), tms.File(name))
			return err
		}
		same(t, load("suspended.csv", "user\nalice\n"), nil)
		before := db.stored(t)
		fails(t, load("r.edn", denyRule+"(user alice)"), "differs only in kind")
		same(t, db.stored(t), before)
		same(t, load("r.edn", sumRule), nil)
		fails(t, load("pay.csv", "w,a\nann,10\nann,10\n"), "this row repeats")
		_, err := tms.Open(t.Context(), db.Database, tms.Options{}, tms.File("pay.csv"))
		fails(t, err, "this row repeats")
		same(t, load("pay.edn", "(set/schema (pay [w :symbol] [a :int]) :distinct)"), nil)
		same(t, load("pay.csv", "a,w\n10,ann\n10,ann\n"), nil)
		same(t, slices.Contains(db.stored(t), "in monotonic (pay ann 10)"), true)
		_, err = tms.Open(t.Context(), db.Database, tms.Options{}, tms.Text("pay.csv", "a,w\n5,bob\n"))
		same(t, err, nil)
	})
}

func TestInferredSchemasReadTheFilesAlike(t *testing.T) {
	inputs := append(texts("r.edn", `(likes ann :tea) (not (likes bob :jam)) (odd 1) (odd 1 2) (genl a b) (implies (likes ?x _) (fan ?x)) (fan zoe)`,
		"person.csv", ",First Name,age,score,code (old)\n0,Ann,31,1,007\n5,Bob,,2.5,12\n", "edge.facts", "a\t\n"),
		tms.Text("n.csv", "1\n5\n").With(tms.InputOptions{NoHeader: true}))
	e, typed := must(tms.New(tms.Options{})), must(tms.New(tms.Options{}))
	must(e.Load(t.Context(), inputs...))
	forms := must(e.InferSchemas(t.Context()))
	same(t, forms, []string{
		`(set/schema (edge [c1 :string] [c2 :string]))`,
		`(set/schema (likes [c1 :symbol] [c2 :keyword]))`,
		`(set/schema (n [c1 :int]) :no-header)`,
		`(set/schema (person ["" :int] [First-Name :string] [age :int :optional] [score :number] ["code-(old)" :any]))`,
	})
	inputs[3].Options = tms.InputOptions{}
	must(typed.Load(t.Context(), append(inputs, tms.Text("schemas.edn", strings.Join(forms, "\n")))...))
	same(t, dump(t, typed.View), dump(t, e.View))
	same(t, must(typed.InferSchemas(t.Context())), nil)
}

func TestAQueryIsCrossCheckedOnRequest(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	must(e.Load(t.Context(), texts("pay.csv", "w,a\nann,10\nbob,20\nSum,30\n", "visit.csv", "w\nann\nann\n", "r.edn", "(user ann)")...))
	for body, want := range map[string]string{
		"(agg/sum ?n ?a (pay _ ?a))":             "the query would take it into agg/sum",
		"(agg/count ?n (visit _))":               "this row repeats visit.csv:2",
		"(and (user ?u) (unknown (pay ?u _)))":   `the query joins "ann" here with ann at r.edn:1`,
		"(unknown (pay bob _))":                  "with bob at the query",
		"(unknown (pay _))":                      "the query reads pay with 1 argument",
		"(agg/count ?n ?w (visit ?w))":           "",
		"(and (user ?u) (pay ?u ?a) (> ?a 100))": "",
	} {
		if err := e.CrossCheck(t.Context(), must(e.NewQuery(body))); want == "" {
			same(t, err, nil)
		} else {
			fails(t, err, want)
		}
	}
}

func TestAQueryThatHasPassedHidesNoFault(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	check := func(body string) error { return e.CrossCheck(t.Context(), must(e.NewQuery(body))) }
	must(e.Load(t.Context(), tms.Text("suspended.csv", "alice\nbob\n")))
	for _, passing := range []string{`(unknown (suspended "zoe"))`, `(unknown (suspended zoe))`, `(agg/sum ?n ?a (pay _ ?a))`} {
		same(t, check(passing), nil)
	}
	fails(t, check(`(unknown (suspended "alice"))`), "not read as data")
	fails(t, check(`(unknown (suspended bob))`), "differs only in kind")
	must(e.Load(t.Context(), tms.Text("pay.csv", "w,a\nann,10\nann,10\n")))
	fails(t, check(`(agg/sum ?n ?a (pay _ ?a))`), "this row repeats")
}

func TestATableIsCheckedUnderTheNameOfItsSource(t *testing.T) {
	check := func(t *testing.T, e *tms.Engine) {
		must(e.Load(t.Context(), tms.Text("r.edn", sumRule+denyRule+"(user alice)")))
		_, err := e.Load(t.Context(), tms.Text("pay.csv", "w,a\nann,10\nbob,20\nSum,30\n").As("payroll"))
		fails(t, err, "payroll:4:1: in column a this last row is the sum")
		_, err = e.Load(t.Context(), tms.Text("suspended.csv", "user\nalice\n").As("hr"))
		fails(t, err, "differs only in kind")

		t.Chdir(t.TempDir())
		same(t, os.WriteFile("pay.csv", []byte("w,a\nann,10\nbob,20\n"), 0o600), nil)
		must(e.Load(t.Context(), tms.File("pay.csv")))
		same(t, os.WriteFile("pay.csv", []byte("w,a\nann,10\nbob,20\nSum,30\n"), 0o600), nil)
		_, err = e.Load(t.Context(), tms.File("./pay.csv"))
		fails(t, err, "the sum of the others")
	}
	check(t, must(tms.New(tms.Options{ReloadFiles: true})))
	eachDatabase(t, func(t *testing.T, db testDB) { check(t, db.open(t)) })
}

func TestADatabaseKeepsWhatItsTablesShowed(t *testing.T) {
	const summed, guarded = "(agg/sum ?n ?a (pay _ ?a))", `(and (user ?u) (unknown (suspended ?u)))`
	for _, c := range []struct{ name, text, clean, body, want string }{
		{"pay.csv", "w,a\nann,10\nbob,20\nSum,30\n", "w,a\nann,10\nbob,20\n", summed, "the sum of the others"},
		{"pay.csv", "w,a\nann,10\nann,10\n", "w,a\nann,10\n", summed, "this row repeats"},
		{"suspended.csv", "alice\nbob\n", "user\nalice\nbob\n", guarded, "not read as data"},
		{"suspended.csv", "user,why\nalice,x\n", "user\nalice\n", guarded, "has 2 columns"},
		{"o.json", `{"prices": [10, 10]}`, `{"prices": [10, 5]}`, "(agg/sum ?n ?a (:prices _ ?a))", "has 10 twice"},
	} {
		eachDatabase(t, func(t *testing.T, db testDB) {
			early, rule := db.open(t), tms.Text("r.edn", "(implies "+c.body+" (seen))")
			must(db.open(t).Load(t.Context(), tms.Text("u.edn", `(user "alice")`), tms.Text(c.name, c.text).As("data")))
			for _, e := range []*tms.Engine{db.open(t), early} {
				_, err := e.Load(t.Context(), rule)
				fails(t, err, c.want)
			}
			restored := must(tms.Restore(t.Context(), db.Database, tms.Options{}))
			fails(t, restored.CrossCheck(t.Context(), must(restored.NewQuery(c.body))), c.want)

			must(db.open(t).Load(t.Context(), tms.Text(c.name, c.clean).As("data").Forced()))
			must(early.Load(t.Context(), rule))
		})
	}
}

func TestAnExportKeepsWhatATableShowed(t *testing.T) {
	var export strings.Builder
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		must(e.Load(t.Context(), tms.Text("pay.csv", "w,a\nann,10\nann,10\n"), tms.Text("s.edn", "(set/schema (pay [w :symbol] [a :int]))")))
		export.Reset()
		same(t, e.ExportSources(t.Context(), &export), nil)
	})
	eachDatabase(t, func(t *testing.T, db testDB) {
		must(db.open(t).Load(t.Context(), tms.Text("export.edn", export.String())))
		_, err := db.open(t).Load(t.Context(), tms.Text("r.edn", sumRule))
		fails(t, err, "change its schema to (set/schema (pay [w :symbol] [a :int] [row :row]))")
	})
}

func TestEachRequestIsCheckedByItself(t *testing.T) {
	rules := must(tms.Compile(t.Context(), tms.Options{}, tms.Text("r.edn", "(implies (and (:id _ ?u) (unknown (:banned _ ?u))) (ok ?u))")))
	for range 3 {
		for body, refused := range map[string]bool{`{"id": 7, "banned": "7"}`: true, `{"id": "7", "banned": 7}`: true, `{"id": 7, "banned": 7}`: false, `{"id": "7"}`: false} {
			err := rules.With(t.Context(), func(tms.View) error { return nil }, tms.TellFrom(tms.Text("request.json", body)))
			same(t, err != nil, refused)
		}
	}
}

func TestAReloadReadsATableByItsNewSchema(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		t.Chdir(t.TempDir())
		same(t, os.WriteFile("p.csv", []byte("id\n004\n"), 0o600), nil)
		files, watched := []tms.Input{tms.File("p.csv"), tms.File("s.edn")}, must(tms.New(tms.Options{}))
		for step := range slices.Chunk([]string{"(set/schema (p [id :int]))", "4", "(set/schema (p [id :float]))", "4.0", "(set/schema (other))", `"004"`}, 2) {
			same(t, os.WriteFile("s.edn", []byte(step[0]), 0o600), nil)
			must(db.open(t).Load(t.Context(), files...))
			must(watched.Replace(t.Context(), files...))
			same(t, db.stored(t), []string{"in monotonic (p " + step[1] + ")"})
			same(t, dump(t, watched.View), db.stored(t))
		}
	})
}
