package lower

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// A written rule becomes one rule for each branch and head. A guard that is more
// than an absence becomes two more, and a literal of the rule itself:
//
//	demand(inputs)          ← the rule's literals, and what computes the inputs
//	result(inputs, value)   ← demand(inputs), the guard's value for them
//	head                    ← the rule's literals, result(inputs, value), the rest
//
// So a changed result is a change like any other, and a result lasts exactly as
// long as some match asks for it.

// written compiles a rule or nogood. If the writer is stopped, the premise may lack some of its rules.
func (c *compiler) written(pr *chain.Premise) {
	const ruleCost = 256 // in rows examined
	for at, items := range pr.Form.Branches {
		if pr.IsNogood() && c.writer.Spend(ruleCost) {
			c.nogood(pr, items)
		}
		for i := 0; i < len(pr.Form.Heads) && c.writer.Spend(ruleCost); i++ {
			c.branch(pr, at, i)
		}
	}
}

// nogood concludes a row for each match.
func (c *compiler) nogood(pr *chain.Premise, items []rule.Item) {
	b := c.builder(len(pr.Form.Vars))
	b.Items(items)
	c.failure(c.clash(&chain.Rule{Kind: chain.Clash, Premise: pr, Items: items}, b, matched(items)))
}

// clash adds a rule that concludes the standing nogoods. It is a default, since the
// verdict is read from the members and one level is cheaper than many.
func (c *compiler) clash(r *chain.Rule, b *join.Builder, vars []join.Reg) *chain.Rule {
	r.Strength = jtms.Default
	return c.conclude(r, b, c.p.NewRelation(chain.Nogoods, len(vars), nil), vars)
}

// branch is a conjunction on its way to becoming a rule.
type branch struct {
	*chain.Rule
	guards []*chain.Guard // by item, for those whose results are stored
}

func (c *compiler) branch(pr *chain.Premise, at, concl int) {
	b, head := c.builder(len(pr.Form.Vars)), &pr.Form.Heads[concl]
	rel := c.relation(head)
	items := pr.Form.Concluding(pr.Form.Branches[at], concl, rel.HasBest())
	r := &chain.Rule{Kind: chain.Written, Premise: pr, Strength: pr.Strength, Head: rel, Items: items, Branch: at, Concl: concl}
	if rel.HasBest() {
		r.Strength = jtms.Default
	}
	br := branch{r, make([]*chain.Guard, len(items))}
	for i := range items {
		item := &items[i]
		if item.Goal != nil && !b.IsAbsence(item) {
			br.guards[i] = c.guard(&br, i)
		}
		br.add(b, i)
	}
	c.failure(c.conclude(r, b, rel, b.Head(head)))
	if rel.HasBest() {
		rank(r)
	}
}

func (br *branch) add(b *join.Builder, i int) {
	if g := br.guards[i]; g != nil {
		b.Result(g.Guard, g.Results.Table)
	} else {
		b.Item(&br.Items[i])
	}
}

// guard adds the rules that keep the results of the guard br.Items[at].
func (c *compiler) guard(br *branch, at int) *chain.Guard {
	pr, variables := br.Premise, len(br.Premise.Form.Vars)
	g := c.p.NewGuard(&br.Items[at], variables, c.scope, br.Head)
	g.Demands.Serves, g.Results.Serves = br.Rule, br.Rule

	b := c.builder(variables)
	for i, needed := range br.leadingTo(at) {
		if needed {
			br.add(b, i)
		}
	}
	demand := c.conclude(&chain.Rule{Kind: chain.Demand, Premise: pr, Strength: br.Strength}, b, g.Demands, g.Inputs)
	if demand.Tolerant = true; br.Head.HasBest() {
		rank(demand)
	}

	b = c.builder(variables)
	b.Literal(g.Demands.Table, g.Inputs)
	result := append(slices.Clone(g.Inputs), b.Recall(g.Guard))
	c.conclude(&chain.Rule{Kind: chain.Fold, Premise: pr, Strength: br.Strength}, b, g.Results, result).Tolerant = true
	return g
}

// leadingTo picks the items before a guard that its demand needs: the literals,
// whatever computes its inputs, and the tests that come free with those. A call of
// the host needs every item before it, since it must wait for them to hold.
func (br *branch) leadingTo(at int) []bool {
	needed, wanted, calls := make([]bool, at), slices.Clone(br.Items[at].Inputs), br.Items[at].CallsHost()
	var missing []rule.Var
	isWanted := func(v rule.Var) bool { return slices.Contains(wanted, v) }
	for i, item := range slices.Backward(br.Items[:at]) {
		if needed[i] = calls || item.Kind == rule.Match || slices.ContainsFunc(item.Computed(), isWanted); needed[i] {
			wanted, calls = append(wanted, item.Inputs...), calls || item.CallsHost()
		} else {
			missing = append(missing, item.Computed()...)
		}
	}
	for i, item := range br.Items[:at] {
		if item.Kind == rule.Test && !item.CallsHost() {
			needed[i] = !slices.ContainsFunc(item.Inputs, func(v rule.Var) bool { return slices.Contains(missing, v) })
		}
	}
	return needed
}

// failure gives a rule that can fail a twin whose head is the whole match. The
// rule's own joins find the failed matches; the twin only ever runs backwards.
func (c *compiler) failure(r *chain.Rule) {
	if !r.CanFail() {
		return
	}
	vars := matched(r.Items)
	failures := c.p.NewRelation(chain.Failures, len(vars), r.Head)
	failures.Serves = r
	c.p.AddRule(&chain.Rule{
		Query: r.Failing(vars), Kind: chain.Failure, Premise: r.Premise, Strength: r.Strength, Items: r.Items, Twin: r,
		Head: failures,
	})
}

// matched returns the variables that the literals among items bind.
func matched(items []rule.Item) []join.Reg {
	var vars []join.Reg
	seen := map[rule.Var]bool{rule.NoVar: true}
	for i := range items {
		for _, t := range items[i].Literal.Args {
			if !seen[t.Var] {
				seen[t.Var], vars = true, append(vars, join.Reg(t.Var))
			}
		}
	}
	return vars
}
