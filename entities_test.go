package tms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

const peopleSchema = `
[{:db/ident :user/email :db/valueType :db.type/string :db/cardinality :db.cardinality/one :db/unique :db.unique/identity}
 {:db/ident :user/street :db/valueType :db.type/string :db/cardinality :db.cardinality/one}
 {:db/ident :user/boss :db/valueType :db.type/ref :db/cardinality :db.cardinality/one}
 {:db/ident :user/level :db/valueType :db.type/ref :db/cardinality :db.cardinality/one}
 [:db/add #db/id[:db.part/user] :db/ident :level/senior]]`

// An entityCase is some files, and the answer to (answer ?x ?y), which one rule concludes from them.
type entityCase struct {
	name  string
	files []string // JSON if the first key is a string
	body  string
	want  []string
}

// Told again, this one would give its second value to a second entity.
const unrepeatable = "a unique value that moves"

var entityCases = []entityCase{
	{"equal order lines", []string{`{"order": 1, "lines": [{"amount": 600}, {"amount": 600}]}`, `{"order": 2, "lines": [{"amount": 600}]}`},
		"(and (agg/sum ?x ?a (:amount ?l ?a)) (agg/count ?y (:lines ?o ?l)))", []string{"1800 3"}},
	{"equal records", []string{`{"amount": 600} {"amount": 600}`, `{"amount": 600} {"amount": 600}`, `{:amount 600}`},
		"(and (agg/sum ?x ?a (:amount ?l ?a)) (agg/count ?y (:amount ?l _)))", []string{"3000 5"}},
	{"equal lines under one id", []string{`{:db/id o :lines {:n 1}}`, `{:db/id o :lines {:n 1}}`, `{:db/id o :lines [{:n 1} {:n 1}]}`},
		"(and (:lines ?x _) (agg/count ?y (:lines ?x _)))", []string{"o 4"}},
	{"upserts", []string{peopleSchema, `[{:user/email "a" :age 3} {:db/id "t" :user/email "a" :age 4}]`, `{"user/email": "a", "age": 5}`},
		"(and (:user/email ?e ?x) (agg/sum ?y ?a (:age ?e ?a)))", []string{`"a" 12`}},
	{"an upsert through a later datom", []string{peopleSchema, `{:db/id ann :user/email "a"}`, `[{:db/id bob :user/boss -1} [:db/add -1 :user/email "a"]]`},
		"(:user/boss ?x ?y)", []string{"bob ann"}},
	{"one value", []string{peopleSchema, `[{:user/email "a" :user/street "Main"}] [{:user/email "a" :user/street "Ash"}]`, `[{:db/id [:user/email "a"] :user/street "3rd"}]`},
		"(and (:user/email ?e ?x) (:user/street ?e ?y))", []string{`"a" "3rd"`}},
	{unrepeatable, []string{peopleSchema, `[{:user/email "a" :age 1}] [[:db/add [:user/email "a"] :user/email "b"]]`, `{:user/email "a" :age 2}`},
		"(and (:user/email ?e ?x) (:age ?e ?y))", []string{`"a" 2`, `"b" 1`}},
	{"lookup references", []string{peopleSchema, `[{:user/email "a" :role [:dev :ops]} {:user/email "b"}]`,
		`[{:db/id [:user/email "b"] :user/boss (:user/email "a")} [:db/retract [:user/email "a"] :role :ops]]`},
		"(and (:user/email ?e ?x) (:user/boss ?e ?boss) (:role ?boss ?y))", []string{`"b" :dev`}},
	{"a lookup reference with no schema", []string{`(:user/email ann "a")`, `{:db/id [:user/email "a"] :age 3}`}, "(:age ?x ?y)", []string{"ann 3"}},
	{"one as a value", []string{`(:email ann "a")`, `{:db/id bob :boss [:email "a"]}`}, "(:boss ?x ?y)", []string{"bob ann"}},
	{"idents", []string{peopleSchema, `{:db/id ann :user/level :level/senior} {:db/id :level/senior :rank 3}`},
		"(and (:user/level ?x ?l) (:db/ident ?l :level/senior) (:rank ?l ?y))", []string{"ann 3"}},
	{"reversed keys", []string{peopleSchema, `{:user/email "a"}`, `{:db/id al :user/_boss [[:user/email "a"] {:user/email "b"}]}`},
		"(and (:user/email ?e ?x) (:user/boss ?e ?y))", []string{`"a" al`, `"b" al`}},
	{"negative ids", []string{`[{:db/id -1 :name "Ann" :role :admin}]`, `[{:db/id -1 :name "Bob" :role :guest}]`},
		"(and (:name ?e ?x) (:role ?e ?y))", []string{`"Ann" :admin`, `"Bob" :guest`}},
	{"string ids", []string{`{:db/id "u" :name "Ann" :role :admin}`, `[:db/add "u" :name "Bob"] [:db/add "u" :role :guest]`},
		"(and (:name ?e ?x) (:role ?e ?y))", []string{`"Ann" :admin`, `"Bob" :guest`}},
	{"tagged ids", []string{`{:db/id #db/id[:u -1] :name "Ann" :has #db/id[:u -2]} {:db/id #db/id[:u -2] :role :admin}`,
		`{:db/id #db/id[:u -1] :name "Ann" :has #db/id[:u -2]} {:db/id #db/id[:u -2] :role :guest}`},
		"(and (:has ?e ?r) (:role ?r ?x) (agg/count ?y (:has ?e _)))", []string{":admin 1", ":guest 1"}},
	{"lists", []string{`{:db/id ann :role (:dev :ops)}`, `{:db/id bob :role [:dev :ops]}`}, "(:role ?x ?y)", []string{"ann :dev", "ann :ops", "bob :dev", "bob :ops"}},
	{"DataScript", []string{`#datascript/DB {:schema {:name {:db/unique :db.unique/identity}}, :datoms [[1 :name "Ann" 536870913]]}`, `[{:name "Ann" :age 3}]`},
		"(:age ?x ?y)", []string{"1 3"}},
}

