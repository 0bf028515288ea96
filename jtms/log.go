package jtms

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/slab"
)

type entry struct {
	node Node
	old  label
}

// edit logs n and returns its label for changing. A label above its block's
// watermark needs no entry, so a load logs next to nothing.
func (net *Network) edit(n Node) *label {
	b, i := net.block(n), uint16(n%BlockSize)
	if i >= b.kept {
		if b.used == b.kept {
			net.grown = append(net.grown, uint32(n>>blockBits))
		}
		b.used = max(b.used, i+1)
		if int(i) >= len(b.labels) {
			b.labels = resized(b.labels, covering(int(i)))
		}
		return &b.labels[i]
	}
	l := &b.labels[i]
	if l.time&logged == 0 {
		net.log = append(slab.Roomy(net.log, 1), entry{n, *l})
		l.time |= logged
		if l.class() != Out {
			l.time |= wasIn
		}
	}
	return l
}

// WasIn reports whether n was believed at the last commit.
func (net *Network) WasIn(n Node) bool {
	l := net.label(n)
	if l.time&logged != 0 {
		return l.time&wasIn != 0
	}
	return l.class() != Out && uint16(n%BlockSize) < net.blocks[n>>blockBits].kept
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
		for _, e := range net.log {
			if !yield(Change{e.node, e.old.class(), e.old.barredAt()}) {
				return
			}
		}
		for _, b := range net.grown {
			for i := net.blocks[b].kept; i < net.blocks[b].used; i++ {
				if !yield(Change{Node: Node(b<<blockBits | uint32(i))}) {
					return
				}
			}
		}
	}
}

// Former yields each node that has changed since the last commit and had a support
// then, with that support. The network must not change meanwhile.
func (net *Network) Former() iter.Seq2[Node, Support] {
	return func(yield func(Node, Support) bool) {
		for _, e := range net.log {
			if e.old.supported() && !yield(e.node, Support{e.old.informant(), net.edges.run(e.old.first, net.width(e.old))}) {
				return
			}
		}
	}
}

// Changed returns how many nodes [Network.Changes] would yield.
func (net *Network) Changed() int {
	count := len(net.log)
	for _, b := range net.grown {
		count += int(net.blocks[b].used - net.blocks[b].kept)
	}
	return count
}

// Commit keeps the changes and empties the log.
func (net *Network) Commit() {
	for _, e := range net.log {
		net.blocks[e.node>>blockBits].labels[e.node%BlockSize].time &^= logged | wasIn
	}
	for _, b := range net.grown {
		net.blocks[b].kept = net.blocks[b].used
	}
	net.edges.commit()
	net.log, net.grown = slab.Emptied(net.log), slab.Emptied(net.grown)
	if net.clock >= restampAt {
		net.restamp()
	}
}

// Rollback restores every label and support as of the last commit.
func (net *Network) Rollback() {
	for _, i := range net.grown {
		b := &net.blocks[i]
		if b.kept == 0 {
			b.labels = nil
		} else {
			clear(b.labels[b.kept:b.used])
		}
		b.used = b.kept
	}
	for _, e := range net.log {
		net.blocks[e.node>>blockBits].labels[e.node%BlockSize] = e.old
	}
	net.edges.rollback()
	net.doomed = slab.Emptied(net.doomed)
	net.log, net.grown, net.suspects = slab.Emptied(net.log), slab.Emptied(net.grown), slab.Emptied(net.suspects)
}

// restampAt leaves the next transaction half of the stamps, at the least.
const restampAt = 1 << 28

// restamp renumbers the stamps in use from zero, in the same order.
func (net *Network) restamp() {
	var stamps []uint32
	for l := range net.beliefs() {
		stamps = append(stamps, l.stamp())
	}
	slices.Sort(stamps)
	stamps = slices.Compact(stamps)
	gap := max(1, min(tick, restampAt/2/(len(stamps)+1)))
	for l := range net.beliefs() {
		i, _ := slices.BinarySearch(stamps, l.stamp())
		l.set(l.class(), uint32(i*gap))
	}
	net.clock = uint32(len(stamps) * gap)
}

func (net *Network) beliefs() iter.Seq[*label] {
	return func(yield func(*label) bool) {
		for _, b := range net.blocks {
			for i := range b.labels {
				if b.labels[i].class() != Out && !yield(&b.labels[i]) {
					return
				}
			}
		}
	}
}
