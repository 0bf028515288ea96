package tms_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

const nixon = `(set/default (pacifist Nixon)) (set/default (not (pacifist Nixon))) (pacifist Fox)
	(implies (pacifist ?x) (marches ?x))`

func TestAnswersAreMarked(t *testing.T) {
	e := loaded(t, tms.Options{}, nixon)
	for body, want := range map[string][]string{
		"(pacifist ?x)":                   {"believed {?x Fox}", "contested {?x Nixon}"},
		"(marches ?x)":                    {"believed {?x Fox}", "doubtful {?x Nixon}"},
		"(pacifist _)":                    {"believed {}"},
		"(agg/count ?n (marches _))":      {"doubtful {?n 2}"},
		"(or (marches ?x) (pacifist ?y))": {"believed {?x Fox}", "doubtful {?x Nixon}", "believed {?y Fox}", "contested {?y Nixon}"},
		"(nothing ?x)":                    nil,
	} {
		same(t, marked(t, e.View, body), want)
	}
	same(t, must(tms.Collect[string](must(e.Find(t.Context(), "(marches ?x)")))), []string{"Fox"})
}

func TestNumbersSortByValueAndFirst(t *testing.T) {
	want := []string{"##-Inf", "-10", "-2", "1/3", "0.5M", "2", "2.0", "10", "1e+16", "99999999999999999999N", `"10"`, `"2"`, "##NaN", "a"}
	e := must(tms.New(tms.Options{}))
	for i := range want {
		must(e.Apply(t.Context(), tms.Tell("(p "+want[i*5%len(want)]+")")))
	}
	answers := must(e.Find(t.Context(), "(p ?x)"))
	must(0, answers.Sort(t.Context()))
	same(t, printed(must(tms.Collect[tms.Value](answers))), want)
}

func TestAGuardOverAFailureIsDoubtful(t *testing.T) {
	e := loaded(t, tms.Options{}, `(implies (and (age ?p ?n) (< ?n 18)) (minor ?p)) (age Ann "ten")`)
	same(t, marked(t, e.View, "(and (age ?p _) (unknown (minor ?p)))"), []string{"doubtful {?p Ann}"})
}

func TestFailedMatchesOfAQueryAreReported(t *testing.T) {
	e := loaded(t, tms.Options{}, "(age Ann 31) (age Bo nil)")
	q := must(e.NewQuery("(and (age ?p ?n) (> ?n ?least))", "?least"))
	names, err := tms.Collect[struct{ P string }](must(e.Query(t.Context(), q, 18)))
	same(t, names, []struct{ P string }{{"Ann"}})
	fails(t, as[*tms.FailureError](t, err), "1:18: (> ?n ?least) failed on (age Bo nil): ")
	same(t, must(e.Count(t.Context(), q, 18)).Failed, 1)
	_, err = e.Any(t.Context(), q, 40)
	same(t, as[*tms.FailureError](t, err).Failed, 1)
	_, err = e.Query(t.Context(), q)
	fails(t, err, "give one for each")
}

func TestAPreparedQueryFollowsTheEngine(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	q := must(e.NewQuery("(owns ?u ?thing Here)", "?u"))
	for i := range 4 {
		same(t, must(e.Count(t.Context(), q, "ann")).Count, i)
		must(e.Apply(t.Context(), tms.Tell("(owns $1 $2 Here) (owns bo $2 Here)", "ann", i)))
		churn(t, e, i*20_000, (i+1)*20_000, 1000)
	}
}

func TestAQueryMeansWhatItsEngineMakesOfIt(t *testing.T) {
	q := must(must(tms.New(tms.Options{})).NewQuery("(and (p ?x) (big ?x))"))
	e := loaded(t, tms.Options{Funcs: map[string]tms.Func{"big": func(args ...tms.Value) (tms.Value, error) {
		return tms.Bool(args[0] == tms.Int(9)), nil
	}}}, "(p 1) (p 9)")
	same(t, must(tms.Collect[int](must(e.Query(t.Context(), q)))), []int{9})
}

