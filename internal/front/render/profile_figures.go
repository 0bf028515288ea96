package render

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// percentiles summarise one quantity over all the settles of a run, by nearest rank.
type percentiles struct {
	P50 int64 `json:"p50"`
	P90 int64 `json:"p90"`
	P99 int64 `json:"p99"`
	Max int64 `json:"max"`
}

// settleFigures are exact when every settle still has its record. Otherwise
// they come from the histograms, and are at most a sixteenth too high.
type settleFigures struct {
	Exact  bool        `json:"exact"`
	Nanos  percentiles `json:"nanos"`
	Region percentiles `json:"region"`
	Passes percentiles `json:"passes"`
}

func settlePercentiles(r *profile.Report) settleFigures {
	exact := int64(len(r.Settles)) == r.Time.Count
	of := func(h profile.Histogram, field func(profile.Settle) int64) percentiles {
		if exact { // each settle is a bucket of its own
			values := seq.Map(r.Settles, field)
			slices.Sort(values)
			h.Buckets = seq.Map(values, func(v int64) profile.Bucket { return profile.Bucket{Low: v, High: v, Count: 1} })
		}
		at := func(percent int64) int64 { return boundAtRank(h, (h.Count*percent+99)/100) }
		return percentiles{P50: at(50), P90: at(90), P99: at(99), Max: h.Max}
	}
	return settleFigures{
		Exact:  exact,
		Nanos:  of(r.Time, func(s profile.Settle) int64 { return s.Total }),
		Region: of(r.Region, func(s profile.Settle) int64 { return int64(s.Region) }),
		Passes: of(r.Passes, func(s profile.Settle) int64 { return int64(s.Passes) }),
	}
}

// boundAtRank returns the most that the value of a rank, from 1 for the least, can be.
func boundAtRank(h profile.Histogram, rank int64) int64 {
	for _, b := range h.Buckets {
		if rank -= b.Count; rank <= 0 {
			return min(b.High, h.Max)
		}
	}
	return h.Max
}

// slowestFirst returns the indexes of times, which are centres or stages, by falling time.
func slowestFirst[Index ~uint8](times []int64) []Index {
	order := seq.Times(len(times), func(i int) Index { return Index(i) })
	slices.SortStableFunc(order, func(a, b Index) int { return cmp.Compare(times[b], times[a]) })
	return order
}

func leadingCentre(n profile.Nanos) profile.Centre {
	return profile.Centre(slices.Index(n[:], slices.Max(n[:])))
}

func largestFirst(relations []profile.Relation) []profile.Relation {
	return slices.SortedFunc(slices.Values(relations), func(a, b profile.Relation) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Rows, a.Rows), cmp.Compare(a.Name, b.Name))
	})
}
