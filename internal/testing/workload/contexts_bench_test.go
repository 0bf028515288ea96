package workload_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tms/tms"
)

// BenchmarkContexts gives each of 1,000 contexts 20 facts, which let seven guests and their parties at some folders.
func BenchmarkContexts(b *testing.B) {
	const contexts, facts = 1000, 20
	ctx, e, all := b.Context(), loadedAccess(b, tms.Options{}), decisions(7*contexts+1)
	quickest := func(n int, f func()) float64 { // in nanoseconds, of several rounds
		var rounds latencies
		for range 9 {
			rounds.time(func() {
				for range n {
					f()
				}
			})
		}
		return float64(slices.Min(rounds)) / float64(n)
	}
	edit := func() {
		must(e.Apply(ctx, tms.TellFacts(all[7*contexts].facts...)))
		must(e.Apply(ctx, tms.RetractFacts(all[7*contexts].facts...)))
	}
	b.ReportMetric(quickest(300, edit)/2, "write-alone-ns")
	empty := heap()
	for c := range contexts {
		var own []tms.Sentence
		for _, d := range all[7*c : 7*c+7] {
			own = append(own, d.facts...)
		}
		must(e.Apply(ctx, tms.TellFacts(own[:facts]...).In(fmt.Sprint("c", c))))
	}
	told := heap()
	b.ReportMetric((told-empty)/contexts/facts, "B/premise")
	var settles latencies
	for c := range contexts {
		settles.time(func() {
			if !e.In(fmt.Sprint("c", c)).Holds(all[7*c].question) {
				b.Error("the guest cannot read")
			}
		})
	}
	b.ReportMetric(settles.quantile(0.5), "settle-µs")
	b.ReportMetric((heap()-told)/contexts/1024, "KB/context")
	inherited := must(e.Survey(ctx, 1)).Sample[0]
	for name, v := range map[string]tms.View{"root": e.View, "context": e.In("c0")} {
		b.ReportMetric(quickest(10_000, func() { v.Holds(inherited) }), "holds-"+name+"-ns")
	}
	start := time.Now()
	edit()
	b.ReportMetric(float64(time.Since(start))/2, "first-write-ns")
	b.ReportMetric(quickest(300, edit)/2, "write-ns")
}
