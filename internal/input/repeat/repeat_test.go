package repeat

import (
	"math/rand/v2"
	"testing"
)

func TestFirstAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	counts := func(a, b Occurrence) bool { return a.Tag == b.Tag }
	for round := range 300 {
		size := 1 << (round % 16)
		logs, seen := []*Log{{}, {}, {}}, map[uint64]Occurrence{}
		var want [2]Occurrence
		for i, l := range logs {
			e := Entry{Line: 1}
			for range random.IntN(size) {
				e.Key, e.Line = random.Uint64N(uint64(size*size)), e.Line+1
				if random.IntN(8) == 0 {
					e.Line, e.Tag = e.Line+random.Int32N(3), random.Uint32N(2)
				}
				l.Add(e)
				if earlier, ok := seen[e.Key]; !ok {
					seen[e.Key] = Occurrence{e, i}
				} else if want[1].Line == 0 && counts(earlier, Occurrence{e, i}) {
					want = [2]Occurrence{earlier, {e, i}}
				}
			}
		}
		if a, b, found := First(logs, counts); found != (want[1].Line > 0) || [2]Occurrence{a, b} != want {
			t.Fatalf("round %d gives %v and %v, want %v", round, a, b, want)
		}
	}
}
