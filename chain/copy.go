package chain

import (
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// A program's catalogue is a graph of pointers, and is copied whole, in time linear in its rules.
// Its data is not: that is its store, its tables and the groups of its guards. See layer.go.

// A Copier makes a program with the catalogue of another, which it only reads. If that is in a
// transaction, it must have settled, and the copy takes it as committed.
type Copier struct {
	From, To *Program

	data    *Program
	queries join.Copier
	guards  map[*Guard]*Guard
}

// Copy returns the copier of a new program that has the catalogue of p. The program takes over the data of
// another, whose catalogue p's has grown from and which must not be used again. If that is nil, it has none.
func Copy(p, data *Program) *Copier {
	to := &Program{
		Limits: p.Limits, Strata: p.Strata.Clone(), hosts: p.hosts, partitioned: p.partitioned,
		sequence: p.sequence, epoch: p.epoch, version: p.version,
		predicates: p.predicates.clone(), premises: p.premises.clone(), rules: p.rules.clone(), relations: p.relations.clone(),
	}
	if data == nil {
		data = &Program{Store: &relation.Store{Values: p.Values.Layer()}}
		data.Store.Net.Parallel, data.Store.Switches.Off = p.Store.Net.Parallel, p.Store.Switches.Off
	}
	to.bind(data.Store)
	to.Garbage.tombstones, to.Garbage.stranded, to.Garbage.swept = data.Garbage.tombstones, data.Garbage.stranded, p.Garbage.swept
	c := &Copier{From: p, To: to, data: data}
	c.queries.Table = func(t *relation.Table) *relation.Table { return to.RelationOf(t).Table }
	to.Negation = c.Premise(p.Negation)
	for rel := range to.relations.all() {
		c.table(rel)
	}
	c.relink()
	return c
}

// counterpart returns the copy of x. What has left the registry never changes again, and is shared.
func counterpart[T any](from, to *registry[T], x *T, id func(*T) uint32) *T {
	if x == nil || from.at(id(x)) != x {
		return x
	}
	return to.items[id(x)]
}

// Premise returns the copy of a premise, or nil for nil.
func (c *Copier) Premise(pr *Premise) *Premise {
	return counterpart(&c.From.premises, &c.To.premises, pr, func(pr *Premise) uint32 { return uint32(pr.ID) })
}

// Relation is the same for a relation.
func (c *Copier) Relation(rel *Relation) *Relation {
	return counterpart(&c.From.relations, &c.To.relations, rel, func(rel *Relation) uint32 { return uint32(rel.ID()) })
}

func (c *Copier) predicate(pred *Predicate) *Predicate {
	return counterpart(&c.From.predicates, &c.To.predicates, pred, func(pred *Predicate) uint32 { return pred.id })
}

func (c *Copier) rule(r *Rule) *Rule {
	return counterpart(&c.From.rules, &c.To.rules, r, func(r *Rule) uint32 { return uint32(r.ID) })
}

func (c *Copier) trigger(t Trigger) Trigger { return Trigger{c.rule(t.Rule), t.At} }

// table gives a relation its table in the new store.
func (c *Copier) table(rel *Relation) {
	queries := rel.Queries
	if taken := c.data.relations.at(uint32(rel.ID())); taken != nil {
		rel.Table = taken.Table
	} else {
		rel.Table = c.To.Store.NewTable(rel.ID(), rel.Arity())
	}
	rel.Queries = queries
}

// relink points each shallow copy at the others.
func (c *Copier) relink() {
	to := c.To
	for pred := range to.predicates.all() {
		c.relinkPredicate(pred)
	}
	for pr := range to.premises.all() {
		pr.Subject, pr.Object, pr.Rules, pr.Counters = c.predicate(pr.Subject), c.predicate(pr.Object), seq.Map(pr.Rules, c.rule), new(Counters)
	}
	for r := range to.rules.all() {
		c.relinkRule(r)
	}
	for rel := range to.relations.all() {
		c.relinkRelation(rel)
	}
	for rel := range to.relations.all() {
		for l, ix := range rel.indexes {
			if ix != nil {
				rel.indexes[l] = rel.newIndex(list(l), &to.Store.Switches)
			}
		}
	}
}

func (c *Copier) relinkPredicate(pred *Predicate) {
	pred.Relations, pred.Declarations = seq.Map(pred.Relations, c.Relation), seq.Map(pred.Declarations, c.Premise)
	pred.Best, pred.Whole = c.Premise(pred.Best), c.predicate(pred.Whole)
	if pred.Whole == nil {
		c.To.byName[pred.Name] = pred
	}
	if by := pred.Partition; by != nil {
		pred.Partition = &Partition{by.Columns, by.Signs, seq.Map(by.Parts, c.predicate), map[string]*Predicate{}}
		for _, part := range pred.Partition.Parts {
			pred.Partition.byKey[relation.Key(part.Key)] = part
		}
	}
}

func (c *Copier) relinkRule(r *Rule) {
	was := r.Query
	r.Query, r.fresh, r.schedule = c.queries.Query(&was), false, schedule{}
	r.Premise, r.Marks, r.Reads, r.Head = c.Premise(r.Premise), seq.Map(r.Marks, c.Premise), seq.Map(r.Reads, c.Relation), c.Relation(r.Head)
	r.listen() // as the commit would have it
	r.Failure, r.Twin = c.rule(r.Failure), c.rule(r.Twin)
	if r.Failure != nil {
		r.OnFailure = &r.Failure.Query
	}
	if was.Ranked != nil {
		r.Ranked = r.Ranks
	}
}

func (c *Copier) relinkRelation(rel *Relation) {
	rel.Predicate, rel.Guard, rel.Origin, rel.Serves = c.predicate(rel.Predicate), c.guard(rel.Guard), c.rule(rel.Origin), c.rule(rel.Serves)
	rel.Concluders, rel.Supers = seq.Map(rel.Concluders, c.rule), seq.Map(rel.Supers, c.rule)
	rel.Triggers, rel.Clashes, rel.Watches = seq.Map(rel.Triggers, c.trigger), seq.Map(rel.Clashes, c.trigger), seq.Map(rel.Watches, c.trigger)
	rel.told, rel.leaving, rel.tasks = nil, nil, nil
	for i, closed := range rel.closures {
		if closed != nil {
			rel.closures[i] = &closure{closed.kind, c.Relation(closed.grounds), c.Relation(closed.links)}
		}
	}
}

func (c *Copier) guard(g *Guard) *Guard {
	if g == nil || c.guards[g] != nil {
		return c.guards[g]
	}
	copied := &Guard{
		Guard: c.queries.Guard(g.Guard), Demands: c.Relation(g.Demands), Results: c.Relation(g.Results),
		p: c.To, reads: seq.Map(g.reads, c.Relation), changes: c.queries.Query(&g.changes), of: g.of, groups: new(groups),
	}
	copied.Memo, copied.folder = copied, join.Folder{Guard: copied.Guard, Whole: true}
	if taken := c.data.relations.at(uint32(g.Demands.ID())); taken != nil {
		copied.groups = taken.Guard.groups
	}
	seq.Put(&c.guards, g, copied)
	return copied
}
