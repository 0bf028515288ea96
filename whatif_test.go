package tms_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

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
