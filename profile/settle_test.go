package profile_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/profile"
)

func TestLongRunKeepsExactTotals(t *testing.T) {
	const settles, recent = 5000, 700
	random := rand.New(rand.NewPCG(1, 2))
	p, c := start(profile.Options{Recent: recent})
	var all []profile.SlowSettle
	var times, regions []int64
	asked := 0
	for i := range settles {
		d, region := random.Int64N(1<<random.IntN(30)), random.IntN(1<<random.IntN(12))
		p.BeginSettle()
		p.Enter(profile.Belief)
		c.spend(d)
		p.Leave()
		var cause profile.Cause
		if p.WantsCause() {
			asked++
			cause.Line = i + 1
		}
		p.EndSettle(region, 1, cause)
		all = append(all, profile.SlowSettle{
			Settle: profile.Settle{Number: int64(i + 1), Nanos: profile.Nanos{profile.Belief: d}, Total: d, Region: region, Passes: 1},
			Cause:  profile.Cause{Line: i + 1},
		})
		times, regions = append(times, d), append(regions, int64(region))
	}
	r := p.Stop()

	same(t, "records", len(r.Settles), recent)
	for i, s := range r.Settles {
		same(t, "record", s, all[settles-recent+i].Settle)
	}
	checkHistogram(t, r.Time, times)
	checkHistogram(t, r.Region, regions)

	sizes := []profile.SizeClass{{}, {Low: 1, High: 9}, {Low: 10, High: 99}, {Low: 100, High: 999}, {Low: 1000, High: 9999}}
	for _, s := range all {
		class := &sizes[slices.IndexFunc(sizes, func(c profile.SizeClass) bool { return int64(s.Region) <= c.High })]
		class.Settles++
		class.Nanos += s.Total
		class.MaxNanos = max(class.MaxNanos, s.Total)
	}
	same(t, "size classes", r.Sizes, sizes)

	slices.SortStableFunc(all, func(a, b profile.SlowSettle) int { return cmp.Compare(b.Total, a.Total) })
	same(t, "slowest", r.Slowest, all[:10])
	if asked > settles/20 {
		t.Errorf("wanted the cause of %d settles in %d", asked, settles)
	}
}

func checkHistogram(t *testing.T, h profile.Histogram, values []int64) {
	t.Helper()
	var sum, counted int64
	for _, v := range values {
		sum += v
	}
	for _, b := range h.Buckets {
		var inside int64
		for _, v := range values {
			if b.Low <= v && v <= b.High {
				inside++
			}
		}
		if b.Count != inside || b.High-b.Low > b.Low/16 {
			t.Errorf("bucket %+v is too wide, or does not hold its %d values", b, inside)
		}
		counted += inside
	}
	n := int64(len(values))
	same(t, "count, counted, sum, max", []int64{h.Count, counted, h.Sum, h.Max}, []int64{n, n, sum, slices.Max(values)})
}

func TestHistogramHoldsTheLargestValue(t *testing.T) {
	c := &clock{}
	p := profile.Start(profile.Options{Clock: c.read})
	p.BeginSettle()
	c.spend(math.MaxInt64)
	p.EndSettle(0, 0, profile.Cause{})
	checkHistogram(t, p.Stop().Time, []int64{math.MaxInt64})
}

// No order of calls, however unbalanced, may lose or invent a nanosecond.
func TestAnyCallsPartitionTheRun(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		p, c := start(profile.Options{Trace: random.IntN(5)})
		centre := func() profile.Centre { return profile.Centre(random.IntN(7)) }
		rule := func() profile.RuleID { return profile.RuleID(random.IntN(4)) }
		began := c.now
		calls := []func(){
			p.Leave, p.Leave, p.BeginSettle,
			func() { p.Enter(centre()) },
			func() { p.EnterStage(profile.Stage(random.IntN(5))) },
			func() { p.EnterRule(centre(), rule(), random.IntN(4)-1) },
			func() { p.Switch(centre(), rule(), random.IntN(4)-1) },
			func() { p.Unwind(random.IntN(5) - 1) },
			func() { p.Forget(rule()) },
			func() { p.EndSettle(random.IntN(50), 1, profile.Cause{}) },
			func() { checkPartition(t, p.Snapshot(), c.now-began) },
		}
		for range 100 {
			calls[random.IntN(len(calls))]()
			c.spend(random.Int64N(1000))
		}
		checkPartition(t, p.Stop(), c.now-began)
		if t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}

func checkPartition(t *testing.T, r *profile.Report, wall int64) {
	t.Helper()
	var stages int64
	for _, d := range r.Stages {
		stages += d
	}
	if r.Wall != wall || r.Run.Total() != wall || stages != r.Run[profile.Outside] {
		t.Errorf("wall %d and totals %v do not partition %d", r.Wall, r.Totals, wall)
	}
	for _, s := range r.Settles {
		if s.Nanos.Total() != s.Total || s.Nanos[profile.Outside] != 0 {
			t.Errorf("six centres do not partition %+v", s)
		}
	}
	unclaimed := r.Run
	for _, rule := range r.Rules {
		unclaimed = unclaimed.Sub(rule.ByCentre)
		own := rule.ByCentre
		for _, literal := range rule.ByLiteral {
			own = own.Sub(literal)
		}
		if rule.ByCentre.Total() != rule.Nanos || slices.Min(own[:]) < 0 || slices.Min(unclaimed[:]) < 0 {
			t.Errorf("rule %+v does not fit in %v", rule, r.Run)
		}
	}
}
