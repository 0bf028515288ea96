package chain

import (
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Told is the informant of a node that is supported by its own premise.
const Told jtms.Informant = 1

// Facts tells and retracts the rows that are premises. No belief moves until the agenda is run.
type Facts struct {
	p       *Program
	pending []*Relation // those with rows in their told list
}

// rowSpan is the rows from start up to end.
type rowSpan struct{ start, end relation.Row }

// Tell makes a row a premise, unless it is told as strongly already.
func (f *Facts) Tell(rel *Relation, row relation.Row, premise relation.Premise) {
	if premise.Strength() <= rel.Told(row).Strength() {
		return
	}
	rel.Tell(row, premise)
	f.note(rel, row)
	for _, c := range rel.closures {
		if c != nil {
			ground, _ := c.grounds.Add(rel.Args(row))
			f.Tell(c.grounds, ground, premise)
		}
	}
}

func (f *Facts) note(rel *Relation, row relation.Row) {
	if len(rel.told) == 0 {
		f.pending = append(f.pending, rel)
		if rel.Role == Sentences {
			f.p.supply(rel.Predicate)
		}
	}
	if last := len(rel.told) - 1; last >= 0 && rel.told[last].end == row {
		rel.told[last].end++
	} else {
		rel.told = append(rel.told, rowSpan{row, row + 1})
	}
}

// Untell withdraws the premise of a row that has one.
func (f *Facts) Untell(rel *Relation, row relation.Row) {
	rel.Tell(row, relation.Premise{})
	n, net := rel.Node(row), &f.p.Store.Net
	if net.Informant(n) == Told {
		net.Undermine(n)
	}
	f.p.Garbage.MayFree(n)
	for _, c := range rel.closures {
		if c != nil {
			ground, _ := c.grounds.Find(rel.Args(row))
			f.Untell(c.grounds, ground)
		}
	}
}

// Pending returns the relations that have been told rows since the agenda was last scheduled.
func (f *Facts) Pending() []*Relation { return f.pending }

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

func (f *Facts) clear() {
	for _, rel := range f.pending {
		rel.told = slab.Emptied(rel.told)
	}
	f.pending = slab.Emptied(f.pending)
}
