package chain

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// Inheritance moves any of a relation's declared arguments at once. Each choice of
// a declaration, or none, for each argument is a move, and has its own rules. With
// t ≤ s for "t is s after the move":
//
//	t             ← claim(s), t ≤ s, all of them monotonic
//	t             ← claim(s), t ≤ s, no cut(s, t)            by default
//	cut(s, t)     ← over(d, s), under(d, t)
//	over(d, s)    ← not d, d ≤ s
//	under(d, t)   ← not d, t ≤ d

// move has, for each column, the declaration that moves it, or nil.
type move []*Premise

// Disinherit removes the inheritance rules of a predicate. They depend on all of its
// declarations together, so a change to any means [Runner.Unwire] and [Program.Inherit] afresh.
func (p *Program) Disinherit(pred *Predicate) {
	for _, pr := range pred.Declarations {
		if pr.Inherits() {
			p.removeRules(pr)
		}
	}
	for _, rel := range pred.Relations {
		p.dropFooting(rel, Inheritance)
	}
}

// Inherit adds the inheritance rules of a relation of atoms, if it is declared to
// have any and lacks them.
func (p *Program) Inherit(rel *Relation) error {
	var marks []*Premise
	for _, pr := range rel.Predicate.Declarations {
		if pr.Inherits() && pr.Argument < rel.Arity() {
			marks = append(marks, pr)
		}
	}
	if len(marks) == 0 || rel.Claims() != nil {
		return nil
	}
	k, owner := rel.Arity(), marks[0]
	all, ok := moves(k, marks, p.limits.Branches)
	if !ok {
		return &LimitError{Limit: Branches, Max: int64(p.limits.Branches), Premise: marks[len(marks)-1]}
	}
	claims, denials := p.addFooting(owner, rel, Inheritance), p.Relation(rel.Predicate, k, true)
	scaffold := func() *Relation { return p.newRelation(Undercuts, 2*k, rel.vertex, earlyPhase) }
	over, under, cut := scaffold(), scaffold(), scaffold()
	undercut := func() *Rule { return &Rule{Kind: Undercut, Premise: owner, Strength: jtms.Default} }

	d, s, t := consecutive(0, k), consecutive(k, k), consecutive(2*k, k)
	b := p.newBuilder(3*k, false)
	b.literal(over, nil, slices.Concat(d, s))
	b.literal(under, nil, slices.Concat(d, t))
	b.conclude(undercut(), cut, slices.Concat(s, t))

	guarded := []Vertex{denials.vertex}
	for _, pr := range marks {
		guarded = append(guarded, pr.Object.Vertex(false))
	}
	for _, m := range all {
		b, to := m.from(p, denials, true)
		b.conclude(undercut(), over, slices.Concat(d, to))
		b, to = m.from(p, denials, false)
		b.conclude(undercut(), under, slices.Concat(d, to))

		used := slices.Collect(m.marks())
		if len(used) == 0 {
			continue
		}
		b, to = m.from(p, claims, false)
		b.conclude(&Rule{Kind: Inheritance, Premise: used[0], Marks: used, Strength: jtms.Monotonic, Floor: jtms.Monotonic}, rel, to)
		b, to = m.from(p, claims, false)
		b.absence(cut, nil, slices.Concat(d, to))
		b.conclude(&Rule{Kind: Inheritance, Premise: used[0], Marks: used, Strength: jtms.Default, Guarded: guarded}, rel, to)
	}
	return nil
}

// moves returns every move, the one that moves nothing included, unless there are too many.
func moves(arity int, marks []*Premise, most int) ([]move, bool) {
	all := []move{make(move, arity)}
	for _, pr := range marks {
		for _, m := range all {
			if m[pr.Argument] == nil {
				moved := slices.Clone(m)
				moved[pr.Argument] = pr
				all = append(all, moved)
			}
		}
		if len(all) > most {
			return nil, false
		}
	}
	return all, true
}

func (m move) marks() iter.Seq[*Premise] {
	return func(yield func(*Premise) bool) {
		for _, pr := range m {
			if pr != nil && !yield(pr) {
				return
			}
		}
	}
}

// from starts a rule that reads a row of rel into its first registers and makes the
// move, downwards or upwards. It returns the registers of the row that is reached.
func (m move) from(p *Program, rel *Relation, upwards bool) (*builder, []reg) {
	b, start := p.newBuilder(len(m), false), consecutive(0, len(m))
	b.literal(rel, nil, start)
	reached := slices.Clone(start)
	for pr := range m.marks() {
		here, there := start[pr.Argument], b.temporary()
		reached[pr.Argument] = there
		args := []reg{there, here}
		if upwards != (pr.Declaration == rule.TransitiveInArgInverse) {
			slices.Reverse(args)
		}
		b.literal(p.Relation(pr.Object, 2, false), nil, args)
		b.distinct(here, there)
	}
	return b, reached
}
