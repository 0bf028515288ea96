package chain

import "github.com/tms/tms/jtms"

// The best values of a predicate are worked out at one level, whatever their offers' classes, before anything
// else in their stratum reads them. Its rules read every belief, as a guard does, so they are compiled as defaults.

// SetBest gives a predicate the premise by which it has best values, or with nil takes that away.
// The rules that conclude it must be compiled again.
func (p *Program) SetBest(pred *Predicate, pr *Premise) {
	Assign(&p.Undo, &pred.Best, pr)
	p.Store.Net.Unordered = true
	for _, rel := range pred.Relations {
		Assign(&p.Undo, &rel.phase, pred.phase(rel.Denied))
	}
}

func (pred *Predicate) phase(denied bool) phase {
	if pred.Best != nil && !denied {
		return bestPhase
	}
	return mainPhase
}

// HasBest reports whether what is told or concluded of the relation is only offered, and the best of each key believed.
func (rel *Relation) HasBest() bool { return rel.phase == bestPhase && rel.Role == Sentences }

// Confers returns the class that the rule gives its conclusion, if the weakest belief of a match has class c.
func (r *Rule) Confers(c jtms.Class) jtms.Class {
	if c != jtms.Out && r.Head.HasBest() {
		return jtms.Monotonic
	}
	return min(c, r.Strength)
}

// Ranks reports whether the literal at a place must rank before the head of a rule for best values.
func (r *Rule) Ranks(at int) bool { return r.Head.RanksLike(r.Reads[at]) }

// Choose queues a turn for the offers to a relation. It comes after all other work at its level.
func (a *Agenda) Choose(rel *Relation) { a.task(Choosing, jtms.Monotonic, rel, nil, rel.vertex) }

// choosing reports whether the settle is at the level of a relation that serves best values, so that all its guards are decided.
func (a *Agenda) choosing(rel *Relation) bool {
	return rel.phase == bestPhase && a.level == rel.level(a.p.Strata.Of(rel.vertex), jtms.Default)
}

// RanksLike reports whether two relations both have least values, or both greatest.
func (rel *Relation) RanksLike(other *Relation) bool {
	return rel.HasBest() && other.HasBest() && rel.Predicate.Best.Form.Best.By == other.Predicate.Best.Form.Best.By
}
