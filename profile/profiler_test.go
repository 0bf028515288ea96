package profile_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms/profile"
)

// clock moves only when a test moves it.
type clock struct {
	now   int64
	reads int
}

func (c *clock) read() int64   { c.reads++; return c.now }
func (c *clock) spend(d int64) { c.now += d }

func start(o profile.Options) (*profile.Profiler, *clock) {
	c := &clock{now: 1e6}
	o.Clock = c.read
	return profile.Start(o), c
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestNestedSpansChargeSelfTime(t *testing.T) {
	p, c := start(profile.Options{})
	c.spend(1)
	p.EnterStage(profile.Reading)
	c.spend(2)
	p.EnterStage(profile.Interning)
	c.spend(4)
	p.Leave()
	c.spend(8)
	p.Leave()
	p.BeginSettle()
	c.spend(16)
	p.Enter(profile.Chaining)
	c.spend(32)
	p.Enter(profile.Discovery)
	c.spend(64)
	p.Leave()
	c.spend(128)
	p.Leave()
	p.EnterStage(profile.Interning)
	c.spend(256)
	p.EndSettle(7, 2, profile.Cause{})
	c.spend(512)
	r := p.Stop()

	settle := profile.Nanos{profile.Glue: 16 + 256, profile.Chaining: 32 + 128, profile.Discovery: 64}
	same(t, "settles", r.Settles, []profile.Settle{{Number: 1, Nanos: settle, Total: 496, Region: 7, Passes: 2}})
	same(t, "run less the settle", r.Run.Sub(settle), profile.Nanos{profile.Outside: 527})
	same(t, "stages", r.Stages, [5]int64{profile.Rest: 513, profile.Reading: 10, profile.Interning: 4})
	same(t, "wall", r.Wall, 1023)
}

func TestClockReads(t *testing.T) {
	p, c := start(profile.Options{})
	for _, step := range []struct {
		name  string
		call  func()
		reads int
	}{
		{"Leave with nothing open", p.Leave, 0},
		{"BeginSettle", p.BeginSettle, 1},
		{"Enter", func() { p.Enter(profile.Belief) }, 1},
		{"Switch to the same centre", func() { p.Switch(profile.Belief, profile.NoRule, 3) }, 0},
		{"Switch to a rule", func() { p.Switch(profile.Belief, 1, 0) }, 1},
		{"Switch to the same rule", func() { p.Switch(profile.Belief, 1, 0) }, 0},
		{"Switch to another literal", func() { p.Switch(profile.Belief, 1, 1) }, 1},
		{"Unwind with nothing to close", func() { p.Unwind(p.Depth()) }, 0},
		{"Leave", p.Leave, 1},
		{"WantsCause", func() { p.WantsCause() }, 0},
		{"EndSettle", func() { p.EndSettle(0, 0, profile.Cause{}) }, 1},
	} {
		c.reads = 0
		step.call()
		same(t, step.name, c.reads, step.reads)
	}
}

func TestLeaveAndSwitchSpareTheSettle(t *testing.T) {
	p, c := start(profile.Options{})
	p.BeginSettle()
	p.Leave()
	c.spend(1)
	p.Switch(profile.Belief, profile.NoRule, profile.NoLiteral)
	c.spend(2)
	p.Leave()
	c.spend(4)
	p.EndSettle(0, 0, profile.Cause{})
	same(t, "depth", p.Depth(), 0)
	same(t, "settle", p.Stop().Settles[0].Nanos, profile.Nanos{profile.Glue: 5, profile.Belief: 2})
}

func TestPanicInsideSpan(t *testing.T) {
	p, c := start(profile.Options{})
	func() {
		defer func() { same(t, "panic", fmt.Sprint(recover()), "host function") }()
		defer p.Unwind(p.Depth())
		p.BeginSettle()
		p.EnterRule(profile.Chaining, 3, 0)
		c.spend(5)
		p.Enter(profile.Discovery)
		c.spend(2)
		panic("host function")
	}()
	c.spend(100)

	r := p.Snapshot()
	inside := profile.Nanos{profile.Chaining: 5, profile.Discovery: 2}
	same(t, "settles", r.Settles, []profile.Settle{{Number: 1, Nanos: inside, Total: 7, Aborted: true}})
	same(t, "outside", r.Run[profile.Outside], 100)
	same(t, "running", r.Running.ID, 3)

	p.BeginSettle()
	same(t, "running in the next settle", p.Snapshot().Running, nil)
}

func TestErrorInsideSpanThenRollback(t *testing.T) {
	names := map[profile.RuleID]string{1: "runaway"}
	p, c := start(profile.Options{Describe: func(r *profile.Rule) { r.Name = names[r.ID] }})
	p.BeginSettle()
	depth := p.Depth()
	p.EnterRule(profile.Chaining, 1, 0)
	c.spend(9)
	p.Unwind(depth)
	p.Forget(1)
	clear(names)
	c.spend(1)
	p.EndSettle(4, 1, profile.Cause{})

	r := p.Stop()
	same(t, "running", r.Running.Name, "runaway")
	same(t, "settles", r.Settles, []profile.Settle{
		{Number: 1, Nanos: profile.Nanos{profile.Chaining: 9, profile.Glue: 1}, Total: 10, Region: 4, Passes: 1},
	})
}

func TestStartInMidSpan(t *testing.T) {
	var p *profile.Profiler
	p.BeginSettle()
	p.Enter(profile.Chaining)
	p, c := start(profile.Options{})
	c.spend(1)
	p.Leave()
	c.spend(2)
	p.Switch(profile.Finish, profile.NoRule, profile.NoLiteral)
	c.spend(4)
	same(t, "WantsCause", p.WantsCause(), false)
	p.EndSettle(1, 1, profile.Cause{})
	c.spend(8)

	r := p.Stop()
	same(t, "run", r.Run, profile.Nanos{profile.Outside: 11, profile.Finish: 4})
	same(t, "settles", r.Time.Count, 0)
}

func TestRestartDropsPendingWork(t *testing.T) {
	p, c := start(profile.Options{Trace: 8})
	p.BeginSettle()
	p.EndSettle(1, 1, profile.Cause{})
	p.BeginSettle()
	p.EnterRule(profile.Chaining, 1, 0)
	depth := p.Depth()
	c.spend(50)

	p.Restart()
	c.spend(3)
	p.Unwind(depth)
	p.Leave()
	p.EndSettle(9, 9, profile.Cause{})

	fresh, c := start(profile.Options{Trace: 8})
	c.spend(3)
	want := fresh.Stop()
	want.Generation = 2
	same(t, "generation", p.Generation(), 2)
	same(t, "report", p.Stop(), want)
}

func TestSnapshotLeavesTheRunAlone(t *testing.T) {
	p, c := start(profile.Options{})
	p.BeginSettle()
	p.EnterRule(profile.Chaining, 1, 0)
	c.spend(5)
	early := p.Snapshot()
	c.spend(2)
	late := p.Stop()

	same(t, "early", early.Rules[0].ByLiteral, []profile.Nanos{{profile.Chaining: 5}})
	same(t, "early settles", early.Time.Count, 0)
	same(t, "early running", early.Running.ID, 1)
	same(t, "late", late.Rules[0].ByLiteral, []profile.Nanos{{profile.Chaining: 7}})
	same(t, "late settle aborted", late.Settles[0].Aborted, true)
	same(t, "late running", late.Running.ID, 1)
}

func TestOffIgnoresEverything(t *testing.T) {
	stopped, c := start(profile.Options{})
	c.spend(4)
	report := stopped.Stop()
	c.spend(100)
	for p, want := range map[*profile.Profiler]*profile.Report{nil: nil, stopped: report} {
		update(p)
		p.Forget(1)
		p.Unwind(0)
		same(t, "On", p.On(), false)
		same(t, "Depth", p.Depth(), 0)
		same(t, "Snapshot", p.Snapshot(), want)
		same(t, "Stop", p.Stop(), want)
	}
	stopped.Restart()
	same(t, "On after Restart", stopped.On(), true)
}

func TestRuleAccounts(t *testing.T) {
	p, c := start(profile.Options{
		Describe: func(r *profile.Rule) { r.Name = fmt.Sprint("r", r.ID) },
		Rules:    slices.Values([]profile.RuleID{1, 2, 9}),
	})
	p.EnterRule(profile.Chaining, 1, profile.NoLiteral)
	c.spend(1)
	p.Switch(profile.Chaining, 2, 1)
	c.spend(2)
	p.EnterRule(profile.Belief, 2, profile.NoLiteral)
	c.spend(4)
	same(t, "rules", p.Stop().Rules, []profile.Rule{
		{
			ID: 2, Name: "r2", Nanos: 6,
			ByCentre:  profile.Nanos{profile.Chaining: 2, profile.Belief: 4},
			ByLiteral: []profile.Nanos{{}, {profile.Chaining: 2}},
		},
		{ID: 1, Name: "r1", Nanos: 1, ByCentre: profile.Nanos{profile.Chaining: 1}},
		{ID: 9, Name: "r9"},
	})
}

func TestForgetKeepsOnlyTheSlowestUnderTheirOwnNames(t *testing.T) {
	var name string
	p, c := start(profile.Options{Trace: 1000, Describe: func(r *profile.Rule) { r.Name = name }})
	for d := range int64(100) {
		name = fmt.Sprint(100 - d)
		p.EnterRule(profile.Chaining, 1, 0)
		c.spend(100 - d)
		p.Leave()
		p.Forget(1)
	}
	r := p.Stop()
	same(t, "rules kept", len(r.Rules), 32)
	for i, rule := range r.Rules {
		same(t, "rule", fmt.Sprintln(rule.Name, rule.Nanos, rule.Retracted), fmt.Sprintln(100-i, 100-i, true))
	}
	same(t, "spans kept", len(r.Trace), 100)
	for _, s := range r.Trace {
		same(t, "rule of a span", s.Rule.Name, fmt.Sprint(s.Nanos))
	}
}

func TestTraceKeepsTheLatestSpans(t *testing.T) {
	p, c := start(profile.Options{Trace: 2})
	p.BeginSettle()
	p.Enter(profile.Belief)
	c.spend(1)
	p.Switch(profile.Finish, profile.NoRule, profile.NoLiteral)
	c.spend(2)
	p.EndSettle(0, 0, profile.Cause{})
	p.EnterStage(profile.Printing)
	c.spend(4)

	r := p.Snapshot()
	same(t, "dropped", r.TraceDropped, 1)
	same(t, "trace", r.Trace, []profile.Span{
		{Start: 1, Nanos: 2, Centre: profile.Finish, Literal: profile.NoLiteral},
		{Start: 0, Nanos: 3, Centre: profile.Glue, Settle: 1, Literal: profile.NoLiteral},
		{Start: 3, Nanos: 4, Centre: profile.Outside, Stage: profile.Printing, Literal: profile.NoLiteral},
	})
}