func (c *entityCase) rule() string { return "(implies " + c.body + " (answer ?x ?y))" }

func (c *entityCase) inputs(t *testing.T) (inputs []tms.Input) {
	dir := t.TempDir()
	for i, text := range c.files {
		name := fmt.Sprint(i, ".edn")
		if strings.HasPrefix(text, `{"`) {
			name = fmt.Sprint(i, ".json")
		}
		inputs = append(inputs, savedFile(t, dir, name, text))
	}
	return inputs
}

func (c *entityCase) check(t *testing.T, when string, v tms.View) {
	t.Helper()
	var got []string
	for _, line := range dump(t, v) {
		if _, answer, ok := strings.Cut(line, "(answer "); ok {
			got = append(got, strings.TrimSuffix(answer, ")"))
		}
	}
	if !slices.Equal(got, c.want) {
		t.Errorf("%s: got %q, and want %q", when, got, c.want)
	}
}

func TestEntitiesMeanTheSameHoweverTheyAreLoaded(t *testing.T) {
	for _, c := range entityCases {
		t.Run(c.name, func(t *testing.T) {
			inputs := c.inputs(t)
			withRule := append([]tms.Input{tms.Text("rule.edn", c.rule())}, inputs...)

			e := must(tms.New(tms.Options{}))
			must(e.Load(t.Context(), withRule...))
			c.check(t, "in one load", e.View)
			together := dump(t, e.View)
			if out := must(e.Replace(t.Context(), withRule...)); len(out.Changes) > 0 {
				t.Errorf("replacing them with themselves changes %v", out.Changes)
			}
			same(t, dump(t, must(must(tms.Compile(t.Context(), tms.Options{}, withRule...)).New(t.Context())).View), together)

			e = loaded(t, tms.Options{}, c.rule())
			for _, in := range inputs {
				must(e.Transact(t.Context(), tms.TellFrom(in)))
				if c.name != unrepeatable {
					must(e.Load(t.Context(), in))
				}
			}
			c.check(t, "each twice", e.View)
		})
	}
}

func TestEntitiesInADatabase(t *testing.T) {
	for _, c := range entityCases {
		t.Run(c.name, func(t *testing.T) {
			inputs := c.inputs(t)
			eachDatabase(t, func(t *testing.T, db testDB) {
				writers := []*tms.Engine{db.open(t), db.open(t)}
				must(writers[0].Apply(t.Context(), tms.Tell(c.rule())))
				for i, in := range inputs {
					must(writers[i%2].Load(t.Context(), in))
				}
				c.check(t, "file by file", db.open(t).View)
				for i, in := range inputs {
					if c.name != unrepeatable {
						same(t, must(writers[0].Transact(t.Context(), tms.TellFrom(in))).Changes, nil)
						c.check(t, fmt.Sprint("after reloading file ", i), db.open(t).View)
					}
				}
				must(writers[1].Load(t.Context(), inputs...))
				c.check(t, "after reloading all", db.open(t).View)
			})
		})
	}
}

