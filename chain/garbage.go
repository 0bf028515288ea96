package chain

import (
	"slices"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Garbage frees the rows, rules, relations, predicates and values that nothing needs.
//
// The rows that a transaction leaves with no support stay for one more commit, as tombstones: an edit is
// often a retraction and then a correction, which brings most of them back, and finds their index
// entries and links still in place.
type Garbage struct {
	p *Program

	idle       []jtms.Node // rows that this transaction may leave with no support
	tombstones []jtms.Node // and those of the last
	stranded   []jtms.Node // those of all earlier ones, in a layer
	restarted  bool        // so any row may be idle
	leaving    []*Relation // scratch

	swept struct{ rows, others int } // the program's size after the last sweep
}

// MayFree has the rows of some nodes freed, if the transaction leaves them with no support.
func (g *Garbage) MayFree(nodes ...jtms.Node) {
	g.idle = append(slab.Reserve(g.idle, len(nodes)), nodes...)
}

// Idle returns the nodes that have been untold or given to [Garbage.MayFree] in this transaction.
func (g *Garbage) Idle() []jtms.Node { return g.idle }

// Tombstones returns the nodes that the last commit may have left with no support. The next frees those that then have none.
func (g *Garbage) Tombstones() []jtms.Node { return g.tombstones }

// Stranded counts the rows that a layer would have looked at freeing.
func (g *Garbage) Stranded() int { return len(g.stranded) }

// strand has the rows of some nodes freed, if they have no support, at the next commit that can free any.
func (g *Garbage) strand(nodes ...jtms.Node) {
	if g.p.Store.Layered() {
		g.stranded = append(g.stranded, nodes...)
	} else {
		g.tombstones = append(g.tombstones, nodes...)
	}
}

func (g *Garbage) commit() {
	switch {
	case g.restarted:
		g.freeUnsupported()
		return
	case g.p.Store.Layered():
		g.strand(g.idle...)
		return
	}
	g.FreeTombstones()
	g.tombstones, g.idle = g.idle, g.tombstones
	if len(g.tombstones) > 0 && !g.p.Store.Switches.Use(tuning.LateFreeing) {
		g.FreeTombstones()
	}
}

// FreeTombstones is for between transactions, and not for a layer.
func (g *Garbage) FreeTombstones() {
	leaving := g.leaving
	for _, n := range g.tombstones {
		rel, row := g.p.Locate(n)
		if !rel.Idle(row) {
			continue
		}
		if rel.Role == Demands {
			rel.Guard.groups.forget(row)
		}
		if len(rel.leaving) == 0 {
			leaving = append(leaving, rel)
		}
		rel.leaving = append(slab.Reserve(rel.leaving, 1), row)
	}
	for _, rel := range leaving {
		rel.Remove(rel.leaving)
		rel.leaving = slab.Emptied(rel.leaving)
	}
	g.tombstones, g.leaving = slab.Emptied(g.tombstones), slab.Emptied(leaving)
}

// freeUnsupported frees at once every row that has no support, for which a restart keeps no
// list. The groups of guards are new since then, and have none of those rows.
func (g *Garbage) freeUnsupported() {
	g.tombstones = nil
	for rel := range g.p.relations.all() {
		switch {
		case rel.Census().Believed == rel.Len():
		case g.p.Store.Layered():
			for row := range seq.Filter(rel.All(), rel.Idle) {
				g.strand(rel.Node(row))
			}
		default:
			rel.Purge()
		}
	}
}

// Size counts what the program holds, in units of about one row.
func (g *Garbage) Size() (rows, others int) {
	const schemaWeight = 8
	p := g.p
	return p.Store.Rows(), p.Values.Len() + p.Values.Bytes()/256 + schemaWeight*(p.rules.count+p.relations.count+p.predicates.count)
}

// Due reports whether the program may hold as much garbage as a sweep must walk. Sweeping
// only then keeps the cost for each edit constant.
func (g *Garbage) Due() bool {
	rows, others := g.Size()
	if g.swept.others == 0 && rows > 0 {
		g.swept.others = others // a first load has little garbage
	}
	g.swept.rows = max(g.swept.rows, rows)
	return others > 2*g.swept.others+rows/4+tuning.SweepSlack || 4*rows+tuning.SweepSlack < g.swept.rows
}

// Sweep takes time linear in the program and cannot be rolled back, so it is for between transactions. It is not for a layer.
func (g *Garbage) Sweep() {
	p := g.p
	p.epoch = stamps.Add(1)
	p.version = stamps.Add(1)
	g.FreeTombstones()
	g.dropIdleNegations()
	marks := p.Values.NewMarks()
	for r := range p.rules.all() {
		if r.removed {
			r.count(-1)
			p.rules.remove(uint32(r.ID))
		} else {
			marks.Keep(r.Constants()...)
		}
	}
	for rel := range p.relations.all() {
		g.sweepRelation(rel, marks)
	}
	for pred := range p.predicates.all() {
		if len(pred.Relations)+len(pred.Declarations)+int(pred.mentions) > 0 || pred.Best != nil || pred.Partition != nil || pred.InUse() {
			marks.Keep(pred.Name)
			marks.Keep(pred.Key...)
			continue
		}
		if pred.Whole == nil {
			delete(p.byName, pred.Name)
		}
		p.predicates.remove(pred.id)
		p.Strata.Forget(pred.id)
	}
	p.Values.Sweep(marks)
	g.swept.rows, g.swept.others = g.Size()
}

// Sparse reports whether the rows that have been freed, and not used again, outnumber the others.
func (g *Garbage) Sparse() bool {
	return relation.Gaps(g.p.Store, g.tables) > g.p.Store.Rows()+tuning.SweepSlack
}

func (g *Garbage) tables(yield func(*relation.Table) bool) {
	g.p.relations.all()(func(rel *Relation) bool { return yield(rel.Table) })
}

// Compact is [relation.Compact] for a program that has just been swept.
func (g *Garbage) Compact() (moved []jtms.Node) {
	for rel := range g.p.relations.all() {
		if rel.Role == Demands {
			rel.Guard.groups.compact(rel.All())
		}
	}
	moved = relation.Compact(g.p.Store, g.tables)
	for pr := range g.p.premises.all() {
		pr.Node = moved[pr.Node]
	}
	return moved
}

// dropIdleNegations removes each nogood of an atom and its denial that alone keeps an empty relation.
func (g *Garbage) dropIdleNegations() {
	var unused UndoLog
	g.p.Negation.Rules = slices.DeleteFunc(g.p.Negation.Rules, func(r *Rule) bool {
		r.removed = slices.ContainsFunc(r.Reads, func(rel *Relation) bool { return rel.Len() == 0 && rel.uses == 1 })
		if r.removed {
			r.unlist(&unused, delist, delist)
		}
		return r.removed
	})
}

func (g *Garbage) sweepRelation(rel *Relation, marks *value.Marks) {
	for l, ix := range rel.indexes {
		if ix != nil && ix.Len() > rel.count(list(l)) {
			rel.indexes[l] = rel.newIndex(list(l), &g.p.Store.Switches)
		}
	}
	if rel.Len() == 0 {
		rel.Release()
	}
	if rel.Len() > 0 || rel.uses > 0 {
		rel.KeepValues(marks)
		rel.Indexes.KeepValues(marks)
		if rel.Role == Demands {
			rel.Guard.keepValues(marks)
		}
		return
	}
	g.p.relations.remove(uint32(rel.ID()))
	if rel.Role == Sentences {
		rel.Predicate.Relations = slices.DeleteFunc(rel.Predicate.Relations, func(other *Relation) bool { return other == rel })
	}
}
