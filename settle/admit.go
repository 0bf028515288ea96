package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/profile"
)

// candidates are rows that one informant supports at the level's class. Every belief
// and every defeat is made from them, by [Engine.admit].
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

type scratch struct {
	offered, supported, located []relation.Row
	wasAdded                    []bool
	chosen                      []int32
	nodes, antecedents, reasons []jtms.Node
	defeats                     []nogood.Defeat
}

// support admits those of some rows that the premises and beliefs support at class c,
// and queues each of the others at the class of the best support that it has.
func (e *Engine) support(rel *chain.Relation, c jtms.Class, rows []relation.Row) {
	const together = 512
	batch := candidates{rel, c, e.supported[:0], jtms.Support{Antecedents: e.antecedents[:0]}}
	for _, row := range rows {
		n := rel.Node(row)
		if e.net.Offered(n) >= c {
			e.confirm(rel, row, n)
			continue
		}
		s, found := jtms.Support{Informant: chain.Told}, c
		if rel.Told(row).Strength() < c {
			s, found = e.writer.Strongest(rel, row, c)
		}
		if found < c {
			if found > e.net.Offered(n) {
				e.Program.Reconsider(rel, found, row)
			}
			continue
		}
		if s.Informant != batch.supports.Informant || len(batch.rows) == together {
			if e.admit(batch); !e.writer.Spend(len(batch.rows)) {
				return
			}
			batch.rows, batch.supports = batch.rows[:0], jtms.Support{Informant: s.Informant, Antecedents: batch.supports.Antecedents[:0]}
		}
		batch.rows, batch.supports.Antecedents = append(batch.rows, row), append(batch.supports.Antecedents, s.Antecedents...)
	}
	e.admit(batch)
	e.supported, e.antecedents = batch.rows, batch.supports.Antecedents
}

// confirm deals with a row that is strong enough already. If it has been told just
// as strongly, its premise is the simplest support and the last to break.
func (e *Engine) confirm(rel *chain.Relation, row relation.Row, n jtms.Node) {
	if c := e.net.Class(n); c != jtms.Out && rel.Told(row).Strength() == c && e.net.Informant(n) != chain.Told {
		e.net.Resupport(n, jtms.Support{Informant: chain.Told})
	}
	e.doubts.Reconsider(n)
}

// admit believes the candidates, but for those that are defeated, and announces them.
// It returns how many were not believed before.
func (e *Engine) admit(c candidates) (fresh int) {
	if len(c.rows) == 0 {
		return 0
	}
	rel, width := c.rel, len(c.supports.Antecedents)/len(c.rows)
	if e.nogoods.Threatened(rel, c.class, c.supports.Informant) {
		e.defeat(&c, width)
	}
	e.net.Tick()
	admitted := c.rows[:0]
	for start, end := 0, 1; start < len(c.rows); start, end = end, end+1 {
		for end < len(c.rows) && c.rows[end] == c.rows[end-1]+1 && c.rows[end]%jtms.BlockSize != 0 {
			end++
		}
		if end-start > 1 && e.net.BelieveRun(rel.Node(c.rows[start]), end-start, c.class, c.support(start, end, width)) {
			admitted, fresh = append(admitted, c.rows[start:end]...), fresh+end-start
			continue
		}
		for i := start; i < end; i++ {
			believed, offered := e.net.Believe(rel.Node(c.rows[i]), c.class, c.support(i, i+1, width))
			if offered != jtms.Out {
				rel.MarkRivalled(c.rows[i])
			}
			if offered >= c.class {
				continue // it is defeated, or was a candidate twice
			}
			if admitted = append(admitted, c.rows[i]); believed == jtms.Out {
				fresh++
			}
			if believed != offered {
				e.counts.Defeated--
			}
		}
	}
	if len(admitted) > 0 {
		rel.Gain(fresh, c.class)
		e.counts.add(rel.Role, fresh)
		e.Program.Announce(rel, c.class, admitted)
		if e.nogoods.MayDefeat(rel, c.class) {
			e.Program.Challenge(rel, c.class, admitted)
		}
	}
	return fresh
}

// defeat bars the candidates that would complete a nogood of stronger beliefs.
func (e *Engine) defeat(c *candidates, width int) {
	e.profiler.Enter(profile.Discovery)
	defer e.profiler.Leave()
	e.defeats = append(e.defeats[:0], make([]nogood.Defeat, len(c.rows))...)
	if e.reasons = e.nogoods.Defeats(c.rel, c.class, c.rows, e.defeats, e.reasons[:0]); len(e.reasons) == 0 {
		return
	}
	e.profiler.Switch(profile.Resolution, profile.NoRule, profile.NoLiteral)
	for i, defeat := range e.defeats {
		if defeat == nil {
			continue
		}
		n, offer := c.rel.Node(c.rows[i]), c.support(i, i+1, width)
		if e.net.Offered(n) >= c.class {
			continue
		}
		if e.net.Barred(n) == jtms.Out {
			e.counts.Defeated++
		}
		start := len(e.reasons)
		e.reasons = append(append(e.reasons, offer.Antecedents...), defeat...)
		e.net.Bar(n, c.class, jtms.Support{Informant: offer.Informant, Antecedents: e.reasons[start:]})
	}
}
