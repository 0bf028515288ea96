package lint

import (
	"fmt"
	"slices"

	"github.com/tms/tms/internal/lang/rule"
)

// idleRule is a rule with no match.
type idleRule struct {
	written
	starved   []*rule.Item // its literals that have no belief to match
	explained bool         // by a finding, its own or another's
}

// neverFires reports the rules with no match, but not those that only wait for what has
// been reported already: one misspelling makes one finding.
func (l *linter) neverFires() {
	var idle []*idleRule
	waiting, promised := map[signature][]*idleRule{}, map[signature]bool{}
	for _, w := range l.written {
		if w.IsNogood() || l.Fires(w.Premise) { // a failed match is reported as a failure
			continue
		}
		r := &idleRule{written: w, starved: l.starved(w)}
		idle = append(idle, r)
		for _, item := range r.starved {
			s := signatureOf(&item.Literal)
			waiting[s] = append(waiting[s], r)
		}
		for i := range w.Form.Heads {
			promised[signatureOf(&w.Form.Heads[i])] = true
		}
	}
	explain := func(r *idleRule) {
		for queue := []*idleRule{r}; len(queue) > 0; queue = queue[1:] {
			queue[0].explained = true
			for i := range queue[0].Form.Heads {
				s := signatureOf(&queue[0].Form.Heads[i])
				queue = append(queue, waiting[s]...)
				delete(waiting, s)
			}
		}
	}
	lacks := func(r *idleRule, is func(signature) bool) bool {
		return slices.ContainsFunc(r.starved, func(item *rule.Item) bool { return is(signatureOf(&item.Literal)) })
	}
	for _, r := range idle {
		if lacks(r, func(s signature) bool { return !l.hasSource(s) }) {
			explain(r)
		}
	}
	// Rules that wait for one another in a cycle are left for the second pass.
	for _, first := range []bool{true, false} {
		for _, r := range idle {
			if !r.explained && (!first || !lacks(r, func(s signature) bool { return promised[s] })) {
				l.reportIdle(r)
				explain(r)
			}
		}
	}
}

func (l *linter) starved(w written) (items []*rule.Item) {
	for _, branch := range w.Form.Branches {
		before := len(items)
		for i := range branch {
			if branch[i].Kind == rule.Match && l.believed(&branch[i].Literal) == 0 {
				items = append(items, &branch[i])
			}
		}
		if len(items) == before {
			return nil // this branch fails for some other reason
		}
	}
	return items
}

func (l *linter) reportIdle(r *idleRule) {
	cause := "nothing believed satisfies its whole body"
	if len(r.starved) > 0 {
		cause = "nothing believed matches " + r.starved[0].Source.Brief()
	}
	l.add(NeverFires, r.place, r.name, fmt.Sprintf("%s never fires: %s", r.title, cause),
		"tms explain on its conclusion shows the nearest miss; if it should never fire, write it as a nogood")
}
