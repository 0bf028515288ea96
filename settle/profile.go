package settle

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/profile"
)

// Profiler returns the engine's profiler, which is nil when off. Only the writer may open spans on it.
func (e *Engine) Profiler() *profile.Profiler { return e.profiler }

// StartProfile starts a run, in place of any that is on, and zeroes the counters.
// It is for the writer, between transactions.
func (e *Engine) StartProfile(o profile.Options) {
	zeroCounters(e.Program)
	if clock := o.Clock; clock != nil { // layers read it too
		var mu sync.Mutex
		o.Clock = func() int64 {
			mu.Lock()
			defer mu.Unlock()
			return clock()
		}
	}
	for rel := range e.Program.Relations() {
		rel.Probes = 0
	}
	subject := new(e)
	o.Describe = func(r *profile.Rule) {
		(*subject).describe(r)
		pr := (*subject).Program.Premise(chain.PremiseID(r.ID))
		r.Tried, r.Fired, r.New = pr.Tried, pr.Fired, pr.New
	}
	o.Rules = func(yield func(profile.RuleID) bool) {
		for pr := range (*subject).Program.Premises() {
			if (pr.HasBody() || pr.Tried > 0) && !yield(profile.RuleID(pr.ID)) {
				return
			}
		}
	}
	e.profiler, e.profiled = profile.Start(o), subject
}

// TakeProfile moves the run of another engine to e, with its counts for the premises and relations that both have.
// It is for the writer of both, between transactions.
func (e *Engine) TakeProfile(from *Engine) {
	if from.profiler == nil || from == e {
		return
	}
	e.profiler, e.profiled, from.profiler = from.profiler, from.profiled, nil
	*e.profiled, e.aside.counting = e, false
	for pr := range e.Program.Premises() {
		if was := from.Program.Premise(pr.ID); was != nil && was.Sequence == pr.Sequence {
			*pr.Counters = *was.Counters
		}
	}
	probes := map[relation.TableID]int64{}
	for rel := range from.Program.Relations() {
		probes[rel.ID()] = rel.Probes
	}
	for rel := range e.Program.Relations() {
		rel.Probes = probes[rel.ID()]
	}
}

func zeroCounters(p *chain.Program) {
	for pr := range p.Premises() {
		*pr.Counters = chain.Counters{}
	}
}

// aside is what a layer keeps to record its work in the run of another engine.
type aside struct {
	branch    *profile.Branch
	counting  bool   // the counters of its premises hold just what the branch has yet to be given
	countedAt uint64 // the writer's work when it was last given them all
}

// ProfileIn has a layer record its work in a run, which may be nil, until [Engine.MergeProfile].
func (e *Engine) ProfileIn(run *profile.Run) {
	a := &e.aside
	if run == nil {
		a.counting = false
		return
	} else if !a.branch.Of(run) {
		*a = aside{branch: run.Branch(e.describe)}
	}
	if !a.counting {
		zeroCounters(e.Program)
	}
	a.counting, e.profiler = true, &a.branch.Profiler
	a.branch.Resume()
}

// MergeProfile ends what [Engine.ProfileIn] began, with any settle that has not been rolled back. The work was done in a context, or in none.
func (e *Engine) MergeProfile(context string) {
	a := &e.aside
	if !a.is(e.profiler) {
		return
	}
	if e.settled {
		e.profiler.EndSettle(e.region, e.passes, e.cause)
	}
	// Small transactions among many rules share a pass over the counters. The layer of a context may get no other.
	const spare = 256
	if work := e.writer.Work(); context != "" || work+spare >= a.countedAt+uint64(e.Program.PremiseCount()) {
		a.countedAt = work
		for pr := range e.Program.Premises() {
			a.count(pr)
		}
	}
	a.branch.Merge(context)
	e.profiler = nil
}

func (a *aside) is(p *profile.Profiler) bool { return a.branch != nil && p == &a.branch.Profiler }

