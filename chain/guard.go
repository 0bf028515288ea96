package chain

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Guard is an aggregate, or an unknown that one probe cannot decide. Its value for
// some inputs is a fold over the matches of its goal. A query computes that on the
// spot. A rule keeps a group for each input that is in demand: the group is folded
// once, and from then on takes in only the matches that come and go.
type Guard struct {
	Item             *rule.Item
	Demands, Results *Relation // nil in a query

	inputs []reg
	goal   *Rule // with the inputs as parameters
	of     reg   // in goal: what is folded

	changes   *Rule // the goal joined with Demands, which is its last literal
	changedOf reg
	groups    *groups
	folder    folder // the writer's
}

func (b *builder) newGuard(item *rule.Item) *Guard {
	g := &Guard{Item: item, inputs: registers(item.Inputs)}
	g.folder = folder{guard: g, whole: true}
	inner := b.p.newBuilder(b.registers, b.reader)
	inner.params = g.inputs
	g.of = inner.goal(item)
	g.goal = inner.finish(&Rule{Items: item.Goal})
	return g
}

// goal adds the goal of a guard, and returns the register that the guard folds.
func (b *builder) goal(item *rule.Item) reg {
	for i := range item.Goal {
		b.item(&item.Goal[i])
	}
	if item.Kind == rule.Unknown || item.Fold == value.Count {
		return noReg
	}
	return b.term(item.Of)
}

// member returns what a match of the goal adds to its group.
func (x *Match) member(of reg) value.ID {
	switch {
	case x.failed > 0:
		return value.Failed
	case of == noReg:
		return holds
	}
	return x.regs[of]
}

// matches visits the matches of the goal for the inputs that regs hold, failed ones too.
func (g *Guard) matches(r *Runner, regs []value.ID, visit func(*Match) bool) {
	x := r.search(g.goal, Search{Visit: visit, Failed: true})
	for _, input := range g.inputs {
		x.regs[input] = regs[input]
	}
	x.all()
	r.close(x)
}

// A folder accumulates the matches of a guard's goal, for one input after another.
type folder struct {
	guard *Guard
	whole bool // otherwise an unknown stops at its first true match
	visit func(*Match) bool

	acc   value.Accumulator
	cause error // of the first failed match
}

func (f *folder) fold(r *Runner, regs []value.ID) {
	if f.visit == nil {
		f.visit = f.add
	}
	f.acc, f.cause = value.NewAccumulator(value.Count), nil
	if item := f.guard.Item; item.Kind == rule.Aggregate {
		f.acc = value.NewAccumulator(item.Fold)
	}
	f.guard.matches(r, regs, f.visit)
}

func (f *folder) add(x *Match) bool {
	f.acc.Add(x.runner.Values, x.member(f.guard.of))
	if x.failed > 0 && f.cause == nil {
		f.cause = x.fault.Err
	}
	return f.whole || f.guard.Item.Kind == rule.Aggregate || x.failed > 0
}

func (g *Guard) result(values *value.Table, acc *value.Accumulator) (value.ID, error) {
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
	key := foldKey{g, relation.Key(x.key(g.inputs))}
	f, ok := x.folded[key]
	if !ok {
		once := &folder{guard: g}
		once.fold(x.runner, x.regs)
		if f.value, f.err = g.result(x.runner.Values, &once.acc); once.cause != nil {
			f.err = once.cause
		}
		if x.folded == nil {
			x.folded = map[foldKey]folded{}
		}
		x.folded[key] = f
	}
	return f.value, f.err
}

// groups has the group of each row of a guard's Demands whose result has been asked for.
type groups struct{ byRow []group }

type group struct {
	acc    value.Accumulator
	result value.ID
	live   bool
	dirty  bool
}

func (gs *groups) find(row relation.Row) *group {
	if int(row) < len(gs.byRow) && gs.byRow[row].live {
		return &gs.byRow[row]
	}
	return nil
}

func (gs *groups) forget(row relation.Row) {
	if g := gs.find(row); g != nil {
		*g = group{}
	}
}

// regroup is an entry of the log that rolls groups back.
type regroup struct {
	groups *groups
	row    relation.Row
	member value.ID // None if the group was created
	result value.ID // before the change
	added  bool
	more   uint16 // the groups of so many following rows were created too
}

func (e regroup) undo(values *value.Table) {
	g := e.groups.find(e.row)
	switch g.result, g.dirty = e.result, false; {
	case e.member == value.None:
		clear(e.groups.byRow[e.row:][:1+int(e.more)])
	case e.added:
		g.acc.Remove(values, e.member)
	default:
		g.acc.Add(values, e.member)
	}
}

// recall returns the result for the demand that x has matched. The first call for a
// demand comes from the writer, at a level where the goal is final.
func (g *Guard) recall(x *Match) value.ID {
	r, gs := x.runner, g.groups
	_, row := r.p.Store.Locate(x.nodes[0])
	if found := gs.find(row); found != nil {
		return found.result
	}
	g.folder.fold(r, x.regs)
	result, _ := g.result(r.Values, &g.folder.acc)
	if int(row) >= len(gs.byRow) {
		gs.byRow = slices.Grow(gs.byRow, int(g.Demands.End())-len(gs.byRow))[:g.Demands.End()]
	}
	gs.byRow[row], g.folder.acc = group{acc: g.folder.acc, result: result, live: true}, value.Accumulator{}
	r.p.logGroup(gs, row)
	return result
}

// logGroup logs a new group. A load makes them in the order of their rows, and one entry serves for many.
func (p *Program) logGroup(gs *groups, row relation.Row) {
	if n := len(p.regroups); n > 0 {
		if e := &p.regroups[n-1]; e.groups == gs && e.member == value.None && e.row+relation.Row(e.more)+1 == row && e.more < math.MaxUint16 {
			e.more++
			return
		}
	}
	p.regroups = append(slab.Roomy(p.regroups, 1), regroup{groups: gs, row: row})
}

// resultNode returns the node that holds a group's result, or None.
func (g *Guard) resultNode(row relation.Row) jtms.Node {
	if found := g.groups.find(row); found != nil {
		var buffer [8]value.ID
		if result, ok := g.Results.Find(append(append(buffer[:0], g.Demands.Args(row)...), found.result)); ok {
			return g.Results.Node(result)
		}
	}
	return jtms.None
}
