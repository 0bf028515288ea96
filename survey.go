package tms

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/jtms"
)

// A Survey is a bounded look at every sentence that is believed or defeated.
type Survey struct {
	Counts map[Status]int

	// Sample is drawn from each status in turn, and within one from each relation in turn,
	// so that any first part of it shows the rare beside the common. Which sentences of a
	// relation it has may depend on the engine's history.
	Sample []Sentence
}

// Survey takes one pass over the sentences, and copies no more than most of them.
func (v View) Survey(ctx context.Context, most int) (Survey, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return Survey{}, err
	}
	defer r.release()
	var counts [Believed + 1]int
	var byStatus [Believed + 1][][]jtms.Node
	for _, rel := range r.sentenceRelations() {
		var found [Believed + 1][]jtms.Node
		for row := range rel.All() {
			if !r.runner.Spend(1) {
				return Survey{}, r.err()
			}
			status := r.status(rel.Node(row))
			if counts[status]++; len(found[status]) < most {
				found[status] = append(found[status], rel.Node(row))
			}
		}
		for status, nodes := range found {
			if len(nodes) > 0 {
				byStatus[status] = append(byStatus[status], nodes)
			}
		}
	}
	s := Survey{Counts: map[Status]int{}}
	var lists [][]jtms.Node
	for _, status := range []Status{Contested, Doubtful, Defeated, Believed} {
		s.Counts[status], lists = counts[status], append(lists, interleave(byStatus[status], most))
	}
	for _, n := range interleave(lists, most) {
		s.Sample = append(s.Sample, r.sentence(n))
	}
	return s, r.err()
}

// sentenceRelations returns the relations that are not hidden, by name, arity and sign.
func (k *base) sentenceRelations() []*chain.Relation {
	p := k.engine.Program
	all := slices.DeleteFunc(slices.Collect(p.Relations()), func(rel *chain.Relation) bool { return rel.Role != chain.Sentences })
	slices.SortFunc(all, func(a, b *chain.Relation) int {
		return cmp.Or(
			strings.Compare(p.Values.Value(a.Predicate.Name).Text, p.Values.Value(b.Predicate.Name).Text),
			cmp.Compare(a.Arity(), b.Arity()), cmp.Compare(Bool(a.Denied).word, Bool(b.Denied).word))
	})
	return all
}

// interleave takes an element from each list in turn, until it has most or there are no more.
func interleave[T any](lists [][]T, most int) (out []T) {
	for i := 0; len(lists) > 0; i++ {
		lists = slices.DeleteFunc(lists, func(list []T) bool { return i >= len(list) })
		for _, list := range lists {
			if len(out) >= most {
				return out
			}
			out = append(out, list[i])
		}
	}
	return out
}
