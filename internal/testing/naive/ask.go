package naive

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Verdict is the word that `tms ask` prints.
type Verdict string

// The verdicts, in the order that they are tried.
const (
	Contested   Verdict = "contested"
	Doubtful    Verdict = "doubtful"
	Believed    Verdict = "believed"
	Defeated    Verdict = "defeated"
	Failed      Verdict = "failed"  // a failed match of a rule might have concluded it
	Blocked     Verdict = "blocked" // only an `unknown`, an exception or a nearer denial keeps it out
	Unsupported Verdict = "unsupported"
)

// Verdict returns the verdict on a sentence.
func (kb *KB) Verdict(sentence string) (_ Verdict, err error) {
	defer catch(&err)
	s := parseSentence(readOne(sentence))
	switch w := kb.current(); {
	case w.believed.all().has(s):
		return w.standing(s), nil
	case w.offered[s.String()]:
		return Defeated, nil
	case slices.ContainsFunc(w.rules, func(r rule) bool { return w.reaches(r.body, r.head, s, isFailed) }):
		return Failed, nil
	case w.isBlocked(s):
		return Blocked, nil
	}
	return Unsupported, nil
}

// standing returns the verdict on the conjunction of some beliefs.
func (w *world) standing(sentences ...literal) Verdict {
	switch {
	case slices.ContainsFunc(sentences, func(s literal) bool { return w.contested[s.String()] }):
		return Contested
	case !w.doubt().firm.hasAll(sentences):
		return Doubtful
	}
	return Believed
}

// reaches reports whether a wanted match of body can make head the sentence s.
func (w *world) reaches(body *conjunction, head, s literal, wanted func(match) bool) bool {
	final := w.believed.all()
	return head.node == s.node && slices.ContainsFunc(body.matches(nil, final, agreed(final)), func(m match) bool {
		_, ok := m.unifyLiteral(head, s)
		return ok && wanted(m)
	})
}

// isBlocked reports whether s, which nothing concludes, would be concluded if no
// `unknown` could be false and no inheritance undercut.
func (w *world) isBlocked(s literal) bool {
	if w.isBettered(s) {
		return false
	}
	for _, r := range w.rules {
		open := *r.body
		open.steps = filtered(open.steps, func(s *step) bool { return s.op != "unknown" })
		if w.reaches(&open, r.head, s, isTrue) {
			return true
		}
	}
	final := w.believed.all()
	return slices.ContainsFunc(w.claims(final), func(claim *belief) bool {
		return claim.relation() == s.relation() && w.isAtOrBelow(s, claim.literal, final)
	})
}

// isBettered reports whether s has best values, and the one believed for its key is better.
func (w *world) isBettered(s literal) bool {
	return w.hasBest(s) && slices.ContainsFunc(w.believed.all().of(s.relation()), func(b *belief) bool {
		return b.withLast(failed).String() == s.withLast(failed).String() && extreme(string(w.best[s.node]), b.lastArg(), s.lastArg()) == b.lastArg()
	})
}

// An Answer is one binding of the named variables of a query.
type Answer struct {
	Bindings map[string]string // from "?x" to a printed value; without _ and what is local to a guard
	Verdict  Verdict           // Believed, Doubtful or Contested: the best of the matches that give it
}

// Query returns the distinct answers of a rule body, sorted by their printed
// values in the order of the variables' names. A failed match is no answer.
func (kb *KB) Query(body string) (_ []Answer, err error) {
	defer catch(&err)
	w := kb.current()
	final := w.believed.all()
	worstFirst := []Verdict{Contested, Doubtful, Believed}
	distinct := map[string]Answer{}
	for _, c := range parseBody(withBlanksNamed(readOne(body))) {
		for _, m := range slices.DeleteFunc(c.matches(nil, final, agreed(final)), isFailed) {
			a := w.answer(c, m)
			key := fmt.Sprint(a.Bindings) // fmt sorts a map by key
			if slices.Index(worstFirst, a.Verdict) > slices.Index(worstFirst, distinct[key].Verdict) {
				distinct[key] = a
			}
		}
	}
	return mapped(slices.Sorted(maps.Keys(distinct)), func(key string) Answer { return distinct[key] }), nil
}

func (w *world) answer(c *conjunction, m match) Answer {
	a := Answer{map[string]string{}, w.standing(m.members...)}
	if a.Verdict == Believed && !w.hasSureGuards(c, m) {
		a.Verdict = Doubtful
	}
	for b := m.bindings; b != nil; b = b.rest {
		if !strings.HasPrefix(b.name, blankPrefix) {
			a.Bindings[b.name] = b.value.text
		}
	}
	return a
}
