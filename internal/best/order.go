package best

import (
	"slices"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Best first is a poor order where values keep improving along the way, as on a longest path. So from the second
// pass on, each notes which keys make offers to which, and the next takes them in topological order as far as
// there is one. Where there is no cycle, as among tasks that wait for each other, the third pass is the last.

// A place is a key of some table.
type place struct {
	table *table
	key   relation.Row
}

// An arc says that a best value has made an offer to a key.
type arc struct {
	from jtms.Node
	to   place
}

// note records the arcs of an offer.
func (c *Chooser) note(to place, antecedents []jtms.Node) {
	for _, n := range antecedents {
		if rel, _ := c.p.Locate(n); rel.RanksLike(to.table.rel) {
			c.arcs = append(c.arcs, arc{n, to})
		}
	}
}

// sort numbers the keys of the last pass's arcs by Kahn's method, and leaves out those that a cycle leads to.
func (c *Chooser) sort() {
	successors, waiting := map[place][]place{}, map[place]int{}
	var sources []place
	for _, a := range c.arcs {
		rel, row := c.p.Locate(a.from)
		t := c.table(rel)
		from := place{t, c.find(t, rel.Args(row), true)[0]}
		if successors[from] == nil {
			sources = append(sources, from)
		}
		successors[from] = append(successors[from], a.to)
		waiting[a.to]++
	}
	c.arcs, c.order = c.arcs[:0], map[place]uint64{}
	for ready := slices.DeleteFunc(sources, func(p place) bool { return waiting[p] > 0 }); len(ready) > 0; ready = ready[1:] {
		c.order[ready[0]] = uint64(len(c.order))
		for _, next := range successors[ready[0]] {
			if waiting[next]--; waiting[next] == 0 {
				ready = append(ready, next)
			}
		}
	}
}

// enqueue queues the offer that waits for a key. A key with no number comes after those that have one, by the float
// that is nearest to its value. That will do, since an offer that is taken too soon is improved on like any other.
func (c *Chooser) enqueue(t *table, k relation.Row) {
	v := t.keys[k].bound
	priority, numbered := c.order[place{t, k}]
	if !numbered {
		if priority = c.p.Values.Position(v).High; t.by == value.Max {
			priority = ^priority
		}
	}
	t.queue.Push(priority, queued{k, v})
}
