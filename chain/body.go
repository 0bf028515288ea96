package chain

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A reg is a register of a join. The written variables come first, under their
// own numbers; constants and temporaries follow.
type reg int32

// noReg stands for a column or a result that nothing reads.
const noReg reg = -1

// body is a conjunction over registers, in no order yet.
type body struct {
	registers  int
	params     []reg // bound before the join starts
	literals   []atom
	absences   []atom // literals that must have no match
	conditions []*condition
	head       []reg
	projects   bool // matches that agree on the head are as good as one
}

// read returns the literal or absence at a place in Rule.Reads.
func (b *body) read(at int) atom {
	if at < len(b.literals) {
		return b.literals[at]
	}
	return b.absences[at-len(b.literals)]
}

type atom struct {
	args []reg
	item *rule.Item // nil in a rule that nobody wrote
}

type operation uint8

const (
	testing    operation = iota // test(left, right)
	evaluating                  // expr; with no out, it must be truthy
	folding                     // guard, computed on the spot
	recalling                   // guard, from its maintained group
)

// condition is an item that is computed, not matched. It gives a value, a failure,
// or nothing, which makes the match false.
type condition struct {
	op     operation
	item   *rule.Item
	inputs []reg
	out    reg
	binds  bool // it alone computes out; otherwise it tests out

	test        value.Test
	left, right reg
	expr        expr
	guard       *Guard

	fallible bool
	costly   bool // it calls the host, so it runs last
}

type expr struct {
	fn   value.Func
	host string
	reg  reg // when there is neither
	args []expr
}

type constant struct {
	reg   reg
	value *edn.Value
}

// builder assembles a rule. For a reader it interns and creates nothing.
type builder struct {
	p      *Program
	reader bool

	body
	constants    []constant
	computed     []reg
	reads, lacks []*Relation
}

func (p *Program) newBuilder(variables int, reader bool) *builder {
	return &builder{p: p, reader: reader, body: body{registers: variables}}
}

func (b *builder) temporary() reg {
	b.registers++
	return reg(b.registers - 1)
}

func (b *builder) term(t rule.Term) reg {
	switch {
	case t.Var != rule.NoVar:
		return reg(t.Var)
	case t.Const == nil:
		return noReg
	}
	c := constant{b.temporary(), t.Const}
	b.constants = append(b.constants, c)
	return c.reg
}

func (b *builder) terms(ts []rule.Term) []reg {
	regs := make([]reg, len(ts))
	for i, t := range ts {
		regs[i] = b.term(t)
	}
	return regs
}

func registers(vars []rule.Var) []reg {
	regs := make([]reg, len(vars))
	for i, v := range vars {
		regs[i] = reg(v)
	}
	return regs
}

func (b *builder) relation(l *rule.Literal) *Relation {
	p := b.p
	if !b.reader {
		return p.Relation(p.Predicate(p.Values.Intern(l.Pred)), len(l.Args), l.Denied)
	}
	if rel := p.FindRelation(p.Values.Lookup(l.Pred), len(l.Args), l.Denied); rel != nil {
		return rel
	}
	return &p.nothing
}

func (b *builder) literal(rel *Relation, item *rule.Item, args []reg) {
	b.literals, b.reads = append(b.literals, atom{args, item}), append(b.reads, rel)
}

func (b *builder) absence(rel *Relation, item *rule.Item, args []reg) {
	b.absences, b.lacks = append(b.absences, atom{args, item}), append(b.lacks, rel)
}

func (b *builder) distinct(x, y reg) {
	b.conditions = append(b.conditions,
		&condition{op: testing, test: value.NotEqual, left: x, right: y, inputs: []reg{x, y}, out: noReg})
}

// item adds a written item, after those that compute its inputs. A guard that is
// more than an absence is computed on the spot.
func (b *builder) item(item *rule.Item) {
	switch {
	case item.Kind == rule.Match:
		b.literal(b.relation(&item.Literal), item, b.terms(item.Literal.Args))
	case item.Kind == rule.Test:
		c := b.condition(testing, item)
		c.test, c.left, c.right = item.Test, b.term(item.Left), b.term(item.Right)
		c.fallible = c.test != value.Equal && c.test != value.NotEqual || b.readsComputed(item)
	case item.Kind == rule.Evaluate:
		c := b.condition(evaluating, item)
		c.expr, c.costly = b.expr(&item.Expr), item.CallsHost()
	case b.isAbsence(item):
		goal := &item.Goal[0].Literal
		args := b.terms(goal.Args)
		for i, t := range goal.Args {
			if t.Var != rule.NoVar && !slices.Contains(item.Inputs, t.Var) {
				args[i] = noReg
			}
		}
		b.absence(b.relation(goal), item, args)
	default:
		c := b.condition(folding, item)
		c.guard, c.costly = b.newGuard(item), item.CallsHost()
	}
}

func (b *builder) condition(op operation, item *rule.Item) *condition {
	c := &condition{op: op, item: item, inputs: registers(item.Inputs), out: noReg, fallible: true}
	if item.Kind == rule.Evaluate || item.Kind == rule.Aggregate {
		if c.out, c.binds = b.term(item.Out), item.Binds; c.binds {
			b.computed = append(b.computed, c.out)
		}
	}
	b.conditions = append(b.conditions, c)
	return c
}

func (b *builder) expr(e *rule.Expr) expr {
	if e.Func == value.NoFunc && e.Host == "" {
		return expr{reg: b.term(e.Term)}
	}
	args := make([]expr, len(e.Args))
	for i := range e.Args {
		args[i] = b.expr(&e.Args[i])
	}
	return expr{fn: e.Func, host: e.Host, reg: noReg, args: args}
}

func (b *builder) readsComputed(item *rule.Item) bool {
	return slices.ContainsFunc(item.Inputs, func(v rule.Var) bool { return slices.Contains(b.computed, reg(v)) })
}

// isAbsence reports whether a guard is an unknown that one probe decides and that
// cannot fail: a single literal, whose local variables each stand once.
func (b *builder) isAbsence(item *rule.Item) bool {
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

// finish fills in what r needs in order to join.
func (b *builder) finish(r *Rule) *Rule {
	finished := b.body
	r.body, r.Reads, r.plans = &finished, slices.Concat(b.reads, b.lacks), newPlans(&finished)
	r.Floor = max(r.Floor, jtms.Default)
	r.regs = make([]value.ID, b.registers)
	for _, c := range b.constants {
		if !b.reader {
			r.regs[c.reg] = b.p.Values.Intern(c.value)
		} else if r.regs[c.reg] = b.p.Values.Lookup(c.value); r.regs[c.reg] == value.None {
			r.regs[c.reg], r.foreign = value.Failed, append(r.foreign, c)
		}
	}
	return r
}

// conclude gives r a head, and adds it to the program.
func (b *builder) conclude(r *Rule, rel *Relation, args []reg) *Rule {
	b.head, b.projects, r.Head = args, true, rel
	return b.p.addRule(b.finish(r))
}

// consecutive returns the n registers from first on.
func consecutive(first, n int) []reg {
	regs := make([]reg, n)
	for i := range regs {
		regs[i] = reg(first + i)
	}
	return regs
}
