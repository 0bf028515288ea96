package settle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	distance = "(implies (and (cost ?a ?c) (road ?a ?b ?km) (evaluate ?d (+ ?c ?km))) (cost ?b ?d))"
	shortest = "(set/least cost) (cost 0 0)" + distance
	longest  = "(set/greatest cost)" + distance
)

type road struct{ from, to, km int }

func (r road) String() string { return fmt.Sprintf("(road %d %d %d)", r.from, r.to, r.km) }

// distances is Bellman and Ford's method, as lines of a dump.
func distances(roads []road) (lines []string) {
	best := map[int]int{0: 0}
	for changed := true; changed; {
		changed = false
		for _, r := range roads {
			from, reached := best[r.from]
			if to, known := best[r.to]; reached && (!known || from+r.km < to) {
				best[r.to], changed = from+r.km, true
			}
		}
	}
	for place, km := range best {
		lines = append(lines, fmt.Sprintf("in monotonic (cost %d %d)", place, km))
	}
	slices.Sort(lines)
	return lines
}

func TestDistancesFollowEveryChangeOfRoads(t *testing.T) {
	const places = 150
	for seed := range uint64(6) {
		random, height := rand.New(rand.NewPCG(seed, 0)), make([]int, places)
		for i := range height {
			height[i] = random.IntN(1 + int(seed%2)*20) // which makes weights negative, and no cycle
		}
		var roads []road
		build := func() string {
			r := road{random.IntN(places), random.IntN(places), random.IntN(4)}
			if r.km += height[r.to] - height[r.from]; slices.Contains(roads, r) {
				return ""
			}
			roads = append(roads, r)
			return fmt.Sprintf([...]string{"%s", "(set/default %s)"}[random.IntN(2)], r)
		}
		e := New(Options{})
		must(t, e, shortest+each(3*places, func(int) string { return build() }))
		for edit := range 60 {
			i := random.IntN(len(roads))
			text := fmt.Sprintf("(retract %s)", roads[i])
			roads = slices.Delete(roads, i, i+1)
			must(t, e, text+build())
			got := slices.DeleteFunc(dumped(e), func(line string) bool { return !strings.Contains(line, "(cost") })
			if want := distances(roads); !slices.Equal(got, want) {
				t.Fatalf("seed %d, edit %d: got %q, want %q", seed, edit, without(got, want), without(want, got))
			}
		}
	}
}

func TestBestValuesCostAboutTheirOffers(t *testing.T) {
	for name, world := range map[string]func(n int) string{
		"a long path": func(n int) string {
			return shortest + each(n, func(i int) string { return road{i, i + 1, 1}.String() })
		},
		"many facts for one key": func(n int) string {
			return "(set/least cost)" + each(n, func(i int) string { return fmt.Sprintf("(cost 0 %d)", n-i) })
		},
		"a longest path that every task could start": func(n int) string {
			return longest + each(n, func(i int) string { return fmt.Sprintf("(cost %d %[1]d) %s", i, road{i, i + 1, i + 1}) })
		},
		"a longest path among random tasks": func(n int) string {
			random := rand.New(rand.NewPCG(1, 0))
			return longest + each(n, func(i int) string {
				return fmt.Sprintf("(cost %d 0)", i) + each(3, func(int) string { return road{i, i + 1 + random.IntN(9), random.IntN(50)}.String() })
			})
		},
		// Best first alone would walk the rest of the ladder twice from each rung.
		"a ladder whose detours are found last": func(n int) string {
			return longest + "(cost 0 0)" + each(n, func(i int) string {
				return fmt.Sprint(road{i, i + 1, 2}, road{i, -i - 1, 1}, road{-i - 1, i + 1, 2 + n - i})
			})
		},
	} {
		small, large := work(t, New(Options{}), world(100)), work(t, New(Options{}), world(1000))
		if large > 20*small {
			t.Errorf("%s: ten times the input took the work from %d to %d", name, small, large)
		}
	}
}

func TestAChangeOfWeightCostsTheDistancesThatItChanges(t *testing.T) {
	var cost [2]uint64
	for i, n := range []int{200, 2000} {
		e := New(Options{})
		must(t, e, shortest+"(road 0 -1 1) (road -1 1 1) (road 0 1 2) (road 0 -2 5)"+each(n, func(i int) string { return road{i + 1, i + 2, 1}.String() }))
		for _, edit := range []string{"(retract (road 0 -2 5)) (road 0 -2 9)", "(retract (road 0 -2 9)) (road 0 -2 1)", "(retract (road 0 1 2))", "(road 0 1 2)", "(retract (road -1 1 1))"} {
			cost[i] += work(t, e, edit)
		}
	}
	if cost[1] > 2*cost[0] {
		t.Errorf("with ten times the roads, the edits cost %d and not %d", cost[1], cost[0])
	}
}

func TestWhatCannotHaveBestValuesIsRefusedAndLeavesNothing(t *testing.T) {
	e := New(Options{})
	must(t, e, shortest+"(road 0 1 2) (road 1 2 2) (price a b)")
	before := dumped(e)
	for text, want := range map[string]string{
		"(road 2 1 -3)":        "without end: (cost 1 2) gives (cost 2 4) gives (cost 1 1)",
		"(cost 1 far)":         "must be a number, and far is none",
		"(cost)":               "it has none",
		"(set/least price)":    "b is none",
		"(set/greatest cost)":  "keep one",
		"(genl toll cost)":     "cannot be given values by genl",
		"(transitive cost)":    "cannot be given values by transitive",
		"(implies (a) (cost))": "needs a number",
		"(implies (and (cost ?a ?c) (evaluate ?d (* ?c 2))) (cost ?a ?d))":                         "something else",
		"(implies (and (cost ?a ?c) (evaluate ?d (max ?c 2))) (cost ?a ?d))":                       "both + and",
		"(implies (cost ?a ?c) (road ?a ?a ?c))":                                                   "all declared alike",
		"(set/least back) (implies (cost ?a ?c) (back ?a ?c)) (implies (back ?a _) (cost ?a 0))":   "does not take",
		"(implies (and (road ?a _ _) (agg/min ?m ?c (near _ ?c))) (near ?a ?m))":                   "(set/least near)",
		"(set/greatest top) (implies (cost ?a ?c) (top ?a ?c)) (implies (top ?a ?c) (cost ?a ?c))": "all declared alike",
	} {
		if err := transact(t.Context(), e, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
		if !slices.Equal(dumped(e), before) {
			t.Fatalf("%s changed a belief", text)
		}
	}
}

func TestAnEqualNumberDoesNotImproveWithoutEnd(t *testing.T) {
	e := New(Options{})
	must(t, e, "(set/least c) (c a 1.0) (implies (and (c ?x ?v) (evaluate ?w (max ?v 1))) (c ?x ?w))")
	if e.counts.Beliefs != 1 {
		t.Errorf("got %q", dumped(e))
	}
}
