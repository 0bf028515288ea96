package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// refutation is the defeated conclusions of one rule, and the first of them as printed.
type refutation struct {
	count int
	last  jtms.Node // so that the branches of an or count a sentence once
	first string
	rel   *chain.Relation
	row   relation.Row
}

// defeatedConclusions reports the monotonic rules that conclude a defeated sentence. Such a rule
// has no exceptions, so one of its antecedents must be wrong, and yet they all stay believed.
// It runs the rules again, since which offer a defeated sentence has recorded depends on history.
func (l *linter) defeatedConclusions() {
	if l.e.Counts().Defeated == 0 {
		return
	}
	refuted := map[*chain.Premise]*refutation{}
	for rel := range l.p.Relations() {
		if rel.Role == chain.Sentences && slices.ContainsFunc(rel.Concluders, isStrict) {
			l.refute(rel, refuted)
		}
	}
	for _, w := range l.written {
		f := refuted[w.Premise]
		if f == nil {
			continue
		}
		message := fmt.Sprintf("%s is :monotonic, but its conclusion %s is defeated, so %s must be wrong", w.title, f.first, l.suspects(w, f))
		if f.count > 1 {
			message += "; likewise for " + prose.Count(f.count-1, "more conclusion")
		}
		l.add(DefeatedConclusion, w.place, w.name, message,
			"tms explain on the conclusion names the assumptions behind it; retract one, or use set/default if the rule has exceptions")
	}
}

func isStrict(r *chain.Rule) bool {
	return r.Kind == chain.Written && r.Twin == nil && r.Strength == jtms.Monotonic
}

func (l *linter) refute(rel *chain.Relation, refuted map[*chain.Premise]*refutation) {
	first := join.Search{Visit: func(*join.Match) bool { return false }}
	for row := range rel.All() {
		n := rel.Node(row)
		if !l.r.Spend(1) {
			return
		}
		if l.p.Store.Net.Barred(n) == jtms.Out {
			continue
		}
		for r := range rel.ConcludersOf(rel.Args(row)) {
			f := refuted[r.Premise]
			if !isStrict(r) || f != nil && f.last == n || r.Concluding(l.r, rel.Args(row), first) {
				continue
			}
			if f == nil {
				f = new(refutation)
				refuted[r.Premise] = f
			}
			if text := l.e.Text(n); f.count == 0 || text < f.first {
				f.first, f.rel, f.row = text, rel, row
			}
			f.count, f.last = f.count+1, n
		}
	}
}

// suspects words the defeasible antecedents of a match that gives the first defeated conclusion: the least, as printed.
func (l *linter) suspects(w written, f *refutation) (least string) {
	for _, r := range w.Rules {
		if !isStrict(r) || r.Head != f.rel {
			continue
		}
		r.Concluding(l.r, f.rel.Args(f.row), join.Search{Visit: func(m *join.Match) bool {
			var weak []string
			for _, n := range m.Nodes() {
				if rel, _ := l.p.Locate(n); rel.Role == chain.Sentences && l.p.Store.Net.Class(n) < jtms.Monotonic {
					weak = append(weak, l.e.Text(n))
				}
			}
			if text := strings.Join(slices.Compact(weak), " or "); least == "" || text < least {
				least = text
			}
			return true
		}})
	}
	return least
}
