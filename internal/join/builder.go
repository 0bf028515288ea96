package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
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
	body  body

	registers    int
	constants    []constant
	computed     []Reg
	reads, lacks []*relation.Table
}

// NewBuilder returns an empty builder whose first registers are so many variables.
// Some may be parameters, which are bound before the join starts.
func NewBuilder(variables int, s Scope, params ...Reg) *Builder {
	return &Builder{scope: s, registers: variables, body: body{Body: plan.Body{Params: params}}}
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
func (b *Builder) Terms(ts []rule.Term) []Reg { return seq.Map(ts, b.term) }

func registers(vars []rule.Var) []Reg { return seq.Map(vars, func(v rule.Var) Reg { return Reg(v) }) }

// Literal adds a literal that nobody wrote.
func (b *Builder) Literal(t *relation.Table, args []Reg) { b.literal(t, plan.Atom{Args: args}) }

func (b *Builder) literal(t *relation.Table, a plan.Atom) {
	b.body.Literals, b.reads = append(b.body.Literals, a), append(b.reads, t)
}

// Absence adds a literal that must have no match. A column may have [NoReg].
func (b *Builder) Absence(t *relation.Table, args []Reg) { b.absence(t, plan.Atom{Args: args}) }

func (b *Builder) absence(t *relation.Table, a plan.Atom) {
	b.body.Absences, b.lacks = append(b.body.Absences, a), append(b.lacks, t)
}

// Distinct adds the test that two registers differ.
func (b *Builder) Distinct(x, y Reg) {
	b.body.Conditions = append(b.body.Conditions,
		&plan.Condition{Op: plan.Testing, Test: value.NotEqual, Left: x, Right: y, Inputs: []Reg{x, y}, Out: NoReg})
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
		b.literal(b.scope.Table(&item.Literal), plan.Atom{Args: b.Terms(item.Literal.Args), Item: item})
	case item.Kind == rule.Test:
		c := b.condition(plan.Testing, item)
		c.Test, c.Left, c.Right = item.Test, b.term(item.Left), b.term(item.Right)
		c.Fallible = c.Test != value.Equal && c.Test != value.NotEqual || b.readsComputed(item)
	case item.Kind == rule.Evaluate:
		c := b.condition(plan.Evaluating, item)
		c.Expr, c.CallsHost = b.expr(&item.Expr), item.CallsHost()
	case b.IsAbsence(item):
		goal := &item.Goal[0].Literal
		args := b.Terms(goal.Args)
		for i, t := range goal.Args {
			if t.Var != rule.NoVar && !slices.Contains(item.Inputs, t.Var) {
				args[i] = NoReg
			}
		}
		b.absence(b.scope.Table(goal), plan.Atom{Args: args, Item: item})
	default:
		b.condition(plan.Folding, item).CallsHost = item.CallsHost()
		b.body.guards = append(b.body.guards, NewGuard(item, b.registers, b.scope))
	}
}

// Result adds a guard as a literal, over a table of its inputs and its results.
func (b *Builder) Result(g *Guard, results *relation.Table) {
	result := b.Temporary()
	b.body.guards = append(b.body.guards, g)
	b.literal(results, plan.Atom{Args: append(slices.Clone(g.Inputs), result), Item: g.Item, Result: true})
	c := b.condition(plan.Evaluating, g.Item)
	c.Expr, c.Inputs = plan.Expr{Reg: result}, []Reg{result}
	if g.Item.Kind == rule.Unknown {
		c.Out = result
	}
}

// Recall adds a call of g.Memo.Recall, and returns the register of its result. It needs
// the builder's first literal to bind the guard's inputs.
func (b *Builder) Recall(g *Guard) Reg {
	result := b.Temporary()
	b.body.guards = append(b.body.guards, g)
	b.body.Conditions = append(b.body.Conditions, &plan.Condition{Op: plan.Recalling, Item: g.Item, Inputs: g.Inputs, Out: result, Binds: true})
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

func (b *Builder) condition(op plan.Operation, item *rule.Item) *plan.Condition {
	c := &plan.Condition{Op: op, Item: item, Inputs: registers(item.Inputs), Out: NoReg, Fallible: true}
	if item.Kind == rule.Evaluate || item.Kind == rule.Aggregate {
		if c.Out, c.Binds = b.term(item.Out), item.Binds; c.Binds {
			b.computed = append(b.computed, c.Out)
		}
	}
	b.body.Conditions = append(b.body.Conditions, c)
	return c
}

func (b *Builder) expr(e *rule.Expr) plan.Expr {
	if e.Func == value.NoFunc && e.Host == "" {
		return plan.Expr{Reg: b.term(e.Term)}
	}
	args := make([]plan.Expr, len(e.Args))
	for i := range e.Args {
		args[i] = b.expr(&e.Args[i])
	}
	return plan.Expr{Fn: e.Func, Host: e.Host, Reg: NoReg, Args: args}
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
	finished.Regs = make([]value.ID, b.registers)
	finished.Seal()
	for _, c := range b.constants {
		if b.scope.Intern {
			finished.Regs[c.reg] = b.scope.Values.Intern(c.value)
		} else if finished.Regs[c.reg] = b.scope.Values.Lookup(c.value); finished.Regs[c.reg] == value.None {
			finished.Regs[c.reg], finished.foreign = value.Failed, append(finished.foreign, c)
		}
	}
	return Query{Floor: jtms.Default, Tables: slices.Concat(b.reads, b.lacks), body: &finished}
}

// Conclude returns the query, with a head. The caller sets its table.
func (b *Builder) Conclude(head []Reg) Query {
	b.body.Head, b.body.Projects = head, true
	return b.Finish()
}
