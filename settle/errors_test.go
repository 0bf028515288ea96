package settle

import (
	"strings"
	"testing"
)

func TestACycleErrorGivesTheEditThatEndsIt(t *testing.T) {
	const (
		free    = "(implies (and (room ?r) (unknown (booked ?r))) (free ?r))"
		idle    = "(exceptWhen (cleaned ?r) (implies (hall ?r) (room ?r)))"
		aside   = "(implies (unknown (open)) (shut))"
		exclude = "(disjoint free booked)"
	)
	for _, c := range []struct {
		others string
		weaken []string
	}{
		{exclude + aside, []string{free}},
		{exclude + aside, []string{free, idle}},
		{"(implies (free ?r) (not (booked ?r)))", []string{free}},
		{"(set/default " + free + ")" + exclude, []string{idle}},
	} {
		err := transact(t.Context(), New(Options{}), c.others+strings.Join(c.weaken, ""))
		if err == nil || strings.Count(err.Error(), "(set/default ") != len(c.weaken) {
			t.Fatalf("%v: got %v", c, err)
		}
		edited := c.others
		for _, rule := range c.weaken {
			edit := "(set/default " + rule + ")"
			if edited += edit; !strings.Contains(err.Error(), edit) {
				t.Errorf("%v does not give %s", err, edit)
			}
		}
		must(t, New(Options{}), edited)
	}

	// The way back through the defeat is the shorter, but the other would stay.
	const feeds = "(implies (free ?r) (a ?r)) (implies (a ?r) (b ?r)) (implies (b ?r) (booked ?r))"
	if err := transact(t.Context(), New(Options{}), free+exclude+feeds); err == nil || strings.Contains(err.Error(), "set/default") {
		t.Errorf("a cycle that no strength ends gave %v", err)
	}
}
