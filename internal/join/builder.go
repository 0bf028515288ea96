package join

import (
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Scope gives the names in written items their meaning.
type Scope struct {
	Table  func(*rule.Literal) *relation.Table
	Values *value.Table
	Intern bool // otherwise constants are only looked up, as a reader's must be
}

// Builder assembles one [Query]. Its items may come in any order, but each after those that compute its inputs.
type Builder struct {
	scope Scope
	body

	registers    int
	constants    []constant
	computed     []Reg
	reads, lacks []*relation.Table
}

// NewBuilder returns an empty builder whose first registers are so many variables.
// Some may be parameters, which are bound before the join starts.
func NewBuilder(variables int, s Scope, params ...Reg) *Builder {
	return &Builder{scope: s, registers: variables, body: body{params: params}}
}

// Temporary returns a new register.
func (b *Builder) Temporary() Reg {
	b.registers++
	return Reg(b.registers - 1)
}

func (b *Builder) term(t rule.Term) Reg {
	switch {
	case t.Var != rule.NoVar:
		return Reg(t.Var)
	case t.Const == nil:
		return NoReg
	}
	c := constant{b.Temporary(), t.Const}
	b.constants = append(b.constants, c)
	return c.reg
}

// Terms returns the register of each term.
func (b *Builder) Terms(ts []rule.Term) []Reg {
	regs := make([]Reg, len(ts))
	for i, t := range ts {
		regs[i] = b.term(t)
	}
	return regs
}

func registers(vars []rule.Var) []Reg {
	regs := make([]Reg, len(vars))
	for i, v := range vars {
		regs[i] = Reg(v)
	}
	return regs
}

// Literal adds a literal that nobody wrote.
func (b *Builder) Literal(t *relation.Table, args []Reg) { b.literal(t, atom{args: args}) }

func (b *Builder) literal(t *relation.Table, a atom) {
	b.literals, b.reads = append(b.literals, a), append(b.reads, t)
}

// Absence adds a literal that must have no match. A column may have [NoReg].
func (b *Builder) Absence(t *relation.Table, args []Reg) { b.absence(t, atom{args: args}) }

func (b *Builder) absence(t *relation.Table, a atom) {
	b.absences, b.lacks = append(b.absences, a), append(b.lacks, t)
}

// Distinct adds the test that two registers differ.
func (b *Builder) Distinct(x, y Reg) {
	b.conditions = append(b.conditions,
		&condition{op: testing, test: value.NotEqual, left: x, right: y, inputs: []Reg{x, y}, out: NoReg})
}

// Items adds written items.
func (b *Builder) Items(items []rule.Item) {
	for i := range items {
		b.Item(&items[i])
	}
}

// Item adds a written item. A guard that is more than an absence is computed on the spot.
func (b *Builder) Item(item *rule.Item) {
	switch {
	case item.Kind == rule.Match:
		b.literal(b.scope.Table(&item.Literal), atom{args: b.Terms(item.Literal.Args), item: item})
	case item.Kind == rule.Test:
		c := b.condition(testing, item)
		c.test, c.left, c.right = item.Test, b.term(item.Left), b.term(item.Right)
		c.fallible = c.test != value.Equal && c.test != value.NotEqual || b.readsComputed(item)
	case item.Kind == rule.Evaluate:
		c := b.condition(evaluating, item)
		c.expr, c.callsHost = b.expr(&item.Expr), item.CallsHost()
	case b.IsAbsence(item):
		goal := &item.Goal[0].Literal
		args := b.Terms(goal.Args)
		for i, t := range goal.Args {
			if t.Var != rule.NoVar && !slices.Contains(item.Inputs, t.Var) {
				args[i] = NoReg
			}
		}
		b.absence(b.scope.Table(goal), atom{args: args, item: item})
	default:
		c := b.condition(folding, item)
		c.guard, c.callsHost = NewGuard(item, b.registers, b.scope), item.CallsHost()
	}
}

// Result adds a guard as a literal, over a table of its inputs and its results.
func (b *Builder) Result(g *Guard, results *relation.Table) {
	result := b.Temporary()
	b.literal(results, atom{append(slices.Clone(g.Inputs), result), g.Item, g})
	c := b.condition(evaluating, g.Item)
	c.expr, c.inputs = expr{reg: result}, []Reg{result}
	if g.Item.Kind == rule.Unknown {
		c.out = result
	}
}

// Recall adds a call of g.Memo.Recall, and returns the register of its result. It needs
// the builder's first literal to bind the guard's inputs.
func (b *Builder) Recall(g *Guard) Reg {
	result := b.Temporary()
	b.conditions = append(b.conditions, &condition{op: recalling, item: g.Item, guard: g, inputs: g.Inputs, out: result, binds: true})
	return result
}

// Goal adds the goal of a guard, and returns the register that the guard folds, or [NoReg].
func (b *Builder) Goal(item *rule.Item) Reg {
	b.Items(item.Goal)
	if item.Kind == rule.Unknown || item.Fold == value.Count {
		return NoReg
	}
	return b.term(item.Of)
}

func (b *Builder) condition(op operation, item *rule.Item) *condition {
	c := &condition{op: op, item: item, inputs: registers(item.Inputs), out: NoReg, fallible: true}
	if item.Kind == rule.Evaluate || item.Kind == rule.Aggregate {
		if c.out, c.binds = b.term(item.Out), item.Binds; c.binds {
			b.computed = append(b.computed, c.out)
		}
	}
	b.conditions = append(b.conditions, c)
	return c
}

func (b *Builder) expr(e *rule.Expr) expr {
	if e.Func == value.NoFunc && e.Host == "" {
		return expr{reg: b.term(e.Term)}
	}
	args := make([]expr, len(e.Args))
	for i := range e.Args {
		args[i] = b.expr(&e.Args[i])
	}
	return expr{fn: e.Func, host: e.Host, reg: NoReg, args: args}
}

func (b *Builder) readsComputed(item *rule.Item) bool {
	return slices.ContainsFunc(item.Inputs, func(v rule.Var) bool { return slices.Contains(b.computed, Reg(v)) })
}

// IsAbsence reports whether a guard is an unknown that one probe decides and that
// cannot fail: a single literal, whose local variables each stand once.
func (b *Builder) IsAbsence(item *rule.Item) bool {
	if item.Kind != rule.Unknown || len(item.Goal) != 1 || b.readsComputed(item) {
		return false
	}
	args := item.Goal[0].Literal.Args
	for i, t := range args {
		if t.Var != rule.NoVar && !slices.Contains(item.Inputs, t.Var) && slices.Contains(args[:i], t) {
			return false
		}
	}
	return true
}

// Finish returns the query, with no head.
func (b *Builder) Finish() Query {
	finished := b.body
	finished.plans, finished.regs = newPlans(&finished), make([]value.ID, b.registers)
	for _, c := range b.constants {
		if b.scope.Intern {
			finished.regs[c.reg] = b.scope.Values.Intern(c.value)
		} else if finished.regs[c.reg] = b.scope.Values.Lookup(c.value); finished.regs[c.reg] == value.None {
			finished.regs[c.reg], finished.foreign = value.Failed, append(finished.foreign, c)
		}
	}
	return Query{Floor: jtms.Default, Tables: slices.Concat(b.reads, b.lacks), body: &finished}
}

// Conclude returns the query, with a head. The caller sets its table.
func (b *Builder) Conclude(head []Reg) Query {
	b.head, b.projects = head, true
	return b.Finish()
}
