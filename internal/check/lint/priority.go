package lint

import (
	"fmt"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

func isPriority(c jtms.Class) bool { return jtms.Default < c && c < jtms.Monotonic }

// unusedPriorities reports a priority on what can never meet a rival. That is a matter of
// the rules, and not of whether some sentence has a rival just now.
func (l *linter) unusedPriorities() {
	const (
		cause  = "decides nothing: no denial, nogood or declaration opposes %s, or what follows from it"
		advice = "declare what it competes with, as by functional or a nogood, or use set/default"
	)
	contestable := l.contestable()
	for _, w := range l.written {
		if isPriority(w.Strength) && !slices.ContainsFunc(w.Form.Heads, func(head rule.Literal) bool { return contestable[l.RelationOf(&head)] }) {
			l.add(UnusedPriority, w.place, w.name, fmt.Sprintf("the priority of %s "+cause, w.title, w.Form.Heads[0].Pred), advice)
		}
	}
	for rel := range l.Relations() {
		if contestable[rel] {
			continue
		}
		if s := l.signature(rel); l.uses[s] != nil && l.uses[s].ranked.count > 0 {
			l.add(UnusedPriority, l.uses[s].ranked.place, s.name, fmt.Sprintf("the priority of this fact "+cause, s.name), advice)
		}
	}
}

// contestable returns the relations in some nogood, and those whose classes pass on to one.
func (l *linter) contestable() map[*belief.Relation]bool {
	reached := map[*belief.Relation]bool{}
	var queue []*belief.Relation
	reach := func(rel *belief.Relation) {
		if !reached[rel] {
			reached[rel], queue = true, append(queue, rel)
		}
	}
	for rel := range l.Relations() {
		opposite := l.signature(rel)
		opposite.denied = !opposite.denied
		if l.hasSource(opposite) || l.Constrained(rel) {
			reach(rel)
		}
	}
	for ; len(queue) > 0 && l.Spend(16); queue = queue[1:] {
		for _, r := range queue[0].Concluders {
			for read := range r.Readings() {
				rel, guarded := read.Relation, read.Guarded
				if !guarded {
					reach(rel)
				}
			}
		}
	}
	return reached
}
