package tms_test

import (
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

const denyByNetwork = `(implies (and (request ?ip) (in-cidr ?ip "10.0.0.0/8")) (not (allow ?ip)))`

func withInCIDR() tms.Options {
	return tms.Options{Funcs: map[string]tms.Func{"in-cidr?": func(...tms.Value) (tms.Value, error) { return tms.ValueOf(true) }}}
}

func TestALiteralThatIsNearlyAFunctionIsRefused(t *testing.T) {
	e := loaded(t, withInCIDR(), `(request "10.0.0.1")`)
	for _, text := range []string{
		denyByNetwork, `(nogood (and (allow ?ip) (inCidr? ?ip "")))`, `(exceptWhen (in-cdir? ?ip "") (implies (request ?ip) (allow ?ip)))`,
	} {
		_, err := e.Apply(t.Context(), tms.Tell(text))
		fails(t, as[*tms.RefusalError](t, err), "did you mean the function in-cidr??")
	}
	_, err := tms.Compile(t.Context(), withInCIDR(), tms.Text("rules.edn", denyByNetwork))
	fails(t, err, "rules.edn:1:30: nothing tells or concludes in-cidr;")
	_, err = e.Find(t.Context(), `(and (request ?ip) (unknown (in-cidr ?ip "")))`)
	fails(t, err, "(set/schema (in-cidr [arg1 :any] [arg2 :any]))")
	same(t, dump(t, e.View), []string{`in monotonic (request "10.0.0.1")`})

	for _, meant := range []string{
		"(set/schema (in-cidr [arg1 :any] [arg2 :any]))", `(in-cidr "" "")`, "(implies (and (pair ?a ?b) (in-cidr? ?a ?b)) (in-cidr ?a ?b))",
	} {
		loaded(t, withInCIDR(), denyByNetwork+meant)
	}
}

func TestWhatIsRolledBackDefinesNothing(t *testing.T) {
	for _, text := range []string{`(in-cidr "" "")`, "(implies (pair ?a ?b) (in-cidr ?a ?b))"} {
		e := loaded(t, withInCIDR(), `(request "10.0.0.1")`)
		_, _, err := e.WhatIf(t.Context(), explain.Options{}, tms.Tell(text), tms.Tell(denyByNetwork))
		same(t, err, nil)
		_, err = e.Apply(t.Context(), tms.Tell(denyByNetwork))
		fails(t, err, "did you mean the function")
	}
}

func TestAWhatIfCanRefuseNearMisses(t *testing.T) {
	e, rule := loaded(t, tms.Options{}, "(user Ann)"), tms.Tell("(implies (and (user ?u) (unknown (banned? ?u))) (allow ?u))")
	_, _, err := e.WhatIf(t.Context(), explain.Options{}, rule, tms.RefuseNearMisses())
	fails(t, as[*tms.RefusalError](t, err), "nothing tells or concludes banned?")
	_, _, err = e.WhatIf(t.Context(), explain.Options{}, rule, tms.Tell("(banned? Bob)"), tms.RefuseNearMisses())
	same(t, err, nil)
	_, err = e.Apply(t.Context(), rule, tms.RefuseNearMisses())
	fails(t, err, "is for a what-if")
}

func TestAStoredNearMissStillOpens(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		follower := must(tms.Open(t.Context(), db.Database, withInCIDR()))
		_, err := follower.Apply(t.Context(), tms.Tell(denyByNetwork))
		fails(t, err, "in-cidr?")
		same(t, exported(t, db.open(t)), "")

		must(db.open(t).Apply(t.Context(), tms.Tell(denyByNetwork))) // by a program that has no such function
		same(t, follower.Sync(t.Context()), nil)
		e := must(tms.Open(t.Context(), db.Database, withInCIDR()))
		same(t, exported(t, e), denyByNetwork+"\n")
		same(t, must(e.Apply(t.Context(), tms.Retract(denyByNetwork))).Warnings, nil)
	})
}

func TestNearMisses(t *testing.T) {
	const guarded = "(user Ann) (implies (and (user ?u) (unknown (suspnded ?u))) (canRead ?u))"
	for text, want := range map[string][]string{
		guarded + "(suspended Ann)":                                   {"suspnded"},
		guarded + "(implies (late ?u) (suspended ?u))":                {"suspnded"},
		guarded + "(set/schema (suspended [who :any]))":               {"suspnded"},
		guarded + "(genl locked suspended) (locked Ann)":              {"suspnded"},
		"(nogood (and (a ?x) (bad? ?x))) (implies (:odd? ?x) (b ?x))": {"bad?", ":odd?"},
		"(implies (and (l ?l) (each ?x ?l)) (m ?x))":                  {"each"},
		"(implies (and (l ?l) (each ?x ?l)) (m ?x)) (each 1 2)":       nil,

		guarded:                          nil,
		guarded + "(suspended Ann 2024)": nil,
		guarded + "(suspended Ann) (set/schema (suspnded [who :any]))":    nil,
		guarded + "(suspended Ann) (implies (suspended ?u) (away ?u))":    nil,
		guarded + "(suspended Ann) (genl locked suspnded)":                nil,
		guarded + "(suspended Ann) (retract (suspended Ann))":             nil,
		"(implies (approve ?x) (approved ?x))":                            nil,
		"(implies (bad? ?x) (b ?x)) (bad? 1) (settle) (retract (bad? 1))": nil,
		"(implies (genl ?a ?b) (sub ?a ?b)) (genls a b)":                  nil,
		"(implies (and (p ?x) (edge1 ?x ?y)) (r ?y)) (q 1) (edge2 1 2)":   nil,
	} {
		var got []string
		for _, f := range must(loaded(t, tms.Options{}, text).NearMisses(t.Context())) {
			got = append(got, f.Subject)
		}
		t.Run(text, func(t *testing.T) { same(t, got, want) })
	}
}