// A client that cannot tell whether its request arrived sends it again.
func TestASourceThatAddsMayRepeatItself(t *testing.T) {
	requests := []string{
		`{:order 1 :lines [{:amount 600} {:amount 600}]}`,
		`{:order 2 :lines [{:amount 600}]}`,
		`[{:db/id "o" :order 3 :lines {:db/id "l" :amount 600}}]`,
		`[{:db/id "o" :order 4 :lines {:db/id "l" :amount 600}}]`,
		`[{:db/id "o" :order 5 :lines {:db/id "l" :amount 600}}]`,
		`[{:db/id #db/id[:u -1] :order 6 :lines #db/id[:u -2]} {:db/id #db/id[:u -2] :amount 600}]`,
		`[{:db/id #db/id[:u -1] :order 7 :lines #db/id[:u -2]} {:db/id #db/id[:u -2] :amount 600}]`,
	}
	test := func(t *testing.T, e *tms.Engine) {
		for round := range 2 {
			for _, text := range requests {
				if out := must(e.Transact(t.Context(), tms.TellFrom(tms.Text("client", text)))); round > 0 && len(out.Changes) > 0 {
					t.Errorf("%s again changes %v", text, out.Changes)
				}
			}
			slices.Reverse(requests)
		}
		same(t, marked(t, e.View, "(and (agg/sum ?sum ?a (:amount _ ?a)) (agg/count ?orders ?o (:order ?o _)))"), []string{"believed {?sum 4800 ?orders 7}"})
	}
	test(t, must(tms.New(tms.Options{})))
	eachDatabase(t, func(t *testing.T, db testDB) { test(t, db.open(t)) })
}

func TestEachOccurrenceIsCitedWhereItIs(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	must(e.Load(t.Context(), tms.Text("a.json", "{\"n\": 6}\n{\"n\": 6}"), tms.Text("b.json", "\n\n{\"n\": 6}")))
	text := must(e.ExplainMatches(t.Context(), "(:n ?e 6)", explain.Options{})).String()
	for _, place := range []string{"a.json:1", "a.json:2", "b.json:3"} {
		same(t, strings.Count(text, place), 1)
	}
}

func TestRetractingWhatAMapTold(t *testing.T) {
	e := loaded(t, tms.Options{}, peopleSchema)
	before := dump(t, e.View)
	const text = `[{:n 1 :m [{:k 2} {:k 2}]} {:n 1} {:user/email "a" :user/street "Main"} {:db/id -1 :n 3} {:db/id #db/id[:u -1] :n 4}]`
	must(e.Apply(t.Context(), tms.TellFrom(tms.Text("one.edn", text))))
	same(t, must(e.Apply(t.Context(), tms.RetractFrom(tms.Text("other.edn", text)))).Warnings, nil)
	same(t, dump(t, e.View), before)
}

func TestALookupThatFindsNothingLeavesNothing(t *testing.T) {
	e := loaded(t, tms.Options{}, peopleSchema)
	before := dump(t, e.View)
	_, err := e.Load(t.Context(), tms.Text("in.edn", "{:user/email \"a\"}\n[:db/retract [:user/email \"b\"] :role :ops]"))
	fails(t, err, `in.edn:2:14: the lookup reference [:user/email "b"] matches no entity`)
	same(t, dump(t, e.View), before)
}

// The goroutine that reads ahead must see the engine as if there were only one.
func TestUpsertsAreTheSameOnAnyThreads(t *testing.T) {
	text := peopleSchema + repeat(6000, `{:user/email "u%d" :user/street "Main"}`) + "(settle)" + repeat(6000, `{:db/id [:user/email "u%d"] :user/street "Ash"}`)
	var dumps [][]string
	for threads := 1; threads <= 2; threads++ {
		e := loaded(t, tms.Options{Threads: threads}, text)
		same(t, marked(t, e.View, `(and (agg/count ?all (:user/street _ _)) (agg/count ?ash (:user/street _ "Ash")))`), []string{"believed {?all 6000 ?ash 6000}"})
		dumps = append(dumps, dump(t, e.View))
	}
	same(t, dumps[0], dumps[1])
}

func TestSourcesWithOneFileNameKeepTheirRecordsApart(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		for month := range 10 {
			must(e.Load(t.Context(), savedFile(t, t.TempDir(), "orders.json", `{"amount": 600}`).As(fmt.Sprint("month", month%5))))
		}
		same(t, marked(t, e.View, "(agg/sum ?sum ?a (:amount _ ?a))"), []string{"believed {?sum 3000}"})
	})
}

