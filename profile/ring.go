package profile

// chunkLen is how many values a ring allocates at a time.
const chunkLen = 512

// ring keeps the latest size values. It grows by chunks, so that a large ring
// costs nothing until it is used, and growing copies no value. A container/ring
// would box each value, which is an allocation in every update.
type ring[T any] struct {
	size   int
	count  int64 // values ever added
	head   int   // the slot of the next value: count mod size
	chunks [][]T
}

// next returns the slot of a new value, which may hold the oldest one.
// The size must be positive.
func (r *ring[T]) next() *T {
	i := r.head
	if i/chunkLen == len(r.chunks) {
		r.chunks = append(r.chunks, make([]T, min(chunkLen, r.size-i)))
	}
	r.count++
	r.head++
	if r.head == r.size {
		r.head = 0
	}
	return &r.chunks[i/chunkLen][i%chunkLen]
}

// dropped returns how many values have been overwritten.
func (r *ring[T]) dropped() int64 { return max(r.count-int64(r.size), 0) }

// values returns a copy of what is kept, oldest first.
func (r *ring[T]) values() []T {
	out := make([]T, 0, r.count-r.dropped())
	for n := r.dropped(); n < r.count; n++ {
		i := n % int64(r.size)
		out = append(out, r.chunks[i/chunkLen][i%chunkLen])
	}
	return out
}
