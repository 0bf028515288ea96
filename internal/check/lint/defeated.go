package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/jtms"
)

// defeatedConclusions reports the monotonic rules that conclude a defeated sentence. Such a rule
// has no exceptions, so one of its antecedents must be wrong, and yet they all stay believed.
// It runs the rules again, since which offer a defeated sentence has recorded depends on history.
func (l *linter) defeatedConclusions() {
	refuted := map[*belief.Premise]*least.List[jtms.Node]{}
	for n := range l.Defeated() {
		var by []*belief.Premise // so that the branches of an or count a sentence once
		for r := range l.RelationAt(n).ConcludersOf(l.Literal(n).Args) {
			if !isStrict(r) || slices.Contains(by, r.Premise) || !belief.Any(l.Derivations(r, l.Literal(n).Args)) {
				continue
			}
			if refuted[r.Premise] == nil {
				refuted[r.Premise] = least.New[jtms.Node](1)
			}
			by = append(by, r.Premise)
			refuted[r.Premise].Offer(l.Key(n), n)
		}
	}
	for _, w := range l.written {
		conclusions := refuted[w.Premise]
		if conclusions == nil {
			continue
		}
		first := conclusions.Sorted()[0]
		message := fmt.Sprintf("%s is :monotonic, but its conclusion %s is defeated, so %s must be wrong", w.title, l.Brief(first), l.suspects(w, first))
		if conclusions.Omitted() > 0 {
			message += "; likewise for " + prose.Count(conclusions.Omitted(), "more conclusion")
		}
		l.add(DefeatedConclusion, w.place, w.name, message,
			"tms explain on the conclusion names the assumptions behind it, and tms diagnose those to give up; retract one, or use set/default if the rule has exceptions")
	}
}

func isStrict(r *belief.Rule) bool { return belief.IsWritten(r) && r.Strength == jtms.Monotonic }

// suspects words the defeasible antecedents of a match that gives a defeated conclusion: the least, as printed.
func (l *linter) suspects(w written, conclusion jtms.Node) (first string) {
	for _, r := range w.Rules {
		if r.Head != l.RelationAt(conclusion) {
			continue
		}
		for nodes := range l.Derivations(r, l.Literal(conclusion).Args) {
			weak := slices.DeleteFunc(slices.Clone(nodes), func(n jtms.Node) bool { return l.Class(n) == jtms.Monotonic })
			if text := strings.Join(l.Briefs(slices.Compact(weak)), " or "); first == "" || text < first {
				first = text
			}
		}
	}
	return first
}
