package chain

import (
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// wakeReaders queues rows that are newly of class c for the rules that they may match.
func (p *Program) wakeReaders(rel *Relation, c jtms.Class, rows []relation.Row) {
	if p.noteRows(rel, rows); !rel.heeded {
		return
	}
	loading := len(rows) >= worthPlanning && len(rel.triggers) >= manyPlaces && (rel.WasEmpty() || p.restarted)
	p.fitting(rel, reading, rel, rows, func(t Trigger, fit Fit) bool {
		if !loading || !p.joinAfresh(t.Rule, c) {
			p.wake(t, c, fit.Rows)
		}
		return true
	})
}

// Watched reports whether any guard reads the relation.
func (rel *Relation) Watched() bool { return len(rel.watches) > 0 }

// Alert queues rows that have come or gone for the guards that may read them. A fresh rule is
// passed over: it has concluded nothing yet, and will read the outcome.
func (p *Program) Alert(rel *Relation, rows ...relation.Row) {
	if len(rel.watches) == 0 || rel.watches[0].Rule.fresh { // the oldest, so they all are
		return
	}
	p.fitting(rel, watching, rel, rows, func(t Trigger, fit Fit) bool {
		if r := t.Rule; !r.fresh {
			p.task(Reviewing, jtms.Default, r.Head, r).add(t.At, fit.Rows)
		}
		return true
	})
}

// joinAfresh queues a full join in place of the changes of class c or weaker, and reports whether it could.
//
// When a relation with many readers is loaded, handing each its rows costs rows times readers,
// where a full join would start from the rule's most selective literal. All its matches are new,
// so a few full joins cost no more than a few times what must be found anyway.
func (p *Program) joinAfresh(r *Rule, c jtms.Class) bool {
	const mostSweeps = 4
	strongerToCome := c < r.Strength && p.standing(r.Head.vertex).late
	if r.unrun || r.Literals() < 2 || r.crowdedPair() || c < r.Floor || r.sweeps == mostSweeps || strongerToCome {
		return false
	}
	if r.sweeps++; r.sweeps == 1 {
		p.swept = append(p.swept, r)
	}
	r.unrun = true
	p.task(Joining, min(c, r.Strength), r.Head, r)
	return true
}

// start ends a rule's wait for a full join: from now on, changes wake it.
func (r *Rule) start() {
	r.unrun = false
	for _, rel := range r.Reads {
		rel.heeded = true
	}
}

// StartIdleNogoods spares new nogoods a first join that would read one member's every
// row for each of its many partners. One that has no match yet can wait for changes.
func (p *Program) StartIdleNogoods() {
	for _, r := range p.fresh {
		if r.crowdedPair() && min(r.Reads[0].Census().Believed, r.Reads[1].Census().Believed) == 0 {
			r.start()
		}
	}
}

// crowdedPair reports whether r is a declared nogood of two relations that are each in many.
func (r *Rule) crowdedPair() bool {
	return r.Kind == Clash && r.Items == nil && len(r.Reads) == 2 && min(len(r.Reads[0].Clashes), len(r.Reads[1].Clashes)) >= manyPlaces
}
