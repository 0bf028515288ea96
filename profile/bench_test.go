package profile_test

import (
	"testing"
	"time"

	"github.com/tms/tms/profile"
)

// update makes the calls of a small update: 15, of which 14 read the clock.
func update(p *profile.Profiler) {
	p.EnterStage(profile.Interning)
	p.Leave()
	p.BeginSettle()
	p.Enter(profile.Discovery)
	p.Switch(profile.Resolution, profile.NoRule, profile.NoLiteral)
	p.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
	p.Switch(profile.Chaining, 1, 0)
	p.Switch(profile.Chaining, 2, 1)
	p.EnterRule(profile.Discovery, 3, 0)
	p.Leave()
	p.Switch(profile.Chaining, 1, 1)
	p.Switch(profile.Finish, profile.NoRule, profile.NoLiteral)
	p.Leave()
	cause := profile.Cause{Edits: 1}
	if p.WantsCause() {
		cause.Form = "(bird Robin)"
	}
	p.EndSettle(3, 1, cause)
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	on, _ := start(profile.Options{Recent: 16, Trace: 64})
	for name, p := range map[string]*profile.Profiler{"off": nil, "on": on} {
		// AllocsPerRun calls once to warm up, which fills the rings.
		allocs := testing.AllocsPerRun(1, func() {
			for range 1000 {
				update(p)
			}
		})
		same(t, "allocations when "+name, allocs, 0)
	}
}

// engine holds the profiler on the heap, so that the compiler cannot fold the nil check.
type engine struct{ profiler *profile.Profiler }

func eachMode(b *testing.B, run func(*testing.B, *engine)) {
	b.Run("off", func(b *testing.B) { run(b, &engine{}) })
	b.Run("on", func(b *testing.B) { run(b, &engine{profile.Start(profile.Options{})}) })
	b.Run("trace", func(b *testing.B) { run(b, &engine{profile.Start(profile.Options{Trace: 1 << 16})}) })
}

func BenchmarkSpan(b *testing.B) {
	eachMode(b, func(b *testing.B, e *engine) {
		for range b.N {
			e.profiler.EnterRule(profile.Chaining, 1, 0)
			e.profiler.Leave()
		}
	})
}

func BenchmarkUpdate(b *testing.B) {
	eachMode(b, func(b *testing.B, e *engine) {
		for range b.N {
			update(e.profiler)
		}
	})
}

// BenchmarkEveryRecord keeps a record of each settle, as the command does.
func BenchmarkEveryRecord(b *testing.B) {
	p := profile.Start(profile.Options{Recent: b.N})
	for range b.N {
		update(p)
	}
}

// BenchmarkClock is the floor under each call that reads the clock.
func BenchmarkClock(b *testing.B) {
	base := time.Now()
	for b.Loop() {
		_ = time.Since(base)
	}
}
