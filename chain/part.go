package chain

import (
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Rules over one table of triples would have a cycle through almost any guard, if the table were one vertex of the
// dependency graph. Where that is so, and every rule that concludes a predicate gives constants in some columns,
// the predicate is partitioned by those. Each part has the vertices of a predicate of its own, which has no relations.
// The rows stay where they are, and only their levels differ. The rows of no part keep the whole's vertex.

// A Partition divides a predicate's sentences by their values in some columns.
type Partition struct {
	Columns []int
	Signs   [2]bool // whether it divides the atoms, and the denials
	Parts   []*Predicate

	byKey map[string]*Predicate
}

// Partition gives a predicate a partition with no parts, or with nil takes its partition away.
func (p *Program) Partition(pred *Predicate, by *Partition) {
	count := p.partitioned
	if pred.Partition != nil {
		count--
	}
	if by != nil {
		count, by.byKey = count+1, map[string]*Predicate{}
	}
	Assign(&p.Undo, &pred.Partition, by)
	Assign(&p.Undo, &p.partitioned, count)
}

// Partitioned reports whether some predicate has a partition.
func (p *Program) Partitioned() bool { return p.partitioned > 0 }

// AddPart gives the rows of a pattern a part, if their relation is partitioned and the pattern has a value in each column.
func (p *Program) AddPart(rel *Relation, pattern []value.ID) {
	by := rel.partition()
	if by == nil {
		return
	}
	if key := by.key(pattern); !slices.Contains(key, value.None) && by.byKey[relation.Key(key)] == nil {
		part := &Predicate{Name: rel.Predicate.Name, Whole: rel.Predicate, Key: key}
		part.id = p.predicates.add(part)
		by.byKey[relation.Key(key)], by.Parts = part, append(by.Parts, part)
	}
}

// key returns the values of a pattern in the partition's columns.
func (by *Partition) key(pattern []value.ID) []value.ID {
	key := make([]value.ID, len(by.Columns))
	for i, column := range by.Columns {
		if column < len(pattern) {
			key[i] = pattern[column]
		}
	}
	return key
}

// InUse reports whether a predicate is a part of its whole's present partition.
func (pred *Predicate) InUse() bool {
	return pred.Whole != nil && pred.Whole.Partition != nil && pred.Whole.Partition.byKey[relation.Key(pred.Key)] == pred
}

// partition returns that which divides the relation's rows, or nil.
func (rel *Relation) partition() *Partition {
	if rel.Role != Sentences || rel.Predicate.Partition == nil || !rel.Predicate.Partition.Signs[rel.vertex%2] {
		return nil
	}
	return rel.Predicate.Partition
}

// VertexOf returns the vertex of a row's values, or of the constants of a head.
func (rel *Relation) VertexOf(args []value.ID) strata.Vertex {
	if by := rel.partition(); by != nil {
		if part := by.byKey[relation.Key(by.key(args))]; part != nil {
			return part.Vertex(rel.Denied)
		}
	}
	return rel.vertex
}

// A Reading is a place where a query reads a relation.
type Reading struct {
	Relation *Relation
	Query    *join.Query
	At       int
	Guarded  bool // it is in a guard
}

// Vertices yields those of the rows that it can match.
func (r Reading) Vertices(yield func(strata.Vertex) bool) {
	rel := r.Relation
	by := rel.partition()
	if by == nil {
		yield(rel.vertex)
		return
	}
	pattern := r.Query.ConstantsAt(r.At)
	key := by.key(pattern)
	if !yield(rel.VertexOf(pattern)) || !slices.Contains(key, value.None) {
		return
	}
	for _, part := range by.Parts {
		if agree(key, part.Key) && !yield(part.Vertex(rel.Denied)) {
			return
		}
	}
}

func agree(pattern, args []value.ID) bool {
	return slices.EqualFunc(pattern, args, func(want, v value.ID) bool { return want == value.None || want == v })
}

// Vertex returns that of what the rule concludes or, if that is hidden, of what it is worked out together with.
func (r *Rule) Vertex() strata.Vertex { return r.Head.vertexFor(r) }

// vertexFor returns the vertex of a rule's conclusions in the relation. The rule may be nil if that is hidden.
func (rel *Relation) vertexFor(r *Rule) strata.Vertex {
	if rel.Serves != nil {
		r = rel.Serves
	}
	if r == nil || r.Head.partition() == nil {
		return rel.vertex
	}
	return r.Head.VertexOf(r.ConstantsAt(join.Head))
}

// add queues some work on rows, each at the level of its own vertex.
func (a *Agenda) add(work Work, c jtms.Class, rel *Relation, rows []relation.Row) {
	if rel.partition() == nil {
		t := a.task(work, c, rel, nil, rel.vertexFor(nil))
		t.Rows = append(slab.Reserve(t.Rows, len(rows)), rows...)
		return
	}
	for _, row := range rows {
		t := a.task(work, c, rel, nil, rel.VertexOf(rel.Args(row)))
		t.Rows = append(t.Rows, row)
	}
}

// within drops the rows of a partitioned relation that differ from the constants at a place. Their level may be later than its rule's.
func (rel *Relation) within(q *join.Query, at int, rows []relation.Row) []relation.Row {
	if rel.partition() == nil {
		return rows
	}
	pattern := q.ConstantsAt(at)
	return slices.DeleteFunc(slices.Clone(rows), func(row relation.Row) bool { return !agree(pattern, rel.Args(row)) })
}
