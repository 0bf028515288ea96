package settle

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// The values are of every scale and of none, with some that are equal or share a position.
func TestNarrowedScansAgreeWithTheNaiveEvaluator(t *testing.T) {
	odd := []string{
		"-0.0", "0", "0.0M", "7.0", "7M", "6.5", "-3", "1e300", "9007199254740992", "9007199254740993", "9007199254740992.0",
		"100000000000000000000N", "1e400M", "-1e-400M", "word", "nil", `""`, `"m"`, `"sixteen bytes or more, a"`, `"sixteen bytes or more, b"`,
		`#inst "2024-01-01T00:00:00Z"`, `#inst "2024-01-01T00:00:00.5Z"`, `#inst "2025-06-01T00:00:00Z"`,
	}
	const rules = `
		(implies (and (span ?low ?high) (at ?n) (>= ?n ?low) (< ?n ?high)) (inside ?low ?n))
		(implies (and (least ?low) (at ?n) (< ?low ?n)) (above ?low))
		(implies (and (least ?high) (agg/count ?count (and (at ?n) (<= ?n ?high)))) (below ?high ?count))
		(implies (and (reached ?a) (at ?b) (evaluate ?most (+ ?a 2)) (> ?b ?a) (<= ?b ?most)) (reached ?b)) (reached 290)`
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		number := func() string {
			if random.IntN(3) == 0 {
				return odd[random.IntN(len(odd))]
			}
			return fmt.Sprint(random.IntN(300))
		}
		fact := func(i int) string {
			return []string{"(span " + number() + " " + number() + ")", "(least " + number() + ")", "(at " + number() + ")"}[i%3]
		}
		history := []string{rules + each(300, func(i int) string { return fmt.Sprintf("(at %d)", i) }) + each(len(odd), func(i int) string { return "(at " + odd[i] + ")" })}
		for range 4 {
			history = append(history, each(7, fact)+each(5, func(int) string { return "(retract (at " + number() + "))" }))
		}
		want := expected(history)
		for _, s := range []setting{settings[0], settings[len(settings)-2]} {
			if difference := replay(s, history, want); difference != "" || want[0] == nil {
				t.Fatalf("seed %d, %s: %s", seed, s.name, difference)
			}
		}
	}
}

// Were ?w to fail, the plan would bound the other column, whose order the first rule has completed.
func TestAScanIsNotNarrowedByAnOrderThatIsUnfinished(t *testing.T) {
	e := New(Options{})
	must(t, e, each(1000, func(i int) string { return fmt.Sprintf("(big %d %[1]d)", i) })+each(5000, func(i int) string { return fmt.Sprintf("(ok %d)", i) }))
	must(t, e, `(implies (and (r ?t) (big ?b ?a) (> ?b ?t)) (seen ?t ?b))
		(implies (and (q ?x ?t) (evaluate ?w (+ ?x 3)) (ok ?w) (big ?b ?a) (< ?a ?w) (> ?a ?x) (> ?b ?t)) (hit ?x ?a))`)
	must(t, e, each(50, func(i int) string { return fmt.Sprintf("(r %d)", 990+i) }))
	before := e.counts.Beliefs
	if must(t, e, "(q 900 0)"); e.counts.Beliefs != before+3 {
		t.Errorf("%d new beliefs, want the fact and its two hits", e.counts.Beliefs-before)
	}
}
