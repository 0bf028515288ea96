package chain

import (
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Review brings a rule's guards up to date with the strata below, which are final.
// It looks only at net changes, against the last commit.
func (c *Chainer) Review(t *Task) {
	work := c.Runner.Work()
	if t.Rule.Kind == Fold {
		c.reviewGroups(t, t.Rule.Head.Guard)
	} else {
		c.reviewAbsences(t)
	}
	t.Rule.Premise.Tried += int64(c.Runner.Work() - work)
}

// changed keeps the rows that are newly believed or no longer are, and puts the former first.
func (c *Chainer) changed(rel *Relation, rows []relation.Row) (gained, lost []relation.Row) {
	net := &c.p.Store.Net
	if rel.HasBest() { // only such a row can come or go twice in one settle
		slices.Sort(rows)
		rows = slices.Compact(rows)
	}
	kept, split := 0, 0
	for _, row := range rows {
		n := rel.Node(row)
		is := net.Class(n) != jtms.Out
		if is == net.WasIn(n) {
			continue
		}
		rows[kept] = row
		if is {
			rows[kept], rows[split] = rows[split], row
			split++
		}
		kept++
	}
	return rows[:split], rows[split:kept]
}

// reviewAbsences questions the conclusions of the matches that a new blocker shuts,
// and queues the joins that a lost one may open.
func (c *Chainer) reviewAbsences(t *Task) {
	r := t.Rule
	for at, rows := range t.deltas {
		if len(rows) == 0 {
			continue
		}
		gained, lost := c.changed(r.Reads[at], rows)
		if gained = r.oneOfEachKey(at, gained); len(gained) > 0 {
			r.Blocked(c.Runner, at, gained, c.question)
		}
		if lost = r.oneOfEachKey(at, lost); len(lost) > 0 {
			c.Agenda.wake(Trigger{r, at}, r.Strength, lost)
		}
	}
}

// oneOfEachKey drops the rows that an absence cannot tell from an earlier one.
func (r *Rule) oneOfEachKey(at int, rows []relation.Row) []relation.Row {
	args := r.Args(at)
	if len(rows) < 2 || !slices.Contains(args, join.NoReg) {
		return rows
	}
	var key []value.ID
	return seq.DistinctBy(rows, func(row relation.Row) string {
		key = key[:0]
		for column, v := range r.Reads[at].Args(row) {
			if args[column] != join.NoReg {
				key = append(key, v)
			}
		}
		return relation.Key(key)
	})
}

// reviewGroups applies the changed matches of a goal to their groups, and replaces each result that then differs.
func (c *Chainer) reviewGroups(t *Task, g *Guard) {
	var touched []relation.Row
	for at, rows := range t.deltas {
		if len(rows) == 0 {
			continue
		}
		gained, lost := c.changed(g.reads[at], rows)
		if len(gained) > 0 {
			touched = g.absorb(c.Runner, at, gained, true, touched)
		}
		if len(lost) > 0 {
			touched = g.absorb(c.Runner, at, lost, false, touched)
		}
	}
	net := &c.p.Store.Net
	for i, row := range touched {
		grp, held := g.groups.find(row), g.resultNode(row)
		result := g.result(c.Runner, grp)
		grp.touched = false
		if result == grp.result {
			continue
		}
		grp.result = result
		net.Expel(held)
		if class := net.Class(g.Demands.Node(row)); class != jtms.Out {
			c.Agenda.wake(Trigger{t.Rule, 0}, class, touched[i:i+1])
		}
	}
}
