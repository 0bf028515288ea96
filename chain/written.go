package chain

import (
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// A written rule becomes one Rule for each branch and head. A guard that is more
// than an absence becomes two more, and a literal of the rule itself:
//
//	demand(inputs)          ← the rule's literals, and what computes the inputs
//	result(inputs, value)   ← demand(inputs), the guard's value for them
//	head                    ← the rule's literals, result(inputs, value), the rest
//
// So a changed result is a change like any other, and a result lasts exactly as
// long as some match asks for it.

func (p *Program) compile(pr *Premise, writer *Runner) {
	const ruleCost = 256 // in rows examined
	for _, items := range pr.Form.Branches {
		if pr.IsNogood() && writer.Spend(ruleCost) {
			p.compileNogood(pr, items)
		}
		for i := 0; i < len(pr.Form.Heads) && writer.Spend(ruleCost); i++ {
			p.compileBranch(pr, items, i)
		}
	}
}

// compileNogood concludes a row for each match. The rule is a default, since the
// verdict is read from the members and one level is cheaper than many.
func (p *Program) compileNogood(pr *Premise, items []rule.Item) {
	b := p.newBuilder(len(pr.Form.Vars), false)
	for i := range items {
		b.item(&items[i])
	}
	vars := matched(items)
	r := &Rule{Kind: Clash, Premise: pr, Strength: jtms.Default, Items: items}
	p.addFailure(b.conclude(r, p.newRelation(Nogoods, len(vars), 0, lastPhase), vars))
}

func (p *Program) compileBranch(pr *Premise, items []rule.Item, concl int) {
	b := p.newBuilder(len(pr.Form.Vars), false)
	head := &pr.Form.Heads[concl]
	c := branch{premise: pr, items: items, head: b.relation(head), guards: make([]*Guard, len(items))}
	p.supply(c.head.Predicate)
	r := &Rule{Kind: Written, Premise: pr, Strength: pr.Strength, Items: items, Concl: concl}
	for i := range items {
		item := &items[i]
		if item.Goal != nil && !b.isAbsence(item) {
			c.guards[i] = p.maintain(&c, i)
		}
		c.add(b, i)
		for _, goal := range item.Goal {
			if goal.Kind == rule.Match {
				r.Guarded = append(r.Guarded, b.relation(&goal.Literal).vertex)
			}
		}
	}
	p.addFailure(b.conclude(r, c.head, b.terms(head.Args)))
}

// branch is a conjunction on its way to becoming a rule.
type branch struct {
	premise *Premise
	items   []rule.Item
	head    *Relation
	guards  []*Guard // by item, for those that are maintained
}

func (c *branch) add(b *builder, i int) {
	item, guard := &c.items[i], c.guards[i]
	if guard == nil {
		b.item(item)
		return
	}
	result := b.temporary()
	b.literal(guard.Results, item, append(registers(item.Inputs), result))
	cond := b.condition(evaluating, item)
	cond.expr, cond.inputs = expr{reg: result}, []reg{result}
	if item.Kind == rule.Unknown {
		cond.out = result
	}
}

// maintain adds the rules that keep the results of the guard c.items[at].
func (p *Program) maintain(c *branch, at int) *Guard {
	pr, item, variables := c.premise, &c.items[at], len(c.premise.Form.Vars)
	b := p.newBuilder(variables, false)
	g := b.newGuard(item)
	g.Demands = p.newRelation(Demands, len(g.inputs), c.head.vertex, mainPhase)
	g.Results = p.newRelation(Results, len(g.inputs)+1, c.head.vertex, mainPhase)
	g.Demands.Guard, g.Results.Guard, g.groups = g, g, new(groups)

	for i, needed := range c.leadingTo(at) {
		if needed {
			c.add(b, i)
		}
	}
	b.conclude(&Rule{Kind: Demand, Premise: pr, Strength: pr.Strength}, g.Demands, g.inputs)

	b = p.newBuilder(variables, false)
	g.changedOf = b.goal(item)
	b.literal(g.Demands, nil, g.inputs)
	g.changes = b.finish(&Rule{Premise: pr})

	b = p.newBuilder(variables, false)
	result := b.temporary()
	b.literal(g.Demands, nil, g.inputs)
	b.conditions = []*condition{{op: recalling, item: item, guard: g, inputs: g.inputs, out: result, binds: true}}
	fold := &Rule{Kind: Fold, Premise: pr, Strength: pr.Strength}
	b.conclude(fold, g.Results, append(slices.Clone(g.inputs), result))
	return g
}

// leadingTo picks the items before a guard that its demand needs: the literals,
// whatever computes its inputs, and the tests that come free with those. A call of
// the host needs every item before it, since it must wait for them to hold.
func (c *branch) leadingTo(at int) []bool {
	needed, wanted, calls := make([]bool, at), slices.Clone(c.items[at].Inputs), c.items[at].CallsHost()
	var missing []rule.Var
	for i, item := range slices.Backward(c.items[:at]) {
		if needed[i] = calls || item.Kind == rule.Match || item.Binds && slices.Contains(wanted, item.Out.Var); needed[i] {
			wanted, calls = append(wanted, item.Inputs...), calls || item.CallsHost()
		} else if item.Binds {
			missing = append(missing, item.Out.Var)
		}
	}
	for i, item := range c.items[:at] {
		if item.Kind == rule.Test {
			needed[i] = !slices.ContainsFunc(item.Inputs, func(v rule.Var) bool { return slices.Contains(missing, v) })
		}
	}
	return needed
}

// addFailure gives a rule that can fail a twin whose head is the whole match. The
// rule's own joins find the failed matches; the twin only ever runs backwards.
func (p *Program) addFailure(r *Rule) {
	if !slices.ContainsFunc(r.body.conditions, func(c *condition) bool { return c.fallible }) {
		return
	}
	whole := *r.body
	whole.head = matched(r.Items)
	r.Failure = p.addRule(&Rule{
		Kind: Failure, Premise: r.Premise, Strength: r.Strength, Floor: r.Floor, Reads: r.Reads, Items: r.Items, Twin: r,
		Head: p.newRelation(Failures, len(whole.head), r.Head.vertex, r.Head.phase),
		body: &whole, regs: r.regs, plans: newPlans(&whole),
	})
}

// matched returns the variables that the literals among items bind.
func matched(items []rule.Item) []reg {
	var vars []reg
	seen := map[rule.Var]bool{rule.NoVar: true}
	for i := range items {
		for _, t := range items[i].Literal.Args {
			if !seen[t.Var] {
				seen[t.Var], vars = true, append(vars, reg(t.Var))
			}
		}
	}
	return vars
}
