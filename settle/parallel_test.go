package settle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each world is large enough for its joins to be shared and its dependents to be sorted in
// halves. Not only belief must be the same, but every row's number, rank and support.
func TestThreadsChangeNothing(t *testing.T) {
	const selfProbed = "a closure whose index is brought up to date in mid-join, to find its readers"
	random := rand.New(rand.NewPCG(1, 0))
	pairs := func(name string, count, among int) string {
		return each(count, func(int) string { return fmt.Sprintf("(%s %d %d)", name, random.IntN(among), random.IntN(among)) })
	}
	for name, world := range map[string]string{
		"a closure that joins itself": "(implies (e ?a ?b) (p ?a ?b)) (implies (and (p ?a ?b) (p ?b ?c)) (p ?a ?c))" + pairs("e", 260, 130),
		"triangles":                   "(implies (and (e ?a ?b) (e ?b ?c) (e ?c ?a)) (p ?a ?b ?c))" + pairs("e", 4000, 200),
		selfProbed: "(implies (e ?a ?b) (p ?a ?b)) (implies (and (p ?a ?b) (p ?b ?c)) (p ?a ?c))" + pairs("e", 260, 130) +
			each(40, func(i int) string { return fmt.Sprintf("(implies (and (p ?a ?b) (p %d ?a)) (near ?b %[1]d))", i) }),
		"a projection with a guard": "(implies (and (e ?a ?b) (e ?b ?c) (e ?c _) (not= ?a ?c) (unknown (q ?c ?a))) (p ?a ?c))" +
			pairs("e", 3000, 90) + pairs("q", 900, 90),
		"a sieve": "(implies (and (q ?h ?o) (e ?b ?h) (f ?v ?b)) (p ?v ?o))" + pairs("e", 3000, 60) + pairs("q", 3000, 60) + pairs("f", 40, 60),
		"small sums, and then a value to intern": "(implies (and (e ?a ?b) (e ?b ?c) (evaluate ?s (+ ?a ?c))) (p ?s))" +
			pairs("e", 3000, 90) + "(e 9000000000 1)" + pairs("e", 1500, 90),
		"a failure and a weaker match, late": "(implies (and (e ?a ?b) (e ?b ?c) (< ?a ?c)) (p ?a ?c))" +
			pairs("e", 3000, 90) + "(e word 1) (set/default (e -1 2))" + pairs("e", 1500, 90),
	} {
		edits := []string{
			world,
			pairs("e", 30, 60) + each(3000, func(i int) string { return fmt.Sprintf("(q %d o%d)", i/5%60, i%5+i/300*5) }),
			each(40, func(i int) string { return fmt.Sprintf("(retract (e %d %d))", i, i*7%40) }),
		}
		serial, shared := New(Options{Threads: 1}), New(Options{Threads: 3})
		for i, edit := range edits {
			must(t, serial, edit)
			must(t, shared, edit)
			if got, want := slices.Concat(dumped(shared), supports(shared)), slices.Concat(dumped(serial), supports(serial)); !slices.Equal(got, want) {
				t.Fatalf("%s, edit %d: the threads made a difference", name, i)
			}
		}
		if serial.writer.SharedRounds() != 0 || shared.writer.SharedRounds() == 0 && name != selfProbed {
			t.Errorf("%s: %d rounds were shared on one thread, and %d on three", name, serial.writer.SharedRounds(), shared.writer.SharedRounds())
		}
	}
}
