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
		atom := plan.Atom{Args: b.Terms(item.Literal.Args), Item: item, Parts: b.parts(item, item.Literal.Args...)}
		b.literal(b.scope.Table(&item.Literal), atom)
		b.body.Conditions = append(b.body.Conditions, atom.Parts...)
	case item.Kind == rule.Test:
		b.test(item)
	case item.Kind == rule.Evaluate:
		c := b.condition(plan.Evaluating, item)
		if c.Expr, c.CallsHost = b.expr(&item.Expr), item.CallsHost(); item.Each {
			c.Op = plan.Ranging
		}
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

// test adds a test, after what computes its arguments.
func (b *Builder) test(item *rule.Item) {
	c := &plan.Condition{Op: plan.Testing, Item: item, Test: item.Test, Left: b.operand(item, &item.Left), Right: b.operand(item, &item.Right), Out: NoReg}
	c.Inputs = slices.DeleteFunc([]Reg{c.Left, c.Right}, b.isConstant)
	c.Fallible = c.Test != value.Equal && c.Test != value.NotEqual || slices.ContainsFunc(c.Inputs, b.isComputed)
	b.body.Conditions = append(b.body.Conditions, c)
}

// operand returns the register of a test's argument.
func (b *Builder) operand(test *rule.Item, e *rule.Expr) Reg {
	if e.IsTerm() {
		return b.term(e.Term)
	}
	c := &plan.Condition{
		Op: plan.Evaluating, Item: test, Inputs: registers(e.Vars()), Expr: b.expr(e), Out: b.Temporary(),
		Binds: true, Fallible: true, CallsHost: test.CallsHost(),
	}
	b.body.Conditions, b.computed = append(b.body.Conditions, c), append(b.computed, c.Out)
	return c.Out
}

// parts returns the conditions that take apart the patterns among some terms.
func (b *Builder) parts(item *rule.Item, terms ...rule.Term) (parts []*plan.Condition) {
	for _, t := range terms {
		for _, part := range t.Parts() {
			from := Reg(part.From)
			e := plan.Expr{Fn: part.Func, Reg: NoReg, Args: []plan.Expr{{Reg: from}}}
			for _, arg := range b.Terms(part.Args) {
				e.Args = append(e.Args, plan.Expr{Reg: arg})
			}
			parts = append(parts, &plan.Condition{Op: plan.Unpacking, Item: item, Inputs: []Reg{from}, Expr: e, Out: b.term(part.To)})
		}
	}
	return parts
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
	c.Parts = b.parts(item, item.Out)
	for _, part := range c.Parts { // a failure passes through them
		part.Fallible, part.Binds = true, slices.Contains(item.Unpacks, rule.Var(part.Out)) && !b.isComputed(part.Out)
		if part.Binds {
			b.computed = append(b.computed, part.Out)
		}
	}
	b.body.Conditions = append(append(b.body.Conditions, c), c.Parts...)
	return c
}

func (b *Builder) expr(e *rule.Expr) plan.Expr {
	if e.IsTerm() {
		return plan.Expr{Reg: b.term(e.Term)}
	}
	args := make([]plan.Expr, len(e.Args))
	for i := range e.Args {
		args[i] = b.expr(&e.Args[i])
	}
	return plan.Expr{Fn: e.Func, Host: e.Host, Reg: NoReg, Args: args}
}

func (b *Builder) isComputed(r Reg) bool { return slices.Contains(b.computed, r) }

func (b *Builder) isConstant(r Reg) bool {
	return slices.ContainsFunc(b.constants, func(c constant) bool { return c.reg == r })
}

// IsAbsence reports whether a guard is an unknown that one probe decides and that
// cannot fail: a single literal with no pattern, whose local variables each stand once.
func (b *Builder) IsAbsence(item *rule.Item) bool {
	if item.Kind != rule.Unknown || len(item.Goal) != 1 || slices.ContainsFunc(registers(item.Inputs), b.isComputed) {
		return false
	}
	args := item.Goal[0].Literal.Args
	for i, t := range args {
		if t.Shape != nil || t.Var != rule.NoVar && !slices.Contains(item.Inputs, t.Var) && slices.Contains(args[:i], t) {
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

// Head returns the registers of a written head, for [Builder.Conclude].
func (b *Builder) Head(head *rule.Literal) []Reg {
	b.body.HeadParts = b.parts(nil, head.Args...)
	return b.Terms(head.Args)
}

// Conclude returns the query, with a head. The caller sets its table.
func (b *Builder) Conclude(head []Reg) Query {
	b.body.Head, b.body.Projects = head, true
	return b.Finish()
}
