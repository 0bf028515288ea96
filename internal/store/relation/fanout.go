package relation

import (
	"math"
	"slices"
)

// The fan-out of some columns is how many rows share the key of a row picked at
// random. Unlike rows over distinct keys it counts a crowded key as often as it
// will be met, so it sees skew. Pairs of equal keys in a sample of 4√n rows
// estimate it to within about one row.

type estimate struct {
	columns []int
	rows    int // the table's length when it was made
	fanOut  float64
}

// FanOut estimates how many rows a probe on the given columns will find. It
// depends on the rows alone, so equal histories give equal plans.
func (t *Table) FanOut(columns []int) float64 {
	t.store.byNeed.Lock()
	defer t.store.byNeed.Unlock()
	i := slices.IndexFunc(t.estimates, func(e estimate) bool { return slices.Equal(e.columns, columns) })
	if i < 0 {
		i = len(t.estimates)
		t.estimates = append(t.estimates, estimate{columns: slices.Clone(columns)})
	}
	if e, n := &t.estimates[i], t.Len(); 2*n > 3*e.rows || 2*n < e.rows {
		e.rows, e.fanOut = n, t.sample(columns)
	}
	return t.estimates[i].fanOut
}

func (t *Table) sample(columns []int) float64 {
	step := max(1, int(t.end)/(32+4*int(math.Sqrt(float64(t.end)))))
	keys := make([]uint64, 0, int(t.end)/step+1)
	for first := 0; first < int(t.end); first += step {
		r := Row(first + int(mix(hashSeed+uint64(first), 0)%uint64(step)))
		if r < t.end && t.Present(r) {
			keys = append(keys, hashColumns(t.Args(r), columns))
		}
	}
	if len(keys) < 2 {
		return 1
	}
	slices.Sort(keys)
	pairs, run := 0, 0
	for i := 1; i < len(keys); i++ {
		if run++; keys[i] != keys[i-1] {
			run = 0
		}
		pairs += run
	}
	return 1 + float64(t.Len()-1)*float64(2*pairs)/float64(len(keys)*(len(keys)-1))
}
