package chain

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Kind says what a compiled rule is for.
type Kind uint8

// The kinds of rule, with what each reads and concludes.
const (
	Written      Kind = iota // one branch and one head of a written rule
	Genl                     // (A args…) → (B args…)
	Symmetry                 // (P a b) → (P b a)
	Transitivity             // the link (P a b), (P b c) → (P a c)
	Inheritance              // a claim, and an R belief for each argument that moves → the moved sentence
	Footing                  // a ground and its sentence → a link, or a claim
	Undercut                 // the steps from a denial to the inheritance that it stops
	Demand                   // the literals of a rule → the inputs of one of its guards
	Fold                     // those inputs → the guard's result
	Failure                  // the body of a rule or nogood → its failed match
	Clash                    // the members of a nogood → the standing nogood
	Tie                      // two values of a functional key → the key
)

// Rule is a conjunction with one head, ready to join.
type Rule struct {
	ID       jtms.Informant
	Kind     Kind
	Premise  *Premise
	Strength jtms.Class
	Floor    jtms.Class // it reads no belief weaker than this

	// Reads has the relation of each literal, in the order of a support's
	// antecedents, and then of each absence. A written rule's own literals come
	// first, followed by the result of each guard that is more than an absence.
	Reads []*Relation
	Head  *Relation

	Items   []rule.Item // the branch that a written rule or nogood was compiled from
	Concl   int         // and the index of its head
	Marks   []*Premise  // the declaration behind each R belief of an inheritance
	Guarded []Vertex    // what its guards read
	Failure *Rule       // the twin that concludes its failed matches, if it can fail
	Twin    *Rule       // for a Failure, or a rule whose head is Grounds: the rule that it shadows

	body    *body
	regs    []value.ID // the registers at the start of a join: constants, and None
	foreign []constant // for a reader, the constants that were not interned
	plans   *plans

	fresh   bool  // added in this transaction
	unrun   bool  // a full join is still to come, so changes need not wake it
	sweeps  uint8 // the full joins that have stood in for its changes, in this transaction
	removed bool
	tasks   []*Task
	steps   counter // the successive rounds in which it has computed new beliefs
}

func (r *Rule) isEdge() bool { return r.Kind == Genl && r.Twin == nil }

// Literals returns the number of antecedents of the rule's supports.
func (r *Rule) Literals() int { return len(r.body.literals) }

// WrittenLiteral returns the index in r.Items of what the rule reads at a place, or
// -1 if that is not an item of the first branch of a written rule or nogood.
func (r *Rule) WrittenLiteral(at int) int {
	if at < 0 || len(r.Items) == 0 || &r.Items[0] != &r.Premise.Form.Branches[0][0] {
		return -1
	}
	read := r.body.read(at)
	for i := range r.Items {
		if &r.Items[i] == read.item {
			return i
		}
	}
	return -1
}

// Rule returns the rule with an ID.
func (p *Program) Rule(id jtms.Informant) *Rule { return p.rules.items[id] }

// Rules yields every compiled rule.
func (p *Program) Rules() iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for r := range p.rules.all() {
			if !r.removed && !yield(r) {
				return
			}
		}
	}
}

// addRule puts r to work for its premise. Its first join is a full one.
func (p *Program) addRule(r *Rule) *Rule {
	r.ID, r.fresh, r.unrun = jtms.Informant(p.rules.add(r)), true, r.Kind != Failure
	p.log((*addedRule)(r))
	p.fresh = append(p.fresh, r)
	p.version++
	r.count(+1)
	if r.Head.Role == Failures || r.Head.Role == Nogoods {
		r.Head.Origin = r
	}
	r.Premise.Rules = append(r.Premise.Rules, r)
	p.wire(r, enlist, enlist)
	r.Head.file(concluding, Trigger{r, -1})
	r.readings((*Relation).file)
	for _, f := range r.Head.footings {
		p.shadow(r, f)
	}
	return r
}

// wire adds r to, or takes it from, each list through which relations find it.
func (p *Program) wire(r *Rule, rules func(*Program, *[]*Rule, *Rule), triggers func(*Program, *[]Trigger, Trigger)) {
	p.unwired = p.unwired || r.removed
	rules(p, &r.Head.Concluders, r)
	if r.isEdge() {
		rules(p, &r.Reads[0].Supers, r)
	}
	r.readings(func(rel *Relation, l list, t Trigger) { triggers(p, rel.readings(l), t) })
}

// readings visits each place where r or its guard reads a relation, once for each list that it belongs in.
func (r *Rule) readings(visit func(*Relation, list, Trigger)) {
	if r.Kind == Failure {
		return
	}
	for at, rel := range r.Reads {
		t := Trigger{r, at}
		if at >= r.Literals() {
			visit(rel, watching, t)
			continue
		}
		visit(rel, reading, t)
		if (r.Kind == Clash || r.Kind == Tie && at == 0) && rel.Role == Sentences {
			visit(rel, clashing, t)
		}
	}
	if r.Kind == Fold {
		for at, rel := range r.Head.Guard.goal.Reads {
			visit(rel, watching, Trigger{r, at})
		}
	}
}

// count adjusts the uses of each relation that r needs.
func (r *Rule) count(by int) {
	if r.Head.uses += by; r.isEdge() {
		r.Head.subtypes += by
	}
	for _, rel := range r.Reads {
		rel.uses += by
		rel.readers += by
	}
	if r.Kind == Fold {
		for _, rel := range r.Head.Guard.goal.Reads {
			rel.uses += by
		}
	}
}

// Members returns the sentences of a row of a Clash or Failure rule's head: one for
// each written literal, so a sentence may come twice.
func (r *Rule) Members(row relation.Row, into []jtms.Node) []jtms.Node {
	regs := slices.Clone(r.regs)
	for i, v := range r.Head.Args(row) {
		regs[r.body.head[i]] = v
	}
	var args []value.ID
	for at, literal := range r.body.literals {
		if rel := r.Reads[at]; rel.Role == Sentences {
			args = gather(args[:0], regs, literal.args)
			if member, ok := rel.Find(args); ok {
				into = append(into, rel.Node(member))
			}
		}
	}
	return into
}

func gather(dst, regs []value.ID, from []reg) []value.ID {
	for _, r := range from {
		dst = append(dst, regs[r])
	}
	return dst
}
