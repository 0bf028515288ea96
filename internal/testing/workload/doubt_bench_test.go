package workload_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/workload"
)

// troubles ties the suspensions of a thousand users of access, and fails on those of a thousand more.
func troubles() (forms string, edits []string) {
	const users = 1000
	var text strings.Builder
	text.WriteString("(implies (and (strikes ?u ?n) (> ?n 2)) (suspended ?u))\n")
	for i := range users {
		tied, failed := fmt.Sprintf("(suspended u%d)", 40*i), fmt.Sprintf(`(strikes u%d "many")`, 40*i+20)
		tie := "(set/default (not " + tied + "))"
		fmt.Fprintf(&text, "(set/default %s) %s %s\n", tied, tie, failed)
		edits = append(edits, "(retract "+tie+")", tie, "(retract "+failed+")", failed)
	}
	return text.String(), edits
}

// BenchmarkDoubt times a load and a count that says how much is in doubt, and then edits that keep the doubt up to date.
func BenchmarkDoubt(b *testing.B) {
	forms, toggles := troubles()
	for _, c := range []struct{ name, workload, more, count string }{
		{"birds", "birds", "", "(travels ?x)"},
		{"access", "access", "", "(canRead ?u ?r)"},
		{"troubled", "access", forms, "(canRead ?u ?r)"},
	} {
		w, err := workload.New(c.workload, 1, 1)
		if err != nil {
			b.Fatal(err)
		}
		input := tms.Text("facts.edn", w.Source()+c.more)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				start := time.Now()
				e := must(tms.New(tms.Options{}))
				must(e.Load(b.Context(), input))
				loaded := time.Now()
				tally := must(e.Count(b.Context(), must(e.NewQuery(c.count))))
				b.ReportMetric(loaded.Sub(start).Seconds()*1e3, "load-ms")
				b.ReportMetric(time.Since(loaded).Seconds()*1e3, "count-ms")
				b.ReportMetric(float64(tally.InDoubt), "in-doubt")
				must(0, e.Prepare(b.Context()))
				b.ReportMetric(medianEdit(b, e, w.Updates()), "edit-µs")
				if c.more != "" {
					b.ReportMetric(medianEdit(b, e, strings.Join(toggles, " (settle)\n")), "trouble-µs")
				}
			}
		})
	}
}

func medianEdit(b *testing.B, e *tms.Engine, edits string) float64 {
	times := timeTransactions(b, e, tms.Text("edits.edn", edits))
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1e6
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}
