package chain

import (
	"cmp"
	"iter"

	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/ruleindex"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Role says what the rows of a relation are. All but Sentences are hidden.
type Role uint8

// The roles, with the columns of each.
const (
	Sentences Role = iota
	Grounds        // a sentence of Predicate has a support other than its transitivity, or its inheritance
	Links          // it has such a ground and is believed; for inheritance, that is called a claim
	Undercuts      // denials, with the claims above and the sentences below them
	Demands        // the inputs of Guard, for some match of its rule
	Results        // those inputs, and what Guard gives for them
	Failures       // the variables of a failed match
	Nogoods        // the variables of a standing nogood
	Patterns       // the number of a written nogood, as a node that defeats can rest on
)

// Relation is a table of rows and the rules around it.
type Relation struct {
	*relation.Table
	Role      Role
	Denied    bool
	Predicate *Predicate // of Sentences, Grounds and Links
	Guard     *Guard     // of Demands and Results
	Origin    *Rule      // the one rule that concludes Failures or Nogoods
	Serves    *Rule      // the written rule for which Demands, Results or Failures are kept

	Concluders []*Rule   // the rules whose head it is
	Triggers   []Trigger // the literals that read it
	Clashes    []Trigger // those of them that are members of nogoods
	Watches    []Trigger // the guards that read it
	Supers     []*Rule   // the genl edges that lead from it

	vertex   strata.Vertex
	phase    phase
	created  bool // it has yet to get the rules of its declarations
	constant bool // some rule has named it with a constant
	listened bool // some rule that reads it has had its first join
	uses     int  // by rules
	subtypes int  // the genl edges among those that conclude it

	closures [2]*closure
	indexes  [lists]*ruleindex.Index[Trigger] // nil where every place is tried

	told    []rowSpan      // told in this transaction, and not yet on the agenda
	leaving []relation.Row // scratch
	tasks   []*Task
}

// Vertex returns the relation's place in the dependency graph, but for the rows of a [Partition].
func (rel *Relation) Vertex() strata.Vertex { return rel.vertex }

// MayHaveSubtypes reports false only if no genl edge leads to the relation.
func (rel *Relation) MayHaveSubtypes() bool { return rel.subtypes > 0 }

// Generalisations returns rel, and then each relation that genl edges lead to from it.
func (rel *Relation) Generalisations() []*Relation {
	return seq.Reach(rel, func(sub *Relation, to func(*Relation)) {
		for _, edge := range sub.Supers {
			to(edge.Head)
		}
	})
}

// Used reports whether some rule reads or concludes the relation.
func (rel *Relation) Used() bool { return rel.uses > 0 }

// Relation returns a relation of sentences, and creates it if need be.
func (p *Program) Relation(pred *Predicate, arity int, denied bool) *Relation {
	rel := pred.Relation(arity, denied)
	if rel == nil {
		rel = p.NewRelation(Sentences, arity, nil)
		rel.vertex, rel.Predicate, rel.Denied, rel.created = pred.Vertex(denied), pred, denied, true
		rel.phase, pred.Relations = pred.phase(denied), append(pred.Relations, rel)
		p.created = append(p.created, rel)
		p.epoch = stamps.Add(1)
	}
	return rel
}

// FindRelation returns a relation of sentences, or nil.
func (p *Program) FindRelation(name value.ID, arity int, denied bool) *Relation {
	if pred := p.byName[name]; pred != nil {
		return pred.Relation(arity, denied)
	}
	return nil
}

// NewRelation returns a hidden relation that is worked out together with another, if that is not nil.
func (p *Program) NewRelation(role Role, arity int, with *Relation) *Relation {
	rel := &Relation{Role: role, phase: mainPhase}
	if with != nil {
		rel.vertex, rel.phase = with.vertex, with.phase
	}
	switch role {
	case Undercuts:
		rel.phase = earlyPhase
	case Nogoods:
		rel.phase = lastPhase
	case Patterns:
		rel.uses++ // no rule does, and it must outlast a sweep
	}
	rel.Table = p.Store.NewTable(relation.TableID(p.relations.add(rel)), arity)
	p.Undo.OnRollback(func() { p.undoRelation(rel) })
	return rel
}

// Relations yields every relation, hidden ones included.
func (p *Program) Relations() iter.Seq[*Relation] { return p.relations.all() }

// RelationOf returns the relation of a table that a query reads. It has no rows if the query's scope had none.
func (p *Program) RelationOf(t *relation.Table) *Relation {
	return cmp.Or(p.relations.items[t.ID()], &p.nothing)
}

// Locate returns the relation and row of a node.
func (p *Program) Locate(n jtms.Node) (*Relation, relation.Row) {
	id, row := p.Store.Locate(n)
	return p.relations.items[id], row
}

// Runs yields the rows of some nodes, in order, a run of one relation at a time, in scratch memory.
func (p *Program) Runs(nodes []jtms.Node, scratch *[]relation.Row) iter.Seq2[*Relation, []relation.Row] {
	return func(yield func(*Relation, []relation.Row) bool) {
		for len(nodes) > 0 {
			rows := slab.Sized(scratch, min(len(nodes), tuning.BatchLen))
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

// NextCreated returns a relation of sentences that was created in this transaction and
// has not been returned yet, or nil. The caller gives it the rules of its declarations.
func (p *Program) NextCreated() *Relation {
	if len(p.created) == 0 {
		return nil
	}
	last := len(p.created) - 1
	rel := p.created[last]
	p.created[last], p.created, rel.created = nil, p.created[:last], false
	return rel
}

// Created reports whether [Program.NextCreated] has yet to return the relation.
func (rel *Relation) Created() bool { return rel.created }
