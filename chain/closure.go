package chain

import (
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/jtms"
)

// closure keeps the links of a relation that is closed under transitivity, or under inheritance: the
// beliefs that rest on more than the rules of that kind. Every premise of the relation is told again
// as a ground, and every rule that concludes it, but for the one kind, has a twin that concludes a
// ground. A ground whose sentence is believed is a link, with the ground's class.
type closure struct {
	kind           Kind
	grounds, links *Relation
}

func (rel *Relation) closure(kind Kind) **closure {
	if kind == Inheritance {
		return &rel.closures[1]
	}
	return &rel.closures[0]
}

// Claims returns the links of a relation that is inherited, or nil.
func (rel *Relation) Claims() *Relation {
	if c := *rel.closure(Inheritance); c != nil {
		return c.links
	}
	return nil
}

// AddLinks returns the relation of rel's beliefs that rest on more than rules of one kind, for the declaration pr.
func (p *Program) AddLinks(pr *Premise, rel *Relation, kind Kind) *Relation {
	c := &closure{kind, p.NewRelation(Grounds, rel.Arity(), rel), p.NewRelation(Links, rel.Arity(), rel)}
	c.grounds.Predicate, c.links.Predicate = rel.Predicate, rel.Predicate
	Assign(&p.Undo, rel.closure(kind), c)
	for row := range rel.Premises() {
		ground, _ := c.grounds.Add(rel.Args(row))
		p.Facts.Tell(c.grounds, ground, rel.Told(row))
	}
	for _, r := range rel.Concluders {
		c.shadow(p, r)
	}
	b, args := join.NewBuilder(rel.Arity(), join.Scope{}), join.Consecutive(0, rel.Arity())
	b.Literal(c.grounds.Table, args)
	b.Literal(rel.Table, args)
	p.AddRule(&Rule{Query: b.Conclude(args), Kind: Link, Premise: pr, Strength: jtms.Monotonic, Head: c.links})
	return c.links
}

// shadow gives r a twin that concludes the grounds, if there is a closure and it takes r.
func (c *closure) shadow(p *Program, r *Rule) {
	if c == nil || r.Kind == c.kind {
		return
	}
	twin := *r
	twin.Head, twin.Twin, twin.Failure, twin.OnFailure, twin.schedule = c.grounds, r, nil, nil, schedule{}
	p.AddRule(&twin)
}

// DropLinks undoes [Program.AddLinks], if that was done, but for the rule that the declaration owns.
func (p *Program) DropLinks(rel *Relation, kind Kind) {
	c := *rel.closure(kind)
	if c == nil {
		return
	}
	Assign(&p.Undo, rel.closure(kind), nil)
	for _, twin := range c.grounds.Concluders {
		p.removeTwin(twin)
	}
	for row := range c.grounds.Premises() {
		p.Facts.Untell(c.grounds, row)
	}
}

func (p *Program) removeTwin(twin *Rule) {
	if !twin.removed {
		p.removeRule(twin)
		delist(&p.Undo, &twin.Premise.Rules, twin)
	}
}

// Mirror chooses what a relation that is symmetric and transitive takes for links. By the definition each of its
// beliefs is one, since it follows from its mirror image, and a class of n members then takes n³ steps. Where no
// sentence can be left out by a nogood, it is enough to mirror the other links, which takes n² for a sparse class.
func (c *Chainer) Mirror(symmetry *Rule) {
	rel := symmetry.Head
	closed := *rel.closure(Transitivity)
	if closed == nil {
		return
	}
	from := closed.links
	if slices.ContainsFunc(rel.Generalisations(), func(general *Relation) bool { return len(general.Clashes) > 0 }) {
		from = rel
	}
	twin := closed.grounds.Concluders[slices.IndexFunc(closed.grounds.Concluders, func(r *Rule) bool { return r.Twin == symmetry })]
	if twin.Reads[0] == from {
		return
	}
	c.p.removeTwin(twin)
	c.Unwire()
	b := join.NewBuilder(rel.Arity(), join.Scope{})
	b.Literal(from.Table, symmetry.Args(0))
	c.p.AddRule(&Rule{
		Query: b.Conclude(symmetry.Args(join.Head)), Head: closed.grounds, Twin: symmetry,
		Kind: symmetry.Kind, Strength: symmetry.Strength, Premise: symmetry.Premise,
	})
}
