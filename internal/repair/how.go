package repair

import (
	"cmp"
	"context"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A Wish is for a sentence to be believed, or not to be.
type Wish struct {
	Sentence Literal
	Not      bool
	Leave
}

// ways is the problem whose edits tell and retract facts of the base, and whose answers grant a wish.
type ways struct {
	goal
	found  func(explain.Way) error
	result explain.Ways
}

// How lists the ways to grant a wish, and passes each to found as it comes.
func How(ctx context.Context, sub Subject, wish Wish, b Bounds, found func(explain.Way) error) (explain.Ways, error) {
	s := sub.begin(ctx, b)
	w := &ways{goal: goal{search: s, lab: newLab(settle.SandboxOver(sub.Engine, true)), sentence: wish.Sentence, not: wish.Not}, found: found}
	s.problem, s.supply, w.matters, w.guesses = w, newLicence(s.space, wish), w.opens, tuning.MostCandidates
	if b.Limit >= 0 {
		w.guesses = min(w.guesses, 4*b.Limit+64)
	}
	err := w.lab.engine.TrackDoubt(ctx)
	if w.result.Answers = []explain.Way{}; err == nil {
		w.result.Coverage, err = s.run(ctx)
	}
	return w.result, err
}

func (w *ways) answer(edits []int) error {
	way := explain.Way{Tell: []string{}, Retract: []string{}, Edit: w.words.forms(edits), Also: w.effects(edits)}
	for _, i := range edits {
		if e := &w.edits[i]; e.tells {
			way.Tell = append(way.Tell, e.text)
		} else {
			way.Retract = append(way.Retract, e.text)
		}
	}
	slices.Sort(way.Tell)
	w.result.Answers = append(w.result.Answers, way)
	return w.found(way)
}

// effects returns what the last trial changes, but for its edits and the sentence that is wished for.
func (w *ways) effects(edits []int) []explain.Effect {
	const few = 3
	type sort struct {
		shift    explain.Shift
		relation *belief.Relation
	}
	v, sorts := w.lab.view, map[sort]*least.List[jtms.Node]{}
	meant := append(seq.Map(edits, func(i int) jtms.Node { return v.Find(w.edits[i].Form.Denied, w.edits[i].Form.Atom) }), v.Find(w.sentence.Denied, w.sentence.Atom))
	for c := range v.Changes() {
		if key := (sort{shift(c), c.Relation}); key.shift != "" && !slices.Contains(meant, c.Node) {
			if sorts[key] == nil {
				sorts[key] = least.New[jtms.Node](few)
			}
			sorts[key].Offer(v.Key(c.Node), c.Node)
		}
	}
	effects := []explain.Effect{}
	for key, first := range sorts {
		e := explain.Effect{Change: key.shift, Predicate: v.Name(key.relation.Predicate), List: explain.List[string]{Count: first.Seen, Items: v.Briefs(first.Sorted())}}
		if key.relation.Denied {
			e.Predicate = "(not " + e.Predicate + ")"
		}
		effects = append(effects, e)
	}
	shifts := []explain.Shift{explain.Gains, explain.Loses, explain.Doubts}
	slices.SortFunc(effects, func(a, b explain.Effect) int {
		return cmp.Or(cmp.Compare(slices.Index(shifts, a.Change), slices.Index(shifts, b.Change)), cmp.Compare(a.Items[0], b.Items[0]))
	})
	return effects
}

// shift returns nothing for a change that leaves the answer to a question as it was.
func shift(c belief.Change) explain.Shift {
	switch {
	case c.Was == c.Is, c.Was < belief.Contested && c.Is < belief.Contested:
		return ""
	case c.Is == belief.Firm:
		return explain.Gains
	case c.Is < belief.Contested:
		return explain.Loses
	case c.Was == belief.Firm || c.Was < belief.Contested:
		return explain.Doubts
	}
	return ""
}
