// Package entity turns entity maps, datoms and JSON objects into facts of the shape
// (:attribute entity value), with the meaning that Datomic and DataScript give them.
//
// What a map means depends on what has been told: the schema, the entities that lookup
// references find, and the names that are taken. A [Scope] knows that for one load, and makes
// an [Expander] for each of its inputs. Data with no schema, on its way into a knowledge base
// with no entities, asks nothing of the knowledge base after its first record.
//
// An expander takes maps and datoms apart, and leaves the rest to three parts: a resolver for
// references and temporary ids, a namer for generated names, and a writer that keeps attributes
// to their schema. A scope and its expanders are for one goroutine at a time.
package entity

import (
	"maps"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// Premises are the told facts that have a keyword for their predicate, and two arguments.
type Premises interface {
	// Attributes returns the predicates that may have had such facts at the last commit.
	Attributes() []string

	// Match returns the facts of an attribute with the entity e and the value v, where
	// nil matches anything. For an e, the attribute may be "", which matches any.
	Match(attribute string, e, v *edn.Value) []Fact

	// Gone reports whether a source that the load replaces gave a fact that is no longer told,
	// and whether it was someone else who retracted it. Then telling it again will have no effect.
	Gone(attribute string, e, v *edn.Value) (gone, withheld bool)

	// Live reports whether the forms of a batch are among the premises when the next is read.
	Live() bool
}

// A Fact is one of the [Premises].
type Fact struct {
	Entity, Value edn.Value
	Source        string

	Pending bool // told by a transaction that has not committed
	Stale   bool // told by a source that the load replaces
	Bound   bool // told by a source that a later load may replace

	Inherited bool // by a context, which can hide it but not retract it
}

// A Scope is what the inputs of one load share. They are read one after another, each batch
// between [Scope.Begin] and [Scope.End]. The zero Scope is for an empty knowledge base.
type Scope struct {
	Premises Premises
	Heir     bool // it is of a context, so some of the premises may be inherited

	stored map[string]bool // the attributes of the premises; nil until the first entity is met
	edits  editLog
	schema schema

	claims       table[claim] // the generated names that are in use
	tempIDs      uses
	keywords     map[string]bool // that are the :db/id of something
	inputs       int32
	latest       map[string]int32 // the last input of each source
	transactions int32
}

func (s *Scope) live() bool { return s.Premises != nil && s.Premises.Live() }

// Begin starts a batch, which is empty.
func (s *Scope) Begin(b *edn.Batch) {
	s.edits.batch, s.edits.noted = b, 0
	if s.live() {
		clear(s.edits.histories)
	}
}

// End ends the batch, before it is handed on.
func (s *Scope) End() {
	if !s.live() {
		s.edits.catchUp()
	}
	s.edits.batch = nil
}

// open takes stock of the premises, once.
func (s *Scope) open() {
	if s.stored != nil {
		return
	}
	s.stored = map[string]bool{}
	if s.Premises == nil {
		return
	}
	for _, name := range s.Premises.Attributes() {
		s.stored[name] = true
		s.schema.touch(name)
	}
}

// Attributes is for the premises of an heir, as is [Scope.Facts]. It returns those that may have facts after the forms given so far.
func (s *Scope) Attributes() []string {
	if s.live() {
		return slices.Clone(s.Premises.Attributes())
	}
	s.open()
	return slices.AppendSeq(slices.Collect(maps.Keys(s.stored)), maps.Keys(s.edits.histories))
}

// Facts returns those of an attribute after the forms given so far, stale ones included.
func (s *Scope) Facts(attribute string, e, v *edn.Value) []Fact { return s.withStale(attribute, e, v) }

// committed returns the facts that stood before the transaction at hand, stale ones included.
func (s *Scope) committed(attribute string, e, v *edn.Value) []Fact {
	if len(s.stored) == 0 || attribute != "" && !s.stored[attribute] {
		return nil
	}
	return slices.DeleteFunc(s.Premises.Match(attribute, e, v), func(f Fact) bool { return f.Pending })
}

// surviving returns the committed facts that the load does not replace.
func (s *Scope) surviving(attribute string, e, v *edn.Value) []Fact {
	return slices.DeleteFunc(s.committed(attribute, e, v), isStale)
}

func (s *Scope) gone(attribute string, e, v *edn.Value) (gone, withheld bool) {
	if s.Premises == nil {
		return false, false
	}
	return s.Premises.Gone(attribute, e, v)
}

// current returns the facts of an attribute that stand after the forms given so far.
func (s *Scope) current(attribute string, e, v *edn.Value) []Fact {
	return slices.DeleteFunc(s.withStale(attribute, e, v), isStale)
}

func isStale(f Fact) bool { return f.Stale }

// withStale is current, with the facts that go unless the load tells them again.
func (s *Scope) withStale(attribute string, e, v *edn.Value) []Fact {
	var earlier []Fact
	if s.live() || s.stored[attribute] {
		earlier = s.Premises.Match(attribute, e, v)
	}
	return s.edits.amend(earlier, attribute, e, v)
}
