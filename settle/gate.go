package settle

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// gate is the engine as the chainer sees it.
type gate Engine

func (g *gate) Offer(b *chain.Batch) {
	e, rel, width := (*Engine)(g), b.Rule.Head, b.Rule.Literals()
	doubted := e.doubts.Among(rel)
	known := rel.AllAtLeast(b.Class) && !doubted // so a row that is there already needs no look
	rows, wanted := e.addAll(rel, b.Args, b.Len)
	antecedents := b.Antecedents
	if e.nodes = e.nodes[:0]; !known {
		e.nodes = slices.Grow(e.nodes, len(rows))[:len(rows)]
		rel.Nodes(e.nodes, 1, rows)
		e.net.Touch(e.nodes)
	}
	for i, n := range e.nodes {
		if !wanted[i] {
			if wanted[i] = e.net.Offered(n) < b.Class; !wanted[i] && doubted {
				e.doubts.Reconsider(n)
			}
		}
	}
	e.chosen = rel.MarkOthers(rows, wanted, b.Pruned, e.chosen)
	kept := len(e.chosen)
	for to := 0; kept < len(rows) && to < kept; to++ {
		from := int(e.chosen[to])
		rows[to] = rows[from]
		for j := range width {
			antecedents[to*width+j] = antecedents[from*width+j]
		}
	}
	fresh := e.admit(candidates{rel, b.Class, rows[:kept], jtms.Support{Informant: b.Rule.ID, Antecedents: antecedents[:kept*width]}})
	if rel.Role == chain.Sentences || rel.Role == chain.Nogoods {
		b.Rule.Premise.New += int64(fresh)
	}
}

func (g *gate) Settled(rel *chain.Relation, c jtms.Class) bool {
	return rel.AllAtLeast(c) && !g.doubts.Among(rel) && (c == jtms.Monotonic || len(rel.Clashes)+len(rel.Supers) == 0)
}

func (g *gate) Postpone(rel *chain.Relation, args []value.ID, c jtms.Class) {
	row, added := rel.Add(args)
	n := rel.Node(row)
	if rel.MarkRivalled(row); added {
		g.Program.MayFree(n)
	}
	if g.net.Offered(n) < c {
		g.Program.Reconsider(rel, c, row)
	} else {
		g.doubts.Reconsider(n)
	}
}

func (g *gate) Question(n jtms.Node, r *chain.Rule) bool {
	g.question(n, r)
	return (*Engine)(g).questioned()
}

func (g *gate) question(n jtms.Node, r *chain.Rule) {
	switch {
	case g.net.Informant(n) != r.ID:
	case r.Removed() && g.net.Class(n) != jtms.Out && (*Engine)(g).sole(n):
		if g.net.Doom(n); r.Head.Watched() {
			g.spent += reviewCost // so that a restart comes before the lists of dependents are built
		}
	default:
		g.net.Undermine(n)
	}
	g.doubts.Question(n, r.ID)
}

func (g *gate) Audit(n jtms.Node) bool {
	for _, by := range [...]jtms.Informant{g.net.Informant(n), g.doubts.Informant(n)} {
		if by > chain.Told && g.Program.Rule(by).Removed() {
			g.question(n, g.Program.Rule(by))
		}
	}
	return (*Engine)(g).questioned()
}

// supporter is the engine as the network sees it.
type supporter Engine

func (e *Engine) sole(n jtms.Node) bool {
	rel, row := e.Program.Locate(n)
	var sole [1]bool
	rel.Unrivalled([]relation.Row{row}, sole[:])
	return sole[0]
}

func (s *supporter) Sole(nodes []jtms.Node, sole []bool) {
	for rel, rows := range s.Program.Runs(nodes, &s.located) {
		rel.Unrivalled(rows, sole)
		sole = sole[len(rows):]
	}
}

func (s *supporter) Expect(nodes []jtms.Node) {
	for rel, rows := range s.Program.Runs(nodes, &s.located) {
		s.writer.Expect(rel, rows)
	}
}

func (s *supporter) Alternative(n jtms.Node, limit jtms.Rank) (jtms.Support, bool) {
	rel, row := s.Program.Locate(n)
	support, hopeful := s.writer.Alternative(rel, row, limit)
	if !hopeful {
		s.hopeless = n
	}
	return support, support.Informant != jtms.Unsupported
}

func (s *supporter) Withdrawn(n jtms.Node, c jtms.Class, believed bool) bool {
	e, p := (*Engine)(s), s.Program
	rel, row := p.Locate(n)
	if believed {
		e.lose(rel, row)
	} else {
		e.counts.Defeated--
	}
	if p.MayFree(n); n != e.hopeless {
		rel.MarkRivalled(row) // the support that it had may still hold
		p.Reconsider(rel, c, row)
	}
	e.hopeless = jtms.None
	e.spent += searchCost
	return e.writer.Spend(16) && !e.overwhelmed()
}

func (s *supporter) Fallen(nodes []jtms.Node) bool {
	e := (*Engine)(s)
	for rel, rows := range e.Program.Runs(nodes, &e.located) {
		e.lose(rel, rows...)
	}
	e.Program.MayFree(nodes...)
	e.spent += len(nodes)
	return e.writer.Spend(16*len(nodes)) && !e.overwhelmed()
}

func (e *Engine) lose(rel *chain.Relation, rows ...relation.Row) {
	if rel.Lose(len(rows)); rel.Watched() {
		e.spent += reviewCost * len(rows)
	}
	e.counts.add(rel.Role, -len(rows))
	e.Program.Alert(rel, rows...)
}

func (c *Counts) add(role chain.Role, n int) {
	switch role {
	case chain.Sentences:
		c.Beliefs += n
	case chain.Nogoods:
		c.Nogoods += n
	case chain.Failures:
		c.Failures += n
	}
}
