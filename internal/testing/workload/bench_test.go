package workload_test

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/workload"
)

// BenchmarkEdits loads each workload through the library, and times its edits one by one.
func BenchmarkEdits(b *testing.B) {
	for _, name := range workload.All() {
		b.Run(name, func(b *testing.B) {
			w, err := workload.New(name, 1, 1)
			if errors.Is(err, fs.ErrNotExist) {
				b.Skip(err)
			} else if err != nil {
				b.Fatal(err)
			}
			input := tms.Text("facts.edn", w.Source()+w.Updates())
			var times []time.Duration
			for b.Loop() {
				times = timeTransactions(b, must(tms.New(tms.Options{})), input)
			}
			load, first, edits := times[0], times[1], times[1:]
			slices.Sort(edits)
			for unit, t := range map[string]time.Duration{
				"load-µs": load, "first-µs": first,
				"p50-µs": edits[len(edits)/2], "p99-µs": edits[len(edits)*99/100], "max-µs": edits[len(edits)-1],
			} {
				b.ReportMetric(t.Seconds()*1e6, unit)
			}
		})
	}
}

func timeTransactions(b *testing.B, e *tms.Engine, input tms.Input) (times []time.Duration) {
	last := time.Now()
	_, err := e.LoadWith(b.Context(), tms.LoadOptions{After: func(tms.Outcome) error {
		now := time.Now()
		times, last = append(times, now.Sub(last)), now
		return nil
	}}, input)
	if err != nil {
		b.Fatal(err)
	}
	return times
}
