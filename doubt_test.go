package tms_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/tms/tms"
)

const training = `(user Ann) (user Bob) (trained Bob) (set/default (trained Ann)) (set/default (not (trained Ann)))
	(implies (and (user ?u) (unknown (trained ?u))) (barred ?u))`

func TestACountSaysHowManyAnswersAreInDoubt(t *testing.T) {
	e := loaded(t, tms.Options{}, training+"(likes Ann Bob) (likes Bob Ann) (likes Bob Bob)")
	for body, want := range map[string][2]int{
		"(trained ?u)":                           {2, 1},
		"(user ?u)":                              {2, 0},
		"(trained Ann)":                          {1, 1},
		"(trained _)":                            {1, 0},
		"(and (user ?u) (unknown (barred ?u)))":  {2, 1},
		"(or (trained ?u) (user ?u))":            {2, 0},
		"(and (trained ?u) (likes ?u _))":        {2, 1},
		"(agg/count ?n (barred _))":              {1, 1},
		"(and (user ?u) (unknown (nothing ?u)))": {2, 0},
	} {
		q := must(e.NewQuery(body))
		for _, tally := range []tms.Tally{must(e.Count(t.Context(), q)), must(e.Query(t.Context(), q)).Tally} {
			if got := [2]int{tally.Count, tally.InDoubt}; got != want {
				t.Errorf("%s has %v answers and answers in doubt, want %v", body, got, want)
			}
		}
	}
}

// No rule's guard reads a badge, and no belief has its text, so readers must work both out for themselves.
func TestReadersTogetherSeeValuesThatAreOnlyPossible(t *testing.T) {
	e := loaded(t, tms.Options{}, training+`
		(implies (and (user ?u) (unknown (trained ?u)) (evaluate ?b (str "novice " ?u))) (badge ?b))
		(implies (and (user ?u) (unknown (trained ?u)) (evaluate ?b (str "desk " ?u))) (desk ?b))`)
	for round := range 3 {
		var readers sync.WaitGroup
		for range 4 {
			for body, want := range map[string]bool{
				`(unknown (badge "novice Ann"))`: false, `(unknown (badge "novice Bob"))`: true,
				`(unknown (desk "desk Ann"))`: false, `(unknown (desk "novice Ann"))`: true,
				`(and (evaluate ?b (str "novice " "Ann")) (unknown (badge ?b)))`: false,
				`(and (evaluate ?b (str "other " "Ann")) (unknown (badge ?b)))`:  true,
			} {
				readers.Go(func() {
					if got := must(e.Any(t.Context(), must(e.NewQuery(body)))); got != want {
						t.Errorf("round %d: %s is %t", round, body, got)
					}
				})
			}
		}
		readers.Wait()
		must(e.Load(t.Context(), tms.Text("more", fmt.Sprintf(`(note "takes the number of a value %d")`, round))))
	}
}

// The new value has the defeated one looked at again, and the aggregate must not miss that one meanwhile.
func TestAnotherRivalLeavesAnAggregateInDoubt(t *testing.T) {
	e := loaded(t, tms.Options{}, `(functional size) (set/default (size A 1)) (size A 2) (nogood (size A 2))
		(implies (and (size ?x _) (agg/count ?n (and (size ?x ?s) (evaluate 9 (+ 1 ?s))))) (eights ?x ?n))
		(plain A) (nogood (and (eights ?x 7) (plain ?x)))`)
	plain := tms.Atom("plain", tms.Symbol("A"))
	same(t, e.Holds(plain), false)
	must(e.Apply(t.Context(), tms.Tell("(size A 3)")))
	same(t, e.Holds(plain), false)
}
