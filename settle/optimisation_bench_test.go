package settle

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/testing/workload"
	"github.com/tms/tms/internal/tuning"
)

var programs = flag.String("programs", "", "a pattern of EDN files that BenchmarkOptimisations runs besides the workloads")

var optimisationNames = []string{
	"SemiJoinCache", "SplitClosures", "Reclustering", "PrefetchSupports", "LateFreeing",
	"SiblingRoutes", "ForecastMidway", "ForecastSuspects", "RestartWhileFinding",
}

// A job is three phases of transactions. No edit undoes another: a load; edits that each retract a
// fact or tell one that was held back; and the retraction of each rule, from the last to the first.
type job [3][][]rule.Form

func newJob(b *testing.B, text string, edits int) (j job) {
	values, err := edn.Parse(text, edn.Limits{})
	forms := make([]rule.Form, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		err = rule.Check(&values[i], &rule.Options{}, &forms[i])
	}
	if err != nil {
		b.Fatal(err)
	}
	isRule := func(f rule.Form) bool { return f.Kind != rule.Fact || f.Declaration != rule.NoDeclaration }
	for _, f := range slices.Backward(forms) {
		if f.Retract = true; isRule(f) {
			j[2] = append(j[2], []rule.Form{f})
		}
	}
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(forms))[:edits] {
		if f := forms[i]; !isRule(f) {
			f.Retract = len(j[1])%2 == 0
			j[1], forms[i].Retract = append(j[1], []rule.Form{f}), !f.Retract
		}
	}
	j[0] = [][]rule.Form{slices.DeleteFunc(forms, func(f rule.Form) bool { return f.Retract })}
	return j
}

// run lowers each of best to the time of a phase, and returns the optimisations that fired.
func (j job) run(b *testing.B, without tuning.Optimisation, best *[3]time.Duration) tuning.Optimisation {
	runtime.GC()
	e := New(Options{Without: without})
	for i, phase := range j {
		start := time.Now()
		for _, forms := range phase {
			e.Begin(b.Context())
			if err := cmp.Or(e.Apply(0, forms), e.Settle()); err != nil {
				b.Fatal(err)
			}
			e.Commit()
		}
		if took := time.Since(start); best[i] == 0 || took < best[i] {
			best[i] = took
		}
	}
	return e.Program.Store.Switches.Fired()
}

// BenchmarkOptimisations reports how many times as long each phase takes without each optimisation
// that fires. The runs with and without take turns, and the fastest of each counts.
func BenchmarkOptimisations(b *testing.B) {
	files, _ := filepath.Glob(*programs)
	for _, name := range append(workload.Headline(), files...) {
		b.Run(filepath.Base(name), func(b *testing.B) {
			var j job
			if w, err := workload.New(name, 1, 1); err == nil {
				j = newJob(b, w.Source(), len(w.Edits))
			} else if text, err := os.ReadFile(name); err == nil {
				j = newJob(b, string(text), 100)
			} else {
				b.Skip(err)
			}
			fired := j.run(b, 0, new([3]time.Duration))
			for i, name := range optimisationNames {
				if fired&(1<<i) == 0 {
					continue
				}
				b.Run(name, func(b *testing.B) {
					var with, without [3]time.Duration
					for b.Loop() {
						j.run(b, 0, &with)
						j.run(b, 1<<i, &without)
					}
					for phase, unit := range []string{"load", "facts", "rules"} {
						b.ReportMetric(float64(without[phase])/float64(with[phase]), unit)
					}
				})
			}
		})
	}
}
