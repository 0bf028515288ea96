package tms_test

import (
	"testing"

	"github.com/tms/tms"
)

func TestAHostFunctionHidesTheBuiltinOfItsName(t *testing.T) {
	mine := func(...tms.Value) (tms.Value, error) { return tms.String("mine"), nil }
	e := loaded(t, tms.Options{Funcs: map[string]tms.Func{"count": mine, "trim": mine, "+": mine, "vector": mine}}, `(p " a")
		(implies (and (p ?x) (trim ?x) (evaluate ?y [(count ?x 1 2) (+ ?x 2) (vector ?x) (upper-case ?x)]) (<= "mine" (trim ""))) (q ?y))`)
	same(t, marked(t, e.View, "(q ?y)"), []string{`believed {?y ["mine" "mine" "mine" " A"]}`})
}

func TestPredicatesAndDataMayHaveTheNamesOfFunctions(t *testing.T) {
	e := loaded(t, tms.Options{}, `(name a "Ann") (type a person) (get a (count b)) (range a 1 2) (not (sort a))
		(implies (and (name ?x ?n) (type ?x person) (get ?x ?g) (= ?g (count b)) (range ?x 1 2) (not (sort ?x)) (unknown (split ?x))
		              (evaluate ?c (count ?n)))
		         (count ?x ?c (max 1 2)))`)
	same(t, marked(t, e.View, "(count a ?n ?m)"), []string{"believed {?n 3 ?m (max 1 2)}"})
}

func TestATestThatTakesNoListMakesACallWithNoVariable(t *testing.T) {
	e := loaded(t, tms.Options{}, `(age a 60) (age b 7200)`)
	same(t, marked(t, e.View, `(and (age ?x ?s) (< ?s (duration "1h")) (< (+ 1 1) (count "abc")))`), []string{"believed {?x a ?s 60}"})
	same(t, marked(t, e.View, `(and (age ?x ?s) (= ?s (duration "1m")))`), nil)
}

func TestSchemasFollowInstantsThroughSums(t *testing.T) {
	const schemas = `(set/schema (grant [since :inst] [until :inst] [seconds :int])) (set/schema (at [t :inst])) (set/schema (took [s :number]))`
	for rest, refusal := range map[string]string{
		"(evaluate ?r (+ ?s ?a))) (at ?r))":            "",
		"(evaluate ?r (- ?b ?a ?s))) (took ?r))":       "",
		"(evaluate ?r (+ ?a (- ?b ?a)))) (at ?r))":     "",
		"(other ?o) (evaluate ?r (- ?a ?o))) (at ?r))": "",
		"(evaluate ?r (- ?b ?a))) (at ?r))":            "a number from -",
		"(evaluate ?r (+ ?s 1))) (at ?r))":             "a number from +",
		"(evaluate ?r (+ ?a ?s))) (took ?r))":          "an instant from +",
		"(evaluate ?r (* ?a 2))) (took ?r))":           "a number for *",
		"(evaluate ?r (time-part ?s :day))) (q ?r))":   "an instant for time-part",
		"(evaluate ?r (join ?s))) (q ?r))":             "a list or a set for join",
	} {
		_, err := loaded(t, tms.Options{}, schemas).Apply(t.Context(), tms.Tell("(implies (and (grant ?a ?b ?s) "+rest))
		if refusal != "" {
			fails(t, err, refusal)
		} else if err != nil {
			t.Errorf("%s: %v", rest, err)
		}
	}
}

func TestAMisusedBuiltinIsRefusedWithAdvice(t *testing.T) {
	for item, want := range map[string]string{
		`(str/glob ?x "*")`:                    "did you mean str/glob?",
		`(not (str/in-netwrok? ?x "::/0"))`:    "did you mean str/in-network?",
		`(agg/lst ?l ?y (p ?y))`:               "did you mean agg/list?",
		`(evaluate ?y (lowercase ?x))`:         "did you mean lower-case?",
		`(evaluate ?y (subs ?x))`:              "write (subs S START [END])",
		`(str/version-in? ?x)`:                 "(str/version-in? S RANGE)",
		`(evaluate ?y (each (range ?x 1e12)))`: "one value",
	} {
		_, err := loaded(t, tms.Options{}, "(p 1)").Apply(t.Context(), tms.Tell("(implies (and (p ?x) "+item+") (q ?x))"))
		fails(t, err, want)
	}
}
