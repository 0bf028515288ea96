package least

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAListAgreesWithAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		k, keys := 1+random.IntN(6), make([]byte, random.IntN(60))
		l, want := New[int](k), make([]int, len(keys))
		for i := range keys {
			keys[i], want[i] = byte(random.IntN(12)), i
			l.Offer(keys[i:i+1], i)
			if len(l.kept) > 2*k {
				t.Fatalf("a list of %d holds %d", k, len(l.kept))
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return int(keys[a]) - int(keys[b]) })
		want = want[:min(k, len(want))]
		if got := l.Sorted(); !slices.Equal(got, want) || l.Omitted() != len(keys)-len(want) {
			t.Fatalf("the first %d of %v are %v and %d more, and should be %v", k, keys, got, l.Omitted(), want)
		}
	}
}
