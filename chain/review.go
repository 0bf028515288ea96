package chain

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Review brings a rule's guards up to date with the strata below, which are final.
// It looks only at net changes, against the last commit.
func (r *Runner) Review(t *Task) {
	work := r.work
	if t.Rule.Kind == Fold {
		r.regroup(t, t.Rule.Head.Guard)
	} else {
		r.reviewAbsences(t)
	}
	t.Rule.Premise.Tried += int64(r.work - work)
}

// changed keeps the rows that are newly believed or no longer are, and puts the former first.
func (r *Runner) changed(rel *Relation, rows []relation.Row) (gained, lost []relation.Row) {
	net := &r.p.Store.Net
	kept, split := 0, 0
	for _, row := range rows {
		n := rel.Node(row)
		is := net.Class(n) != jtms.Out
		if is == net.WasIn(n) {
			continue
		}
		if rows[kept] = row; is {
			rows[kept], rows[split] = rows[split], row
			split++
		}
		kept++
	}
	return rows[:split], rows[split:kept]
}

// reviewAbsences questions the conclusions of the matches that a new blocker shuts,
// and queues the joins that a lost one may open.
func (r *Runner) reviewAbsences(t *Task) {
	rl := t.Rule
	for at, rows := range t.deltas {
		if len(rows) == 0 {
			continue
		}
		gained, lost := r.changed(rl.Reads[at], rows)
		if gained = rl.oneOfEachKey(at, gained); len(gained) > 0 {
			x := r.open(rl, visiting)
			x.visit, x.blockers, x.enough, x.lenient = r.question, before, jtms.Default, rl.lenient()
			x.from(at, gained)
			r.close(x)
		}
		if lost = rl.oneOfEachKey(at, lost); len(lost) > 0 {
			r.p.wake(Trigger{rl, at}, rl.Strength, lost)
		}
	}
}

// oneOfEachKey drops the rows that an absence cannot tell from an earlier one.
func (r *Rule) oneOfEachKey(at int, rows []relation.Row) []relation.Row {
	args := r.body.absences[at-r.Literals()].args
	if len(rows) < 2 || !slices.Contains(args, noReg) {
		return rows
	}
	seen := map[string]bool{}
	var key []value.ID
	return slices.DeleteFunc(rows, func(row relation.Row) bool {
		key = key[:0]
		for column, v := range r.Reads[at].Args(row) {
			if args[column] != noReg {
				key = append(key, v)
			}
		}
		k := relation.Key(key)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// regroup applies the changed matches of a goal to their groups, each exactly once: a
// match is found from the first of its literals that changed.
func (r *Runner) regroup(t *Task, g *Guard) {
	p, net := r.p, &r.p.Store.Net
	demands := len(g.goal.Reads)
	var dirty []relation.Row
	for first, rows := range t.deltas {
		if len(rows) == 0 {
			continue
		}
		gained, lost := r.changed(g.goal.Reads[first], rows)
		for i, rows := range [...][]relation.Row{gained, lost} {
			added := i == 0
			if len(rows) == 0 {
				continue
			}
			r.Through(Trigger{g.changes, first}, Search{
				Failed: true,
				Admit: func(at int, n jtms.Node) bool {
					is, was := net.Class(n) != jtms.Out, net.WasIn(n)
					return at == demands || is && was || at >= first && (added && is || !added && was)
				},
				Visit: func(x *Match) bool {
					_, row := p.Store.Locate(x.nodes[demands])
					if grp := g.groups.find(row); grp != nil {
						if !grp.dirty {
							grp.dirty, dirty = true, append(dirty, row)
						}
						p.apply(g.groups, row, x.member(g.changedOf), added)
					}
					return true
				},
			}, rows...)
		}
	}
	for i, row := range dirty {
		grp, held := g.groups.find(row), g.resultNode(row)
		result, _ := g.result(r.Values, &grp.acc)
		if grp.dirty = false; result == grp.result {
			continue
		}
		grp.result = result
		net.Expel(held)
		if c := net.Class(g.Demands.Node(row)); c != jtms.Out {
			p.wake(Trigger{t.Rule, 0}, c, dirty[i:i+1])
		}
	}
}

func (p *Program) apply(gs *groups, row relation.Row, member value.ID, added bool) {
	g := gs.find(row)
	p.regroups = append(p.regroups, regroup{groups: gs, row: row, member: member, result: g.result, added: added})
	if added {
		g.acc.Add(p.Values, member)
	} else {
		g.acc.Remove(p.Values, member)
	}
}
