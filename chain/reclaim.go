package chain

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// Size counts what a program holds, in units of about one row.
func (p *Program) Size() (rows, others int) {
	const schemaWeight = 8
	return p.Store.Rows(), p.Values.Len() + p.Values.Bytes()/256 +
		schemaWeight*(p.rules.count+p.relations.count+p.predicates.count)
}

// Sweep frees the rules, relations, predicates and values that nothing needs. It
// takes time linear in the program and cannot be rolled back, so it is for just
// after a commit, once in a long while.
func (p *Program) Sweep() {
	p.epoch++
	p.version++
	p.freeLapsed()
	p.dropIdleNegations()
	p.dropHolders()
	marks := p.Values.NewMarks()
	for r := range p.rules.all() {
		if r.removed {
			r.count(-1)
			p.rules.remove(uint32(r.ID))
		} else {
			marks.Keep(r.regs...)
		}
	}
	for rel := range p.relations.all() {
		if rel.directories = nil; rel.Len() == 0 {
			rel.Release()
		}
		if rel.Len() == 0 && rel.uses == 0 {
			p.dropRelation(rel)
		} else {
			rel.keepValues(marks)
		}
	}
	for pred := range p.predicates.all() {
		if len(pred.Relations)+len(pred.Declarations)+int(pred.mentions) == 0 {
			delete(p.byName, pred.Name)
			p.predicates.remove(pred.id)
			p.unplace(pred)
		} else {
			marks.Keep(pred.Name)
		}
	}
	p.Values.Sweep(marks)
}

// dropIdleNegations removes each nogood of an atom and its denial that alone keeps an empty relation.
func (p *Program) dropIdleNegations() {
	p.Negation.Rules = slices.DeleteFunc(p.Negation.Rules, func(r *Rule) bool {
		if r.removed = slices.ContainsFunc(r.Reads, func(rel *Relation) bool { return rel.Len() == 0 && rel.uses == 1 }); r.removed {
			p.wire(r, delist, delist)
		}
		return r.removed
	})
	p.undo, p.unwired = slab.Emptied(p.undo), false
}

func (p *Program) dropRelation(rel *Relation) {
	p.relations.remove(uint32(rel.ID()))
	if rel.Role == Sentences {
		rel.Predicate.Relations = slices.DeleteFunc(rel.Predicate.Relations, func(other *Relation) bool { return other == rel })
	}
}

func (rel *Relation) keepValues(marks *value.Marks) {
	rel.KeepValues(marks)
	if rel.Role != Demands {
		return
	}
	g := rel.Guard
	marks.Keep(g.goal.regs...)
	for i := range g.groups.byRow {
		marks.Keep(g.groups.byRow[i].result)
		g.groups.byRow[i].acc.Keep(marks)
	}
}

// Prepare builds the plans and indexes that updates will need, and the links to dependents.
func (p *Program) Prepare() {
	p.Store.Net.Link()
	for rel := range p.relations.all() {
		p.prepareDirectories(rel)
	}
	for r := range p.Rules() {
		r.prepare(fromHead)
		if r.Kind == Failure {
			continue
		}
		for at := range r.Reads {
			r.prepare(entry(at))
		}
		if r.Kind == Fold {
			g := r.Head.Guard
			g.goal.prepare(fromNothing)
			for at := range g.goal.Reads {
				g.changes.prepare(entry(at))
			}
		}
	}
}

func (r *Rule) prepare(e entry) {
	pl := r.plan(e)
	for _, ix := range pl.indexes {
		ix.Prepare()
	}
	for _, s := range pl.bounded {
		s.bounds.index.Sync()
	}
}
