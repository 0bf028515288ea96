package chain

import (
	"iter"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Told is the informant of a node that is supported by its own premise.
const Told jtms.Informant = 1

// rowSpan is the rows from start up to end.
type rowSpan struct{ start, end relation.Row }

// Tell makes a row a premise, unless it is told as strongly already. No belief
// moves until the agenda is run.
func (p *Program) Tell(rel *Relation, row relation.Row, premise relation.Premise) {
	if premise.Strength() <= rel.Told(row).Strength() {
		return
	}
	rel.Tell(row, premise)
	p.noteTold(rel, row)
	for _, f := range rel.footings {
		if f != nil {
			ground, _ := f.grounds.Add(rel.Args(row))
			p.Tell(f.grounds, ground, premise)
		}
	}
}

func (p *Program) noteTold(rel *Relation, row relation.Row) {
	if len(rel.told) == 0 {
		p.told = append(p.told, rel)
		if rel.Role == Sentences {
			p.supply(rel.Predicate)
		}
	}
	if last := len(rel.told) - 1; last >= 0 && rel.told[last].end == row {
		rel.told[last].end++
	} else {
		rel.told = append(rel.told, rowSpan{row, row + 1})
	}
}

// Telling returns the relations that have been told rows since the agenda was last scheduled.
func (p *Program) Telling() []*Relation { return p.told }

// NewlyTold yields those rows. Some may have been untold again.
func (rel *Relation) NewlyTold(yield func(relation.Row) bool) {
	for _, span := range rel.told {
		for row := span.start; row < span.end; row++ {
			if !yield(row) {
				return
			}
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

// MayFree has the rows of some nodes freed, if the transaction leaves them with no support.
func (p *Program) MayFree(nodes ...jtms.Node) {
	p.idle = append(slab.Roomy(p.idle, len(nodes)), nodes...)
}

// Runs yields the rows of some nodes, in order, a run of one relation at a time, in scratch memory.
func (p *Program) Runs(nodes []jtms.Node, scratch *[]relation.Row) iter.Seq2[*Relation, []relation.Row] {
	return func(yield func(*Relation, []relation.Row) bool) {
		for len(nodes) > 0 {
			rows := slab.Sized(scratch, min(len(nodes), batchLen))
			table, _ := p.Store.Locate(nodes[0])
			for i, n := range nodes[:len(rows)] {
				var other relation.TableID
				if other, rows[i] = p.Store.Locate(n); other != table {
					rows = rows[:i]
					break
				}
			}
			if nodes = nodes[len(rows):]; !yield(p.relations.items[table], rows) {
				return
			}
		}
	}
}

// Idle returns the nodes that have been untold or given to [Program.MayFree] in this transaction.
func (p *Program) Idle() []jtms.Node { return p.idle }

// scheduleTold queues each newly told row at the level of its strength.
func (p *Program) scheduleTold() {
	for _, rel := range p.told {
		for _, span := range rel.told {
			for start := span.start; start < span.end; {
				strength, end := rel.ToldAlike(start, span.end)
				if strength != jtms.Out {
					t := p.task(Supporting, strength, rel, nil)
					t.Rows = rel.Listed(slab.Roomy(t.Rows, int(end-start)), start, end)
				}
				start = end
			}
		}
		rel.told = slab.Emptied(rel.told)
	}
	p.told = slab.Emptied(p.told)
}
