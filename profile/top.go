package profile

import (
	"slices"
	"sort"
)

// top keeps the k heaviest values, heaviest first. Of equal weights the earlier
// wins. Turning a value away is one comparison, and admitting one is O(k).
type top[T any] struct {
	k       int
	weights []int64
	values  []T
}

func (t *top[T]) admits(weight int64) bool { return len(t.weights) < t.k || weight > t.weights[t.k-1] }

func (t *top[T]) add(weight int64, value T) {
	i, n := sort.Search(len(t.weights), func(i int) bool { return t.weights[i] < weight }), min(len(t.weights)+1, t.k)
	t.weights, t.values = slices.Insert(t.weights, i, weight)[:n], slices.Insert(t.values, i, value)[:n]
}
