package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/jtms"
)

// An aggregate is firm if all its members are. That is decided from the smaller side:
// the members of its group, or the rows in doubt of the relations that its goal reads.

func (d *doubts) membersFirm(rel *chain.Relation, row relation.Row) bool {
	const rowCost = max(1, 16/invariants.Shrink) // of a join from a row in doubt, in members
	if rel.Role != chain.Results {
		return true
	}
	g, unfirm := rel.Guard, 0
	for _, read := range g.Goal() {
		if d.among(read) {
			unfirm += int(d.unfirm[read.ID()])
		}
	}
	switch {
	case unfirm == 0:
		return true
	case rowCost*unfirm < g.Size(row):
		return !d.hasUnfirmMember(g, row)
	}
	firm := true
	d.runner.Members(g, row, func(m *chain.Match) bool {
		firm = d.sound(jtms.Support{Informant: chain.Told, Antecedents: m.Nodes()}, witnessed)
		return firm
	})
	return firm
}

func (d *doubts) hasUnfirmMember(g *chain.Guard, result relation.Row) bool {
	for at, rel := range g.Goal() {
		for row := range d.unfirmRows(rel) {
			if d.runner.Member(g, result, at, row) {
				return true
			}
		}
	}
	return false
}

// unfirmRows returns the rows of rel that are doubtful or contested. Once they have
// been listed, [doubts.count] keeps the list up.
func (d *doubts) unfirmRows(rel *chain.Relation) map[relation.Row]bool {
	rows := d.listed[rel.ID()]
	if rows != nil || !d.among(rel) {
		return rows
	}
	rows = map[relation.Row]bool{}
	for row := range rel.All() {
		if d.marks.Class(rel.Node(row)) >= doubtful {
			rows[row] = true
		}
	}
	if d.listed == nil {
		d.listed = map[relation.TableID]map[relation.Row]bool{}
	}
	d.listed[rel.ID()] = rows
	return rows
}
