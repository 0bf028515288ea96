package chain

import (
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Guard keeps the results of an aggregate, or of an unknown that one probe cannot decide. It has a
// group for each input that is in demand: the group is folded once, and from then on takes in only
// the matches that come and go.
type Guard struct {
	*join.Guard
	Demands, Results *Relation

	p       *Program
	reads   []*Relation // of the goal
	changes join.Query  // the goal joined with Demands, which is its last literal
	of      join.Reg    // in changes: what is folded
	groups  *groups
	folder  join.Folder // the writer's
}

// NewGuard compiles a guard of a rule that has so many variables and concludes head. The caller
// adds the rules that conclude its demands and its results.
func (p *Program) NewGuard(item *rule.Item, variables int, scope join.Scope, head *Relation) *Guard {
	g := &Guard{Guard: join.NewGuard(item, variables, scope), p: p, groups: new(groups)}
	g.Memo, g.reads, g.folder = g, p.RelationsOf(g.Goal.Tables), join.Folder{Guard: g.Guard, Whole: true}
	g.Demands, g.Results = p.NewRelation(Demands, len(g.Inputs), head), p.NewRelation(Results, len(g.Inputs)+1, head)
	g.Demands.Guard, g.Results.Guard = g, g
	b := join.NewBuilder(variables, scope)
	g.of = b.Goal(item)
	b.Literal(g.Demands.Table, g.Inputs)
	g.changes = b.Finish()
	return g
}

// Recall returns the result for a demand. The first call for each comes from the writer, at a level where the goal is final.
func (g *Guard) Recall(r *join.Runner, demand jtms.Node) value.ID {
	_, row := g.p.Store.Locate(demand)
	gs := g.groups
	if found := gs.find(row); found != nil {
		return found.result
	}
	acc := g.folder.Fold(r, g.Demands.Args(row))
	g.Demands.Revise()
	made := gs.edit(row, g.Demands.End())
	*made = group{acc: acc, live: true}
	made.result = g.result(r, made)
	g.p.groups = append(slab.Reserve(g.p.groups, 1), groupChange{groups: gs, row: row})
	return made.result
}

// result works out that of a group, and stops the runner if it passes a limit.
func (g *Guard) result(r *join.Runner, grp *group) value.ID {
	result, err := g.Result(r.Values, &grp.acc)
	r.StopAtLimit(err, 0)
	return result
}

// Known returns the result for some inputs, if they have a group.
func (g *Guard) Known(inputs []value.ID) (value.ID, bool) {
	if demand, ok := g.Demands.Find(inputs); ok && g.groups.find(demand) != nil {
		return g.groups.find(demand).result, true
	}
	return value.None, false
}

// resultNode returns the node that holds a group's result, or None.
func (g *Guard) resultNode(row relation.Row) jtms.Node {
	var buffer [8]value.ID
	if result, ok := g.Results.Find(append(append(buffer[:0], g.Demands.Args(row)...), g.groups.find(row).result)); ok {
		return g.Results.Node(result)
	}
	return jtms.None
}

// absorb adds to their groups the matches of the goal that have one of some gained rows at a
// literal, or removes those that had one of some lost rows. Each match is found exactly once, from
// the first of its literals that changed. It appends the groups that it is the first to touch.
func (g *Guard) absorb(r *join.Runner, first int, rows []relation.Row, gained bool, touched []relation.Row) []relation.Row {
	net, demands := &g.p.Store.Net, len(g.reads)
	g.Demands.Revise()
	g.changes.Through(r, first, join.Search{
		Failed: true,
		Admit: func(at int, n jtms.Node) bool {
			is, was := net.Class(n) != jtms.Out, net.WasIn(n)
			return at == demands || is && was || at >= first && (gained && is || !gained && was)
		},
		Visit: func(x *join.Match) bool {
			_, row := g.p.Store.Locate(x.Nodes()[demands])
			if g.groups.find(row) != nil {
				grp := g.groups.edit(row, 0)
				if !grp.touched {
					grp.touched, touched = true, append(touched, row)
				}
				g.p.groups = append(g.p.groups, groupChange{groups: g.groups, row: row, member: x.Member(g.of), result: grp.result, added: gained})
				grp.change(r.Values, x.Member(g.of), gained)
			}
			return true
		},
	}, rows...)
	return touched
}

func (g *Guard) prepare() {
	g.Goal.PrepareAll()
	for at := range g.reads {
		g.changes.Prepare(at)
	}
}

func (g *Guard) keepValues(marks *value.Marks) {
	marks.Keep(g.Goal.Constants()...)
	for i := range g.groups.byRow {
		marks.Keep(g.groups.byRow[i].result)
		g.groups.byRow[i].acc.Keep(marks)
	}
}
