package settle

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/profile"
)

// candidates are rows of one relation that have a support at the level's class.
// Every belief and every defeat is made from them, by [Engine.admit].
type candidates struct {
	rows     []relation.Row
	supports []jtms.Support
	defeats  []nogood.Defeat

	// Scratch.
	offered              []relation.Row
	wasAdded             []bool
	antecedents, reasons []jtms.Node
}

// gate is the engine as the chainer sees it.
type gate Engine

func (g *gate) Offer(b *chain.Batch) {
	e, rel, width := (*Engine)(g), b.Rule.Head, b.Rule.Literals()
	doubted := e.doubts.among(rel)
	known := rel.AllAtLeast(b.Class) && !doubted // so a row that is there already needs no look
	e.offered, e.wasAdded = slices.Grow(e.offered[:0], b.Len)[:b.Len], slices.Grow(e.wasAdded[:0], b.Len)[:b.Len]
	rel.AddAll(b.Args, e.offered, e.wasAdded)
	for i, row := range e.offered {
		switch {
		case e.wasAdded[i] || !known && e.net.Offered(rel.Node(row)) < b.Class:
			e.rows = append(e.rows, row)
			e.supports = append(e.supports, jtms.Support{Informant: b.Rule.ID, Antecedents: b.Antecedents[i*width : (i+1)*width]})
		case doubted:
			e.doubts.reconsider(rel.Node(row))
		}
	}
	if fresh := e.admit(rel, b.Class); rel.Role == chain.Sentences || rel.Role == chain.Nogoods {
		b.Rule.Premise.New += int64(fresh)
	}
}

func (g *gate) Postpone(rel *chain.Relation, args []value.ID, c jtms.Class) {
	row, added := rel.Add(args)
	n := rel.Node(row)
	if added {
		g.Program.MayFree(n)
	}
	if g.net.Offered(n) < c {
		g.Program.Reconsider(rel, c, row)
	} else {
		g.doubts.reconsider(n)
	}
}

func (g *gate) Question(n jtms.Node, r *chain.Rule) {
	if g.net.Informant(n) == r.ID {
		g.net.Undermine(n)
	}
	g.doubts.question(n, r.ID)
}

func (g *gate) Regrouped(n jtms.Node) { g.doubts.regrouped(n) }

// supporter is the engine as the network sees it.
type supporter Engine

func (s *supporter) Alternative(n jtms.Node, limit jtms.Rank) (jtms.Support, bool) {
	rel, row := s.Program.Locate(n)
	return s.writer.Alternative(rel, row, limit)
}

func (s *supporter) Withdrawn(n jtms.Node, c jtms.Class, believed bool) bool {
	e, p := (*Engine)(s), s.Program
	rel, row := p.Locate(n)
	if believed {
		rel.Lose(1)
		e.counts.add(rel.Role, -1)
		p.Alert(rel, row)
	} else {
		e.counts.Defeated--
	}
	p.MayFree(n)
	p.Reconsider(rel, c, row)
	e.withdrawn++
	return e.writer.Spend(16) && !e.overwhelmed()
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

// support admits those of some rows that the premises and beliefs support at class c,
// and queues each of the others at the class of the best support that it has.
func (e *Engine) support(rel *chain.Relation, c jtms.Class, rows []relation.Row) {
	const together = 512
	for chunk := range slices.Chunk(rows, together) {
		e.antecedents = e.antecedents[:0]
		for _, row := range chunk {
			if n := rel.Node(row); e.net.Offered(n) >= c {
				e.confirm(rel, row, n)
				continue
			}
			switch s, found := e.writer.Strongest(rel, row, c); {
			case found == c:
				start := len(e.antecedents)
				e.antecedents = append(e.antecedents, s.Antecedents...)
				s.Antecedents = e.antecedents[start:]
				e.rows, e.supports = append(e.rows, row), append(e.supports, s)
			case found > e.net.Offered(rel.Node(row)):
				e.Program.Reconsider(rel, found, row)
			}
		}
		if e.admit(rel, c); !e.writer.Spend(len(chunk)) {
			return
		}
	}
}

// confirm deals with a row that is strong enough already. If it has been told just
// as strongly, its premise is the simplest support and the last to break.
func (e *Engine) confirm(rel *chain.Relation, row relation.Row, n jtms.Node) {
	if c := e.net.Class(n); c != jtms.Out && rel.Told(row).Strength() == c && e.net.Informant(n) != chain.Told {
		e.net.Resupport(n, jtms.Support{Informant: chain.Told})
	}
	e.doubts.reconsider(n)
}

// admit believes the candidates at class c, but for those that are defeated there,
// and announces them. It returns how many were not believed before.
func (e *Engine) admit(rel *chain.Relation, c jtms.Class) (fresh int) {
	if len(e.rows) == 0 {
		return 0
	}
	if e.nogoods.Threatened(rel, c) {
		e.defeat(rel, c)
	}
	e.net.Tick()
	admitted := e.rows[:0]
	for i, row := range e.rows {
		n := rel.Node(row)
		switch before := e.net.Offered(n); {
		case before >= c:
			continue // it was a candidate twice
		case before == jtms.Out:
			fresh++
		case e.net.Class(n) == jtms.Out:
			fresh++
			e.counts.Defeated--
		}
		e.net.Believe(n, c, e.supports[i])
		admitted = append(admitted, row)
	}
	if len(admitted) > 0 {
		rel.Gain(fresh, c)
		e.counts.add(rel.Role, fresh)
		e.Program.Announce(rel, c, admitted)
		if e.nogoods.MayDefeat(rel, c) {
			e.Program.Challenge(rel, c, admitted)
		}
	}
	e.rows, e.supports = e.rows[:0], e.supports[:0]
	return fresh
}

// defeat bars the candidates that would complete a nogood of stronger beliefs.
func (e *Engine) defeat(rel *chain.Relation, c jtms.Class) {
	e.profiler.Enter(profile.Discovery)
	defer e.profiler.Leave()
	e.defeats = append(e.defeats[:0], make([]nogood.Defeat, len(e.rows))...)
	if e.reasons = e.nogoods.Defeats(rel, c, e.rows, e.defeats, e.reasons[:0]); len(e.reasons) == 0 {
		return
	}
	e.profiler.Switch(profile.Resolution, profile.NoRule, profile.NoLiteral)
	for i, defeat := range e.defeats {
		n, offer := rel.Node(e.rows[i]), e.supports[i]
		if defeat == nil || e.net.Offered(n) >= c {
			continue
		}
		if e.net.Barred(n) == jtms.Out {
			e.counts.Defeated++
		}
		start := len(e.reasons)
		e.reasons = append(append(e.reasons, offer.Antecedents...), defeat...)
		e.net.Bar(n, c, jtms.Support{Informant: offer.Informant, Antecedents: e.reasons[start:]})
	}
}
