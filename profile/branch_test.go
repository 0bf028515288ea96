package profile_test

import (
	"strconv"
	"testing"

	"github.com/tms/tms/profile"
)

func named(r *profile.Rule) { r.Text = "r" + strconv.Itoa(int(r.ID)) }

// spend has a branch settle once, with some time in one rule.
func spend(b *profile.Branch, now *int64, rule profile.RuleID, d int64, context string) {
	b.Resume()
	b.BeginSettle()
	b.EnterRule(profile.Chaining, rule, 0)
	*now += d
	b.EndSettle(1, 1, profile.Cause{})
	b.Count(rule, 3, 2, 1)
	b.Merge(context)
}

func TestBranchesTakeTheirTimeFromTheRest(t *testing.T) {
	now := int64(0)
	p := profile.Start(profile.Options{Clock: func() int64 { return now }, Describe: named})
	p.EnterRule(profile.Chaining, 1, profile.NoLiteral)
	now += 5
	p.Leave()
	b := p.Run().Branch(named)
	spend(b, &now, 1, 10, "")
	spend(b, &now, 1, 20, "c")
	now += 7
	r := p.Snapshot()
	if r.Wall != 42 || r.Run[profile.Chaining] != 35 || r.Stages[profile.Rest] != 7 || r.Time.Count != 2 || len(r.Rules) != 2 {
		t.Fatalf("the run is %+v, with the rules %+v", r.Totals, r.Rules)
	}
	if in, own := r.Rules[0], r.Rules[1]; in.Context != "c" || in.Nanos != 20 || in.Tried != 3 || own.Nanos != 15 || own.ByLiteral[0].Total() != 10 || own.Retracted {
		t.Errorf("the rules are %+v", r.Rules)
	}

	// Work that overlaps makes the run longer, and takes back nothing that was reported.
	p.Enter(profile.Belief)
	spend(b, &now, 1, 100, "")
	if r = p.Stop(); r.Wall != 242 || r.Stages[profile.Rest] != 7 {
		t.Errorf("the run is %+v", r.Totals)
	}
	spend(b, &now, 1, 100, "")
	if r = p.Snapshot(); r.Wall != 242 || r.Time.Count != 3 {
		t.Errorf("a run that has stopped has become %+v", r.Totals)
	}
}

func TestBranchesLeaveTheSlowestOfManyRules(t *testing.T) {
	now := int64(0)
	p := profile.Start(profile.Options{Clock: func() int64 { return now }, Recent: 1})
	b := p.Run().Branch(named)
	spend(b, &now, 1, 1000, "slow")
	for i := range 5000 {
		spend(b, &now, 1, 1, strconv.Itoa(i))
	}
	if r := p.Snapshot(); len(r.Rules) > 1024 || r.Rules[0].Context != "slow" || r.Run[profile.Chaining] != 6000 {
		t.Errorf("%d rules are left, and the run is %+v", len(r.Rules), r.Totals)
	}
	if allocs := testing.AllocsPerRun(100, func() { spend(b, &now, 1, 1, "slow") }); allocs > 0 {
		t.Errorf("a merge makes %v allocations", allocs)
	}
}
