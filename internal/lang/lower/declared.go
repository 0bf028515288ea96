package lower

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// A declaration gets its rules relation by relation, from its [rule.Definition], since
// the arities that a predicate will be used at are not known when it is told.

// declared adds the rule or nogood that a declaration gives one relation of its subject's atoms.
// Inheritance depends on all of a predicate's declarations together, and is [compiler.inherit]'s.
func (c *compiler) declared(pr *chain.Premise, rel *chain.Relation) {
	def, arity := pr.Declaration.Definition(), rel.Arity()
	if !def.Governs(arity) {
		return
	}
	r := &chain.Rule{Kind: chain.Declared, Premise: pr, Strength: jtms.Monotonic}
	relationOf := func(t *rule.Template) *chain.Relation { return c.p.Relation(predicateOf(pr, t), arity, false) }
	switch {
	case def.Generalises():
		if _, ok := c.copies[arity]; !ok {
			c.copies[arity] = join.Copying(arity)
		}
		r.Kind, r.Query, r.Head = chain.Genl, c.copies[arity], relationOf(def.Head)
		r.Tables = []*relation.Table{rel.Table}
		c.p.AddRule(r)
		return
	case def.Keyed:
		c.tie(pr, rel)
		return
	}
	variables := 0
	for i := range def.Body {
		for _, v := range registers(&def.Body[i], arity) {
			variables = max(variables, int(v)+1)
		}
	}
	b := c.builder(variables)
	for i := range def.Body {
		t := &def.Body[i]
		read := relationOf(t)
		if t.Link {
			r.Kind, read = chain.Transitivity, c.p.AddLinks(pr, read, chain.Transitivity)
		}
		b.Literal(read.Table, registers(t, arity))
	}
	if def.Head == nil {
		r.Kind = chain.Clash
		c.clash(r, b, join.Consecutive(0, variables))
	} else {
		c.conclude(r, b, relationOf(def.Head), registers(def.Head, arity))
	}
}

// undeclare takes away what a declaration that has been removed has added, besides its own rules.
func (c *compiler) undeclare(pr *chain.Premise) {
	def := pr.Declaration.Definition()
	if def.Inherits {
		c.disinherit(pr.Subject)
	}
	for _, t := range def.Body {
		if rel := predicateOf(pr, &t).Relation(len(t.Vars), false); t.Link && rel != nil {
			c.p.DropLinks(rel, chain.Transitivity)
		}
	}
}

func predicateOf(pr *chain.Premise, t *rule.Template) *chain.Predicate {
	if t.Object {
		return pr.Object
	}
	return pr.Subject
}

func registers(t *rule.Template, arity int) []join.Reg {
	regs := join.Consecutive(0, arity)
	for i, v := range t.Vars {
		regs[i] = join.Reg(v)
	}
	return regs
}

// tie adds the nogood of a functional relation. It concludes one row for each key
// that has several values, however many pairs those make.
func (c *compiler) tie(pr *chain.Premise, rel *chain.Relation) {
	last := rel.Arity() - 1
	b, key := c.builder(last+2), join.Consecutive(0, last)
	b.Literal(rel.Table, join.Consecutive(0, last+1))
	b.Literal(rel.Table, append(slices.Clone(key), join.Reg(last+1)))
	b.Distinct(join.Reg(last), join.Reg(last+1))
	c.clash(&chain.Rule{Kind: chain.Tie, Premise: pr}, b, key)
}

// negation adds the nogood between a new relation and its opposite, if that came first.
func (c *compiler) negation(rel *chain.Relation) {
	opposite := rel.Predicate.Relation(rel.Arity(), !rel.Denied)
	if opposite == nil || opposite.Created() {
		return
	}
	b, args := c.builder(rel.Arity()), join.Consecutive(0, rel.Arity())
	b.Literal(rel.Table, args)
	b.Literal(opposite.Table, args)
	c.clash(&chain.Rule{Kind: chain.Clash, Premise: c.p.Negation}, b, args)
}