func TestSortGoesVariableByVariable(t *testing.T) {
	e := loaded(t, tms.Options{}, `(p 9 b) (p 10 b) (p 9 a) (p "x" [1]) (p 10 :k)`)
	same(t, marked(t, e.View, "(p ?z ?a)"), []string{
		"believed {?z 9 ?a a}", "believed {?z 9 ?a b}", "believed {?z 10 ?a :k}", "believed {?z 10 ?a b}", `believed {?z "x" ?a [1]}`,
	})
}

func TestARunawayQueryStops(t *testing.T) {
	e := loaded(t, tms.Options{Limits: tms.Limits{Beliefs: 50_000}}, repeat(10_000, "(p %d)"))
	_, err := e.Find(t.Context(), "(and (p ?a) (p ?b) (p ?c))")
	same(t, as[*tms.LimitError](t, err).Limit, tms.LimitBeliefs)
	ctx := newFuse(t.Context(), 10)
	defer ctx.cancel()
	_, err = e.Count(ctx, must(e.NewQuery("(and (p ?a) (p ?b) (p ?c))")))
	same(t, errors.Is(err, context.Canceled), true)
	same(t, len(marked(t, e.View, "(p ?a)")), 10_000)
}

func TestHoldsDoesNotAllocate(t *testing.T) {
	e := loaded(t, tms.Options{}, nixon+`(likes Fox "oats" 3)`)
	name, yes := "Fox", true
	allocations := testing.AllocsPerRun(1000, func() {
		yes = yes && e.Holds(tms.Atom("marches", tms.Symbol(name))) && e.Holds(tms.Atom("likes", tms.Symbol(name), tms.String("oats"), tms.Int(3)))
	})
	same(t, []any{yes, allocations}, []any{true, 0.0})
}

func TestRelations(t *testing.T) {
	e := loaded(t, tms.Options{}, "(not (p 1)) (p 2) (p 1 2) (gone) (implies (a ?x) (b ?x)) (settle) (retract (gone))")
	same(t, must(e.Relations(t.Context())), []tms.Relation{
		{Predicate: "a", Arity: 1}, {Predicate: "b", Arity: 1}, {Predicate: "p", Arity: 1, Beliefs: 1},
		{Predicate: "p", Arity: 1, Denied: true, Beliefs: 1}, {Predicate: "p", Arity: 2, Beliefs: 1},
	})
}

func TestAnswersOutliveTheirValues(t *testing.T) {
	e := loaded(t, tms.Options{}, `(p "first")`)
	answers := must(e.Find(t.Context(), `(and (p ?x) (evaluate ?y (str ?x "!")))`))
	must(e.Replace(t.Context()))
	churn(t, e, 0, 20_000, 1000)
	same(t, marked(t, e.View, `(evaluate ?y (str "other" "?"))`), []string{`believed {?y "other?"}`})
	same(t, must(tms.Collect[struct{ X, Y string }](answers)), []struct{ X, Y string }{{"first", "first!"}})
}

func TestAnUnboundParameterIsRefused(t *testing.T) {
	e, ctx := loaded(t, tms.Options{}, "(price Tea $1) (price Gold $$$) (price Air $0)"), t.Context()
	const text = "(price Tea $1)"
	errorOf := func(_ any, err error) error { return err }
	for _, err := range []error{
		errorOf(e.Find(ctx, text)), errorOf(e.NewQuery(text)), errorOf(e.ParseQuery(text)), errorOf(e.ParseSentence(text)),
		errorOf(e.ExplainMatches(ctx, text, explain.Options{})), errorOf(e.Subscribe(ctx, 1, text)),
		errorOf(must(tms.Compile(ctx, tms.Options{})).NewQuery(text)),
	} {
		fails(t, as[*tms.RefusalError](t, err), "1:12: $1 has no argument")
	}
	fails(t, errorOf(e.ParseQuery(text, 1, 2)), "has no $2")

	// In an input it is a symbol like any other, and an argument can ask for it.
	dollar := tms.Symbol("$1")
	same(t, e.Holds(must(e.ParseSentence(text, dollar))), true)
	same(t, must(e.ExplainMatches(ctx, "(price ?x $1)", explain.Options{}, dollar)).Explanations[0].Sentence, text)
	same(t, must(e.Count(ctx, must(e.ParseQuery("(or (price ?x $1) (price ?x $$$) (price ?x $0))", dollar)))).Count, 3)
}
