package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Query is a conjunction that is ready to join, with a head if it concludes anything.
// A place in it is an index of Tables, or [Head].
type Query struct {
	ID    jtms.Informant // of the supports that it gives
	Owner uint32         // the premise to blame for a value that is too large
	Floor jtms.Class     // it reads no belief weaker than this

	// A match in which a computation fails is dropped, unless one of these says otherwise.
	Tolerant     bool   // it concludes the head like any other
	OnlyFailures bool   // and no other match does
	OnFailure    *Query // it concludes the head of this one, which has the same body

	// Ranked, unless it is nil, says which literals must rank before the head. The others may have any class and age.
	Ranked func(at int) bool

	Tables []*relation.Table // of each literal, in the order of a support's antecedents, and then of each absence
	Into   *relation.Table   // of the head

	body *body
}

// Head is the place of a query's head.
const Head = -1

// A Reg is a register of a join.
type Reg = plan.Reg

// NoReg stands for a column or a result that nothing reads.
const NoReg = plan.NoReg

// body is what the queries that differ only in their tables share.
type body struct {
	plan.Body
	guards  []*Guard
	foreign []constant // for a reader, the constants that were not interned
}

type constant struct {
	reg   Reg
	value *edn.Value
}

// guard returns the guard that an item was compiled to.
func (b *body) guard(item *rule.Item) *Guard {
	return b.guards[slices.IndexFunc(b.guards, func(g *Guard) bool { return g.Item == item })]
}

// Literals returns the number of antecedents of the query's supports.
func (q *Query) Literals() int { return len(q.body.Literals) }

// Item returns the written item at a place other than the head, or nil.
func (q *Query) Item(at int) *rule.Item { return q.body.Read(at).Item }

// Args returns the register of each column at a place. They must not be changed.
func (q *Query) Args(at int) []Reg {
	if at == Head {
		return q.body.Head
	}
	return q.body.Read(at).Args
}

// Constant returns the constant in a register, or value.None.
func (q *Query) Constant(r Reg) value.ID {
	if r == NoReg {
		return value.None
	}
	return q.body.Regs[r]
}

// ConstantsAt returns the constant in each column of a place, or value.None.
func (q *Query) ConstantsAt(at int) []value.ID {
	pattern := make([]value.ID, len(q.Args(at)))
	for column, r := range q.Args(at) {
		pattern[column] = q.Constant(r)
	}
	return pattern
}

// Constants returns every constant of the query, among some that are value.None.
func (q *Query) Constants() []value.ID { return q.body.Regs }

// Pattern returns the values that a row must have at one place, given those at another.
// A column that they leave open has value.None.
func (q *Query) Pattern(at, given int, args []value.ID) []value.ID {
	pattern := q.ConstantsAt(at)
	for column, r := range q.Args(at) {
		if pattern[column] == value.None && r != NoReg {
			if from := slices.Index(q.Args(given), r); from >= 0 {
				pattern[column] = args[from]
			}
		}
	}
	return pattern
}

// CanFail reports whether a computation in the query can fail.
func (q *Query) CanFail() bool {
	return slices.ContainsFunc(q.body.Conditions, func(c *plan.Condition) bool { return c.Fallible })
}

// Computes reports whether the head holds a value that the query computes.
func (q *Query) Computes() bool {
	return slices.ContainsFunc(q.body.Conditions, func(c *plan.Condition) bool { return c.Binds && slices.Contains(q.body.Head, c.Out) })
}

// Lenient reports whether anything is concluded from a failed match.
func (q *Query) Lenient() bool { return q.OnFailure != nil || q.Tolerant }

// Failing returns a query whose matches are the failed ones of q, and whose head has other registers.
func (q *Query) Failing(head []Reg) Query {
	b := *q.body
	b.Head, b.HeadParts = head, nil
	b.Seal()
	return Query{Floor: q.Floor, Tolerant: true, OnlyFailures: true, Tables: q.Tables, body: &b}
}

// Copying returns a model of the queries that copy a row of some arity from one table to another.
// Its copies need only their Tables and Into, and share its plans, which depend on no table.
func Copying(arity int) Query {
	b := NewBuilder(arity, Scope{})
	b.Literal(nil, Consecutive(0, arity))
	q := b.Conclude(Consecutive(0, arity))
	q.body.Shared = true
	return q
}

// Consecutive returns the n registers from first on.
func Consecutive(first, n int) []Reg {
	return seq.Times(n, func(i int) Reg { return Reg(first + i) })
}

func gather(dst, regs []value.ID, from []Reg) []value.ID {
	for _, r := range from {
		dst = append(dst, regs[r])
	}
	return dst
}

// Prepare builds the plan that is entered at a place, with its indexes and what their first removal
// would build. It is for the writer.
func (q *Query) Prepare(at int) { q.body.Plan(q.Tables, plan.Entry(at), relation.Writer).Prepare() }

// PrepareKeyed is [Query.Prepare] for the plan of [Query.Offering].
func (q *Query) PrepareKeyed() { q.body.Plan(q.Tables, plan.FromKey, relation.Writer).Prepare() }

// PrepareAll is [Query.Prepare] for the plan of a full join.
func (q *Query) PrepareAll() { q.body.Plan(q.Tables, plan.FromNothing, relation.Writer).Prepare() }
