package slab

// Together is how many places are loaded ahead at a time.
const Together = 128

// WorthLoading is the fewest places that repay loading ahead.
const WorthLoading = 4

// Load brings some places into the cache, in a loop so short that a dozen of their misses
// overlap. A loop that also works out the places manages a few. Go has no instruction
// for it, so it returns a sum and is not inlined, and the compiler keeps the loads.
//
//go:noinline
func Load[T ~uint32](places []*T) (sum T) {
	for _, place := range places {
		sum += *place
	}
	return sum
}
