package heap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEachPopGivesTheLeastKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var h Heap[uint64]
	var keys []uint64
	for range 2000 {
		if key := random.Uint64N(100); len(keys) == 0 || random.IntN(5) < 3 {
			h.Push(key, key+1)
			keys = append(keys, key)
			continue
		}
		slices.Sort(keys)
		if got := h.Pop(); got != (Entry[uint64]{keys[0], keys[0] + 1}) {
			t.Fatalf("popped %v, and the least key is %d", got, keys[0])
		}
		keys = keys[1:]
	}
}
