package doubt

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A key of a predicate with best values is open if its value is not firm, or if a match that has failed, or that has
// a sentence which is not believed, makes it an offer. It is then possible with the failed value, and has no firm one.
// So a value that is in doubt keeps its own key open, and that threat may always be circular.

// openKey returns the sentence that stands for the key of some arguments being open.
func openKey(args []value.ID) []value.ID {
	return append(slices.Clip(args[:len(args)-1]), value.Failed)
}

// anyValue returns the pattern of the sentences that have the key of some arguments.
func anyValue(args []value.ID) []value.ID { return append(slices.Clip(args[:len(args)-1]), value.None) }

// openers yields the supposed sentences that leave the key of a belief open.
func (b *bounds) openers(rel *chain.Relation, row relation.Row) iter.Seq[join.Fact] {
	return func(yield func(join.Fact) bool) {
		if rows := b.supposed.table(rel); rows != nil && rel.HasBest() {
			for open := range rows.Fitting(openKey(rel.Args(row))) {
				if f := (join.Fact{Node: rows.Node(open), Supposed: true}); b.possibly(0, f) != jtms.Out && !yield(f) {
					return
				}
			}
		}
	}
}

// isOpen reports whether there is any.
func (b *bounds) isOpen(rel *chain.Relation, row relation.Row) bool {
	if rel.HasBest() {
		for range b.openers(rel, row) {
			return true
		}
	}
	return false
}

// doubtedValue returns the belief that has the key of some arguments, if that is not firm, or None.
func (b *bounds) doubtedValue(rel *chain.Relation, args []value.ID) jtms.Node {
	for row := range rel.Like(anyValue(args)) {
		if n := rel.Node(row); b.net.Class(n) != jtms.Out && b.marks.inDoubt(n) {
			return n
		}
	}
	return jtms.None
}

// conclusion appends what a possible match of a rule makes possible, and reports whether there is anything.
func conclusion(into []value.ID, r *chain.Rule, m *join.Supposition) ([]value.ID, bool) {
	if into = m.Head(into, &r.Query); !r.Head.HasBest() {
		return into, true
	}
	into[len(into)-1] = value.Failed
	return into, m.Failed() || !m.Believed()
}

// concluding narrows a search to the matches of a rule that could make a sentence possible.
func concluding(m *join.Supposition, r *chain.Rule, args []value.ID) *join.Supposition {
	if r.Head.HasBest() {
		args = anyValue(args)
	}
	return m.Concluding(&r.Query, args)
}

// guardOf returns the value of a guard in a possible match of a rule. An offer opens its key only by a
// failure, so for one, an unknown that holds is not as good as one that fails.
func (b *bounds) guardOf(r *chain.Rule) func(*join.Clause, []value.ID) value.ID {
	if !r.Head.HasBest() {
		return b.guard
	}
	return func(guard *join.Clause, inputs []value.ID) value.ID {
		v := b.guard(guard, inputs)
		switch {
		case v != value.Failed || guard.Aggregate() || b.unsure(guard, inputs):
		case guard.Guard == nil:
			v = b.runner.Values.Int(1)
		default:
			v, _ = guard.Guard.Value(b.runner, inputs)
		}
		return v
	}
}

// valueChanged follows a best value that has come or gone, or is more or less firm.
func (w *pass) valueChanged(v *shadow, row relation.Row) {
	if open := v.find(openKey(v.of.Args(row))); open != jtms.None {
		w.possible.suspects = append(w.possible.suspects, open)
	}
	w.possible.retries = append(w.possible.retries, v.of.Node(row))
}

// keyChanged suspects the best values of a key that has opened or closed.
func (w *pass) keyChanged(rel *chain.Relation, args []value.ID) {
	for row := range rel.Like(unknowns(slices.Clone(args))) {
		w.firm.suspect(rel.Node(row))
	}
}
