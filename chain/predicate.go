package chain

import (
	"iter"

	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/store/value"
)

// Predicate is a name, with its relations at every arity and sign.
type Predicate struct {
	Name         value.ID
	Relations    []*Relation
	Declarations []*Premise // those whose first argument it is
	Best         *Premise   // its set/least or set/greatest, or nil
	Partition    *Partition // or nil

	// Of a part of a partition.
	Whole *Predicate
	Key   []value.ID

	id       uint32
	mentions int32 // by declarations, as their object
	carries  bool  // it has been the object of an inheritance
	supplied bool  // a fact of it has been told, or a rule that concludes it, even if that was retracted since
}

// Defined reports whether the predicate has been told or concluded, or a declaration names it.
func (pred *Predicate) Defined() bool {
	return pred.supplied || pred.mentions > 0 || len(pred.Declarations) > 0
}

// Mentioned reports whether some declaration has the predicate as its object.
func (pred *Predicate) Mentioned() bool { return pred.mentions > 0 }

// Carries reports false only if no inheritance moves an argument along the predicate.
func (pred *Predicate) Carries() bool { return pred.carries }

// Vertex returns the vertex of the predicate's atoms, or of their denials.
func (pred *Predicate) Vertex(denied bool) strata.Vertex { return strata.VertexOf(pred.id, denied) }

// Relation returns the predicate's relation of an arity and sign, or nil.
func (pred *Predicate) Relation(arity int, denied bool) *Relation {
	for _, rel := range pred.Relations {
		if rel.Arity() == arity && rel.Denied == denied {
			return rel
		}
	}
	return nil
}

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
func (p *Program) Predicates() iter.Seq[*Predicate] {
	return func(yield func(*Predicate) bool) {
		for pred := range p.predicates.all() {
			if pred.Whole == nil && !yield(pred) {
				return
			}
		}
	}
}

// Numbered returns the predicates by the numbers that their vertices have. Some are nil.
func (p *Program) Numbered() []*Predicate { return p.predicates.items }

// supply notes that a predicate has been told or concluded, unless the transaction is rolled back.
func (p *Program) supply(pred *Predicate) {
	if !pred.supplied {
		pred.supplied, p.supplied = true, append(p.supplied, pred)
	}
}
