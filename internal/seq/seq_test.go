package seq

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFilterStopsWithItsLoop(t *testing.T) {
	var tried []int
	for range Filter(slices.Values([]int{1, 2, 3, 4}), func(n int) bool { tried = append(tried, n); return n%2 == 0 }) {
		break
	}
	if !slices.Equal(tried, []int{1, 2}) {
		t.Errorf("tried %v", tried)
	}
}

func TestHeapPopsInOrder(t *testing.T) {
	before := func(a, b int) bool { return a < b }
	numbers := rand.New(rand.NewPCG(1, 2)).Perm(100)
	var h Heap[int]
	for _, n := range numbers {
		h.Push(n/2, before)
	}
	for i := range numbers {
		if got := h.Pop(before); got != i/2 {
			t.Fatalf("pop %d gave %d", i, got)
		}
	}
}

func TestReachIsBreadthFirstAndEndsOnACycle(t *testing.T) {
	edges := map[int][]int{1: {2, 3}, 2: {4, 1}, 3: {4}, 5: {1}}
	got := Reach(1, func(from int, to func(int)) {
		for _, next := range edges[from] {
			to(next)
		}
	})
	if !slices.Equal(got, []int{1, 2, 3, 4}) {
		t.Errorf("reached %v", got)
	}
}
