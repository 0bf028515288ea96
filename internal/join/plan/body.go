// Package plan orders the items of a conjunction, from the live sizes and fan-outs of its tables.
//
// A [Body] has a [Plan] for each way into it: from nothing, from its head, and from a row of each table
// that it reads. A plan is made when it is first needed, and again when a table has doubled or
// quartered. Package join runs it. Readers may ask for plans together.
package plan

import (
	"sync/atomic"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
)

// A Reg is a register of a join. The written variables come first, under their
// own numbers; constants and temporaries follow.
type Reg int32

// NoReg stands for a column or a result that nothing reads.
const NoReg Reg = -1

// Body is a conjunction over registers, in no order yet. Its tables are given apart: those of
// the literals, and then those of the absences. An index of them is called a place.
type Body struct {
	Regs       []value.ID // the registers at the start of a join: constants, and None
	Params     []Reg      // bound before the join starts
	Literals   []Atom
	Absences   []Atom // literals that must have no match
	Conditions []*Condition
	Head       []Reg
	HeadParts  []*Condition // take the head's patterns apart, in a join that starts from it
	Projects   bool         // matches that agree on the head are as good as one
	Shared     bool         // between queries over different tables, so its plans are never made again

	plans [][2]atomic.Pointer[Plan] // by entry and side; readers may race to fill one, and either plan will do
}

// Seal readies a body for planning, once it is complete.
func (b *Body) Seal() {
	b.plans = make([][2]atomic.Pointer[Plan], len(b.Literals)-int(FromKey)+len(b.Absences))
}

// Read returns the literal or absence at a place.
func (b *Body) Read(at int) Atom {
	if at < len(b.Literals) {
		return b.Literals[at]
	}
	return b.Absences[at-len(b.Literals)]
}

// Atom is a literal or an absence.
type Atom struct {
	Args   []Reg
	Item   *rule.Item   // nil in a rule that nobody wrote
	Parts  []*Condition // those of the body's that take its patterns apart
	Result bool         // it reads the stored results of a guard: one row for its other columns
}

// Operation says what a [Condition] computes.
type Operation uint8

// The operations.
const (
	Testing    Operation = iota // Test(Left, Right)
	Evaluating                  // Expr; with no Out, it must be truthy
	Unpacking                   // Expr, which gives a part of its one input or nothing
	Ranging                     // each element of Expr
	Folding                     // the guard Item, on the spot
	Recalling                   // the guard Item, from its memo
)

// Condition is an item that is computed, not matched. It gives a value, a failure,
// or nothing, which makes the match false.
type Condition struct {
	Op     Operation
	Item   *rule.Item
	Inputs []Reg
	Out    Reg
	Binds  bool // it alone computes Out; otherwise it tests Out

	Test        value.Test
	Left, Right Reg
	Expr        Expr
	Parts       []*Condition // those that take Out apart

	Fallible  bool
	CallsHost bool // so it runs last
}

// Plain reports whether the condition reads nothing but its inputs, and calls nobody.
func (c *Condition) Plain() bool {
	return !c.CallsHost && (c.Op == Testing || c.Op == Evaluating || c.Op == Unpacking)
}

// Expr is a register, or a function applied to expressions.
type Expr struct {
	Fn   value.Func
	Host string
	Reg  Reg // when there is neither
	Args []Expr
}
