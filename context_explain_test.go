package tms_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/profile"
)

const grants = `(set/name access (implies (and (member ?u ?g) (grant ?g ?d)) (reads ?u ?d)))
(member Ann Eng) (member Ann Ads) (grant Eng Spec) (genl reads knows)
(set/in prod (grant Ads Plan) (set/without (member Ann Eng)))
(set/sees canary prod)
(set/in canary (implies (reads ?u Plan) (told ?u)) (set/without (member Ann Eng)))
(set/in closed (set/without (implies (and (member ?u ?g) (grant ?g ?d)) (reads ?u ?d))) (set/without (genl reads knows)))
(set/sees bare prod) (set/in bare (set/without (grant Ads Plan)))`

func why(t *testing.T, v tms.View, literal string, o explain.Options) []string {
	t.Helper()
	return lines(must(v.ExplainMatches(t.Context(), literal, o)).String())
}

func TestAProofCitesContextsAndEdits(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, grants)
	same(t, why(t, e.In("canary"), "(told Ann)", explain.Options{}), []string{
		"(told Ann) → believed, :monotonic",
		"  · by the rule at test.edn:5 in canary, from",
		"    (reads Ann Plan) → by access (test.edn:1), from",
		"      (member Ann Ads) → told (test.edn:2)",
		"      (grant Ads Plan) → told (test.edn:3 in prod)",
	})
	for want, v := range map[string]tms.View{
		"(member Bo Ads) (edit:1, not kept) and (grant Ads Plan) (test.edn:3 in prod)":         must(e.In("prod").With(ctx, tms.Tell("(member Bo Ads)"))).View,
		"(member Bo Ads) (edit:1 in prod, not kept) and (grant Ads Plan) (test.edn:3 in prod)": must(e.With(ctx, tms.Tell("(member Bo Ads)").In("prod"))).In("canary"),
		"(member Bo Ads) (edit:1, not kept) and (grant Ads Plan) (edit:1, not kept)":           must(must(e.With(ctx, tms.Tell("(member Bo Ads)"))).With(ctx, tms.Tell("(grant Ads Plan)"))).View,
	} {
		same(t, must(v.RestsOn(ctx, tms.Atom("reads", tms.Symbol("Bo"), tms.Symbol("Plan")))), "access (test.edn:1), "+want)
	}
	diff := must(e.In("closed").Diff(ctx, e.In("prod"), explain.Options{})).String()
	for _, want := range []string{"told (test.edn:3 in prod)", "hidden by prod (test.edn:3)", "; it was hidden by closed (test.edn:6)"} {
		if !strings.Contains(diff, want) {
			t.Errorf("%q is not in\n%s", want, diff)
		}
	}
}

