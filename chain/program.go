// Package chain runs rules. It compiles written rules and declarations to one kind
// of [Rule], orders them into levels, plans their joins, and hands what they
// conclude to a [Gate], which decides what is believed.
//
// Everything that is not a plain join is reduced to one, over hidden relations
// whose rows are nodes like any other: the results of guards, failed matches, the
// links of a transitive predicate, standing nogoods. The same compiled rule runs
// forwards from a change and backwards from a conclusion, so there is one evaluator.
//
// A [Program] has one writer or many readers, each with a [Runner] of its own.
// The package's API is for the engine's other packages, and may change.
package chain

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Program is a knowledge base's relations and rules. Every change to it is undone
// by [Program.Rollback] until [Program.Commit].
type Program struct {
	Store  relation.Store
	Values *value.Table

	// Negation owns the nogoods of an atom and its denial, which nobody tells.
	Negation *Premise

	limits Limits
	hosts  *Hosts

	byName     map[value.ID]*Predicate
	predicates registry[Predicate]
	relations  registry[Relation]
	rules      registry[Rule]
	premises   registry[Premise]
	nothing    Relation      // what a reader reads in place of a relation that does not exist
	copies     map[int]*Rule // by arity, the body and plans that all genl edges share
	strata     []standing    // by vertex
	holders    *holders      // by need
	tried      int           // paired places tried for want of them
	agenda     agenda

	lapsed  []jtms.Node
	leaving []*Relation // scratch

	sequence uint64 // premises ever added
	epoch    uint64 // changes when a relation or a value may have come or gone
	version  uint64 // changes when a premise or a rule has

	// The transaction in progress.
	undo      []undoer
	supplied  []*Predicate // for the first time; not in undo, since taking that back changes no plan
	unsorted  []*Premise   // added since the strata were last checked
	bare      []*Relation  // created, and not yet given the rules of their declarations
	fresh     []*Rule
	swept     []*Rule // those that have had a full join in place of their changes
	retired   []*Rule
	removing  []*Rule     // removed, and still in the lists of their relations
	told      []*Relation // those with rows in their told list
	idle      []jtms.Node // rows that may have nothing left to keep them
	regroups  []regroup
	restarted bool // so any row may be idle
	unwired   bool // some rule has left its lists
}

// NewProgram returns an empty program over the given values. hosts may be nil.
func NewProgram(values *value.Table, limits Limits, hosts *Hosts) *Program {
	p := &Program{Values: values, limits: limits.orDefault(), hosts: hosts, byName: map[value.ID]*Predicate{}}
	p.Store.Values = values
	p.nothing.Init(&p.Store, 0, 0)
	p.predicates.reserve(1)
	p.relations.reserve(1)
	p.rules.reserve(int(Told) + 1)
	p.premises.reserve(1)
	p.Negation = &Premise{Strength: jtms.Monotonic}
	p.Negation.ID = PremiseID(p.premises.add(p.Negation))
	return p
}

// Version changes whenever a premise or a rule is added or removed.
func (p *Program) Version() uint64 { return p.version }

// Commit keeps the transaction.
func (p *Program) Commit() {
	if p.Store.Commit(); p.restarted {
		p.freeUnsupported()
	} else {
		p.freeLapsed()
		p.lapsed, p.idle = p.idle, p.lapsed
	}
	p.endTransaction()
}

// Rollback leaves the program as it was at the last commit.
func (p *Program) Rollback() {
	p.agenda.clear()
	for _, g := range slices.Backward(p.regroups) {
		g.undo(p.Values)
	}
	p.Store.Rollback()
	for _, u := range slices.Backward(p.undo) {
		u.undo(p)
	}
	for _, pred := range p.supplied {
		pred.supplied = false
	}
	if len(p.undo) > 0 {
		p.epoch++
		p.version++
	}
	p.endTransaction()
}

func (p *Program) endTransaction() {
	for _, r := range p.fresh {
		r.fresh = false
		r.start()
	}
	for _, r := range p.swept {
		r.unrun, r.sweeps = false, 0
	}
	p.swept, p.retired, p.supplied = slab.Emptied(p.swept), slab.Emptied(p.retired), slab.Emptied(p.supplied)
	for _, rel := range p.told {
		rel.told = slab.Emptied(rel.told)
	}
	p.agenda.transaction++
	p.restarted, p.unwired = false, false
	p.undo, p.unsorted, p.bare = slab.Emptied(p.undo), slab.Emptied(p.unsorted), slab.Emptied(p.bare)
	p.fresh, p.told, p.idle, p.regroups = slab.Emptied(p.fresh), slab.Emptied(p.told), slab.Emptied(p.idle), slab.Emptied(p.regroups)
}

// registry numbers things densely, and reuses the numbers of those that go.
type registry[T any] struct {
	items []*T
	free  []uint32
	count int
}

// reserve keeps the first n numbers from being given out.
func (r *registry[T]) reserve(n int) { r.items = make([]*T, n, 16) }

func (r *registry[T]) add(x *T) uint32 {
	r.count++
	if last := len(r.free) - 1; last >= 0 {
		id := r.free[last]
		r.items[id], r.free = x, r.free[:last]
		return id
	}
	r.items = append(r.items, x)
	return uint32(len(r.items) - 1)
}

func (r *registry[T]) remove(id uint32) {
	r.items[id], r.free = nil, append(r.free, id)
	r.count--
}

func (r *registry[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, x := range r.items {
			if x != nil && !yield(x) {
				return
			}
		}
	}
}
