package profile

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/store/slab"
)

// keptMerged is how many accounts of rules the branches of a run may leave. Past that, the quicker half go.
const keptMerged = 1024

// A Run is what a profiler shares with its branches, which record the work of other goroutines.
// Any goroutine may call it. A branch takes its lock once for each settle, and once to merge.
type Run struct {
	clock  func() int64
	origin int64        // the clock at the start; all other times count from it
	bar    atomic.Int64 // what a settle must take to be among the slowest

	mu          sync.Mutex
	settles     settleLog
	stopped     bool
	merged      Totals
	rules       map[ruleKey]*Rule
	interrupted *Rule // the rule that the latest settle was stopped in, if that was a branch's
	rest        int64 // the most that a report has said of Rest
}

// ruleKey names a rule in any branch, where its id may differ.
type ruleKey struct{ context, text string }

// Run returns the run that is on, or nil.
func (p *Profiler) Run() *Run {
	if !p.On() {
		return nil
	}
	return p.run
}

// A Branch is the profiler of one goroutine that works beside that of its [Run]. Between [Branch.Resume] and
// [Branch.Merge] it takes spans and settles as any profiler does. It keeps no trace, and makes no report.
type Branch struct{ Profiler }

// accounts is what a branch knows of its rules beyond [Profiler.rules], which has only those in used.
type accounts struct {
	used   []*Rule // since the last merge
	rested []*Rule // by RuleID: described, and at zero
}

// Branch returns a new one, with rule ids of its own. Describe is as in [Options], but is called once for
// each rule, and must leave the counters to [Branch.Count]. Rules that have one Text are taken for one.
func (run *Run) Branch(describe func(*Rule)) *Branch {
	return &Branch{Profiler{options: Options{Describe: describe}, run: run, stack: newStack(), floor: 1, branch: new(accounts)}}
}

// Of reports whether b, which may be nil, is a branch of a run.
func (b *Branch) Of(run *Run) bool { return b != nil && b.run == run }

// Resume starts a stretch of work.
func (b *Branch) Resume() { b.on, b.last = true, b.now() }

// Count adds to the counters of a rule.
func (b *Branch) Count(id RuleID, tried, fired, added int64) {
	r := b.account(id, NoLiteral)
	r.Tried, r.Fired, r.New = r.Tried+tried, r.Fired+fired, r.New+added
}

// Merge ends a stretch of work, and adds it to the run. What is still open is closed as by [Profiler.Unwind].
// The rules of each context are reported apart; with none, they are added to the run's own.
func (b *Branch) Merge(context string) {
	b.Unwind(0)
	for _, r := range b.branch.used {
		b.introduce(r)
	}
	b.run.merge(&b.Profiler, context)
	for _, r := range b.branch.used {
		if !r.Retracted {
			clear(r.ByLiteral)
			r.Nanos, r.ByCentre, r.Tried, r.Fired, r.New = 0, Nanos{}, 0, 0, 0
			b.rules[r.ID], b.branch.rested[r.ID] = nil, r
		}
	}
	b.on, b.totals, b.interrupted, b.branch.used = false, Totals{}, nil, b.branch.used[:0]
}

// introduce describes a rule of a branch, the first time.
func (p *Profiler) introduce(r *Rule) {
	if r.Text == "" {
		p.describe(r)
	}
}

// open returns the account of a rule that has none open. A nil receiver is that of a profiler which is no branch.
func (a *accounts) open(id RuleID) *Rule {
	if a == nil {
		return &Rule{ID: id}
	}
	a.rested = slab.Extended(a.rested, int(id)+1)
	r := a.rested[id]
	if a.rested[id] = nil; r == nil {
		r = &Rule{ID: id}
	}
	a.used = append(a.used, r)
	return r
}

// forgetInBranch leaves a rule's account to the next merge, and no further.
func (p *Profiler) forgetInBranch(id RuleID) {
	if r := p.known(id); r != nil {
		p.introduce(r)
		p.rules[id], r.Retracted = nil, true
	} else if int(id) < len(p.branch.rested) {
		p.branch.rested[id] = nil
	}
}

func (run *Run) merge(from *Profiler, context string) {
	run.mu.Lock()
	defer run.mu.Unlock()
	if run.stopped {
		return
	}
	from.totals.charge(&Span{Centre: Outside}, -from.totals.Stages[Rest])
	run.merged.add(&from.totals)
	for _, r := range from.branch.used {
		key := ruleKey{context, r.Text}
		sum := run.rules[key]
		if sum != nil {
			sum.add(r)
		} else {
			run.makeRoom()
			sum = r.clone()
			sum.ID, sum.Context, sum.Retracted = NoRule, context, context == "" // unless the run has it too
			run.rules[key] = sum
		}
		if r == from.interrupted {
			run.interrupted = sum
		}
	}
}

func (run *Run) makeRoom() {
	if len(run.rules) < keptMerged {
		return
	}
	quickest := slices.SortedFunc(maps.Values(run.rules), func(a, b *Rule) int { return cmp.Compare(a.Nanos, b.Nanos) })
	for _, r := range quickest[:keptMerged/2] {
		delete(run.rules, ruleKey{r.Context, r.Text})
	}
}

// addBranches completes a report of the profiler's own work. The time of branches is taken from Rest, when the
// profiler's own goroutine had nothing to name. What Rest lacks makes the run longer, so no total ever falls.
func (run *Run) addBranches(r *Report) {
	rest := r.Stages[Rest]
	run.rest = max(run.rest, rest-run.merged.Run.Total())
	r.charge(&Span{Centre: Outside}, min(0, run.rest-rest))
	r.add(&run.merged)
	r.Wall = r.Run.Total()
	if r.Running == nil && run.interrupted != nil {
		r.Running = run.interrupted.clone()
	}
	if len(run.rules) == 0 {
		return
	}
	apart := maps.Clone(run.rules)
	for i := range r.Rules {
		if own, key := &r.Rules[i], (ruleKey{text: r.Rules[i].Text}); apart[key] != nil && !own.Retracted {
			own.ByLiteral = slices.Clone(own.ByLiteral) // which its spans share
			own.add(apart[key])
			delete(apart, key)
		}
	}
	for _, sum := range apart {
		r.Rules = append(r.Rules, *sum.clone())
	}
}

func (r *Rule) add(other *Rule) {
	r.Nanos, r.Tried, r.Fired, r.New = r.Nanos+other.Nanos, r.Tried+other.Tried, r.Fired+other.Fired, r.New+other.New
	r.ByCentre.add(&other.ByCentre)
	r.ByLiteral = slab.Extended(r.ByLiteral, len(other.ByLiteral))
	for i := range other.ByLiteral {
		r.ByLiteral[i].add(&other.ByLiteral[i])
	}
}

func (t *Totals) add(other *Totals) {
	t.Run.add(&other.Run)
	for s, d := range other.Stages {
		t.Stages[s] += d
	}
}

func (n *Nanos) add(other *Nanos) {
	for c, d := range other {
		n[c] += d
	}
}
