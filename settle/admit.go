package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/profile"
)

// candidates are rows that one informant supports at the level's class. Every belief
// and every defeat is made from them, by [gate.admit].
type candidates struct {
	rel      *chain.Relation
	class    jtms.Class
	rows     []relation.Row
	supports jtms.Support // the antecedents of each row, end to end
}

// support returns the supports of the rows from start up to end.
func (c *candidates) support(start, end, width int) jtms.Support {
	return jtms.Support{Informant: c.supports.Informant, Antecedents: c.supports.Antecedents[start*width : end*width]}
}

// adder adds rows in batches. Its results are good until the next.
type adder struct {
	rows  []relation.Row
	added []bool
}

func (a *adder) addAll(rel *chain.Relation, args []value.ID, count int) (rows []relation.Row, added []bool) {
	rel.AddAll(args, slab.Sized(&a.rows, count), slab.Sized(&a.added, count))
	return a.rows, a.added
}

// support admits those of some rows that the premises and beliefs support at class c,
// and queues each of the others at the class of the best support that it has.
func (g *gate) support(rel *chain.Relation, c jtms.Class, rows []relation.Row) {
	if rel.HasBest() {
		g.chooser.Told(rel, rows)
		return
	}
	batch := candidates{rel, c, g.supported[:0], jtms.Support{Antecedents: g.antecedents[:0]}}
	for _, row := range rows {
		n := rel.Node(row)
		if g.net.Offered(n) >= c {
			g.confirm(rel, row, n)
			continue
		}
		s, found := jtms.Support{Informant: chain.Told}, c
		if rel.Told(row).Strength() < c {
			s, found = g.chainer.Strongest(rel, row, c)
		}
		if found < c {
			if found > g.net.Offered(n) {
				g.chainer.Agenda.Reconsider(rel, found, row)
			}
			continue
		}
		if s.Informant != batch.supports.Informant || len(batch.rows) == together {
			g.admit(batch)
			if !g.writer.Spend(len(batch.rows)) {
				return
			}
			batch.rows, batch.supports = batch.rows[:0], jtms.Support{Informant: s.Informant, Antecedents: batch.supports.Antecedents[:0]}
		}
		batch.rows, batch.supports.Antecedents = append(batch.rows, row), append(batch.supports.Antecedents, s.Antecedents...)
	}
	g.admit(batch)
	g.supported, g.antecedents = batch.rows, batch.supports.Antecedents
}

// confirm deals with a row that is strong enough already. If it has been told just
// as strongly, its premise is the simplest support and the last to break.
func (g *gate) confirm(rel *chain.Relation, row relation.Row, n jtms.Node) {
	if c := g.net.Class(n); c != jtms.Out && rel.Told(row).Strength() == c && g.net.Informant(n) != chain.Told {
		g.net.Resupport(n, jtms.Support{Informant: chain.Told})
	}
	g.doubts.Reconsider(n)
}

// admit believes the candidates, but for those that are defeated, and announces them.
// It returns how many were not believed before.
func (g *gate) admit(c candidates) (fresh int) {
	if len(c.rows) == 0 {
		return 0
	}
	rel, width := c.rel, len(c.supports.Antecedents)/len(c.rows)
	if g.nogoods.Threatened(rel, c.class, c.supports.Informant) {
		g.defeat(&c, width)
	}
	g.net.Tick()
	admitted := c.rows[:0]
	for start, end := 0, 1; start < len(c.rows); start, end = end, end+1 {
		for end < len(c.rows) && c.rows[end] == c.rows[end-1]+1 && c.rows[end]%jtms.BlockSize != 0 {
			end++
		}
		if end-start > 1 && g.net.BelieveRun(rel.Node(c.rows[start]), end-start, c.class, c.support(start, end, width)) {
			admitted, fresh = append(admitted, c.rows[start:end]...), fresh+end-start
			continue
		}
		for i := start; i < end; i++ {
			believed, offered := g.net.Believe(rel.Node(c.rows[i]), c.class, c.support(i, i+1, width))
			if offered != jtms.Out {
				rel.Alternatives.Mark(c.rows[i])
			}
			if offered >= c.class {
				continue // it is defeated, or was a candidate twice
			}
			if admitted = append(admitted, c.rows[i]); believed == jtms.Out {
				fresh++
			}
			if believed != offered {
				g.counts.Defeated--
			}
		}
	}
	if len(admitted) > 0 {
		rel.Gain(fresh, c.class)
		tally(&g.counts, rel.Role, fresh)
		g.chainer.Agenda.Announce(rel, c.class, admitted)
		if g.lookout != nil && c.class == jtms.Monotonic {
			g.lookout.Note(rel, admitted)
		}
		if g.nogoods.MayDefeat(rel, c.class) {
			g.chainer.Agenda.Challenge(rel, c.class, admitted)
		}
	}
	return fresh
}

// defeat bars the candidates that would complete a nogood of stronger beliefs.
func (g *gate) defeat(c *candidates, width int) {
	g.profiler.Enter(profile.Discovery)
	defer g.profiler.Leave()
	g.defeats = append(g.defeats[:0], make([]nogood.Defeat, len(c.rows))...)
	if g.reasons = g.nogoods.Defeats(c.rel, c.class, c.rows, g.defeats, g.reasons[:0]); len(g.reasons) == 0 {
		return
	}
	g.profiler.Switch(profile.Resolution, profile.NoRule, profile.NoLiteral)
	for i, defeat := range g.defeats {
		if defeat == nil {
			continue
		}
		n, offer := c.rel.Node(c.rows[i]), c.support(i, i+1, width)
		if g.net.Offered(n) >= c.class {
			continue
		}
		if g.net.Barred(n) == jtms.Out {
			g.counts.Defeated++
		}
		start := len(g.reasons)
		g.reasons = append(append(g.reasons, offer.Antecedents...), defeat...)
		g.net.Bar(n, c.class, jtms.Support{Informant: offer.Informant, Antecedents: g.reasons[start:]})
	}
}
