// Package profile measures where a reasoner's time goes: by cost centre, by
// settle, by rule and by body literal. It returns plain data and formats nothing.
//
// A stack of spans charges self-time. Each change to the stack reads the clock
// once and charges the time since the last reading to the span that was on top,
// so the centres partition the run exactly. A span costs O(1) and, once its
// rule has been seen, no allocation. Memory is bounded by the live rules and
// the sizes in [Options], however long the run.
//
// A nil *Profiler is a profiler that is off: every method may be called on it,
// and those on the hot path inline to a nil check.
//
// A Profiler has no lock. One goroutine records, and while it is idle any number may call [Profiler.Snapshot].
// Each other goroutine that has work to record takes a [Branch].
package profile

import (
	"cmp"
	"iter"
	"time"
)

// DefaultRecent is the number of recent settles kept when [Options] names none.
const DefaultRecent = 1024

// Options configure a [Profiler]. The zero value works.
type Options struct {
	// Clock returns nanoseconds since any fixed instant, and never goes back.
	// The default is the system's monotonic clock. Each [Branch] calls it too.
	Clock func() int64

	// Recent is how many of the latest settles keep a record of their own.
	// Memory is taken as they arrive, about 100 bytes each, so a large value is cheap.
	Recent int

	// Trace is how many of the latest spans are kept as events, at 48 bytes each.
	// Zero keeps none.
	Trace int

	// Describe fills in what only the caller knows of the rule r.ID: its name,
	// place, text and counters. It is called for each rule of a report, and by
	// [Profiler.Forget]. It must not call the profiler.
	Describe func(r *Rule)

	// Rules yields the rules that a report lists even if no span has named them.
	Rules iter.Seq[RuleID]
}

// Profiler records one run. It has no lock: one goroutine writes, and
// [Profiler.Snapshot] may run concurrently only with itself. Work that is shared
// among workers goes in one span of the goroutine that waits for them.
type Profiler struct {
	options    Options
	generation uint64
	on         bool

	run    *Run
	branch *accounts // nil unless it is a Branch
	last   int64     // the latest reading; totals.Run sums to it
	totals Totals

	// stack[0] is Outside. In a settle, stack[floor-1] is the settle's own Glue;
	// otherwise floor is 1. Leave and Switch touch nothing below floor.
	stack []Span
	floor int
	trace ring[Span]

	before Nanos // totals.Run when the open settle began

	rules       []*Rule // by RuleID; nil until a span names the rule
	retracted   top[*Rule]
	interrupted *Rule // the innermost rule that Unwind closed since the latest settle began
}

// Start returns a profiler that is on, charging [Outside].
func Start(o Options) *Profiler {
	if o.Clock == nil {
		base := time.Now()
		o.Clock = func() int64 { return int64(time.Since(base)) }
	}
	o.Recent = cmp.Or(max(o.Recent, 0), DefaultRecent)
	p := &Profiler{options: o}
	p.Restart()
	return p
}

// Restart drops the run so far, with any open spans and settle, and starts the
// next generation under the same options. It turns a stopped profiler on again.
func (p *Profiler) Restart() {
	if p == nil {
		return
	}
	*p = Profiler{
		options:    p.options,
		generation: p.generation + 1,
		on:         true,
		stack:      newStack(),
		floor:      1,
		trace:      ring[Span]{size: p.options.Trace},
		run: &Run{
			clock: p.options.Clock, rules: map[ruleKey]*Rule{},
			settles: settleLog{recent: ring[Settle]{size: p.options.Recent}, slowest: top[SlowSettle]{k: keptSlowest}, sizes: []SizeClass{{}}},
		},
		retracted: top[*Rule]{k: keptRetracted},
	}
	p.run.origin = p.options.Clock()
}

func newStack() []Span { return append(make([]Span, 0, 16), Span{Centre: Outside, Literal: NoLiteral}) }

// On reports whether p is recording.
func (p *Profiler) On() bool { return p != nil && p.on }

// Generation numbers the run: it is 1 after [Start], rises with each
// [Profiler.Restart], and is 0 for a nil profiler. Counters gathered under an
// older generation belong to a run that was dropped.
func (p *Profiler) Generation() uint64 {
	if p == nil {
		return 0
	}
	return p.generation
}

// Stop ends the run and reports it. What is still open is closed as by
// [Profiler.Unwind]. A stopped profiler ignores spans and settles.
// Stop returns nil for a nil profiler.
func (p *Profiler) Stop() *Report {
	if p.On() {
		p.tick()
		p.abandon(1)
		p.run.mu.Lock()
		p.on, p.run.stopped = false, true
		p.run.mu.Unlock()
	}
	return p.Snapshot()
}

func (p *Profiler) now() int64 { return p.run.clock() - p.run.origin }

// tick charges the top span up to this instant.
func (p *Profiler) tick() {
	now := p.now()
	p.totals.charge(&p.stack[len(p.stack)-1], now-p.last)
	p.last = now
}
