package workload_test

import (
	"fmt"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/profile"
)

// BenchmarkObserved gives what the profiler adds to a decision, and what subscribers add to a write, as medians of alternating rounds.
func BenchmarkObserved(b *testing.B) {
	e, all := loadedAccess(b, tms.Options{Shared: true}), decisions(3000)
	own, some := all[:1000], all[1000:]
	b.Run("profiler", func(b *testing.B) {
		var off, on latencies
		round := func(l *latencies) {
			for _, d := range some {
				l.time(func() { d.in(b, e.View).Close() })
			}
		}
		for b.Loop() {
			round(&off)
			e.StartProfile(profile.Options{})
			round(&on)
			e.StopProfile()
		}
		b.ReportMetric(off.quantile(0.5), "off-µs")
		b.ReportMetric(on.quantile(0.5), "on-µs")
	})
	b.Run("subscribers", func(b *testing.B) {
		var edits []tms.Edit
		for i, d := range own[:700] { // a hundred contexts of 21 premises
			edits = append(edits, tms.TellFacts(d.facts...).In(fmt.Sprint("c", i/7)))
		}
		must(e.Apply(b.Context(), edits...))
		var took [3]latencies
		followed := [...]int{0, 1, 10}
		for b.Loop() {
			for i, n := range followed {
				feeds := []*tms.Subscription{must(e.Subscribe(b.Context(), 1<<20))}
				for c := range n {
					feeds = append(feeds, must(e.In(fmt.Sprint("c", c)).Subscribe(b.Context(), 1<<20)))
				}
				for _, d := range some[:100] {
					took[i].time(func() { must(e.Apply(b.Context(), tms.TellFacts(d.facts...))) })
					must(e.Apply(b.Context(), tms.RetractFacts(d.facts...)))
				}
				for _, feed := range feeds {
					feed.Close()
				}
			}
		}
		for i, n := range followed {
			b.ReportMetric(took[i].quantile(0.5), fmt.Sprintf("%d-contexts-µs", n))
		}
	})
}
