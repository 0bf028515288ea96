package settle

import (
	"slices"
	"strings"
	"testing"
)

func TestStrataSeeConstantsOnlyWhileEveryRuleGivesThem(t *testing.T) {
	e := New(Options{})
	must(t, e, `(implies (and (t ?u :viewer ?d) (unknown (t ?u :blocked ?d))) (t ?u :sees ?d))
		(implies (and (t ?u :flagged ?d) (unknown (t ?u :cleared ?d))) (t ?u :blocked ?d))
		(implies (t ?u ?any ?d) (seen ?any)) (t ann :viewer doc) (t ann :flagged doc)`)
	for _, c := range []struct {
		edit, refusal string
		sees          bool
	}{
		{"(t ann :cleared doc)", "", true},
		{"(implies (t ?u :sees ?d) (t ?u :cleared ?d))", "concludes t with :cleared from t with :sees", true},
		{"(implies (t ?u ?any ?d) (t ?u :blocked ?d))", "cycle", true},
		{"(implies (alias ?a ?b) (t ?a ?b ?a))", "cycle", true},
		{"(symmetric t)", "cycle", true},
		{"(retract (t ann :cleared doc))", "", false},
		{"(set/default (t bo :other doc)) (implies (t _ :other ?d) (t ann :cleared ?d))", "", true},
		{"(not (t bo :other doc))", "", false},
	} {
		err := transact(t.Context(), e, c.edit)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s gives %v, want %q", c.edit, err, c.refusal)
		}
		if e.Sweep(); slices.Contains(dumped(e), "in monotonic (seen :sees)") != c.sees {
			t.Errorf("after %s: %q", c.edit, dumped(e))
		}
	}
}
