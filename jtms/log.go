package jtms

import (
	"cmp"
	"iter"
	"slices"
)

// Reset takes every node out at once, and gives up any withdrawal. It sets the network
// of the last commit aside whole, so what follows logs as little as a first load.
func (net *Network) Reset() {
	net.Rollback()
	former := &Network{contents: net.contents}
	net.contents = contents{nodes: table{blocks: make([]block, former.nodes.end()>>blockBits)}, former: former}
	for below := former; below != nil; below = below.under {
		for i, b := range below.nodes.blocks {
			net.nodes.block(below.nodes.node(i, 0)).whole = b.whole
		}
	}
}

// WasIn reports whether n was believed at the last commit.
func (net *Network) WasIn(n Node) bool {
	if net.former != nil {
		return net.former.Class(n) != Out
	}
	t := &net.nodes
	l := t.label(n)
	if l.time&logged != 0 && (n >= t.first || t.layer.own(n) != nil) {
		return l.time&wasIn != 0
	}
	return l.class() != Out && (n < t.first || uint16(n%BlockSize) < t.blocks[t.blockOf(n)].kept)
}

// Change is a node that has been relabelled or resupported, perhaps to no net
// effect, with its state at the last commit.
type Change struct {
	Node   Node
	Class  Class
	Barred Class
}

// Changes yields each node that has changed since the last commit, once. The
// network must not change meanwhile.
func (net *Network) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for n, old := range net.replaced {
			if !yield(Change{n, old.label().class(), old.label().barredAt()}) {
				return
			}
		}
		for _, b := range net.nodes.grown {
			for i := net.nodes.blocks[b].kept; i < net.nodes.blocks[b].used; i++ {
				n := net.nodes.node(int(b), int(i))
				if (net.former == nil || net.former.Offered(n) == Out) && !yield(Change{Node: n}) {
					return
				}
			}
		}
	}
}

// replaced yields the records of the last commit that may have been replaced.
func (net *Network) replaced(yield func(Node, record) bool) {
	for i := range net.nodes.log {
		if e := &net.nodes.log[i]; !yield(e.node, e.words[:]) {
			return
		}
	}
	if net.former != nil {
		for n, r := range net.former.nodes.records {
			if r.label().offered() != Out && !yield(n, r) {
				return
			}
		}
	}
}

// Former yields each node that has changed since the last commit and had a support
// then, with that support. The network must not change meanwhile.
func (net *Network) Former() iter.Seq2[Node, Support] {
	owner := cmp.Or(net.former, net)
	return func(yield func(Node, Support) bool) {
		for n, old := range net.replaced {
			if old.label().supported() && !yield(n, owner.nodes.support(old)) {
				return
			}
		}
	}
}

// Changed returns how many nodes [Network.Changes] would yield.
func (net *Network) Changed() (count int) {
	if net.former != nil {
		for range net.Changes() {
			count++
		}
		return count
	}
	for _, b := range net.nodes.grown {
		count += int(net.nodes.blocks[b].used - net.nodes.blocks[b].kept)
	}
	return count + len(net.nodes.log)
}

// Commit keeps the changes and empties the log.
func (net *Network) Commit() {
	net.dependents.listIfMany(&net.nodes)
	net.nodes.commit()
	net.former = nil
	if net.clock >= restampAt && net.under == nil {
		net.restamp()
	}
}

// Rollback restores every label and support as of the last commit.
func (net *Network) Rollback() {
	if net.former != nil {
		net.contents = net.former.contents
		return
	}
	net.nodes.rollback()
	if net.under != nil && net.Size() == 0 {
		net.dependents.empty()
	}
	net.dependents.list(&net.nodes)
	net.withdrawal.clear()
}

// restampAt leaves the next transaction half of the stamps, at the least.
const restampAt = 1 << 28

// restamp renumbers the stamps in use from zero, in the same order.
func (net *Network) restamp() {
	var stamps []uint32
	for _, r := range net.nodes.records {
		if l := r.label(); l.class() != Out {
			stamps = append(stamps, l.stamp())
		}
	}
	slices.Sort(stamps)
	stamps = slices.Compact(stamps)
	gap := max(1, min(tick, restampAt/2/(len(stamps)+1)))
	for _, r := range net.nodes.records {
		if l := r.label(); l.class() != Out {
			i, _ := slices.BinarySearch(stamps, l.stamp())
			r.setLabel(l.with(l.class(), uint32(i*gap), l.informant()))
		}
	}
	net.clock = uint32(len(stamps) * gap)
}
