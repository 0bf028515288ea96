package workload_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/workload"
)

func loadedAccess(b *testing.B, o tms.Options) *tms.Engine {
	e := must(tms.New(o))
	must(e.Load(b.Context(), tms.Text("facts.edn", must(workload.New("access", 1, 1)).Source())))
	must(0, e.Prepare(b.Context()))
	return e
}

func named(prefix string, i int) tms.Value { return tms.Symbol(fmt.Sprint(prefix, i)) }

// A decision is three facts that let a guest read a new folder and a draft in it, which adds five more beliefs, and one question.
type decision struct {
	facts    []tms.Sentence
	question tms.Sentence
}

func decisions(n int) (all []decision) {
	for i := range n {
		guest, party, folder, draft := named("guest", i), named("party", i), named("folder", i), named("draft", i)
		all = append(all, decision{
			[]tms.Sentence{tms.Atom("memberOf", guest, party), tms.Atom("grant", party, folder), tms.Atom("inside", draft, folder)},
			tms.Atom("canRead", guest, draft),
		})
	}
	return all
}

func (d decision) in(b *testing.B, v tms.View) *tms.Snapshot {
	s := must(v.With(b.Context(), tms.TellFacts(d.facts...)))
	if !s.Holds(d.question) {
		b.Error("the guest cannot read")
	}
	return s
}

func heap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// latencies are the times of some calls.
type latencies []time.Duration

func (l *latencies) time(f func()) {
	start := time.Now()
	f()
	*l = append(*l, time.Since(start))
}

func (l *latencies) quantile(q float64) float64 {
	slices.Sort(*l)
	return (*l)[int(q*float64(len(*l)-1))].Seconds() * 1e6
}

func (l *latencies) report(b *testing.B, name string) {
	b.ReportMetric(l.quantile(0.5), name+"-p50-µs")
	b.ReportMetric(l.quantile(0.99), name+"-p99-µs")
	b.ReportMetric(l.quantile(1), name+"-max-µs")
}

// BenchmarkDecisions compares a decision in a layer with the same edit made in place, which leaves out taking it back.
func BenchmarkDecisions(b *testing.B) {
	e, all := loadedAccess(b, tms.Options{}), decisions(20_000)
	b.Run("time", func(b *testing.B) {
		var inPlace, inLayer, afterWrite latencies
		for b.Loop() {
			for _, d := range all {
				inPlace.time(func() {
					must(e.Apply(b.Context(), tms.TellFacts(d.facts...)))
					e.Holds(d.question)
				})
				must(e.Apply(b.Context(), tms.RetractFacts(d.facts...)))
				afterWrite.time(func() { d.in(b, e.View).Close() })
			}
			for _, d := range decisions(2 * len(all))[len(all):] {
				inLayer.time(func() { d.in(b, e.View).Close() })
			}
		}
		b.ReportMetric(inPlace.quantile(0.5), "in-place-µs")
		b.ReportMetric(inLayer.quantile(0.5), "in-layer-µs")
		b.ReportMetric(afterWrite.quantile(0.5), "after-a-write-µs")
	})
	b.Run("cores", func(b *testing.B) {
		var took [3]time.Duration
		for b.Loop() {
			for turn := range 10 {
				goroutines, start := 1+turn%2, time.Now()
				var deciders sync.WaitGroup
				for part := range slices.Chunk(all, len(all)/goroutines) {
					deciders.Go(func() {
						for _, d := range part {
							d.in(b, e.View).Close()
						}
					})
				}
				deciders.Wait()
				took[goroutines] += time.Since(start)
			}
		}
		b.ReportMetric(float64(took[1])/float64(took[2]), "two-over-one")
	})
	b.Run("held", func(b *testing.B) {
		for b.Loop() {
			before := heap()
			for _, d := range all[:64] {
				defer d.in(b, e.View).Close()
			}
			b.ReportMetric(before/1e6, "heap-MB")
			b.ReportMetric(100*(heap()-before)/before, "%-more-for-64")
		}
	})
}

// during calls each of some functions over and over, each on its own goroutine and with a short pause, until main returns.
func during(main func(), calls ...func(i int)) []latencies {
	var done atomic.Bool
	var callers sync.WaitGroup
	times := make([]latencies, len(calls))
	for c, call := range calls {
		callers.Go(func() {
			for i := 0; !done.Load(); i++ {
				times[c].time(func() { call(i) })
				time.Sleep(20 * time.Microsecond)
			}
		})
	}
	main()
	done.Store(true)
	callers.Wait()
	return times
}

// BenchmarkWaits times ground reads and small writes beside long work.
func BenchmarkWaits(b *testing.B) {
	all := decisions(20_000)
	var members strings.Builder
	for i := range 240_000 {
		fmt.Fprintf(&members, "(memberOf new%d g%d)\n", i/2, i*7919%4000)
	}
	grow := func(e *tms.Engine) { must(e.Load(b.Context(), tms.Text("members.edn", members.String()))) }
	reading := func(e *tms.Engine) func(int) { return func(i int) { e.Holds(all[i%len(all)].question) } }
	b.Run("long write", func(b *testing.B) {
		for b.Loop() {
			var write latencies
			e := loadedAccess(b, tms.Options{})
			write.time(func() { grow(e) })
			e = loadedAccess(b, tms.Options{})
			during(func() { write.time(func() { grow(e) }) }, reading(e))[0].report(b, "read")
			b.ReportMetric(write[0].Seconds(), "alone-s")
			b.ReportMetric(write[1].Seconds(), "beside-readers-s")
		}
	})
	b.Run("long query", func(b *testing.B) {
		e := loadedAccess(b, tms.Options{})
		endless := must(e.NewQuery("(and (canRead ?u ?r) (canRead ?v ?s) (= ?u [?s ?v]))"))
		for b.Loop() {
			ctx, cancel := context.WithTimeout(b.Context(), 10*time.Second)
			times := during(func() { _, _ = e.Count(ctx, endless) }, reading(e), func(i int) {
				edit := tms.TellFacts
				if i%2 == 1 {
					edit = tms.RetractFacts
				}
				must(e.Apply(b.Context(), edit(all[i/2%len(all)].facts...)))
			})
			if ctx.Err() == nil {
				b.Error("the query has ended early")
			}
			cancel()
			times[0].report(b, "read")
			times[1].report(b, "write")
		}
	})
}
