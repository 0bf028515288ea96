package profile

import (
	"cmp"
	"slices"
)

// Report is a run as plain data. It shares no memory with its profiler.
type Report struct {
	Generation uint64
	Wall       int64 // nanoseconds; exactly the sum of Run, so more than has passed if branches have overlapped
	Totals

	// These cover every settle of the run. Time.Count is the number of settles.
	Time, Region, Passes Histogram
	Sizes                []SizeClass  // those that are not empty, smallest first
	Slowest              []SlowSettle // slowest first

	Settles []Settle // the latest Options.Recent, oldest first

	Rules     []Rule     // slowest first
	Running   *Rule      // the rule at work when the run was read or its latest settle cut short, or nil
	Relations []Relation // left for the caller to fill in

	Trace        []Span // the latest Options.Trace to close, in that order, then those still open
	TraceDropped int64  // earlier spans that did not fit
}

// Snapshot reports the run so far and leaves it as it is. Open spans are charged
// up to this instant; an open settle has no record yet. Snapshot returns nil for
// a nil profiler.
func (p *Profiler) Snapshot() *Report {
	if p == nil {
		return nil
	}
	now := p.last
	if p.on {
		now = p.now()
	}
	r := &Report{Generation: p.generation, Totals: p.totals}
	copyOf := p.ruleCopier()
	open := p.stack[len(p.stack)-1]
	open.Rule = copyOf(open.Rule)
	r.charge(&open, now-p.last)

	r.Rules = p.listRules(copyOf)
	r.Running = copyOf(cmp.Or(innermostRule(p.stack), p.interrupted))
	p.run.complete(r)
	slices.SortStableFunc(r.Rules, func(a, b Rule) int {
		return cmp.Or(cmp.Compare(b.Nanos, a.Nanos), cmp.Compare(a.Context, b.Context), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Text, b.Text))
	})
	if p.trace.size > 0 {
		r.Trace, r.TraceDropped = p.listSpans(copyOf, now, r.Time.Count+1), p.trace.dropped()
	}
	return r
}

// complete adds to a report the settles of the run, and the work of its branches.
func (run *Run) complete(r *Report) {
	run.mu.Lock()
	defer run.mu.Unlock()
	log := &run.settles
	r.Time, r.Region, r.Passes = log.time.histogram(), log.region.histogram(), log.passes.histogram()
	r.Sizes = slices.DeleteFunc(slices.Clone(log.sizes), func(c SizeClass) bool { return c.Settles == 0 })
	r.Slowest, r.Settles = slices.Clone(log.slowest.values), log.recent.values()
	run.addBranches(r)
}

// ruleCopier returns what gives one report its own described copy of each rule.
func (p *Profiler) ruleCopier() func(*Rule) *Rule {
	made := map[*Rule]*Rule{}
	return func(r *Rule) *Rule {
		if r != nil && made[r] == nil {
			made[r] = r.clone()
			p.describe(made[r])
		}
		return made[r]
	}
}

func (p *Profiler) listRules(copyOf func(*Rule) *Rule) []Rule {
	var rules []Rule
	for _, r := range slices.Concat(p.rules, p.retracted.values) {
		if r != nil {
			rules = append(rules, *copyOf(r))
		}
	}
	if p.options.Rules != nil {
		for id := range p.options.Rules {
			if p.known(id) == nil {
				idle := Rule{ID: id}
				p.describe(&idle)
				rules = append(rules, idle)
			}
		}
	}
	return rules
}

func (p *Profiler) listSpans(copyOf func(*Rule) *Rule, now, openSettle int64) []Span {
	spans := p.trace.values()
	for i, s := range slices.Backward(p.stack[1:]) {
		if s.Nanos = now - s.Start; i+1 == p.floor-1 {
			s.Settle = openSettle
		}
		spans = append(spans, s)
	}
	for i := range spans {
		spans[i].Rule = copyOf(spans[i].Rule)
	}
	return spans
}
