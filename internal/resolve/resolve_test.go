package resolve_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/resolve"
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

func TestOneChoiceEndsTheDilemmasThatRestOnIt(t *testing.T) {
	e, v := load(t, `(set/default (root))
		(implies (root) (and (a) (b)))
		(set/default (not (a))) (set/default (not (b))) (set/default (not (root)))`)
	before := v.Summary()
	found, err := resolve.Run(t.Context(), e, time.Minute)
	if err != nil || len(found.Choices) != 1 {
		t.Fatalf("got %+v, %v", found, err)
	}
	c := found.Choices[0]
	check(t, []any{c.Text, c.Retract, c.Forced, c.Place}, []any{"(root)", true, true, belief.Place{Source: "kb", Line: 1}})
	check(t, []int{found.Before.Dilemmas, found.After.Dilemmas}, []int{3, 0})
	check(t, v.Summary(), before)
}
