package chain

import (
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/jtms"
)

// Told is the informant of a node that is supported by its own premise.
const Told jtms.Informant = 1

// Tell makes a row a premise, unless it is told as strongly already. No belief
// moves until the agenda is run.
func (p *Program) Tell(rel *Relation, row relation.Row, premise relation.Premise) {
	if premise.Strength() <= rel.Told(row).Strength() {
		return
	}
	rel.Tell(row, premise)
	if len(rel.told) == 0 {
		p.told = append(p.told, rel)
	}
	rel.told = append(rel.told, row)
	for _, f := range rel.footings {
		if f != nil {
			ground, _ := f.grounds.Add(rel.Args(row))
			p.Tell(f.grounds, ground, premise)
		}
	}
}

// Untell withdraws the premise of a row that has one.
func (p *Program) Untell(rel *Relation, row relation.Row) {
	rel.Tell(row, relation.Premise{})
	n := rel.Node(row)
	if p.Store.Net.Informant(n) == Told {
		p.Store.Net.Undermine(n)
	}
	p.MayFree(n)
	for _, f := range rel.footings {
		if f != nil {
			ground, _ := f.grounds.Find(rel.Args(row))
			p.Untell(f.grounds, ground)
		}
	}
}

// MayFree has the commit free n's row, if by then it is neither told nor supported.
func (p *Program) MayFree(n jtms.Node) { p.idle = append(p.idle, n) }

// Idle returns the nodes that have been untold or given to [Program.MayFree] in this transaction.
func (p *Program) Idle() []jtms.Node { return p.idle }

// scheduleTold queues each newly told row at the level of its strength.
func (p *Program) scheduleTold() {
	for _, rel := range p.told {
		for rows := rel.told; len(rows) > 0; {
			strength, same := rel.Told(rows[0]).Strength(), 1
			for same < len(rows) && rel.Told(rows[same]).Strength() == strength {
				same++
			}
			if strength != jtms.Out {
				p.Reconsider(rel, strength, rows[:same]...)
			}
			rows = rows[same:]
		}
		rel.told = emptied(rel.told)
	}
	p.told = emptied(p.told)
}
