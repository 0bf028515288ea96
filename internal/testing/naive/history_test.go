package naive

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestGrammarIsClosed(t *testing.T) {
	used := set[string]{"$Theme": true, "$Fault": true, "$Retold": true}
	for _, alternatives := range fullGrammar {
		for _, hole := range placeholder.FindAllString(strings.Join(alternatives, " "), -1) {
			used.add(strings.TrimRight(hole, "0123456789"))
		}
	}
	delete(used, "$Form") // the author supplies it
	for name := range used {
		if fullGrammar[name] == nil {
			t.Errorf("%s is not defined", name)
		}
	}
	for name := range fullGrammar {
		if !used[name] {
			t.Errorf("%s is not used", name)
		}
	}
}

func TestFaultsAreRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, template := range fullGrammar["$Fault"] {
		if form := fullGrammar.expand(rng, template, map[string]string{}); new(KB).Apply(form) == nil {
			t.Errorf("%s is accepted", form)
		}
	}
}

// A generator that stopped producing some outcome would silently weaken every test built on it.
func TestHistoriesReachEveryOutcome(t *testing.T) {
	const histories = 84
	reached := map[string]int{}
	for seed := range uint64(histories) {
		var kb KB
		outcomes := set[string]{}
		for _, transaction := range History(seed) {
			if err := kb.Apply(transaction); errors.Is(err, errRunaway) {
				t.Fatalf("seed %d never settles", seed)
			} else if err != nil {
				outcomes.add("refused")
			}
			for _, line := range kb.Dump() {
				outcomes.add(strings.Fields(line)[0])
			}
			if len(kb.world.late) > 0 {
				outcomes.add("late")
			}
			for _, s := range filtered(kb.world.believed.sentences(), kb.world.hasBest) {
				outcomes.add("best and " + string(kb.world.standing(s)))
			}
			for _, e := range kb.world.edges {
				if e.guarded && e.from.node == e.to.node {
					outcomes.add("guarded by its own predicate")
				}
			}
		}
		for outcome := range outcomes {
			reached[outcome]++
		}

		var fresh KB
		if err := fresh.Apply(strings.Join(kb.Premises(), "\n")); err != nil || !slices.Equal(fresh.Dump(), kb.Dump()) {
			t.Errorf("seed %d: its premises alone give other beliefs (%v)", seed, err)
		}
	}
	for _, outcome := range []string{"conflict", "defeated", "dilemma", "doubtful", "failed", "late", "refused"} {
		if reached[outcome] < histories/6 {
			t.Errorf("only %d of %d histories reach %q", reached[outcome], histories, outcome)
		}
	}
	for _, outcome := range []string{"best and believed", "best and doubtful", "guarded by its own predicate"} {
		if reached[outcome] < 2 {
			t.Errorf("only %d of %d histories reach %q", reached[outcome], histories, outcome)
		}
	}
}

func TestHistoryDependsOnTheSeedAlone(t *testing.T) {
	themes := uint64(len(fullGrammar["$Theme"]))
	for seed := range themes {
		if first := History(seed); !slices.Equal(first, History(seed)) || slices.Equal(first, History(seed+themes)) {
			t.Errorf("seed %d does not decide its history", seed)
		}
	}
}

func TestShrink(t *testing.T) {
	history := append(History(3), "(z A)\n(implies (z ?x) (y ?x))\n", "(z B)", "(not (y A))\n(z C)\n")
	got := Script(Shrink(history, func(history []string) bool {
		var kb KB
		for _, transaction := range history {
			_ = kb.Apply(transaction) // a refused transaction is skipped
		}
		return slices.Contains(kb.Dump(), "conflict (not (y A)) (y A)")
	}))
	if want := "(z A)\n(implies (z ?x) (y ?x))\n(not (y A))\n(settle)\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func BenchmarkHistory(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		var kb KB
		for _, transaction := range History(seed) {
			if kb.Apply(transaction) == nil {
				kb.Dump()
			}
		}
	}
}
