package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/jtms"
)

var withHost = &Options{Hosts: func(name string) bool { return name == "valid?" }}

func parse(t testing.TB, text string) *edn.Value {
	t.Helper()
	forms, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return &forms[0]
}

func accept(t *testing.T, text string, opts *Options) Form {
	t.Helper()
	var form Form
	if err := Check(parse(t, text), opts, &form); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return form
}

// refusals maps a form, with ^ before the subform at fault, to part of its message.
var refusals = map[string]string{
	"^5":                              "not an atom",
	"(^5 a)":                          "cannot be a predicate",
	"(^?p a)":                         "cannot be a predicate",
	"(p [a ^_])":                      "cannot hold the variable _",
	"(retract (set/default (p ^?x)))": "cannot hold the variable ?x",
	"(retract (^settle))":             "reserved word",
	"(not (^not (p)))":                "cannot be denied",
	"(^and (p) (q))":                  "reserved word",
	"(^valid? a)":                     "host function",
	"(^set/defualt (p))":              "did you mean set/default?",
	"(set/priority ^0 (p))":           "from 1 to 250",
	"(set/name ^n (p))":               "only a rule or a nogood",
	"(exceptWhen (p) ^(q))":           "needs a rule",
	"^(genl a)":                       "takes 2 arguments",
	"(genl a ^1)":                     "names predicates",
	"(transitive ^genl)":              "reserved word",
	"^(not (genl a b))":               "cannot be denied",
	"(nogood ^(< 1 2))":               "at least one literal",
	"(nogood ^(or (p) (q)))":          "cannot hold an or",
	"(implies ^(or) (q))":             "is empty",

	"(transitiveInArg p ^0 genl)":                                             "counting from 1",
	"^(set/default (genl a b))":                                               "always :monotonic",
	"^(set/monotonic (nogood (p)))":                                           "no strength",
	"(set/default ^(set/priority 2 (p)))":                                     "two strengths",
	"(implies (p ?a ?b) ^(genl ?a ?b))":                                       "cannot conclude",
	"(implies (p ?x) (q ^?y))":                                                "nothing binds it",
	"(implies (p ?user) (q ^?usre))":                                          "did you mean ?user?",
	"(implies (p _) (q ^_))":                                                  "fresh variable",
	"(implies (unknown (p ?x)) (q ^?x))":                                      "local to a guard",
	"(implies (or (p ?x) (r)) (q ^?x))":                                       "every branch",
	"(implies (and (p ?x) (< ?x ^?y)) (q))":                                   "nothing binds it",
	"(implies (unknown ^(unknown (p))) (q))":                                  "cannot hold the guard",
	"(implies (agg/sum ?n ^?v (p ?x)) (q))":                                   "is aggregated",
	"(implies (agg/count ^?n (p ?n)) (q))":                                    "computed from itself",
	"(implies (^agg/cuont ?n (p)) (q))":                                       "did you mean agg/count?",
	"(implies (^str/include? ?a ?b) (q))":                                     "did you mean str/includes??",
	"(implies (evaluate ?x (^qout 1 2)) (q))":                                 "did you mean quot?",
	"(implies (evaluate ?x ^(/ 1)) (q))":                                      "takes 2 arguments",
	"(implies (evaluate ?x ^(+)) (q))":                                        "at least 1 argument; write (+ X…)",
	"(implies (p #{^?x}) (q))":                                                "each",
	"(implies (p {^?k 1}) (q))":                                               "entries",
	"(implies (p #my/tag ^?x) (q))":                                           "tagged",
	"(implies (p [?a ^& ?b ?c]) (q))":                                         "ends the list",
	"(implies (p ?x) (q [?x ^?y]))":                                           "nothing binds it",
	"(implies (p ?x) (q {:a ^_}))":                                            "fresh variable",
	"(implies (and (p ?x) (< ^(each ?x) 1)) (q))":                             "whole expression",
	"(implies (and (p ?x) (< (+ ?x ^?y) 1)) (q))":                             "nothing binds it",
	"(implies (and (p ?x) (evaluate [?a ?b] ?x) (evaluate {:k ^?b} ?x)) (q))": "computed twice",
	"(implies (and (p ?x) (evaluate [?x ^?a] (vector ?a))) (q))":              "from itself",
	"(retract (p #{^?x}))":                                                    "each",
	"(set/default ^(set/least p))":                                            "no strength",
	"(set/least ^genl)":                                                       "of your own",
	"^(set/greatest p q)":                                                     "PREDICATE",
	"(implies (and (evaluate ?x 1) (evaluate ^?x 2)) (q))":                    "computed twice",
	"(implies (and (evaluate ^?x ?y) (evaluate ?y ?x)) (q))":                  "computed from itself",
	"(implies (p ?x) (not ^(= ?x 1)))":                                        "only in a body",
	"(exceptWhen (and (r ?x) (< ^?y 1)) (implies (p ?x) (q)))":                "nothing binds it",
}

