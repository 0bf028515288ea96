package nogood

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Losers yields the defeated sentences that have a belief among their recorded winners, each once.
// It looks only at the rows that could share a nogood with the belief, and at those below them
// by genl. Readers may call it.
func Losers(p *chain.Program, r *join.Runner, winner jtms.Node) iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		seen := map[jtms.Node]bool{}
		visit := func(n jtms.Node) bool {
			if p.Store.Net.Barred(n) == jtms.Out || seen[n] {
				return true
			}
			seen[n] = true
			return !slices.Contains(Recorded(p, n).Winners(), winner) || yield(n)
		}
		rel, row := p.Locate(winner)
		for _, t := range rel.Clashes {
			if !r.Spend(8) {
				return
			}
			for at, rival := range t.Rule.Reads {
				if at != t.At && !eachBelow(r, rival, t.Rule.Pattern(at, t.At, rel.Args(row)), visit) {
					return
				}
			}
		}
	}
}

// eachBelow visits the rows that fit a pattern, in a relation and in those below it.
func eachBelow(r *join.Runner, rel *chain.Relation, pattern []value.ID, visit func(jtms.Node) bool) bool {
	for _, below := range seq.Reach(rel, subtypes) {
		for row := range below.Like(pattern) {
			if !r.Spend(1) || !visit(below.Node(row)) {
				return false
			}
		}
	}
	return true
}

// subtypes visits each relation from which a genl edge leads to rel.
func subtypes(rel *chain.Relation, visit func(*chain.Relation)) {
	for i := 0; i < len(rel.Concluders) && rel.MayHaveSubtypes(); i++ {
		if edge := rel.Concluders[i]; isEdge(edge) {
			visit(edge.Reads[0])
		}
	}
}
