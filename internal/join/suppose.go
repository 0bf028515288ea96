package join

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A supposing join matches a clause against the store's rows and some supposed ones, which may
// hold the failed value. That matches anything and binds nothing for good, so what is bound is
// known only as the join runs. It therefore has no plan: at each depth it takes the literal
// that is likely to have the fewest rows, and after them all the other items, as written.

// Fact is a row of a relation, or of the table of what is supposed of that relation.
type Fact struct {
	Node     jtms.Node // of the table's own store, if it is supposed
	Supposed bool
}

// Supposing says what a supposing join is to match and whom to tell.
type Supposing struct {
	// Tables returns the supposed rows of a relation, or nil.
	Tables func(*relation.Table) *relation.Table

	// Class returns the class at which a fact counts at a literal, or Out.
	Class func(at int, f Fact) jtms.Class

	// Guard returns the value of a guard: value.None if it is false. If it is nil, the join is
	// in outline: it runs only the tests that its literals give values to, and nothing fails.
	Guard func(guard *Clause, inputs []value.ID) value.ID

	Visit func(*Supposition) bool // false stops the join
}

// Supposition is the state of a supposing join. It is narrowed, and then run once.
type Supposition struct {
	Supposing
	clause *Clause
	x      *Match

	want     []value.ID // by register: None, or the one value that a row may give it
	supposed int        // the literal that matches supposed rows only, or -1
	facts    []Fact     // by literal; zero until it is matched
	args     [][]value.ID
	trail    []binding
	class    jtms.Class
	failed   bool
}

type binding struct {
	reg Reg
	was value.ID
}

