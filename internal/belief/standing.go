package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

type (
	// Nogood is a set of beliefs that cannot all hold.
	Nogood = nogood.Nogood

	// Ties keeps the large ties that [View.NogoodsOf] has met, while the engine does not change. Its zero value works.
	Ties = nogood.Lookup
)

// Nogoods yields the nogoods that stand. A set of members comes once, however many rules match it.
func (v *View) Nogoods() iter.Seq[Nogood] {
	if v.counts.Nogoods == 0 {
		return func(func(Nogood) bool) {}
	}
	return nogood.Standing(v.program)
}

// NogoodsOf yields those that a belief is a member of.
func (v *View) NogoodsOf(n jtms.Node, ties *Ties) iter.Seq[Nogood] {
	return ties.Of(v.program, v.Runner, n)
}

// Constrained reports whether a written or declared nogood has a member in a relation.
func (v *View) Constrained(rel *Relation) bool {
	return slices.ContainsFunc(rel.Clashes, func(t chain.Trigger) bool { return t.Rule.Premise != v.program.Negation })
}

// OpposesInheritance reports whether a nogood is a denial and an atom that is believed only by inheritance.
func (v *View) OpposesInheritance(n Nogood) bool { return n.OpposesInheritance(v.program) }

// Losers yields the defeated sentences that have a belief among their winners.
func (v *View) Losers(winner jtms.Node) iter.Seq[jtms.Node] {
	return nogood.Losers(v.program, v.Runner, winner)
}

// Failures yields the failed matches that stand. The same sentences may come again, for another rule or branch.
func (v *View) Failures() iter.Seq[Justification] {
	return func(yield func(Justification) bool) {
		if v.counts.Failures == 0 {
			return
		}
		for _, t := range nogood.Tables(v.program, chain.Failures) {
			for _, row := range t.Beliefs() {
				if !yield(v.Stored(t.Node(row))) {
					return
				}
			}
		}
	}
}

// Members returns the antecedents, ascending and each once.
func (j Justification) Members() []jtms.Node {
	return slices.Compact(slices.Sorted(slices.Values(j.Antecedents)))
}

// Summary counts each kind of line that a dump would have.
type Summary struct{ Beliefs, Defeated, Dilemmas, Conflicts, Failures int }

// Summary counts most nogoods and failures without visiting them: see [nogood.Count].
func (v *View) Summary() Summary {
	s := Summary{Beliefs: v.counts.Beliefs, Defeated: v.counts.Defeated}
	if v.counts.Nogoods > 0 {
		s.Dilemmas, s.Conflicts = nogood.Count(v.program, v.Runner)
	}
	if v.counts.Failures > 0 {
		s.Failures = v.countFailures()
	}
	return s
}

// countFailures counts the sets of sentences that some rule has failed on.
func (v *View) countFailures() (count int) {
	failed := map[string]bool{}
	for _, t := range nogood.Tables(v.program, chain.Failures) {
		if t.Distinct {
			count += t.Census().Believed
			continue
		}
		for row := range t.All() {
			if n := t.Node(row); v.Believes(n) && v.Spend(32) {
				failed[relation.Key(v.Stored(n).Members())] = true
			}
		}
	}
	return count + len(failed)
}
