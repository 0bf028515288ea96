package join

import (
	"cmp"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Guard is an aggregate, or an unknown that one probe cannot decide. Its value for
// some inputs is a fold over the matches of its goal.
type Guard struct {
	Item   *rule.Item
	Inputs []Reg
	Goal   Query // with the inputs as parameters
	Memo   Memo  // nil if the value is computed on the spot

	of Reg // in Goal: what is folded
}

// A Memo keeps the values of a guard from one join to the next.
type Memo interface {
	// Recall returns the value for the inputs that the first literal of a match has bound.
	Recall(r *Runner, inputs jtms.Node) value.ID

	// Known returns the value for some inputs, if it has been recalled.
	Known(inputs []value.ID) (value.ID, bool)
}

// NewGuard compiles a guard of a conjunction that has so many registers.
func NewGuard(item *rule.Item, variables int, s Scope) *Guard {
	g := &Guard{Item: item, Inputs: registers(item.Inputs)}
	b := NewBuilder(variables, s, g.Inputs...)
	g.of = b.Goal(item)
	g.Goal = b.Finish()
	return g
}

// Member returns what a match of a goal adds to its fold, given the register that is folded.
func (x *Match) Member(of Reg) value.ID {
	switch {
	case x.failed > 0:
		return value.Failed
	case of == NoReg:
		return holds
	}
	return x.regs[of]
}

// A Folder accumulates the matches of a guard's goal, for one input after another. It is for one goroutine.
type Folder struct {
	Guard *Guard
	Whole bool // otherwise an unknown stops at its first true match

	visit func(*Match) bool
	acc   value.Accumulator
	cause error // of the first failed match
}

// Fold returns the accumulated matches for some inputs, failed ones included.
func (f *Folder) Fold(r *Runner, inputs []value.ID) value.Accumulator {
	g := f.Guard
	if f.visit == nil {
		f.visit = f.add
	}
	f.acc, f.cause = value.NewAccumulator(value.Count), nil
	if g.Item.Kind == rule.Aggregate {
		f.acc = value.NewAccumulator(g.Item.Fold)
	}
	x := r.search(&g.Goal, Search{Visit: f.visit, Failed: true})
	for i, input := range g.Inputs {
		x.regs[input] = inputs[i]
	}
	x.all()
	r.close(x)
	return f.acc
}

func (f *Folder) add(x *Match) bool {
	f.acc.Add(x.runner.Values, x.Member(f.Guard.of))
	if x.failed > 0 && f.cause == nil {
		f.cause = x.fault.Err
	}
	return f.Whole || f.Guard.Item.Kind == rule.Aggregate || x.failed > 0
}

// Result returns the guard's value for accumulated matches: value.None if it is false or has none, or value.Failed.
func (g *Guard) Result(values *value.Table, acc *value.Accumulator) (value.ID, error) {
	switch {
	case g.Item.Kind == rule.Aggregate:
		return acc.Result(values)
	case acc.Len() > 0:
		return value.None, nil
	case acc.Failures() > 0:
		return value.Failed, nil
	}
	return holds, nil
}

// Value returns what the beliefs make of the guard for some inputs, as [Guard.Result] does.
func (g *Guard) Value(r *Runner, inputs []value.ID) (value.ID, error) {
	if g.Memo != nil {
		if v, ok := g.Memo.Known(inputs); ok {
			return v, nil
		}
	}
	f := Folder{Guard: g}
	acc := f.Fold(r, inputs)
	v, err := g.Result(r.Values, &acc)
	return v, cmp.Or(f.cause, err)
}

type foldKey struct {
	guard  *Guard
	inputs string
}

type folded struct {
	value value.ID
	err   error
}

// foldOnce computes a guard on the spot, once for each input in one join.
func (x *Match) foldOnce(g *Guard) (value.ID, error) {
	key := foldKey{g, relation.Key(x.key(g.Inputs))}
	f, ok := x.folded[key]
	if !ok {
		f.value, f.err = g.Value(x.runner, x.key(g.Inputs))
		seq.Put(&x.folded, key, f)
	}
	return f.value, f.err
}
