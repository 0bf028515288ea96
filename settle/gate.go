package settle

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// gate admits what the premises and the rules offer: it believes each conclusion, or bars it if it is defeated.
type gate struct {
	*core
	withdrawer *withdrawer

	// Scratch.
	adding                      adder
	supported                   []relation.Row
	chosen                      []int32
	nodes, antecedents, reasons []jtms.Node
	defeats                     []nogood.Defeat
}

func (g *gate) Offer(r *chain.Rule, b *join.Batch) {
	rel, width := r.Head, r.Literals()
	if rel.HasBest() {
		g.chooser.Offer(r, b)
		return
	}
	doubted := g.doubts.Among(rel)
	known := rel.AllAtLeast(b.Class) && !doubted // so a row that is there already needs no look
	rows, wanted := g.adding.addAll(rel, b.Args, b.Len)
	antecedents := b.Antecedents
	if g.nodes = g.nodes[:0]; !known {
		g.nodes = slices.Grow(g.nodes, len(rows))[:len(rows)]
		rel.Nodes(g.nodes, 1, rows)
		g.net.Touch(g.nodes)
	}
	for i, n := range g.nodes {
		if !wanted[i] {
			if wanted[i] = g.net.Offered(n) < b.Class; !wanted[i] && doubted {
				g.doubts.Reconsider(n)
			}
		}
	}
	g.chosen = rel.Alternatives.MarkOthers(rows, wanted, b.Pruned, g.chosen)
	kept := len(g.chosen)
	for to := 0; kept < len(rows) && to < kept; to++ {
		from := int(g.chosen[to])
		rows[to] = rows[from]
		for j := range width {
			antecedents[to*width+j] = antecedents[from*width+j]
		}
	}
	fresh := g.admit(candidates{rel, b.Class, rows[:kept], jtms.Support{Informant: r.ID, Antecedents: antecedents[:kept*width]}})
	if rel.Role == chain.Sentences || rel.Role == chain.Nogoods {
		r.Premise.New += int64(fresh)
	}
}

func (g *gate) Settled(rel *chain.Relation, c jtms.Class) bool {
	return rel.AllAtLeast(c) && !rel.HasBest() && !g.doubts.Among(rel) && (c == jtms.Monotonic || len(rel.Clashes)+len(rel.Supers) == 0)
}

func (g *gate) Postpone(rel *chain.Relation, args []value.ID, c jtms.Class) {
	row, added := rel.Add(args)
	n := rel.Node(row)
	rel.Alternatives.Mark(row)
	if added {
		g.Program.Garbage.MayFree(n)
	}
	if g.net.Offered(n) < c {
		g.chainer.Agenda.Reconsider(rel, c, row)
	} else {
		g.doubts.Reconsider(n)
	}
}

func (g *gate) Question(n jtms.Node, r *chain.Rule) bool {
	g.withdrawer.question(n, r)
	return g.withdrawer.questioned()
}

func (g *gate) Audit(n jtms.Node) bool {
	for _, by := range [...]jtms.Informant{g.net.Informant(n), g.doubts.Informant(n)} {
		if by > chain.Told && g.Program.Rule(by).Removed() {
			g.withdrawer.question(n, g.Program.Rule(by))
		}
	}
	return g.withdrawer.questioned()
}
