package nogood

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// Table is a relation whose rows are the matches of one rule: standing nogoods, or failures.
type Table struct {
	*chain.Relation

	// Distinct says that no other row, here or in another table, has the members of one of its
	// rows. That is so if the rule reads no relation twice, and no other reads just the same ones.
	Distinct bool
}

// Tables returns the relations of a role, chain.Nogoods or chain.Failures, that have any beliefs.
func Tables(p *chain.Program, role chain.Role) (tables []Table) {
	first := map[string]int{} // by the relations of its members
	for rel := range p.Relations() {
		if rel.Role != role || rel.Census().Believed == 0 {
			continue
		}
		literals := rel.Origin.Reads[:rel.Origin.Literals()]
		reads := seq.Pick(literals, func(read *chain.Relation) (relation.TableID, bool) { return read.ID(), read.Role == chain.Sentences })
		slices.Sort(reads)
		set := slices.Compact(reads)
		rival, shared := first[relation.Key(set)]
		if shared {
			tables[rival].Distinct = false
		} else {
			first[relation.Key(set)] = len(tables)
		}
		tables = append(tables, Table{rel, !shared && len(set) == len(reads)})
	}
	return tables
}

// Count returns how many dilemmas and conflicts stand. It visits the nogoods of a table only if
// it is not distinct, or the classes in its members' relations leave the verdict open.
// The counts are incomplete if r has been stopped.
func Count(p *chain.Program, r *join.Runner) (dilemmas, conflicts int) {
	var open []Table
	for _, t := range Tables(p, chain.Nogoods) {
		weakest, strongest := jtms.Monotonic, jtms.Monotonic // that the class of a nogood may be
		for _, rel := range t.Origin.Reads {
			weakest, strongest = min(weakest, rel.Census().Weakest), min(strongest, rel.Census().Strongest)
		}
		switch {
		case t.Distinct && strongest < jtms.Monotonic:
			dilemmas += t.Census().Believed
		case t.Distinct && weakest == jtms.Monotonic:
			conflicts += t.Census().Believed
		default:
			open = append(open, t)
		}
	}
	for n := range standing(p, open) {
		switch {
		case !r.Spend(32):
			return dilemmas, conflicts
		case n.Class(p) == jtms.Monotonic:
			conflicts += n.Count()
		default:
			dilemmas += n.Count()
		}
	}
	return dilemmas, conflicts
}
