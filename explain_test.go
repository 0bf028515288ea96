package tms_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

const aviary = `(set/name birds-fly (exceptWhen (injured ?x) (set/default (implies (bird ?x) (flies ?x)))))
(implies (penguin ?x) (not (flies ?x)))
(bird Robin) (bird Opus) (penguin Opus)
(bird Tweety) (injured Tweety)`

func ExampleView_Explain() {
	ctx := context.Background()
	e := must(tms.New(tms.Options{}))
	must(e.Load(ctx, tms.Text("birds.edn", aviary)))

	why := must(e.Explain(ctx, tms.Atom("flies", tms.Symbol("Tweety")), explain.Options{}))
	fmt.Print(why)
	// Output:
	// (flies Tweety) → blocked
	//   · birds-fly (birds.edn:1) applies to (bird Tweety), but its exception (injured Tweety) holds:
	//     (injured Tweety) → told (birds.edn:4)
}

func TestRestsOn(t *testing.T) {
	e := loaded(t, tms.Options{}, aviary)
	restsOn := func(text string) string { return must(e.RestsOn(t.Context(), must(e.ParseSentence(text)))) }
	same(t, restsOn("(flies Robin)"), "birds-fly (test.edn:1) and (bird Robin) (test.edn:3)")
	same(t, restsOn("(flies Opus)"), "")
	same(t, restsOn("(swims Opus)"), "")
}

func TestExplainRefusesWhatIsNoLiteral(t *testing.T) {
	e := loaded(t, tms.Options{}, aviary)
	for text, want := range map[string]string{
		"(and (bird ?x) (flies ?x))": "use a query",
		"(unknown (bird Rex))":       "use a query",
		"(bird":                      "1:",
	} {
		_, err := e.ExplainMatches(t.Context(), text, explain.Options{})
		fails(t, as[*tms.RefusalError](t, err), want)
	}
	_, err := e.Verdict(t.Context(), tms.Atom("bird", tms.Symbol("?x")))
	fails(t, as[*tms.RefusalError](t, err), "?x")
}

