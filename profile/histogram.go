package profile

import "math/bits"

// A tally is log-linear: a value's bucket is given by its leading one and the
// precision bits after it. So values below 32 have a bucket each, and no bucket
// is wider than a sixteenth of its lowest value. Adding is O(1).
const (
	precision = 4
	perOctave = 1 << precision
)

// Histogram is the distribution of a quantity. Its counts, Sum and Max are exact.
type Histogram struct {
	Count, Sum, Max int64
	Buckets         []Bucket // those that are not empty, lowest first
}

// Bucket counts the values from Low to High, inclusive. High exceeds Low by less
// than a sixteenth.
type Bucket struct{ Low, High, Count int64 }

// tally accumulates a Histogram of values that are not negative.
type tally struct {
	sum, max int64
	counts   [(64 - precision) * perOctave]int64
}

func (t *tally) add(v int64) {
	t.sum += v
	t.max = max(t.max, v)
	shift := max(bits.Len64(uint64(v))-precision-1, 0)
	t.counts[shift*perOctave+int(v>>shift)]++
}

func (t *tally) histogram() Histogram {
	h := Histogram{Sum: t.sum, Max: t.max}
	for i, n := range t.counts[:] {
		if n == 0 {
			continue
		}
		shift := max(i/perOctave-1, 0)
		low := int64(i-shift*perOctave) << shift
		h.Buckets = append(h.Buckets, Bucket{Low: low, High: low + (1<<shift - 1), Count: n})
		h.Count += n
	}
	return h
}