func TestWhyNotSaysWhatIsHidden(t *testing.T) {
	e := loaded(t, tms.Options{}, grants)
	same(t, why(t, e.In("canary"), "(reads Ann Spec)", explain.Options{}), []string{
		"(reads Ann Spec) → unsupported",
		"  · access (test.edn:1) has (grant Eng Spec), but needs",
		"    (member Ann Eng) → unsupported",
		"      · told (test.edn:2), but hidden by canary (test.edn:5) and prod (test.edn:3); to get it back: " +
			"(retract (set/in canary (set/without (member Ann Eng)))) (retract (set/in prod (set/without (member Ann Eng))))",
	})
	same(t, why(t, e.In("bare"), "(grant ?g Plan)", explain.Options{})[1],
		"  · (grant Ads Plan) is told (test.edn:3 in prod), but hidden by bare (test.edn:7); to get it back: (retract (set/in bare (set/without (grant Ads Plan))))")
	got := why(t, e.In("closed"), "(knows Ann Spec)", explain.Options{})
	if len(got) != 3 || !strings.HasPrefix(got[1], "  · (genl reads knows) (test.edn:2) could conclude it, but is hidden by closed (test.edn:6)") ||
		!strings.HasPrefix(got[2], "  · in the root it rests on access (test.edn:1), which is hidden by closed (test.edn:6)") {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	// What nobody tells is not hidden.
	must(e.Apply(t.Context(), tms.Retract("(member Ann Eng)")))
	same(t, why(t, e.In("canary"), "(member Ann Eng)", explain.Options{})[1], "  · not told, and no rule concludes it")
}

// Each edit that a context is offered must do what it says there, and leave the root alone.
func TestTheEditsOfferedInAContextWork(t *testing.T) {
	tried := map[explain.Kind]int{}
	for seed := range uint64(40) {
		ctx, e, history := t.Context(), must(tms.New(tms.Options{Limits: tms.Limits{Beliefs: 2000}})), naive.HistoryOfContexts(seed)
		for _, text := range history {
			_, _ = e.Apply(ctx, tms.Tell(text)) // some are refused
		}
		for _, c := range must(e.Contexts(ctx)) {
			v := e.In(c.Name)
			if _, err := v.Version(ctx); err != nil {
				continue // it does not come to an end
			}
			after := func(edit tms.Edit) (tms.View, bool) {
				s, err := e.With(ctx, edit, tms.Tell("(still-there)").In(c.Name))
				if err != nil {
					return v, false // a rule that comes back may close a cycle
				}
				same(t, printed(s.Warnings[:len(slices.DeleteFunc(slices.Clone(s.Warnings), func(w tms.Warning) bool { return w.Kind != tms.WarnNotTold }))]), nil)
				same(t, dump(t, s.View), dump(t, e.View))
				_, err = s.In(c.Name).Version(ctx)
				return s.In(c.Name), err == nil
			}
			sentences, offers := stateOf(t, v), map[string]explain.Reason{}
			for text := range stateOf(t, e.View) {
				sentences[text] = ""
			}
			for text := range sentences {
				for _, step := range must(v.ExplainMatches(ctx, text, explain.Options{})).Explanations[0].Steps {
					for _, r := range step.Reasons {
						if r.Detail != nil && r.Edit != "" {
							offers[r.Edit] = r
						}
					}
				}
			}
			for edit, r := range offers {
				if then, ok := after(tms.Tell(edit)); ok {
					tried[r.Kind]++
					tells := func(v tms.View) bool {
						_, warnings, _ := v.WhatIf(ctx, explain.Options{}, tms.Retract(r.Premises[0].Form))
						return !slices.ContainsFunc(warnings, func(w tms.Warning) bool { return w.Kind == tms.WarnNotTold })
					}
					if hidden := r.Kind == explain.Hidden; !strings.Contains(edit, "?") && (tells(v) == hidden || tells(then) != hidden) {
						t.Errorf("%s does not do it", r.Text)
					}
				}
			}
			if r, err := v.Resolve(ctx, tms.ResolveOptions{}); err == nil && len(r.Choices) > 0 {
				if then, ok := after(r.Edit()); ok {
					tried[explain.Dilemma]++
					same(t, must(then.Summary(ctx)).Dilemmas, 0)
				}
			}
			if t.Failed() {
				t.Fatalf("seed %d, in %s, after %q", seed, c.Name, history)
			}
		}
	}
	if min(tried[explain.Hidden], tried[explain.Remedy], tried[explain.Dilemma]) < 10 {
		t.Errorf("too few edits were tried: %v", tried)
	}
}

func TestResolveInAContextTakesAPremiseFromItAlone(t *testing.T) {
	e := loaded(t, tms.Options{DefaultFacts: true}, "(not (a)) (not (b)) (a) (set/in c (a) (b) (not (c)) (implies (b) (x)) (implies (not (c)) (c)))\n(d) (set/in c (not (d)))")
	var edits []string
	for _, c := range must(e.In("c").Resolve(t.Context(), tms.ResolveOptions{})).Choices {
		edits = append(edits, c.Context+": "+c.Edit)
	}
	same(t, edits, []string{
		"c: (retract (set/in c (a))) (set/in c (set/without (a)))", "c: (retract (set/in c (b)))", "c: (set/in c (nogood (c)))", ": (set/in c (set/without (d)))",
	})
}

func TestTheProfileHasTheWorkOfLayers(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, grants)
	decide := func() {
		must(e.With(ctx, tms.Tell("(member Bo Eng)"))).Close()
	}
	decide() // before the run, so it is not counted
	now := int64(0)
	e.StartProfile(profile.Options{Clock: func() int64 { now++; return now }})
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for range 25 {
				decide()
				e.RecentProfile()
			}
		})
	}
	for i := range 10 {
		must(e.Apply(ctx, tms.Tell("(member $1 Eng)", i)))
	}
	all.Wait()
	must(e.In("canary").Summary(ctx))
	_, _, err := e.WhatIf(ctx, explain.Options{}, tms.Tell("(set/name own (implies (grant ?g ?d) (shared ?d)))"))
	same(t, err, nil)

	report, fired := e.StopProfile(), map[string]int64{}
	for _, r := range report.Rules {
		if r.Fired > 0 && r.Nanos > 0 && r.Kind == profile.KindRule {
			fired[fmt.Sprint(r.Context, " ", r.Name, " ", r.Retracted)] = r.Fired
		}
	}
	same(t, fired, map[string]int64{" access false": 110, " own true": 1, "canary access false": 1, "canary test.edn:5 false": 1})
	same(t, []int64{report.Time.Count, report.Run.Total()}, []int64{112, report.Wall})
}

func TestTheProfileNamesTheRuleThatAContextWasStoppedIn(t *testing.T) {
	o := tms.Options{Limits: tms.Limits{Beliefs: 1000}, Profile: new(profile.Options)}
	e := loaded(t, o, "(n 0) (set/in c (set/name up (implies (and (n ?x) (evaluate ?y (+ ?x 1))) (n ?y))))")
	_, err := e.In("c").Summary(t.Context())
	fails(t, as[*tms.StopError](t, err), "beliefs")
	r := e.Profile().Running
	if r == nil || r.Name != "up" || r.Context != "c" || r.Fired == 0 {
		t.Errorf("the rule that ran is %+v", r)
	}
}