// Suppose opens a supposing join. No row may be added until it has been run.
func (c *Clause) Suppose(r *Runner, s Supposing) *Supposition {
	x := r.open(c.Query, visiting)
	m := &x.supposition
	*m = Supposition{
		Supposing: s, clause: c, x: x, supposed: -1, trail: m.trail[:0],
		want: zeroed(m.want, len(x.regs)), facts: zeroed(m.facts, len(c.Literals)), args: zeroed(m.args, len(c.Literals)),
	}
	return m
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Given binds the inputs of the clause, which is a guard's goal.
func (m *Supposition) Given(inputs []value.ID) *Supposition {
	for i, input := range m.clause.inputs {
		m.x.regs[input] = inputs[i]
	}
	return m
}

// Feeding passes over the rows that give a guard other inputs than these. None stands for any value.
func (m *Supposition) Feeding(guard *Clause, inputs []value.ID) *Supposition {
	return m.wanting(guard.inputs, inputs)
}

// Concluding passes over the rows that give the head of the clause's query, or of its OnFailure, other values than args.
func (m *Supposition) Concluding(q *Query, args []value.ID) *Supposition {
	return m.wanting(q.body.Head, args)
}

func (m *Supposition) wanting(regs []Reg, values []value.ID) *Supposition {
	for i, r := range regs {
		m.want[r] = values[i]
	}
	return m
}

// OnlySupposed passes over the store's own rows at a literal.
func (m *Supposition) OnlySupposed(at int) *Supposition {
	m.supposed = at
	return m
}

// Run visits the matches, failed ones too, and reports whether it came to the end.
func (m *Supposition) Run() bool {
	defer m.x.runner.close(m.x)
	return m.extend(len(m.facts), jtms.Monotonic)
}

// RunFrom is [Supposition.Run] for the matches that have a fact, whose values are args, at a literal.
func (m *Supposition) RunFrom(at int, f Fact, args []value.ID) bool {
	defer m.x.runner.close(m.x)
	return m.take(at, f, args, len(m.facts), jtms.Monotonic)
}

// Facts returns what each literal matched.
func (m *Supposition) Facts() []Fact { return m.facts }

// Strength returns the class of the match's weakest fact.
func (m *Supposition) Strength() jtms.Class { return m.class }

// Failed reports whether an item of the match has failed.
func (m *Supposition) Failed() bool { return m.failed }

// Head appends the values that the match gives to the head of the clause's query, or of its OnFailure.
// In outline, those that are computed are None.
func (m *Supposition) Head(into []value.ID, q *Query) []value.ID {
	return gather(into, m.x.regs, q.body.Head)
}

// Inputs is [Match.Inputs]. The guard may be the clause itself.
func (m *Supposition) Inputs(into []value.ID, guard *Clause) []value.ID {
	return m.x.Inputs(into, guard)
}

// known returns the value that a row must have where a literal has a register, unless it has the failed one.
func (m *Supposition) known(r Reg) value.ID {
	regs := m.x.regs
	switch {
	case r == NoReg:
		return value.None
	case regs[r] > value.Failed:
		return regs[r]
	case m.want[r] != value.None:
		return m.want[r]
	}
	for _, c := range m.clause.conditions {
		if c.Op == plan.Testing && c.Test == value.Equal && (c.Left == r || c.Right == r) && regs[c.Left+c.Right-r] > value.Failed {
			return regs[c.Left+c.Right-r]
		}
	}
	return value.None
}

func (m *Supposition) pattern(into []value.ID, at int) []value.ID {
	for _, r := range m.clause.atoms[at].Args {
		into = append(into, m.known(r))
	}
	return into
}

// extend matches the literals that are left.
func (m *Supposition) extend(left int, c jtms.Class) bool {
	if left == 0 {
		return m.finish(c)
	}
	var buffer [8]value.ID
	at := m.next(left)
	t, pattern := m.clause.Literals[at], m.pattern(buffer[:0], at)
	if at != m.supposed && !slices.Contains(pattern, value.Failed) {
		for row := range t.Like(pattern) {
			if !m.take(at, Fact{t.Node(row), false}, t.Args(row), left, c) {
				return false
			}
		}
	}
	if supposed := m.Tables(t); supposed != nil {
		for row := range supposed.Fitting(pattern) {
			if !m.take(at, Fact{supposed.Node(row), true}, supposed.Args(row), left, c) {
				return false
			}
		}
	}
	return true
}

// next returns the literal that is likely to have the fewest rows, among so many that are left.
func (m *Supposition) next(left int) (best int) {
	var buffer [8]value.ID
	least := math.Inf(1)
	for at, t := range m.clause.Literals {
		if m.facts[at].Node != jtms.None {
			continue
		}
		if left == 1 {
			return at
		}
		rows, pattern := 0.0, m.pattern(buffer[:0], at)
		if at != m.supposed && !slices.Contains(pattern, value.Failed) {
			rows = t.Estimate(pattern)
		}
		if supposed := m.Tables(t); supposed != nil {
			rows += float64(supposed.Candidates(pattern))
		}
		if rows < least {
			best, least = at, rows
		}
	}
	return best
}

func (m *Supposition) take(at int, f Fact, args []value.ID, left int, c jtms.Class) bool {
	if !m.x.runner.Spend(1) {
		return false
	}
	more, mark := true, len(m.trail)
	if atom := &m.clause.atoms[at]; m.unify(atom.Args, args) && m.unpack(atom.Parts) {
		if c = min(c, m.Class(at, f)); c != jtms.Out && !m.refuted() {
			m.facts[at], m.args[at] = f, args
			more = m.extend(left-1, c)
			m.facts[at] = Fact{}
		}
	}
	m.unwind(mark)
	return more
}

// unify binds registers to a row.
func (m *Supposition) unify(regs []Reg, args []value.ID) bool {
	exact := m.clause.Exact
	for column, r := range regs {
		if r == NoReg {
			continue
		}
		switch held, v := m.x.regs[r], args[column]; {
		case held == v:
		case exact && held != value.None:
			return false
		case v == value.Failed:
			if held == value.None {
				m.bind(r, v)
			}
		case held > value.Failed || m.want[r] != value.None && m.want[r] != v:
			return false
		default:
			m.bind(r, v)
		}
	}
	return true
}

// unpack binds the registers within the patterns of a literal. Every part of the failed value is the failed value.
func (m *Supposition) unpack(parts []*plan.Condition) bool {
	return !slices.ContainsFunc(parts, func(part *plan.Condition) bool {
		v, _ := m.x.compute(part)
		return v == value.None || !m.unify([]Reg{part.Out}, []value.ID{v})
	})
}

func (m *Supposition) bind(r Reg, v value.ID) {
	m.trail, m.x.regs[r] = append(m.trail, binding{r, m.x.regs[r]}), v
}

func (m *Supposition) unwind(mark int) {
	for _, b := range slices.Backward(m.trail[mark:]) {
		m.x.regs[b.reg] = b.was
	}
	m.trail = m.trail[:mark]
}

// refuted reports whether a test is false already.
func (m *Supposition) refuted() bool {
	regs := m.x.regs
	return slices.ContainsFunc(m.clause.conditions, func(c *plan.Condition) bool {
		if c.Op != plan.Testing || regs[c.Left] <= value.Failed || regs[c.Right] <= value.Failed {
			return false
		}
		v, _ := m.x.compute(c)
		return v == value.None
	})
}

// finish runs the items that are no literals, and visits the match unless one is false.
func (m *Supposition) finish(c jtms.Class) bool {
	if m.class, m.failed = c, false; m.Guard == nil {
		return m.Visit(m)
	}
	defer m.unwind(len(m.trail))
	for _, guard := range m.clause.Guards {
		if guard.Guard == nil && !m.accept(m.guard(guard), NoReg) {
			return true
		}
	}
	return m.check(m.clause.conditions)
}

// check goes on through some conditions, in every way that an each among them gives.
func (m *Supposition) check(conditions []*plan.Condition) bool {
	for i, cond := range conditions {
		if cond.Op == plan.Ranging {
			return m.each(cond, conditions[i+1:])
		}
		if v, out := m.compute(cond); !m.accept(v, out) {
			return m.x.runner.err == nil
		}
	}
	return m.Visit(m)
}

func (m *Supposition) each(cond *plan.Condition, rest []*plan.Condition) bool {
	var elements []value.ID
	if m.Believed() {
		elements, _ = m.x.elements(cond)
	}
	if elements == nil {
		elements = []value.ID{value.Failed}
	}
	mark, failed := len(m.trail), m.failed
	for _, element := range elements {
		if !m.x.runner.Spend(1) || m.accept(element, cond.Out) && !m.check(rest) {
			return false
		}
		m.unwind(mark)
		m.failed = failed
	}
	return true
}

// compute returns the value of an item, and the register that is to have it.
func (m *Supposition) compute(cond *plan.Condition) (value.ID, Reg) {
	for _, guard := range m.clause.Guards {
		switch {
		case guard.Guard == nil || guard.Guard.Item != cond.Item || cond.Op == plan.Unpacking:
		case guard.Aggregate():
			return m.guard(guard), cond.Out
		default:
			return m.guard(guard), NoReg
		}
	}
	if cond.Out != NoReg && cond.Item.Kind == rule.Evaluate && !m.Believed() {
		return value.Failed, cond.Out // so the sentences that could be supposed are finitely many
	}
	v, _ := m.x.compute(cond)
	return v, cond.Out
}

func (m *Supposition) guard(guard *Clause) value.ID {
	var buffer [8]value.ID
	inputs := m.Inputs(buffer[:0], guard)
	if slices.Contains(inputs, value.Failed) {
		return value.Failed
	}
	return m.Guard(guard, slices.Clone(inputs))
}

// accept reports whether the match goes on past an item's value.
func (m *Supposition) accept(v value.ID, out Reg) bool {
	m.failed = m.failed || v == value.Failed
	switch {
	case v == value.None || out == NoReg:
		return v != value.None
	case m.x.regs[out] <= value.Failed:
		m.bind(out, v)
	}
	return v == value.Failed || v == m.x.regs[out]
}

// Believed reports whether every sentence of the match is believed.
func (m *Supposition) Believed() bool {
	for at, t := range m.clause.Literals {
		if m.facts[at].Supposed {
			if row, ok := t.Find(m.args[at]); !ok || m.x.net.Class(t.Node(row)) == jtms.Out {
				return false
			}
		}
	}
	return true
}
