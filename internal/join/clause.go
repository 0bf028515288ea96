package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// Clause is a query as the language has it: literals, guards and what is computed, with none
// of the tables that store the guards' results. [Clause.Suppose] joins it. It never changes,
// so goroutines may share it.
type Clause struct {
	Query    *Query // whose registers it has
	Literals []*relation.Table
	Guards   []*Clause

	// Exact says that the failed value matches only itself.
	Exact bool

	// Of a guard.
	Guard   *Guard          // nil if one probe decides it
	Results *relation.Table // nil unless they are stored

	atoms      []plan.Atom       // by literal
	conditions []*plan.Condition // but for the parts of the literals
	inputs     []Reg
}

// Clause returns the query's clause. Its literals are the first of the query's, in their order.
func (q *Query) Clause() *Clause {
	c := &Clause{Query: q, conditions: slices.DeleteFunc(slices.Clone(q.body.Conditions), ofLiteral)}
	for at, t := range q.Tables {
		switch read := q.body.Read(at); {
		case at >= q.Literals():
			inputs := slices.DeleteFunc(slices.Clone(read.Args), func(arg Reg) bool { return arg == NoReg || q.Constant(arg) != value.None })
			c.Guards = append(c.Guards, &Clause{Query: q, Literals: []*relation.Table{t}, atoms: []plan.Atom{read}, inputs: inputs})
		case read.Result:
			c.Guards = append(c.Guards, q.body.guard(read.Item).clause(t))
		default:
			c.Literals, c.atoms = append(c.Literals, t), append(c.atoms, read)
		}
	}
	for _, cond := range c.conditions {
		if cond.Op == plan.Folding {
			c.Guards = append(c.Guards, q.body.guard(cond.Item).clause(nil))
		}
	}
	return c
}

func ofLiteral(c *plan.Condition) bool { return c.Op == plan.Unpacking && c.Item.Kind == rule.Match }

func (g *Guard) clause(results *relation.Table) *Clause {
	c := g.Goal.Clause()
	c.Guard, c.Results, c.inputs = g, results, g.Inputs
	return c
}

// Aggregate reports whether the clause is the goal of an aggregate.
func (c *Clause) Aggregate() bool { return c.Guard != nil && c.Guard.Item.Kind == rule.Aggregate }

// Inputs appends the values that a match gives to the inputs of one of its query's guards.
func (x *Match) Inputs(into []value.ID, guard *Clause) []value.ID {
	return gather(into, x.regs, guard.inputs)
}

// InputsOf is [Match.Inputs] for a match whose literals have the values that args gives, and a guard that one probe decides.
func (c *Clause) InputsOf(r *Runner, into []value.ID, guard *Clause, args func(at int) []value.ID) []value.ID {
	x := r.open(c.Query, visiting)
	defer r.close(x)
	for at, atom := range c.atoms {
		for column, v := range args(at) {
			x.regs[atom.Args[column]] = v
		}
		for _, part := range atom.Parts {
			x.regs[part.Out], _ = x.compute(part)
		}
	}
	return x.Inputs(into, guard)
}
