package chain

import (
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// What was never concluded has no record, so a reader that wants to know why runs
// parts of the rules again. Those go through the builder, planner and join that the
// whole rules do, and the writer's joins know nothing of them.

// NewProbe compiles some items of one branch of a written rule, or of a goal, for
// [Runner.Ask]. The variables that have a value in given are its parameters: ask it
// with any bindings of just those. They and the items must bind every input.
func (p *Program) NewProbe(items []rule.Item, given []value.ID) *Rule {
	b := p.newProbe(given)
	for i := range items {
		b.item(&items[i])
	}
	return b.finish(&Rule{Items: items})
}

func (p *Program) newProbe(given []value.ID) *builder {
	b := p.newBuilder(len(given), true)
	for i, v := range given {
		if v != value.None {
			b.params = append(b.params, reg(i))
		}
	}
	return b
}

// Like visits the rows of a relation, believed or not, that agree with a pattern in
// which value.None stands for any value.
func (r *Runner) Like(rel *Relation, pattern []value.ID, visit func(relation.Row) bool) bool {
	b := r.p.newProbe(pattern)
	b.literal(rel, nil, consecutive(0, len(pattern)))
	return r.Ask(b.finish(&Rule{}), pattern, Search{Admit: func(int, jtms.Node) bool { return true }, Visit: func(x *Match) bool {
		_, row := r.p.Store.Locate(x.nodes[0])
		return visit(row)
	}})
}

// Removed reports whether the transaction in progress has retracted the premise.
func (pr *Premise) Removed() bool { return pr.removed }

// Unblocked is [Runner.Concluding], as if every absence held.
func (r *Runner) Unblocked(rl *Rule, args []value.ID, s Search) bool {
	x := r.search(rl, s)
	defer r.close(x)
	x.blockers = 0
	return x.with(fromHead, args)
}

// Undercutter returns the denial that keeps a rule of default inheritance from taking
// a claim to the sentence args, or None.
func (p *Program) Undercutter(rl *Rule, claim jtms.Node, args []value.ID) jtms.Node {
	claims, row := p.Locate(claim)
	cuts := rl.Reads[rl.Literals()]
	cut, ok := cuts.Find(append(append([]value.ID(nil), claims.Args(row)...), args...))
	net := &p.Store.Net
	if !ok || net.Class(cuts.Node(cut)) == jtms.Out {
		return jtms.None
	}
	over := net.Support(cuts.Node(cut)).Antecedents[0]
	return net.Support(over).Antecedents[0]
}
