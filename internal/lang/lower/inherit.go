package lower

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/value"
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
type move []*chain.Premise

// disinherit removes the inheritance rules of a predicate. They depend on all of its
// declarations together, so a change to any means [chain.Chainer.Unwire] and [compiler.inherit] afresh.
func (c *compiler) disinherit(pred *chain.Predicate) {
	for _, pr := range pred.Declarations {
		if pr.Inherits() {
			c.p.RemoveRules(pr)
		}
	}
	for _, rel := range pred.Relations {
		c.p.DropLinks(rel, chain.Inheritance)
	}
}

// inherit adds the inheritance rules of a relation, if it is declared to have any and lacks them.
func (c *compiler) inherit(rel *chain.Relation) {
	var marks []*chain.Premise
	for _, pr := range rel.Predicate.Declarations {
		if pr.Inherits() && pr.Argument < rel.Arity() {
			marks = append(marks, pr)
		}
	}
	if len(marks) == 0 || rel.Denied || rel.Claims() != nil {
		return
	}
	p, k, owner := c.p, rel.Arity(), marks[0]
	all, ok := moves(k, marks, p.Limits.Branches)
	if !ok {
		c.writer.Stop(&limit.Error{Kind: limit.Branches, Max: int64(p.Limits.Branches), Premise: uint32(marks[len(marks)-1].ID)})
		return
	}
	claims, denials := p.AddLinks(owner, rel, chain.Inheritance), p.Relation(rel.Predicate, k, true)
	scaffold := func() *chain.Relation { return p.NewRelation(chain.Undercuts, 2*k, rel) }
	over, under, cut := scaffold(), scaffold(), scaffold()
	undercut := func() *chain.Rule { return &chain.Rule{Kind: chain.Undercut, Premise: owner, Strength: jtms.Default} }

	d, s, t := join.Consecutive(0, k), join.Consecutive(k, k), join.Consecutive(2*k, k)
	b := c.builder(3 * k)
	b.Literal(over.Table, slices.Concat(d, s))
	b.Literal(under.Table, slices.Concat(d, t))
	c.conclude(undercut(), b, cut, slices.Concat(s, t))

	for _, m := range all {
		b, to := m.from(c, denials, true)
		c.conclude(undercut(), b, over, slices.Concat(d, to))
		b, to = m.from(c, denials, false)
		c.conclude(undercut(), b, under, slices.Concat(d, to))

		used := slices.Collect(m.marks())
		if len(used) == 0 {
			continue
		}
		b, to = m.from(c, claims, false)
		c.conclude(&chain.Rule{Kind: chain.Inheritance, Premise: used[0], Marks: used, Strength: jtms.Monotonic, Query: join.Query{Floor: jtms.Monotonic}}, b, rel, to)
		b, to = m.from(c, claims, false)
		b.Absence(cut.Table, slices.Concat(d, to))
		c.conclude(&chain.Rule{Kind: chain.Inheritance, Premise: used[0], Marks: used, Strength: jtms.Default}, b, rel, to)
	}
}

// moves returns every move, the one that moves nothing included, unless there are too many.
func moves(arity int, marks []*chain.Premise, most int) ([]move, bool) {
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

func (m move) marks() iter.Seq[*chain.Premise] {
	return func(yield func(*chain.Premise) bool) {
		for _, pr := range m {
			if pr != nil && !yield(pr) {
				return
			}
		}
	}
}

// from starts a rule that reads a row of rel into its first registers and makes the
// move, downwards or upwards. It returns the registers of the row that is reached.
func (m move) from(c *compiler, rel *chain.Relation, upwards bool) (*join.Builder, []join.Reg) {
	b, start := c.builder(len(m)), join.Consecutive(0, len(m))
	b.Literal(rel.Table, start)
	reached := slices.Clone(start)
	for pr := range m.marks() {
		here, there := start[pr.Argument], b.Temporary()
		reached[pr.Argument] = there
		args := []join.Reg{there, here}
		if upwards != pr.Declaration.Definition().Inverse {
			slices.Reverse(args)
		}
		b.Literal(c.p.Relation(pr.Object, 2, false).Table, args)
		b.Distinct(here, there)
	}
	return b, reached
}

// Undercutter returns the denial that keeps a rule of default inheritance from taking
// a claim to the sentence args, or None. Readers may call it.
func Undercutter(p *chain.Program, r *chain.Rule, claim jtms.Node, args []value.ID) jtms.Node {
	claims, row := p.Locate(claim)
	cuts, net := r.Reads[r.Literals()], &p.Store.Net
	cut, ok := cuts.Find(slices.Concat(claims.Args(row), args))
	if !ok || net.Class(cuts.Node(cut)) == jtms.Out {
		return jtms.None
	}
	over := net.Support(cuts.Node(cut)).Antecedents[0]
	return net.Support(over).Antecedents[0]
}
