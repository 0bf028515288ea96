package value

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

// The twin takes the same values in place. It must give them the same ids, so layers use up no more of those.
func TestLayersNumberValuesAsATableDoes(t *testing.T) {
	for seed := range uint64(10) {
		random, twin := rand.New(rand.NewPCG(seed, 0)), NewTable(edn.Limits{})
		pile, known := []*Table{twin.Layer()}, map[ID]string{}
		for round := range 30 {
			switch from := random.IntN(len(pile)); random.IntN(5) {
			case 0, 1:
				next := twin.Layer()
				next.Over(pile[len(pile)-1])
				pile = append(pile, next)
			case 2:
				for _, above := range pile[from+1:] {
					pile[from].Absorb(above)
				}
				pile = pile[:from+1]
			case 3:
				flat, marks := twin.Layer(), twin.NewMarks()
				for _, level := range pile {
					flat.Absorb(level)
				}
				for _, id := range slices.Sorted(maps.Keys(known)) {
					if random.IntN(3) == 0 {
						marks.Keep(id)
					} else {
						delete(known, id)
					}
				}
				flat.Sweep(marks)
				twin.Sweep(marks)
				pile = []*Table{flat}
			}
			top, under := pile[len(pile)-1], pile[max(0, len(pile)-2)]
			for i := range random.IntN(200) {
				v := &edn.Value{Kind: edn.Symbol, Text: fmt.Sprint(strings.Repeat("v", 1+random.IntN(20)), round, "-", i)}
				id := top.Intern(v)
				if known[id] = v.Text; id != twin.Intern(v) || under.Knows(Path{{Args: [2]ID{id}}}) != (under == top) {
					t.Fatalf("seed %d, round %d: %s has the id %d, and in place %d", seed, round, v, id, twin.Intern(v))
				}
			}
			reader := top.Overlay()
			for id, text := range known {
				if v := reader.Value(id); v.Text != text || reader.Lookup(&v) != id || top.Len() != twin.Len() {
					t.Fatalf("seed %d, round %d: %d is %s, want %s", seed, round, id, &v, text)
				}
			}
		}
	}
}
