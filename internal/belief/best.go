package belief

import (
	"iter"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Of the offers for one key of a predicate with best values, only the best is believed. One that is told
// has a row all the same. The others have none, and are found by [Prober.Search].

// Best returns the premise by which the relation of a pattern has best values, or nil.
func (b *Base) Best(p Pattern) *Premise {
	if rel := b.Relation(p); rel != nil && rel.HasBest() && len(p.Args) > 0 {
		return rel.Predicate.Best
	}
	return nil
}

// Rivals yields the rows, whatever their labels, that have the key of a pattern with best values.
func (b *Base) Rivals(p Pattern) iter.Seq[jtms.Node] {
	key := p.Open(len(p.Args))
	copy(key.Args, p.Args[:len(p.Args)-1])
	return b.like(key)
}

// Holder returns the belief that has the key of a sentence with best values, or None.
func (b *Base) Holder(p Pattern) jtms.Node {
	for n := range seq.Filter(b.Rivals(p), b.Believes) {
		return n
	}
	return jtms.None
}

// Better returns the belief that has a better value for the key of a sentence, or None.
func (v *View) Better(p Pattern) jtms.Node {
	best, last := v.Best(p), len(p.Args)-1
	if best == nil || !v.Values.IsNumber(p.Args[last]) {
		return jtms.None
	}
	n := v.Holder(p)
	if n == jtms.None {
		return n
	}
	if held := v.Literal(n).Args[last]; held == p.Args[last] || !v.Values.Prefers(best.Form.Best.By, held, p.Args[last]) {
		return jtms.None
	}
	return n
}

// IsLeast reports whether a premise of best values chooses the least.
func IsLeast(best *Premise) bool { return best.Form.Best.By == value.Min }

// ToldLike yields the told sentences that fit a pattern, whether or not they are believed.
func (b *Base) ToldLike(p Pattern) iter.Seq[jtms.Node] {
	return seq.Filter(b.like(p), b.Premises.IsTold)
}

// Strength returns the strength that a rule was told at, or for inheritance, that it works at.
func Strength(r *Rule) jtms.Class {
	if IsWritten(r) {
		return r.Premise.Strength
	}
	return r.Strength
}
