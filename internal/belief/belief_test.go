package belief_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/belief/dump"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

func check[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func parsed(t *testing.T, text string) []edn.Value {
	t.Helper()
	values, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

// edit settles some forms and leaves the transaction open.
func edit(t *testing.T, e *settle.Engine, text string) *belief.View {
	t.Helper()
	values := parsed(t, text)
	forms := make([]rule.Form, len(values))
	source, err := e.Source("kb")
	for i := range values {
		err = errors.Join(err, rule.Check(&values[i], &rule.Options{}, &forms[i]))
	}
	err = errors.Join(err, e.TrackDoubt(t.Context()))
	e.Begin(t.Context())
	if err := errors.Join(err, e.Apply(source, forms), e.Settle()); err != nil {
		t.Fatal(err)
	}
	v := e.Beliefs.NewView()
	v.Begin(t.Context())
	return v
}

func load(t *testing.T, text string) (*settle.Engine, *belief.View) {
	t.Helper()
	e := settle.New(settle.Options{})
	v := edit(t, e, text)
	e.Commit()
	return e, v
}

func node(t *testing.T, v *belief.View, atom string) jtms.Node {
	t.Helper()
	return v.Find(false, &parsed(t, atom)[0])
}

func pattern(t *testing.T, v *belief.View, atom string) belief.Pattern {
	t.Helper()
	return v.Parse(false, &parsed(t, atom)[0])
}

func TestAJustificationHasOnlySentences(t *testing.T) {
	_, v := load(t, `(order O1) (line O1 3) (line O1 4) (not (total O1 7))
		(set/default (implies (and (order ?o) (agg/sum ?n ?v (line ?o ?v))) (total ?o ?n)))`)
	total := node(t, v, "(total O1 7)")
	check(t, v.Status(total), belief.Defeated)
	check(t, v.Briefs(v.Justification(total).Antecedents), []string{"(order O1)"})
	check(t, v.Briefs(v.Defeat(total).Winners), []string{"(not (total O1 7))"})
	check(t, v.Briefs(slices.Collect(v.Defeated())), []string{"(total O1 7)"})
	check(t, v.Summary(), belief.Summary{Beliefs: 4, Defeated: 1})
}

func TestADefeatNamesItsNogoodAndItsGenl(t *testing.T) {
	_, v := load(t, "(genl dog mammal) (disjoint mammal fish) (fish Rex) (set/default (dog Rex))")
	defeat := v.Defeat(node(t, v, "(dog Rex)"))
	check(t, []string{v.Premises.Text(defeat.Nogood), v.Text(defeat.Genl)}, []string{"(disjoint mammal fish)", "(genl dog mammal)"})
	check(t, v.Briefs(defeat.Winners), []string{"(fish Rex)"})
}

func TestALinkReadsAsItsSentence(t *testing.T) {
	_, v := load(t, "(transitive in) (in A B) (in B C)")
	j := v.Justification(node(t, v, "(in A C)"))
	check(t, v.Briefs(j.Antecedents), []string{"(in A B)", "(in B C)"})
	check(t, v.Plainest(j.Antecedents[0]), node(t, v, "(in A B)"))
	check(t, len(slices.Collect(v.Sentences())), 4)
}

func TestPatterns(t *testing.T) {
	_, v := load(t, "(p A A) (p A B) (p B [1 2]) (p C [3]) (implies (p A B) (p D D)) (set/default (p E E)) (not (p E E))")
	for atom, want := range map[string][]string{
		"(p ?x ?x)":    {"(p A A)", "(p D D)", "(p E E)"},
		"(p A _)":      {"(p A A)", "(p A B)"},
		"(p Nobody _)": {},
		"(p _)":        {},
		"(p _ [?a _])": {"(p B [1 2])"},
		"(p ?x [?x])":  {},
	} {
		check(t, v.Briefs(v.First(9, v.Matching(pattern(t, v, atom))).Sorted()), want)
		check(t, v.Print(pattern(t, v, atom)), atom)
	}
	for atom, want := range map[string][]string{"(p ?x ?x)": {"(p A A)", "(p E E)"}, "(p _ [?a ?b])": {"(p B [1 2])"}, "(p Nobody _)": {}} {
		check(t, v.Briefs(v.Sorted(v.Premises.Matching(false, &parsed(t, atom)[0]))), want)
	}
}

func TestAProberFindsTheFaultAndTheBlockedMatch(t *testing.T) {
	_, v := load(t, `(n 0) (n 2) (odd 2)
		(implies (and (n ?x) (evaluate ?y (quot 4 ?x))) (share ?y))
		(set/default (implies (and (n ?x) (unknown (odd ?x))) (even ?x)))`)
	prober, failures := v.Prober(), slices.Collect(v.Failures())
	check(t, len(failures), 1)
	check(t, prober.Fault(failures[0]).Text, "(quot 4 0)")
	goal := pattern(t, v, "(even 2)")
	blocked := v.FirstMatches(9, prober.Search(belief.Unblocked, v.Concluders(goal)[0], goal)).Sorted()
	check(t, v.Briefs(slices.Concat(blocked...)), []string{"(n 2)"})
}

func TestADeltaHasWhatWasThere(t *testing.T) {
	e, _ := load(t, "(a) (implies (a) (b)) (functional f) (set/default (f K 1)) (set/default (f K 2))")
	v := edit(t, e, "(retract (a)) (retract (f K 2))")
	delta, changes := v.Delta(), map[string]belief.Status{}
	for c := range v.Changes() {
		changes[v.Text(c.Node)] = c.Is
	}
	check(t, changes, map[string]belief.Status{"(a)": belief.Absent, "(b)": belief.Absent, "(f K 2)": belief.Absent, "(f K 1)": belief.Firm})
	check(t, []bool{delta.Retracted(node(t, v, "(a)")), delta.Retracted(node(t, v, "(b)"))}, []bool{true, false})
	check(t, v.Briefs(delta.Former(node(t, v, "(b)")).Antecedents), []string{"(a)"})
	troubles := delta.Troubles()
	if len(troubles) != 1 || troubles[0].Opens || delta.Class(troubles[0]) != jtms.Default {
		t.Fatalf("it should close one dilemma: %+v", troubles)
	}
	check(t, v.Briefs(v.Sorted(troubles[0].Members)), []string{"(f K 1)", "(f K 2)"})
}

func TestADumpMergesThePairsOfTies(t *testing.T) {
	_, v := load(t, "(functional f) (f K 3) (f K 1) (f K 2) (f J 2) (f J 1) (g) (not (g))")
	var out strings.Builder
	check(t, dump.Write(v, &out), nil)
	conflicts, _, _ := strings.Cut(out.String(), "in ")
	check(t, conflicts, `conflict (f J 1) (f J 2)
conflict (f K 1) (f K 2)
conflict (f K 1) (f K 3)
conflict (f K 2) (f K 3)
conflict (g) (not (g))
`)
}
