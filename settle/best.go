package settle

import (
	"fmt"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/best"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// choices is the engine as the chooser of best values sees it.
type choices struct{ *gate }

func (g choices) Admit(rel *chain.Relation, rows []relation.Row, s jtms.Support) {
	fresh := g.admit(candidates{rel, jtms.Monotonic, rows, s})
	if s.Informant != chain.Told {
		g.Program.Rule(s.Informant).Premise.New += int64(fresh)
	}
}

func (g choices) Displace(n jtms.Node) {
	g.net.Expel(n)
	g.withdrawer.displace()
}

func (g choices) Confirm(rel *chain.Relation, row relation.Row) {
	rel.Alternatives.Mark(row)
	if n := rel.Node(row); rel.Told(row).Strength() != jtms.Out && g.net.Informant(n) != chain.Told {
		g.net.Resupport(n, jtms.Support{Informant: chain.Told})
	}
	g.doubts.Reconsider(rel.Node(row))
}

// describeEndless words the cycle on which a value improves.
func (e *Engine) describeEndless(endless *best.EndlessError) error {
	const mostSteps = 12
	steps := e.Beliefs.Briefs(endless.Cycle[:min(len(endless.Cycle), mostSteps)])
	if more := len(endless.Cycle) - mostSteps; more > 0 {
		steps = append(steps, fmt.Sprintf("%d more", more))
	}
	again := e.Beliefs.Atom(endless.Cycle[0])
	again.Items[len(again.Items)-1] = e.Program.Values.Value(endless.Offer)
	return fmt.Errorf("%s: %s gives %s; break the cycle, or change a weight on it", endless.Error(), strings.Join(steps, " gives "), again)
}
