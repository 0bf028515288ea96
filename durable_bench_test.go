package tms_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/dbtest"
	"github.com/tms/tms/internal/testing/workload"
)

// BenchmarkReopen opens a million premises, and loads the same from EDN, turn about.
func BenchmarkReopen(b *testing.B) {
	const premises = 1_000_000
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range []struct {
		name string
		fact func(i int) string
	}{
		{"numbers", func(i int) string { return fmt.Sprintf("(p %d)\n", i) }},
		{"edges", func(i int) string { return fmt.Sprintf("(edge n%d n%d)\n", i/5, random.IntN(premises/5)) }},
	} {
		for _, kind := range dbtest.Kinds {
			b.Run(shape.name+"/"+kind, func(b *testing.B) {
				db := connect(b, dbtest.New(b, kind))
				var text strings.Builder
				for i := range premises {
					text.WriteString(shape.fact(i))
				}
				file := savedFile(b, b.TempDir(), "facts.edn", text.String())
				storing := timed(func() { must(db.open(b).Load(b.Context(), file)) })
				loading, opening := time.Hour, time.Hour
				for b.Loop() {
					loading = min(loading, timed(func() { must(must(tms.New(tms.Options{})).Load(b.Context(), file)) }))
					opening = min(opening, timed(func() { db.open(b) }))
				}
				b.ReportMetric(storing.Seconds(), "store-s")
				b.ReportMetric(loading.Seconds(), "load-s")
				b.ReportMetric(opening.Seconds(), "open-s")
				b.ReportMetric(opening.Seconds()/loading.Seconds(), "open/load")
			})
		}
	}
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// BenchmarkSmallWrites tells one new fact in each transaction.
func BenchmarkSmallWrites(b *testing.B) {
	for _, kind := range dbtest.Kinds {
		for _, writers := range []int{1, 8, 64} {
			b.Run(fmt.Sprint(kind, "/", writers), func(b *testing.B) {
				db := connect(b, dbtest.New(b, kind))
				e := db.open(b)
				var next atomic.Int64
				var all sync.WaitGroup
				db.tap.commits.Store(0)
				b.ResetTimer()
				for range writers {
					all.Go(func() {
						for n := next.Add(1); n <= int64(b.N); n = next.Add(1) {
							must(e.Transact(b.Context(), tms.Tell("(p $1)", n)))
						}
					})
				}
				all.Wait()
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "writes/s")
				b.ReportMetric(float64(b.N)/float64(db.tap.commits.Load()), "writes/commit")
			})
		}
	}
}

// BenchmarkThePast asks about the access workload as it was some transactions ago, each of which has let a guest read a document.
func BenchmarkThePast(b *testing.B) {
	const transactions = 1000
	db := connect(b, dbtest.New(b, dbtest.Kinds[0]))
	e := db.open(b)
	must(e.Load(b.Context(), tms.Text("facts.edn", must(workload.New("access", 1, 1)).Source())))
	for i := range transactions {
		must(e.Apply(b.Context(), tms.Tell("(memberOf $1 $2) (grant $2 $3)", tms.Symbol(fmt.Sprint("guest", i)), tms.Symbol(fmt.Sprint("party", i)), tms.Symbol(fmt.Sprint("d", i*7919%60_000)))))
	}
	must(0, e.Prepare(b.Context()))
	latest := must(e.Version(b.Context()))
	for _, back := range []uint64{1, transactions} {
		moment := tms.Moment{Transaction: latest - back}
		b.Run(fmt.Sprint("At/", back), func(b *testing.B) {
			for b.Loop() {
				must(e.At(b.Context(), moment)).Close()
			}
		})
		b.Run(fmt.Sprint("Diff/", back), func(b *testing.B) {
			then := must(e.At(b.Context(), moment))
			defer then.Close()
			for b.Loop() {
				b.ReportMetric(float64(must(then.Diff(b.Context(), e.View, explain.Options{})).Gained.Count), "changes")
			}
		})
	}
	b.Run("RestoreAt", func(b *testing.B) {
		for b.Loop() {
			must(tms.RestoreAt(b.Context(), db.Database, tms.Options{}, tms.Moment{Transaction: latest - 1}))
		}
	})
}
