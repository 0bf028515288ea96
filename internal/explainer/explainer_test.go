package explainer_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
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

func TestTheCauseOfAChangeUsesWhatTheRuleComputed(t *testing.T) {
	e, _ := load(t, "(m A 1) (set/default (implies (and (m ?x ?v) (evaluate ?k (+ ?v 10)) (unknown (m _ ?k))) (free ?k)))")
	diff, err := explainer.New(edit(t, e, "(m B 2)"), explain.Options{Only: []string{"free"}}).Diff()
	check(t, err, nil)
	check(t, diff.Gained.Items[0].Cause, "by the default rule at kb:1, from (m B 2)") // no (m _ 12) ever held
}

func TestAConflictIsToldAtTheEndOfAPathOfDoubt(t *testing.T) {
	_, v := load(t, "(nogood (d ?x)) (d A) (implies (d ?x) (a ?x))")
	answer, err := explainer.New(v, explain.Options{}).Explain(false, &parsed(t, "(a A)")[0])
	check(t, err, nil)
	var kinds []explain.Kind
	for _, step := range answer.Explanations[0].Steps {
		for _, r := range step.Reasons {
			kinds = append(kinds, r.Kind)
		}
	}
	check(t, kinds, []explain.Kind{explain.Doubt, explain.Derived, explain.Told, explain.Conflict})
}

func TestAStoppedViewGivesItsError(t *testing.T) {
	_, v := load(t, "(p A) (implies (p ?x) (q ?x))")
	stop := errors.New("stop")
	v.Stop(stop)
	_, err := explainer.New(v, explain.Options{}).Explain(false, &parsed(t, "(q B)")[0])
	check(t, errors.Is(err, stop), true)
}