func (a *aside) count(pr *chain.Premise) {
	if *pr.Counters != (chain.Counters{}) {
		a.branch.Count(profile.RuleID(pr.ID), pr.Tried, pr.Fired, pr.New)
		*pr.Counters = chain.Counters{}
	}
}

// forget tells the branch, and the profiler in use, that the number of a premise is about to be freed.
func (a *aside) forget(pr *chain.Premise, current *profile.Profiler) {
	if a.is(current) {
		a.count(pr)
	} else if a.branch != nil {
		a.branch.Forget(profile.RuleID(pr.ID))
	}
	current.Forget(profile.RuleID(pr.ID))
}

// Profile reports the run so far, or returns nil if there is none. Readers may call it.
func (e *Engine) Profile() *profile.Report { return e.withRelations(e.profiler.Snapshot()) }

// StopProfile ends the run and reports it. It is for the writer, between transactions.
func (e *Engine) StopProfile() *profile.Report {
	report := e.profiler.Stop()
	e.profiler = nil
	return e.withRelations(report)
}

func (e *Engine) describe(r *profile.Rule) {
	pr := e.Program.Premise(chain.PremiseID(r.ID))
	label := e.Beliefs.Premises.Label(pr)
	r.Name, r.Source, r.Line, r.Text = label.Name, label.Source, label.Line, e.Beliefs.Premises.Text(pr)
	switch {
	case pr.IsNogood() || pr == e.Program.Negation:
		r.Kind = profile.KindNogood
	case pr.Form == nil:
		r.Kind = profile.KindDeclaration
	}
	if pr.Form == nil {
		return
	}
	for _, item := range pr.Form.Branches[0] {
		r.Literals = append(r.Literals, item.Source.String())
	}
	for _, item := range pr.JoinOrder() {
		r.JoinOrder = append(r.JoinOrder, item.Source.String())
	}
	if a, b, ok := pr.Form.Unjoined(); ok {
		r.Unjoined = [2]string{a, b}
	}
}

// withRelations adds the relations of sentences to a report, largest first, and the hidden ones as one.
func (e *Engine) withRelations(report *profile.Report) *profile.Report {
	if report == nil {
		return nil
	}
	hidden := profile.Relation{Name: "(guards, links and nogoods)"}
	for rel := range e.Program.Relations() {
		r := profile.Relation{Rows: int64(rel.Len()), Probes: rel.Probes, Bytes: int64(rel.Bytes())}
		switch {
		case r.Rows+r.Probes == 0:
		case rel.Role != chain.Sentences:
			hidden.Rows, hidden.Probes, hidden.Bytes = hidden.Rows+r.Rows, hidden.Probes+r.Probes, hidden.Bytes+r.Bytes
		default:
			if r.Name = e.Program.Values.String(rel.Predicate.Name) + "/" + strconv.Itoa(rel.Arity()); rel.Denied {
				r.Name = "not " + r.Name
			}
			report.Relations = append(report.Relations, r)
		}
	}
	if hidden.Rows+hidden.Probes > 0 {
		report.Relations = append(report.Relations, hidden)
	}
	slices.SortFunc(report.Relations, func(a, b profile.Relation) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name))
	})
	return report
}

// describeEdits describes the transaction to the profiler.
func (e *Engine) describeEdits() profile.Cause {
	if e.edits.count == 0 {
		return profile.Cause{}
	}
	first := e.edits.first
	cause := profile.Cause{Source: e.SourceName(first.Source), Line: int(first.Line), Edits: e.edits.count, Context: e.Beliefs.Premises.Contexts.Context}
	switch {
	case !e.profiler.WantsCause():
		return cause
	case first.rule != nil && first.rule.Statement != nil:
		cause.Form = new(first.rule.Statement.Value()).Brief()
	case first.rule != nil:
		cause.Form = first.rule.Source.String()
	case first.node != jtms.None:
		cause.Form = e.Beliefs.Brief(first.node)
	default:
		return cause
	}
	if first.retract {
		cause.Form = "(retract " + cause.Form + ")"
	}
	return cause
}
