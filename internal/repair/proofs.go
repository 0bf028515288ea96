package repair

// Cuts are a poor guide to sufficient facts where a rule recurses: a graph has exponentially many between two places. But the
// facts at the ends of a proof suffice, and the base without a fact of each set so far has a proof that gives a new one. That is
// Reiter's tree of hitting sets (A Theory of Diagnosis from First Principles, 1987). Its sets are minimal, and in no order.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tms/tms/internal/repair/cut"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/tuning"
)

// A branch is some facts to do without, and a set that has none of them.
type branch struct{ without, set []int }

// fromProofs accepts the sets that the proofs of a layer over the base give, until none has come for long.
func (p *sufficiency) fromProofs(ctx context.Context, base *lab) error {
	var queue []branch
	seen, fruitless := map[string]bool{}, 0
	grow := func(without []int) (err error) {
		slices.Sort(without)
		if key := fmt.Sprint(without); seen[key] {
			return nil
		} else if seen[key] = true; ctx.Err() != nil {
			return context.Cause(ctx)
		}
		b := branch{without: without}
		if i := slices.IndexFunc(p.sets, func(set []int) bool { return !slices.ContainsFunc(set, among(without)) }); i >= 0 {
			b.set = p.sets[i]
		} else if b.set, err = p.fromProof(ctx, base, without); b.set != nil {
			fruitless, err = 0, p.accept(b.set)
		}
		queue, fruitless = append(queue, b), fruitless+1
		return err
	}
	err := grow(nil)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, fact := range queue[0].set {
			if err != nil || p.answers == p.Limit || fruitless > tuning.Patience {
				return err
			}
			err = grow(append(slices.Clone(queue[0].without), fact))
		}
	}
	return err
}

// fromProof returns a set that lacks some facts, or nil if the proof without them gives none.
func (p *sufficiency) fromProof(ctx context.Context, base *lab, without []int) ([]int, error) {
	retractions := seq.Map(without, func(i int) edit { return edit{Told: p.edits[i].Told} })
	if _, err := base.try(ctx, retractions, seq.Times(len(without), func(i int) int { return i }), none); err != nil {
		if isEndless(err) && ctx.Err() == nil {
			return nil, nil
		}
		return nil, err
	}
	n := base.view.Find(p.sentence.Denied, p.sentence.Atom)
	if !base.view.Believes(n) {
		return nil, base.view.Err()
	}
	r := p.read(base.view, nil)
	ends := r.lesson(cut.Cut{Tell: r.Ending(nil, n).Retract}).With
	return p.shrunk(ctx, slices.DeleteFunc(slices.Clone(ends), among(without)))
}

// shrunk returns a part of some facts that suffices, and that is known to have no part that does; or else nil.
func (p *sufficiency) shrunk(ctx context.Context, facts []int) ([]int, error) {
	if lessons, err := p.search.try(ctx, facts); lessons != nil || err != nil {
		return nil, err
	}
	p.lab.keep()
	for i := len(facts) - 1; i >= 0; i-- {
		rest := slices.Concat(facts[:i], facts[i+1:])
		switch lessons, err := p.search.try(ctx, rest); {
		case err != nil:
			return nil, err
		case lessons == nil:
			p.lab.keep()
			facts = rest
		case lessons[0].Without != nil: // still fewer might do
			return nil, nil
		}
	}
	slices.SortFunc(facts, func(a, b int) int { return cmp.Compare(p.edits[a].key, p.edits[b].key) })
	return facts, nil
}

// among returns the test of whether an edit is one of some ascending ones.
func among(edits []int) func(int) bool {
	return func(i int) bool {
		_, in := slices.BinarySearch(edits, i)
		return in
	}
}