func TestExplainHostFunctions(t *testing.T) {
	e := loaded(t, tms.Options{Funcs: map[string]tms.Func{"short?": func(args ...tms.Value) (tms.Value, error) {
		if args[0] == tms.Symbol("Bad") {
			return tms.Nil(), errors.New("no \x1b[31mservice")
		}
		return tms.Bool(len(args[0].String()) < 4), nil
	}}}, `(set/name r (implies (and (name ?x) (short? ?x)) (brief ?x))) (name Ann) (name Annabel) (name Bad)`)
	for sentence, want := range map[string]string{
		"(brief Ann)":     "(short? Ann) holds",
		"(brief Annabel)": "needs (short? ?x), where ?x is Annabel",
		"(brief Bad)":     `fails at (short? Bad): short?: no \u001b[31mservice`,
	} {
		if got := must(e.ExplainMatches(t.Context(), sentence, explain.Options{})).String(); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

// crowded has enough of each sort of reason for a question to be stopped in the middle.
func crowded(t *testing.T) (*tms.Engine, []func(context.Context) (fmt.Stringer, error)) {
	e := loaded(t, tms.Options{}, `(functional colour)
		(implies (and (colour Car ?c) (agg/sum ?n ?v (size _ ?v))) (total ?n))
		(implies (and (size ?x ?v) (evaluate ?w (quot 1 (mod ?v 50)))) (inverse ?x ?w))
		(implies (and (size ?x _) (unknown (inverse ?x _))) (odd ?x))
		(implies (and (size ?x ?v) (colour Car ?v) (spare ?v)) (wanted))
		`+repeat(1500, "(size N%[1]d %[1]d) (set/default (colour Car %[1]d)) (set/default (not (size N%[1]d %[1]d)))\n"))
	o := explain.Options{All: true, Limit: 20}
	questions := []func(context.Context) (fmt.Stringer, error){
		func(ctx context.Context) (fmt.Stringer, error) { return e.ExplainAll(ctx, o) },
	}
	for _, text := range []string{"(total ?n)", "(total 1)", "(odd ?x)", "(inverse N50 1)", "(wanted)", "(colour Car 7)", `(size "N1" 1)`} {
		questions = append(questions, func(ctx context.Context) (fmt.Stringer, error) { return e.ExplainMatches(ctx, text, o) })
	}
	return e, questions
}

// stopsOrAnswers cancels a question at ever later looks at its context, until it is answered as it is with no deadline.
// Whenever it has seen the cancellation it must stop, and it must look again after it has got the engine.
func stopsOrAnswers(t *testing.T, ask func(context.Context) (fmt.Stringer, error)) {
	t.Helper()
	for length := 0; ; length += 1 + length/3 {
		ctx := newFuse(t.Context(), length)
		answer, err := ask(ctx)
		if cancelled := ctx.Context.Err() != nil; !cancelled {
			same(t, must(answer, err).String(), must(ask(t.Context())).String())
			if length < 2 {
				t.Error("the question looks at its context only before it begins")
			}
			return
		}
		if !errors.Is(as[*tms.StopError](t, err), context.Canceled) {
			t.Fatal(err)
		}
	}
}

func TestExplanationsCanBeStopped(t *testing.T) {
	_, questions := crowded(t)
	for _, ask := range questions {
		stopsOrAnswers(t, ask)
	}
}

func TestExplanationsRunTogether(t *testing.T) {
	_, alone := crowded(t)
	_, together := crowded(t)
	var readers sync.WaitGroup
	for i, ask := range together {
		want := must(alone[i](t.Context())).String()
		for range 2 {
			readers.Go(func() { same(t, must(ask(t.Context())).String(), want) })
		}
	}
	readers.Wait()
}

func ExampleEngine_WhatIf() {
	ctx := context.Background()
	e := must(tms.New(tms.Options{}))
	must(e.Load(ctx, tms.Text("birds.edn", aviary)))

	diff, _, err := e.WhatIf(ctx, explain.Options{}, tms.Retract("(injured Tweety)"))
	fmt.Println(diff, err)
	// Output:
	// 1 gained
	//   + (flies Tweety) → believed, :default
	//     · by birds-fly (birds.edn:1), a default rule, from (bird Tweety); (injured Tweety) no longer holds
	//
	// 1 lost
	//   - (injured Tweety) → unsupported
	//     · retracted
	//  <nil>
}

func TestWhatIfKeepsNothing(t *testing.T) {
	e := loaded(t, tms.Options{}, aviary)
	before, version := dump(t, e.View), must(e.Version(t.Context()))

	diff, warnings, err := e.WhatIf(t.Context(), explain.Options{Limit: 1}, tms.Tell("(penguin Robin)"), tms.Retract("(bird Rex)"))
	if err != nil || diff.Gained.Count != 2 || len(diff.Gained.Items) != 1 || len(warnings) != 1 {
		t.Errorf("got %v, %v and\n%s", err, warnings, diff)
	}
	_, _, err = e.WhatIf(t.Context(), explain.Options{}, tms.Tell("(penguin Robin) (implies (flies ?x) (injured ?x))"))
	fails(t, as[*tms.RefusalError](t, err), "birds-fly")

	same(t, dump(t, e.View), before)
	same(t, must(e.Version(t.Context())), version)
}

func TestWhatIfCanBeStopped(t *testing.T) {
	e, _ := crowded(t)
	before := must(e.ExplainAll(t.Context(), explain.Options{})).String()
	stopsOrAnswers(t, func(ctx context.Context) (fmt.Stringer, error) {
		diff, _, err := e.WhatIf(ctx, explain.Options{}, tms.Tell("(colour Car 3) (size N0 50) (size M 100)"), tms.Retract("(size N50 50)"))
		return diff, err
	})
	same(t, must(e.ExplainAll(t.Context(), explain.Options{})).String(), before)
}
