package nogood

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// A Lookout finds conflicts while a settle goes on, long before the nogoods that stand are joined.
// It finds those whose members are all final when the last of them is believed.
type Lookout struct {
	*Finder
	Final   func(jtms.Node) bool // of a monotonic belief
	Matters func(Nogood) bool

	nodes []jtms.Node
	rows  []relation.Row // scratch
}

// Note takes rows that have become monotonic.
func (l *Lookout) Note(rel *chain.Relation, rows []relation.Row) {
	for i := 0; i < len(rows) && len(rel.Clashes) > 0; i++ {
		l.nodes = append(l.nodes, rel.Node(rows[i]))
	}
}

// Look passes each conflict of the rows noted since the last look to Matters, and reports whether any did matter.
func (l *Lookout) Look() (found bool) {
	const mostMatches = 1 << 16 // a tie has one for each two of its members
	net, left := &l.p.Store.Net, mostMatches
	sure := func(n jtms.Node) bool { return net.Class(n) == jtms.Monotonic && l.Final(n) }
	seen, tiedUp := distinct{}, map[jtms.Node]bool{}
	for rel, rows := range l.p.Runs(l.nodes, &l.rows) {
		for t, fit := range rel.ClashesOf(rel, rows...) {
			t.Rule.Through(l.runner, t.At, join.Search{Visit: func(m *join.Match) bool {
				n := Nogood{Rule: t.Rule, Members: m.Nodes(), Tie: t.Rule.Kind == chain.Tie}
				if left--; slices.ContainsFunc(n.Members, func(member jtms.Node) bool { return !sure(member) || n.Tie && tiedUp[member] }) {
					return left > 0 || !found
				} else if n.Tie {
					n.Members = slices.DeleteFunc(tied(l.p, rel, m.Head()), func(member jtms.Node) bool { return !sure(member) })
					for _, member := range n.Members {
						tiedUp[member] = true
					}
				}
				n.Members = slices.Compact(slices.Sorted(slices.Values(n.Members)))
				found = seen.add(l.p, n) && l.Matters(n) || found
				return left > 0 || !found
			}}, fit.Rows...)
		}
	}
	l.nodes = l.nodes[:0]
	return found
}
