package chain

import (
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A Tracer finds dependents by running the rules, so that a small change to a large load does not pay for the
// network's lists of them. It gives up for good once it has cost as much as those would. The zero value works.
type Tracer struct {
	work    uint64
	located []relation.Row // scratch
}

// Trace visits each node that a wanted rule supports by a match that has one of some nodes, whatever has since become of
// that match. A node may come twice. It reports false if it has given up, perhaps after some visits.
func (t *Tracer) Trace(p *Program, r *join.Runner, nodes []jtms.Node, wanted func(*Rule) bool, visit func(jtms.Node)) bool {
	net, start, budget := &p.Store.Net, r.Work(), uint64(p.Store.Rows()/tuning.LinksPerRow+tuning.FreeTracing)
	defer func() { t.work += r.Work() - start }()
	affordable := func() bool { return t.work+r.Work()-start <= budget }
	check := func(m *join.Match) bool {
		if n, by := m.Conclusion(); n != jtms.None && net.Informant(n) == by && slices.Equal(net.Support(n).Antecedents[:len(m.Nodes())], m.Nodes()) {
			visit(n)
		}
		return affordable()
	}
	for rel, rows := range p.Runs(nodes, &t.located) {
		net.Touch(nodes[:len(rows)])
		nodes = nodes[len(rows):]
		for trigger, fit := range rel.TriggersOf(rows...) {
			if wanted(trigger.Rule) && (!affordable() || !trigger.Rule.Retrace(r, trigger.At, fit.Rows, check)) {
				return false
			}
		}
	}
	return true
}
