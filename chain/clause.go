package chain

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Clause is a rule, a nogood or the goal of a guard as the language has it: literals, guards
// and what is computed, with none of the hidden relations that keep the guards' results.
// [Runner.Suppose] joins it. It never changes, so goroutines may share it.
type Clause struct {
	Rule     *Rule // whose registers it has
	Literals []*Relation
	Guards   []*Clause

	// Of a guard.
	Aggregate bool
	Results   *Relation // nil if one probe decides it, or it is a query's

	args       [][]reg // by literal
	conditions []*condition
	inputs     []reg
	item       *rule.Item
	guard      *Guard
}

// Stated reports whether the rule says something of its own, and is no part of the upkeep of
// another's guards or failures.
func (r *Rule) Stated() bool { return r.Kind != Demand && r.Kind != Fold && r.Kind != Failure }

// NewClause returns the clause of a stated rule, or of a branch of a query. Its literals are
// the first of the rule's, in their order.
func NewClause(r *Rule) *Clause {
	c := &Clause{Rule: r, conditions: r.body.conditions}
	for at, rel := range r.Reads {
		switch read := r.body.read(at); {
		case at >= r.Literals():
			inputs := slices.DeleteFunc(slices.Clone(read.args), func(arg reg) bool { return arg == noReg || r.regs[arg] != value.None })
			c.Guards = append(c.Guards, &Clause{Rule: r, Literals: []*Relation{rel}, args: [][]reg{read.args}, inputs: inputs})
		case rel.Role == Results:
			c.Guards = append(c.Guards, rel.Guard.clause())
		default:
			c.Literals, c.args = append(c.Literals, rel), append(c.args, read.args)
		}
	}
	for _, cond := range c.conditions {
		if cond.op == folding {
			c.Guards = append(c.Guards, cond.guard.clause())
		}
	}
	return c
}

func (g *Guard) clause() *Clause {
	c := NewClause(g.goal)
	c.Aggregate, c.Results, c.inputs, c.item, c.guard = g.Item.Kind == rule.Aggregate, g.Results, g.inputs, g.Item, g
	return c
}

// Inputs appends the values that a match gives to the inputs of one of its rule's guards.
func (x *Match) Inputs(into []value.ID, guard *Clause) []value.ID {
	return gather(into, x.regs, guard.inputs)
}

// InputsOf is [Match.Inputs] for a support of the clause's rule, and a guard that one probe decides.
func (c *Clause) InputsOf(into []value.ID, guard *Clause, p *Program, antecedents []jtms.Node) []value.ID {
	for _, input := range guard.inputs {
		for at, args := range c.args {
			if column := slices.Index(args, input); column >= 0 {
				rel, row := p.Locate(antecedents[at])
				into = append(into, rel.Args(row)[column])
				break
			}
		}
	}
	return into
}

// Fold returns what the beliefs make of an aggregate: its result, value.None if it has none, or value.Failed.
func (r *Runner) Fold(aggregate *Clause, inputs []value.ID) value.ID {
	g := aggregate.guard
	if demand, ok := g.Demands.Find(inputs); ok && g.groups.find(demand) != nil {
		return g.groups.find(demand).result
	}
	regs := make([]value.ID, len(g.goal.regs))
	for i, input := range g.inputs {
		regs[input] = inputs[i]
	}
	f := folder{guard: g}
	f.fold(r, regs)
	result, _ := g.result(r.Values, &f.acc)
	return result
}

// Readers yields the stated rules that read the relation, in a literal or a guard, some more than once.
func (rel *Relation) Readers() iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, t := range slices.Concat(rel.triggers, rel.watches) {
			readers := []Trigger{t}
			if t.Rule.Kind == Fold {
				readers = t.Rule.Head.triggers
			}
			for _, reader := range readers {
				if reader.Rule.Stated() && !yield(reader.Rule) {
					return
				}
			}
		}
	}
}

// Sources yields each relation that a stated rule reads, and whether it does so in a guard.
func (r *Rule) Sources() iter.Seq2[*Relation, bool] {
	return func(yield func(*Relation, bool) bool) {
		for at, rel := range r.Reads {
			reads := r.Reads[at : at+1]
			if rel.Role == Results {
				reads = rel.Guard.goal.Reads
			}
			for _, read := range reads {
				if !yield(read, read != rel || at >= r.Literals()) {
					return
				}
			}
		}
	}
}

// Leads reports false only if no rule but a nogood has a literal that reads the relation.
func (rel *Relation) Leads() bool { return len(rel.triggers) > len(rel.Clashes) }
