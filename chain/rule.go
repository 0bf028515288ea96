package chain

import (
	"iter"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// Kind says what a compiled rule is for.
type Kind uint8

// The kinds of rule, with what each reads and concludes.
const (
	Written      Kind = iota // one branch and one head of a written rule
	Genl                     // (A args…) → (B args…)
	Declared                 // any other plain rule of a declaration
	Transitivity             // one that reads the links of the relation that it concludes
	Inheritance              // a claim, and an R belief for each argument that moves → the moved sentence
	Link                     // a ground and its sentence → a link
	Undercut                 // the steps from a denial to the inheritance that it stops
	Demand                   // the literals of a rule → the inputs of one of its guards
	Fold                     // those inputs → the guard's result
	Failure                  // the body of a rule or nogood → its failed match
	Clash                    // the members of a nogood → the standing nogood
	Tie                      // two values of a functional key → the key
)

// Rule is a conjunction with one head.
type Rule struct {
	join.Query
	Kind     Kind
	Strength jtms.Class
	Premise  *Premise

	// Reads has the relation of each of the query's tables. A written rule's own literals
	// come first, followed by the result of each guard that is more than an absence.
	Reads []*Relation
	Head  *Relation

	Items         []rule.Item // the branch that a written rule or nogood was compiled from, and what its head computes
	Branch, Concl int         // the index of that branch, and of its head
	Marks         []*Premise  // the declaration behind each R belief of an inheritance
	Failure       *Rule       // the twin that concludes its failed matches, if it can fail
	Twin          *Rule       // for a Failure, or a rule whose head is Grounds: the rule that it shadows

	fresh   bool // added in this transaction
	removed bool
	schedule
}

func (r *Rule) isEdge() bool { return r.Kind == Genl && r.Twin == nil }

// Removed reports whether the rule is out of service.
func (r *Rule) Removed() bool { return r.removed }

// Stated reports whether the rule says something of its own, and is no part of the upkeep of
// another's guards or failures.
func (r *Rule) Stated() bool { return r.Kind != Demand && r.Kind != Fold && r.Kind != Failure }

// WrittenLiteral returns the index in r.Items of what the rule reads at a place, or
// -1 if that is not an item of the first branch of a written rule or nogood.
func (r *Rule) WrittenLiteral(at int) int {
	if at < 0 || len(r.Items) == 0 || r.Branch > 0 {
		return -1
	}
	for i := range r.Premise.Form.Branches[0] {
		if &r.Items[i] == r.Item(at) {
			return i
		}
	}
	return -1
}

// Readings yields each place where a stated rule, or one of its guards, reads a relation.
func (r *Rule) Readings() iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		for at, rel := range r.Reads {
			if rel.Role != Results && !yield(Reading{rel, &r.Query, at, at >= r.Literals()}) {
				return
			}
			for i := 0; rel.Role == Results && i < len(rel.Guard.reads); i++ {
				if !yield(Reading{rel.Guard.reads[i], &rel.Guard.Goal, i, true}) {
					return
				}
			}
		}
	}
}

// Members returns the sentences of a row of a Clash or Failure rule's head: one for
// each written literal, so a sentence may come twice.
func (r *Rule) Members(row relation.Row, into []jtms.Node) []jtms.Node {
	for at, rel := range r.Reads[:r.Literals()] {
		if rel.Role != Sentences {
			continue
		}
		if member, ok := rel.Find(r.Pattern(at, join.Head, r.Head.Args(row))); ok {
			into = append(into, rel.Node(member))
		}
	}
	return into
}

// Rule returns the rule with an ID.
func (p *Program) Rule(id jtms.Informant) *Rule { return p.rules.items[id] }

// Rules yields every compiled rule.
func (p *Program) Rules() iter.Seq[*Rule] {
	return seq.Filter(p.rules.all(), func(r *Rule) bool { return !r.removed })
}

// Fresh returns the rules added in this transaction, with any that it removed again.
func (p *Program) Fresh() []*Rule { return p.fresh }

// Retired returns the rules removed in this transaction.
func (p *Program) Retired() []*Rule { return p.retired }

// AddRule puts r to work for its premise. It must have its query and head. Its first join is a full one.
func (p *Program) AddRule(r *Rule) *Rule {
	r.ID, r.Owner, r.Into = jtms.Informant(p.rules.add(r)), uint32(r.Premise.ID), r.Head.Table
	r.Reads, r.fresh, r.awaitsFullJoin = p.RelationsOf(r.Tables), true, r.Kind != Failure
	p.Undo.OnRollback(func() { p.undoRule(r) })
	p.fresh = append(p.fresh, r)
	p.version = stamps.Add(1)
	r.count(+1)
	switch {
	case r.Head.Role == Failures || r.Head.Role == Nogoods:
		r.Head.Origin = r
	case r.Kind == Written:
		p.supply(r.Head.Predicate)
	}
	if r.Kind == Failure {
		r.Twin.Failure, r.Twin.OnFailure = r, &r.Query
	}
	r.Premise.Rules = append(r.Premise.Rules, r)
	p.enlist(r.Head, concluding, Trigger{r, join.Head})
	if r.isEdge() {
		r.Reads[0].Supers = append(r.Reads[0].Supers, r)
	}
	r.readings(p.enlist)
	for _, c := range r.Head.closures {
		c.shadow(p, r)
	}
	return r
}

// RelationsOf is [Program.RelationOf] for each of some tables.
func (p *Program) RelationsOf(tables []*relation.Table) []*Relation {
	return seq.Map(tables, p.RelationOf)
}

// removeRule takes r out of service as of the next [Program.unwire], so that removing n rules of
// one relation reads its lists once and not n times. Its ID stays taken until a sweep, since
// supports that a rollback may restore still name it.
func (p *Program) removeRule(r *Rule) {
	if !r.removed {
		Assign(&p.Undo, &r.removed, true)
		p.version = stamps.Add(1)
		p.retired = append(p.retired, r)
	}
}

// unwire takes the rules that have been removed since the last call out of their lists, and returns them.
func (p *Program) unwire() []*Rule {
	const few = 8 // rules that are quicker to look for one by one
	rules := p.retired[p.unwired:]
	p.unwired = len(p.retired)
	dropRule, dropTrigger := listEdit[*Rule](delist[*Rule]), listEdit[Trigger](delist[Trigger])
	if len(rules) > few {
		dropRule, dropTrigger = delistAll((*Rule).Removed), delistAll(func(t Trigger) bool { return t.Rule.removed })
	}
	for _, r := range rules {
		r.unlist(&p.Undo, dropRule, dropTrigger)
	}
	return rules
}

// count adjusts the uses of each relation that r needs.
func (r *Rule) count(by int) {
	r.Head.uses += by
	if r.isEdge() {
		r.Head.subtypes += by
	}
	for _, rel := range r.Reads {
		rel.uses += by
		rel.Queries += by
	}
	if r.Kind == Fold {
		for _, rel := range r.Head.Guard.reads {
			rel.uses += by
		}
	}
}