func TestRefusalsNameThePlaceAndTheCause(t *testing.T) {
	for marked, want := range refusals {
		err := Check(parse(t, strings.Replace(marked, "^", "", 1)), withHost, new(Form))
		e, ok := errors.AsType[*edn.Error](err)
		if !ok || (e.Passed != 0) || int(e.Pos.Column) != strings.Index(marked, "^")+1 || !strings.Contains(e.Msg, want) {
			t.Errorf("%s gives %v, want %q", marked, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for item, most := range map[string]int{"(p)": 256, "(or (p) (r))": 12, "(unknown (and (p) (r)))": 128} {
		rule := func(n int) string { return "(implies (and " + strings.Repeat(item, n) + ") (q))" }
		accept(t, rule(most), &Options{})
		if e, ok := errors.AsType[*edn.Error](Check(parse(t, rule(most+1)), &Options{}, new(Form))); !ok || e.Passed == 0 {
			t.Errorf("%d of %s give %v", most+1, item, e)
		}
	}
}

func TestStrengths(t *testing.T) {
	for text, want := range map[string]jtms.Class{
		"(p a)": jtms.Priority(9), "(settle a)": jtms.Priority(9), "(not (:p [1]))": jtms.Priority(9),
		"(transitiveInArg p 1 genl)": jtms.Monotonic, "(nogood (p))": jtms.Monotonic, "(implies (p) (q))": jtms.Monotonic,
		"(implies (or (p) (unknown (r))) (q))": jtms.Monotonic, "(exceptWhen (r) (implies (p) (q)))": jtms.Monotonic,
		"(exceptWhen (r) (set/priority 3 (implies (p) (q))))": jtms.Priority(3),

		// A rule that concludes the opposite of what its guard reads.
		"(implies (or (p) (unknown (and (r) (q a)))) (and (s) (not (q b c))))": jtms.Default,
		"(exceptWhen (not (q)) (implies (p) (q)))":                             jtms.Default,
		"(implies (agg/count 0 (q _)) (not (q a)))":                            jtms.Default,
		"(set/priority 3 (implies (unknown (q)) (not (q))))":                   jtms.Priority(3),
		"(implies (unknown (:q)) (not (q)))":                                   jtms.Monotonic,
		"(implies (and (q a) (unknown (r))) (not (q b)))":                      jtms.Monotonic,
	} {
		if got := accept(t, text, &Options{UnmarkedFacts: jtms.Priority(9)}).Strength; got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestKeysIdentifyPremises(t *testing.T) {
	seen := map[string]bool{}
	for _, same := range [][]string{
		{"(implies (p ?x ?y) (q ?x))", "(retract (set/name n (set/default (implies (p ?b _) (q ?b)))))"},
		{"(implies (p ?x ?y) (q ?y))"},
		{"(implies (p ?x ?x) (q ?x))"},
		{"(set/default (exceptWhen (r ?x) (implies (p ?x) (q))))", "(exceptWhen (r ?y) (set/default (implies (p ?y) (q))))"},
		{"(implies (and (p ?x) (unknown (r ?x))) (q))"},
		{"(nogood (p (1 2) #{1 2}))", "(nogood (p [1 2] #{2 1}))"},
		{"(implies (evaluate ?x (+ 1 2)) (q ?x))"},
		{"(implies (evaluate ?x [+ 1 2]) (q ?x))"},
		{"(nogood (and (p ?x) (< ?x (count (vector 1)))))"},
		{"(nogood (and (p ?x) (< ?x (count [vector 1]))))"},
	} {
		key := accept(t, same[0], withHost).Rule.Key
		if other := accept(t, same[len(same)-1], withHost).Rule.Key; seen[key] || other != key {
			t.Errorf("%v have the keys %s and %s", same, key, other)
		}
		seen[key] = true
	}
}

func TestAConstantCallInATestHasTheKeyThatDatabasesHold(t *testing.T) {
	for _, call := range []string{"(* 60 60)", "(count)"} {
		if key := accept(t, "(implies (and (p ?x) (< ?x "+call+")) (q ?x))", withHost).Rule.Key; !strings.Contains(key, "(< ?0 '"+call+")") {
			t.Errorf("the key is %s", key)
		}
	}
}

func TestBranchesAreScheduled(t *testing.T) {
	query := "(and (valid? ?u) (< ?n 3) (agg/count ?n (r ?u ?x)) (or (p ?x) (q ?n)))"
	r, err := CheckQuery(parse(t, query), withHost, []string{"?u"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range slices.Concat(r.Branches...) {
		got = append(got, fmt.Sprint(headOf(item.Source), item.Inputs, item.Binds))
	}
	want := "p[] false, agg/count[0 2] true, <[1] false, valid?[0] false, q[] false, <[1] false, agg/count[0] false, valid?[0] false"
	if all := strings.Join(got, ", "); all != want || !slices.Equal(r.Vars, []string{"?u", "?n", "?x"}) {
		t.Errorf("got %s over %v", all, r.Vars)
	}
}

func TestDeclarationsAreFoundByName(t *testing.T) {
	for d := Genl; d <= AntiTransitive; d++ {
		if DeclarationOf(d.String()) != d || !Reserved(d.String()) {
			t.Errorf("%v is not found", d)
		}
	}
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"brid": "bird", "BIRD": "bird", "bird": "bard", "word": "", "q": ""} {
		if got, _ := Nearest(word, slices.Values([]string{"bird", "byrd", "bard", "p"})); got != want {
			t.Errorf("Nearest(%s) is %q, want %q", word, got, want)
		}
	}
}

func TestFactsDoNotAllocate(t *testing.T) {
	for _, text := range []string{"(edge a b)", "(retract (set/default (not (p [1]))))", "(genl a b)"} {
		v := parse(t, text)
		var form Form
		var err error
		if n := testing.AllocsPerRun(10, func() { err = Check(v, withHost, &form) }); n != 0 || err != nil {
			t.Errorf("%s: %v allocations, %v", text, n, err)
		}
	}
}

func BenchmarkCheckFact(b *testing.B) {
	v, opts := parse(b, "(edge n1 n2)"), &Options{}
	var form Form
	for b.Loop() {
		if err := Check(v, opts, &form); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for marked := range refusals {
		f.Add(strings.Replace(marked, "^", "", 1))
	}
	f.Add("(exceptWhen (r ?x) (implies (and (or (p ?x) (evaluate ?x 1)) (agg/sum ?n ?v (s ?x ?v)) (valid? ?n)) (q ?n)))")
	f.Fuzz(func(t *testing.T, text string) {
		forms, _ := edn.Parse(text, edn.Limits{})
		for i := range forms {
			var form Form
			err := Check(&forms[i], withHost, &form)
			if e, ok := errors.AsType[*edn.Error](err); err != nil && (!ok || e.Pos.Line == 0) {
				t.Fatalf("the refusal has no place: %v", err)
			}
			if err != nil || form.Rule == nil {
				continue
			}
			for _, items := range form.Rule.Branches {
				checkOrder(t, items, nil)
			}
			var again Form
			if err := Check(&form.Rule.Source, withHost, &again); err != nil || again.Rule.Key != form.Rule.Key {
				t.Fatalf("the source is another rule: %v", err)
			}
		}
	})
}

func checkOrder(t *testing.T, items []Item, bound []Var) {
	for _, item := range items {
		for _, v := range item.Inputs {
			if !slices.Contains(bound, v) {
				t.Fatalf("%v runs before its inputs", item.Source)
			}
		}
		checkOrder(t, item.Goal, slices.Clone(item.Inputs))
		bound = appendVars(appendVars(bound, item.Out), item.Literal.Args...)
	}
}
