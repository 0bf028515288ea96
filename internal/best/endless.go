package best

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// EndlessError says that a value improves without end.
type EndlessError struct {
	Rule  *chain.Rule // that made the last offer
	Cycle []jtms.Node // the value that it would replace, and then each that rests on the one before
	Offer value.ID
}

func (*EndlessError) Error() string { return "a value improves without end" }

// displace withdraws the holder of a key for the offer that waits, and reports whether that still stands.
func (c *Chooser) displace(t *table, k relation.Row) bool {
	s := t.keys[k]
	if same, _ := c.p.Values.Test(value.NumEq, s.bound, c.held(&s)); same && c.descent(s.holder, c.support(&s)) != nil {
		t.keys[k].by, t.keys[k].bound = jtms.Unsupported, c.held(&s) // 1 for 1.0 is no gain, and cannot rest on it
		return false
	}
	c.engine.Displace(s.holder)
	if c.chainer.Runner.Err() != nil {
		return false
	}
	if c.stands(t, k) {
		return true
	}
	if cycle := c.descent(s.holder, c.support(&s)); cycle != nil {
		c.chainer.Runner.Stop(&EndlessError{c.p.Rule(s.by), cycle, s.bound})
	}
	return false
}

// descent returns best values that lead from an ancestor to one of some nodes, each by the
// support that it has or last had, or nil if there are none.
func (c *Chooser) descent(ancestor jtms.Node, nodes []jtms.Node) (path []jtms.Node) {
	child, queue := map[jtms.Node]jtms.Node{}, []jtms.Node(nil)
	visit := func(from jtms.Node, antecedents []jtms.Node) {
		for _, n := range antecedents {
			if _, seen := child[n]; !seen {
				if rel, _ := c.p.Locate(n); rel.HasBest() {
					child[n], queue = from, append(queue, n)
				}
			}
		}
	}
	for visit(jtms.None, nodes); len(queue) > 0; queue = queue[1:] {
		if queue[0] == ancestor {
			for n := ancestor; n != jtms.None; n = child[n] {
				path = append(path, n)
			}
			return path
		}
		visit(queue[0], c.net.LastAntecedents(queue[0]))
	}
	return nil
}
