package relation

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/store/value"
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

// FanOut estimates how many rows a probe on the given columns will find. Each side
// keeps its estimate until the table has grown by half, or halved.
func (x *Indexes) FanOut(by Side, columns []int) float64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	i := slices.IndexFunc(x.estimates[by], func(e estimate) bool { return slices.Equal(e.columns, columns) })
	if i < 0 {
		i = len(x.estimates[by])
		x.estimates[by] = append(x.estimates[by], estimate{columns: slices.Clone(columns)})
	}
	e := &x.estimates[by][i]
	if n := x.rows.Len(); 2*n > 3*e.rows || 2*n < e.rows {
		if under, theirs := x.below(columns, x.fields(columns)); under != nil && 2*n <= 3*under.rows.Len() {
			e.rows, e.fanOut = n, under.FanOut(Reader, theirs)
		} else {
			e.rows, e.fanOut = n, sampleFanOut(x.rows, columns, x.fields(columns))
		}
	}
	return e.fanOut
}

// Narrowest returns one of the columns if that picks out rows nearly as well as all
// do. An index on one column is quicker to probe, and more plans can share it.
func (x *Indexes) Narrowest(by Side, columns []int) []int {
	const most = 16 // each costs a sample
	if len(columns) == 1 {
		return columns
	}
	best, least := columns, x.FanOut(by, columns)+2
	for i := range min(len(columns), most) {
		if fanOut := x.FanOut(by, columns[i:i+1]); fanOut < least {
			best, least = columns[i:i+1], fanOut
		}
	}
	return best
}

func sampleFanOut(t *rowStore, columns []int, fields []field) float64 {
	step := max(1, int(t.end)/(32+4*int(math.Sqrt(float64(t.end)))))
	keys := make([]uint64, 0, int(t.end)/step+1)
	for first := 0; first < int(t.end); first += step {
		r := Row(first + int(mix(hashSeed+uint64(first), 0)%uint64(step)))
		switch {
		case r >= t.end || !t.Present(r):
		case fields == nil:
			keys = append(keys, hashColumns(t.Args(r), columns))
		default:
			key := t.project(nil, r, fields)
			if slices.Contains(key, value.None) { // no probe finds it
				key = append(key, value.ID(r))
			}
			keys = append(keys, hashRow(key))
		}
	}
	if len(keys) < 2 {
		return 1
	}
	slices.Sort(keys)
	pairs, run := 0, 0
	for i := 1; i < len(keys); i++ {
		run++
		if keys[i] != keys[i-1] {
			run = 0
		}
		pairs += run
	}
	return 1 + float64(t.Len()-1)*float64(2*pairs)/float64(len(keys)*(len(keys)-1))
}
