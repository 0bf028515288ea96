package chain

import (
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A belief stores one support. Its other justifications are found again by running the rules that
// conclude its relation with their heads bound. The antecedents are good until the writer's next search.

// Strongest returns the strongest support that the premises and beliefs give a row, and its class, up to enough.
func (c *Chainer) Strongest(rel *Relation, row relation.Row, enough jtms.Class) (jtms.Support, jtms.Class) {
	args := rel.Args(row)
	best, support := min(rel.Told(row).Strength(), enough), jtms.Support{Informant: Told}
	for r := range rel.ConcludersOf(args) {
		if best == enough {
			break
		}
		if r.Strength <= best || !r.MayConclude(args) {
			continue
		}
		work := c.Runner.Work()
		if antecedents, class := r.Strongest(c.Runner, args, best, min(enough, r.Strength)); class > best {
			best, support = class, jtms.Support{Informant: r.ID, Antecedents: antecedents}
		}
		r.Premise.Tried += int64(c.Runner.Work() - work)
	}
	return support, best
}

// Alternative returns a support that gives a row the class of limit, and whose antecedents rank before
// limit. It can be asked at any level: it passes over the rules whose guards the settle will not review.
//
// If it finds none, hopeful says whether it passed over anything. If it did not, the
// row can come back only through a change, which the rules will see for themselves.
func (c *Chainer) Alternative(rel *Relation, row relation.Row, limit jtms.Rank) (s jtms.Support, hopeful bool) {
	told, args := rel.Told(row).Strength(), rel.Args(row)
	if told >= limit.Class() || told != jtms.Out && rel.HasBest() {
		return jtms.Support{Informant: Told}, true
	}
	hopeful = told != jtms.Out
	for r := range rel.ConcludersOf(args) {
		if !r.MayConclude(args) {
			continue
		}
		if r.Confers(jtms.Monotonic) < limit.Class() || r.fresh && !c.Agenda.choosing(rel) {
			hopeful = true
			continue
		}
		work := c.Runner.Work()
		antecedents, found, passedOver := r.Repair(c.Runner, args, limit)
		r.Premise.Tried += int64(c.Runner.Work() - work)
		if found {
			return jtms.Support{Informant: r.ID, Antecedents: antecedents}, true
		}
		hopeful = hopeful || passedOver
	}
	return jtms.Support{}, hopeful
}

// Prefetch loads what [Chainer.Alternative] will read first for some rows.
func (c *Chainer) Prefetch(rel *Relation, rows []relation.Row) {
	pays := len(rows) >= tuning.WorthPrefetching && rel.Len() >= tuning.CachedRows && len(rel.Concluders) <= tuning.MostPrefetchedRules
	if !pays || !c.p.Store.Switches.Use(tuning.PrefetchSupports) {
		return
	}
	for _, r := range rel.Concluders {
		if !r.fresh {
			r.Prefetch(c.Runner, rows)
		}
	}
}
