// Package lower turns the language's rules, nogoods, guards and declarations into the one kind of
// rule that package chain runs, and into the edges that package strata orders.
//
// An [Installer] does that for the premises of one transaction after another. It is the writer's,
// though readers may look up what it has installed.
package lower

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
)

// compiler adds the rules that carry out a premise.
type compiler struct {
	p      *chain.Program
	writer *join.Runner
	scope  join.Scope
	copies map[int]join.Query // by arity, the body and plans that all genl edges share
}

func newCompiler(p *chain.Program, writer *join.Runner) *compiler {
	c := &compiler{p: p, writer: writer, copies: map[int]join.Query{}}
	c.scope = join.Scope{Values: p.Values, Intern: true, Table: func(l *rule.Literal) *relation.Table { return c.relation(l).Table }}
	return c
}

func (c *compiler) builder(variables int) *join.Builder { return join.NewBuilder(variables, c.scope) }

// relation returns the relation of a literal, and creates it if need be.
func (c *compiler) relation(l *rule.Literal) *chain.Relation {
	return c.p.Relation(c.p.Predicate(c.p.Values.Intern(l.Pred)), len(l.Args), l.Denied)
}

// conclude gives r a body and a head, and adds it to the program.
func (c *compiler) conclude(r *chain.Rule, b *join.Builder, head *chain.Relation, args []join.Reg) *chain.Rule {
	floor := r.Floor
	r.Query, r.Head = b.Conclude(args), head
	r.Floor = max(r.Floor, floor)
	return c.p.AddRule(r)
}
