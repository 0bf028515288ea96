// Package chain is the engine's catalogue of rules, and its forward chainer.
//
//   - A [Program] holds predicates, relations, premises and the compiled rules that carry them out.
//   - An [Agenda] holds the work that changes have left, by level.
//   - A [Chainer] does that work, keeps the results of guards up to date, and hands
//     conclusions to a [Gate], which decides what is believed.
//
// There is one kind of [Rule]: a conjunction with one head. Everything that is not a plain join has been
// lowered to one, over hidden relations whose rows are nodes like any other.
//
// A program has one writer, or many readers. The agenda and the chainer are the writer's.
// The package's API is for the engine's other packages, and may change.
package chain

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Program is a knowledge base's relations and rules. Every change to it is undone
// by [Program.Rollback] until [Program.Commit].
type Program struct {
	Store  *relation.Store
	Values *value.Table
	Limits limit.Limits
	Strata strata.Order

	Facts   Facts
	Garbage Garbage
	Undo    UndoLog

	// Negation owns the nogoods of an atom and its denial, which nobody tells.
	Negation *Premise

	hosts      *join.Hosts
	byName     map[value.ID]*Predicate
	predicates registry[Predicate]
	relations  registry[Relation]
	rules      registry[Rule]
	premises   registry[Premise]
	nothing    Relation // what a reader reads in place of a relation that does not exist

	partitioned int // predicates

	sequence uint64 // premises ever added
	epoch    uint64 // changes when a relation or a value may have come or gone
	version  uint64 // changes when a premise or a rule has

	// The transaction in progress.
	supplied []*Predicate // for the first time; not in Undo, since taking that back changes no plan
	created  []*Relation  // and not yet given the rules of their declarations
	fresh    []*Rule
	retired  []*Rule
	unwired  int // those of retired that have left the lists of their relations
	groups   groupLog
}

// NewProgram returns an empty program over the given values. hosts may be nil.
func NewProgram(values *value.Table, limits limit.Limits, hosts *join.Hosts) *Program {
	p := &Program{Limits: limits.OrDefault(), hosts: hosts}
	p.bind(&relation.Store{Values: values})
	p.predicates.reserve(1)
	p.relations.reserve(1)
	p.rules.reserve(int(Told) + 1)
	p.premises.reserve(1)
	p.Negation = &Premise{Strength: jtms.Monotonic, Counters: new(Counters)}
	p.Negation.ID = PremiseID(p.premises.add(p.Negation))
	return p
}

// Blank returns an empty program with the limits and functions of p.
func (p *Program) Blank() *Program { return NewProgram(p.Values.Blank(), p.Limits, p.hosts) }

// bind ties the parts of a new program together.
func (p *Program) bind(s *relation.Store) {
	p.Store, p.Values, p.Facts.p, p.Garbage.p = s, s.Values, p, p
	p.byName, p.nothing.Table = map[value.ID]*Predicate{}, s.NewTable(0, 0)
}

// NewReader returns a runner for one reader.
func (p *Program) NewReader() *join.Runner { return join.NewReader(p.Store, p.Limits, p.hosts) }

// Version changes whenever a premise or a rule is added or removed.
func (p *Program) Version() uint64 { return p.version }

// Epoch changes whenever what [Program.NewQuery] has returned must be compiled again.
func (p *Program) Epoch() uint64 { return p.epoch }

// NewQuery compiles a conjunction for readers. It creates nothing, so a name that is not known
// has no rows, and it computes its guards on the spot. The items and parameters must bind every input.
func (p *Program) NewQuery(items []rule.Item, variables int, params ...join.Reg) *join.Query {
	table := func(l *rule.Literal) *relation.Table {
		return cmp.Or(p.FindRelation(p.Values.Lookup(l.Pred), len(l.Args), l.Denied), &p.nothing).Table
	}
	b := join.NewBuilder(variables, join.Scope{Values: p.Values, Table: table}, params...)
	b.Items(items)
	return new(b.Finish())
}

// Commit keeps the transaction.
func (p *Program) Commit() {
	p.Store.Commit()
	p.Garbage.commit()
	p.endTransaction()
}

// Rollback leaves the program as it was at the last commit.
func (p *Program) Rollback() {
	p.groups.undo(p.Values)
	p.Store.Rollback()
	if len(p.Undo.steps) > 0 {
		p.epoch = stamps.Add(1)
		p.version = stamps.Add(1)
	}
	for _, step := range slices.Backward(p.Undo.steps) {
		step()
	}
	for _, pred := range p.supplied {
		pred.supplied = false
	}
	p.endTransaction()
}

func (p *Program) endTransaction() {
	for _, r := range p.fresh {
		r.fresh = false
		r.listen()
	}
	p.Facts.clear()
	p.Garbage.idle, p.Garbage.restarted = slab.Emptied(p.Garbage.idle), false
	p.Undo.steps, p.groups, p.unwired = slab.Emptied(p.Undo.steps), slab.Emptied(p.groups), 0
	p.supplied, p.created = slab.Emptied(p.supplied), slab.Emptied(p.created)
	p.fresh, p.retired = slab.Emptied(p.fresh), slab.Emptied(p.retired)
}

// CheckSize keeps nodes and informants within their bits: a relation takes a block of nodes.
func (p *Program) CheckSize() error {
	const mostRelations = 1_500_000
	if p.relations.count > mostRelations || p.rules.count > 4*mostRelations {
		return &limit.Error{Kind: limit.Schema, Max: mostRelations}
	}
	return nil
}

// Prepare builds the plans and indexes that updates will need, and the lists of dependents.
func (p *Program) Prepare() {
	p.Store.Net.Link()
	for rel := range p.relations.all() {
		if ix := rel.indexes[reading]; ix != nil {
			ix.Prepare()
		}
	}
	for r := range p.Rules() {
		r.Prepare(join.Head)
		for at := 0; at < len(r.Reads) && r.Kind != Failure; at++ {
			r.Prepare(at)
		}
		if r.Head.HasBest() {
			r.PrepareKeyed()
		}
		if r.Kind == Fold {
			r.Head.Guard.prepare()
		}
	}
}