func TestAReloadPartsNoEntity(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e, dir := db.open(t), t.TempDir()
		load := func(name, text string) error {
			_, err := e.Load(t.Context(), savedFile(t, dir, name, text))
			return err
		}
		same(t, load("schema.edn", peopleSchema), nil)
		same(t, load("users.edn", `[{:db/id #db/id[:u -1] :user/email "a" :user/nick "al" :age 3}]`), nil)
		same(t, load("roles.edn", `[{:db/id [:user/email "a"] :role :admin}]`), nil)
		same(t, load("users.edn", `[{:db/id #db/id[:u -1] :user/email "b" :age 5} {:db/id #db/id[:u -2] :user/email "a" :user/nick "al" :age 4}]`), nil)
		same(t, marked(t, e.View, "(agg/sum ?age ?a (and (:role ?e :admin) (:age ?e ?a)))"), []string{"believed {?age 4}"})

		// These would hold only until users.edn is edited.
		fails(t, load("more.edn", `{:db/id a :friend #db/id[:u -2]}`), "has no facts in this transaction")
		fails(t, load("more.edn", `{:db/id [:user/nick "al"] :role :dev}`), "may be renamed when users.edn is loaded again")
	})
}

func TestAnEditedFileGivesTheOneValue(t *testing.T) {
	const main, ash = `[{:db/id ann :user/street "Main"}]`, `[{:db/id ann :user/street "Ash"}]`
	eachDatabase(t, func(t *testing.T, db testDB) {
		e, dir := db.open(t), t.TempDir()
		must(e.Load(t.Context(), tms.Text("schema.edn", peopleSchema)))
		for _, step := range [][3]string{
			{"a.edn", main + ash, "Ash"},
			{"b.edn", `[ann :user/street "3rd"]`, "3rd"},
			{"a.edn", main + ash, "3rd"},
			{"a.edn", main, "Main"},
			{"b.edn", `[ann :user/street "3rd"]`, "Main"},
			{"b.edn", `[ann :user/street "Elm"]`, "Elm"},
		} {
			must(e.Load(t.Context(), savedFile(t, dir, step[0], step[1])))
			same(t, marked(t, e.View, "(:user/street ann ?street)"), []string{`believed {?street "` + step[2] + `"}`})
		}
	})
}

func TestWritersThatRaceKeepToTheSchema(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		engines := []*tms.Engine{db.open(t), db.open(t)}
		must(engines[0].Load(t.Context(), tms.Text("schema.edn", peopleSchema)))
		var writers sync.WaitGroup
		for i := range 12 {
			writers.Go(func() {
				text := fmt.Sprintf(`[{:user/email "a" :user/street "%d"} {:db/id -1 :guest %[1]d}]`, i)
				_, err := engines[i%2].Apply(t.Context(), tms.TellFrom(tms.Text("client", text)))
				same(t, err, nil)
			})
		}
		writers.Wait()
		same(t, marked(t, db.open(t).View, "(and (agg/count ?streets (:user/street _ _)) (agg/count ?guests ?g (:guest ?g _)))"), []string{"believed {?streets 1 ?guests 12}"})
	})
}

func TestEntitiesOnTopOfADatabaseFollowItsSchema(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		onTop := tms.Text("local.edn", `{:user/email "a" :role :dev} {:amount 600}`)
		db.open(t, onTop) // before there is a knowledge base
		must(db.open(t).Load(t.Context(), tms.Text("stored.edn", peopleSchema+`{:db/id ann :user/email "a"} {:amount 600}`)))
		same(t, marked(t, db.open(t, onTop).View, "(and (:role ?e :dev) (agg/sum ?sum ?a (:amount _ ?a)))"), []string{"believed {?e ann ?sum 1200}"})
	})
}

// The sample was written by a release that took equal records for one, from the files beside it. Never write it again.
func TestStoredEntitiesStayAndAreNotDoubled(t *testing.T) {
	const sample = "testdata/format1/entities/"
	path := filepath.Join(t.TempDir(), "kb.db")
	same(t, os.WriteFile(path, must(os.ReadFile(sample+"kb.db")), 0o600), nil)
	db, stored := connect(t, path), lines(string(must(os.ReadFile(sample+"dump.txt"))))
	e := db.open(t)
	same(t, dump(t, e.View), stored)

	must(e.Load(t.Context(), tms.Text("stdin", string(must(os.ReadFile(sample+"piped.edn"))))))
	for _, name := range []string{"people.edn", "orders.json"} {
		same(t, db.stored(t), stored)
		must(e.Load(t.Context(), tms.File(sample+name).As(name)))
	}
	// What has come is the order's second line.
	after := db.stored(t)
	same(t, len(after), len(stored)+2)
	same(t, slices.DeleteFunc(after, func(line string) bool { return !slices.Contains(stored, line) }), stored)
}
