package settle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/tuning"
)

// Each history is large enough for its optimisations to have work to do at the real thresholds.
func TestEachOptimisationFiresAndChangesNoBelief(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	pairs := func(name string, count, among int) []string {
		facts := make([]string, count)
		for i := range facts {
			facts[i] = fmt.Sprintf("(%s %d %d)", name, random.IntN(among), random.IntN(among))
		}
		return facts
	}
	all := func(format string, facts []string) string {
		return each(len(facts), func(i int) string { return fmt.Sprintf(format, facts[i]) })
	}
	const step = "(implies (and (e ?a ?b) (p ?b ?c)) (p ?a ?c))"
	edges := pairs("e", 600, 260)
	items := each(12000, func(i int) string { return fmt.Sprintf("(item %d) (other %[1]d)", i) })

	var tested tuning.Optimisation
	for name, c := range map[string]struct {
		fires   tuning.Optimisation
		history []string
	}{
		"a closure": {
			tuning.SplitClosures | tuning.Reclustering | tuning.PrefetchSupports | tuning.LateFreeing | tuning.RestartWhileFinding,
			[]string{"(implies (e ?a ?b) (p ?a ?b))" + step + all("%s", edges), all("(retract %s)", edges[:1]), all("(retract %s)", edges[1:2]), all("(retract %s)", edges[2:3]), "(retract " + step + ")"},
		},
		"a crowded probe, and then a selective one": {
			tuning.SemiJoinCache,
			[]string{
				"(implies (and (q ?h ?o) (e ?b ?h) (f ?v ?b)) (p ?v ?o))" + all("%s", slices.Concat(pairs("e", 3000, 60), pairs("q", 3000, 60), pairs("f", 600, 3000))),
				each(3000, func(i int) string { return fmt.Sprintf("(q %d o%d)", i/5%60, i%5+i/300*5) }),
			},
		},
		"rules that share a literal": {tuning.SiblingRoutes, []string{crowds["rules that share a literal"].world(40), "(person y30) (has y30 state live)"}},
		"a guard that shuts a little": {
			tuning.ForecastSuspects,
			[]string{"(implies (and (item ?x) (unknown (held ?x))) (ok ?x))" + items, each(60, func(i int) string { return fmt.Sprintf("(held %d)", i) })},
		},
		"a fact that much rests on": {
			tuning.ForecastMidway,
			[]string{"(implies (and (up) (item ?x)) (ok ?x)) (up)" + items, "(retract (up))"},
		},
	} {
		tested |= c.fires
		with, without := New(Options{}), New(Options{Without: c.fires})
		for i, text := range c.history {
			must(t, with, text)
			must(t, without, text)
			if !slices.Equal(dumped(with), dumped(without)) {
				t.Errorf("%s, transaction %d: the optimisations changed a belief", name, i+1)
			}
		}
		if idle := c.fires &^ with.Program.Store.Switches.Fired(); idle != 0 {
			t.Errorf("%s: optimisations %#b did not fire", name, idle)
		}
		if fired := c.fires & without.Program.Store.Switches.Fired(); fired != 0 {
			t.Errorf("%s: optimisations %#b fired, though they were off", name, fired)
		}
	}
	if tested != tuning.All {
		t.Errorf("optimisations %#b have no history", tuning.All&^tested)
	}
}
