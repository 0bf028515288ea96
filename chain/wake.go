package chain

import (
	"github.com/tms/tms/internal/ruleindex"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Announce queues rows that are newly of class c for the rules and guards that they may match.
func (a *Agenda) Announce(rel *Relation, c jtms.Class, rows []relation.Row) {
	if rel.listened {
		loading := len(rows) >= tuning.WorthPlanning && len(rel.Triggers) >= tuning.ManyRules && (rel.WasEmpty() || a.p.Garbage.restarted) && rel.partition() == nil
		listening := func(t Trigger) bool { return !t.Rule.removed && !t.Rule.awaitsFullJoin }
		rel.fitting(reading, rel, rows, listening, func(t Trigger, fit ruleindex.Fit) bool {
			if !loading || !a.joinInFull(t.Rule, c) {
				a.wake(t, c, rel.within(&t.Rule.Query, t.At, fit.Rows))
			}
			return true
		})
	}
	a.Alert(rel, rows...)
}

// wake queues a join at the strongest class that it could conclude.
func (a *Agenda) wake(t Trigger, c jtms.Class, rows []relation.Row) {
	if r := t.Rule; !r.awaitsFullJoin && c >= r.Floor && len(rows) > 0 {
		a.ruleTask(Joining, min(c, r.Strength), r).add(t.At, rows)
	}
}

// Alert queues rows that have come or gone for the guards that may read them. A fresh rule is
// passed over: it has concluded nothing yet, and will read the outcome.
func (a *Agenda) Alert(rel *Relation, rows ...relation.Row) {
	if len(rel.Watches) == 0 || rel.Watches[0].Rule.fresh { // the oldest, so they all are
		return
	}
	settled := func(t Trigger) bool { return !t.Rule.removed && !t.Rule.fresh }
	rel.fitting(watching, rel, rows, settled, func(t Trigger, fit ruleindex.Fit) bool {
		if rows := rel.within(t.query(watching), t.At, fit.Rows); len(rows) > 0 {
			a.ruleTask(Reviewing, jtms.Default, t.Rule).add(t.At, rows)
		}
		return true
	})
}

// joinInFull queues a full join in place of the changes of class c or weaker, and reports whether it could.
//
// When a relation with many readers is loaded, handing each its rows costs rows times readers,
// where a full join would start from the rule's most selective literal.
func (a *Agenda) joinInFull(r *Rule, c jtms.Class) bool {
	strongerToCome := c < r.Strength && a.p.Strata.Of(r.Vertex()).Late
	if r.Literals() < 2 || c < r.Floor || r.fullJoins == tuning.MostFullJoins || strongerToCome {
		return false
	}
	if r.fullJoins == 0 {
		a.rejoined = append(a.rejoined, r)
	}
	r.fullJoins++
	r.awaitsFullJoin = true
	a.ruleTask(Joining, min(c, r.Strength), r)
	return true
}

// listen ends a rule's wait for a full join: from now on, changes wake it.
func (r *Rule) listen() {
	r.awaitsFullJoin = false
	for _, rel := range r.Reads {
		rel.listened = true
	}
}
