package chain

import (
	"iter"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Predicate is a name, with its relations at every arity and sign.
type Predicate struct {
	Name         value.ID
	Relations    []*Relation
	Declarations []*Premise // those whose first argument it is

	id       uint32
	mentions int32 // by declarations, as their object
	carries  bool  // it has been the R of an inheritance
	supplied bool  // a fact of it has been told, or a rule that concludes it, even if that was retracted since
}

// Defined reports whether the predicate has been told or concluded, or a declaration names it.
func (pred *Predicate) Defined() bool {
	return pred.supplied || pred.mentions > 0 || len(pred.Declarations) > 0
}

// supply notes that a predicate has been told or concluded, unless the transaction is rolled back.
func (p *Program) supply(pred *Predicate) {
	if !pred.supplied {
		pred.supplied, p.supplied = true, append(p.supplied, pred)
	}
}

// Vertex is a node of the dependency graph: a predicate, or its denial.
type Vertex uint32

// Vertex returns the vertex of the predicate's atoms, or of their denials.
func (pred *Predicate) Vertex(denied bool) Vertex {
	if denied {
		return Vertex(2*pred.id + 1)
	}
	return Vertex(2 * pred.id)
}

func (v Vertex) opposite() Vertex { return v ^ 1 }

// Relation returns the predicate's relation of an arity and sign, or nil.
func (pred *Predicate) Relation(arity int, denied bool) *Relation {
	for _, rel := range pred.Relations {
		if rel.Arity() == arity && rel.Denied == denied {
			return rel
		}
	}
	return nil
}

// Role says what the rows of a relation are. All but Sentences are hidden.
type Role uint8

// The roles, with the columns of each.
const (
	Sentences Role = iota
	Grounds        // a sentence of Predicate has a support other than its transitivity, or its inheritance
	Footings       // it has such a ground and is believed: it is a link, or a claim
	Undercuts      // denials, with the claims above and the sentences below them
	Demands        // the inputs of Guard, for some match of its rule
	Results        // those inputs, and what Guard gives for them
	Failures       // the variables of a failed match
	Nogoods        // the variables of a standing nogood
	Patterns       // the number of a written nogood, as a node that defeats can rest on
)

// Relation is a table of rows and the rules around it.
type Relation struct {
	relation.Table
	Role      Role
	Denied    bool
	Predicate *Predicate // of Sentences, Grounds and Footings
	Guard     *Guard     // of Demands and Results
	Origin    *Rule      // the one rule that concludes Failures or Nogoods

	Concluders []*Rule   // the rules whose head it is
	Clashes    []Trigger // the literals of nogoods that read it
	Supers     []*Rule   // the genl edges that lead from it
	Probes     int64     // lookups by the writer's joins

	vertex   Vertex
	phase    phase
	bare     bool // it has yet to get the rules of its declarations
	picked   bool // some rule has named it with a constant
	heeded   bool // some rule that reads it has had its first join
	uses     int  // by rules
	readers  int  // those of the uses that read it
	subtypes int  // the genl edges among those that conclude it

	triggers    []Trigger // the literals that read it
	watches     []Trigger // the guards that read it
	footings    [2]*footing
	directories *[lists]*directory // by need
	listing     *holders           // that it was last enrolled in

	told    []rowSpan      // told in this transaction, and not yet on the agenda
	leaving []relation.Row // scratch
	tasks   []*Task
}

// Vertex returns the relation's place in the dependency graph.
func (rel *Relation) Vertex() Vertex { return rel.vertex }

// MayHaveSubtypes reports false only if no genl edge leads to the relation.
func (rel *Relation) MayHaveSubtypes() bool { return rel.subtypes > 0 }

// Predicate returns the predicate of a name, and creates it if need be.
func (p *Program) Predicate(name value.ID) *Predicate {
	pred := p.byName[name]
	if pred == nil {
		pred = &Predicate{Name: name}
		p.byName[name], pred.id = pred, p.predicates.add(pred)
	}
	return pred
}

// FindPredicate returns the predicate of a name, or nil.
func (p *Program) FindPredicate(name value.ID) *Predicate { return p.byName[name] }

// Predicates yields every predicate, including some that nothing mentions any more.
func (p *Program) Predicates() iter.Seq[*Predicate] { return p.predicates.all() }

// Relation returns a relation of sentences, and creates it if need be.
func (p *Program) Relation(pred *Predicate, arity int, denied bool) *Relation {
	rel := pred.Relation(arity, denied)
	if rel == nil {
		rel = p.newRelation(Sentences, arity, pred.Vertex(denied), mainPhase)
		rel.Predicate, rel.Denied, rel.bare = pred, denied, true
		pred.Relations = append(pred.Relations, rel)
		p.bare = append(p.bare, rel)
		p.epoch++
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

// NewPatterns returns a relation for the nodes of written nogoods.
func (p *Program) NewPatterns() *Relation {
	rel := p.newRelation(Patterns, 1, 0, mainPhase)
	rel.uses++
	return rel
}

func (p *Program) newRelation(role Role, arity int, v Vertex, ph phase) *Relation {
	rel := &Relation{Role: role, vertex: v, phase: ph}
	rel.Init(&p.Store, relation.TableID(p.relations.add(rel)), arity)
	p.log((*addedRelation)(rel))
	return rel
}

// Relations yields every relation, hidden ones included.
func (p *Program) Relations() iter.Seq[*Relation] { return p.relations.all() }

// Locate returns the relation and row of a node.
func (p *Program) Locate(n jtms.Node) (*Relation, relation.Row) {
	id, row := p.Store.Locate(n)
	return p.relations.items[id], row
}

// NextBare returns a relation of sentences that was created in this transaction and
// has not been returned yet, or nil. The caller gives it the rules of its declarations.
func (p *Program) NextBare() *Relation {
	if len(p.bare) == 0 {
		return nil
	}
	last := len(p.bare) - 1
	rel := p.bare[last]
	p.bare[last], p.bare, rel.bare = nil, p.bare[:last], false
	return rel
}

// Bare reports whether [Program.NextBare] has yet to return the relation.
func (rel *Relation) Bare() bool { return rel.bare }
