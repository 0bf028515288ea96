package jtms

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/slab"
)

type entry struct {
	node Node
	old  [labelWords + mostSlots]Node // its record; the slots beyond those that it had mean nothing
}

// edit logs n and returns its record for changing, with so many slots. A record above
// its block's watermark needs no entry, so a load logs next to nothing.
func (net *Network) edit(n Node, slots int) record {
	b, i := net.block(n), int(n%BlockSize)
	if !b.holds(i, slots) {
		net.enlarge(b, i, slots)
	}
	r := b.record(i)
	if i >= int(b.kept) {
		if b.used == b.kept {
			net.grown = append(net.grown, uint32(n>>blockBits))
		}
		b.used = max(b.used, uint16(i+1))
	} else if l := r.label(); l.time&logged == 0 {
		net.log = slab.Roomy(net.log, 1)[:len(net.log)+1]
		e := &net.log[len(net.log)-1]
		e.node = n
		for j, word := range r[:b.stride] { //nolint:staticcheck // for a few words, calling copy costs more than the loop
			e.old[j] = word
		}
		if l.time |= logged; l.class() != Out {
			l.time |= wasIn
		}
		r.setLabel(l)
	}
	return r
}

// Reset takes every node out at once, and gives up any withdrawal. It sets the network
// of the last commit aside whole, so what follows logs as little as a first load.
func (net *Network) Reset() {
	net.Rollback()
	former := *net
	*net = Network{blocks: make([]block, len(former.blocks)), former: &former, Parallel: former.Parallel}
	for i, b := range former.blocks {
		net.blocks[i].whole = b.whole
	}
}

// WasIn reports whether n was believed at the last commit.
func (net *Network) WasIn(n Node) bool {
	if net.former != nil {
		return net.former.Class(n) != Out
	}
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
		for n, old := range net.replaced {
			if !yield(Change{n, old.label().class(), old.label().barredAt()}) {
				return
			}
		}
		for _, b := range net.grown {
			for i := net.blocks[b].kept; i < net.blocks[b].used; i++ {
				n := Node(b<<blockBits | uint32(i))
				if (net.former == nil || net.former.Offered(n) == Out) && !yield(Change{Node: n}) {
					return
				}
			}
		}
	}
}

// replaced yields the records of the last commit that may have been replaced.
func (net *Network) replaced(yield func(Node, record) bool) {
	for i := range net.log {
		if e := &net.log[i]; !yield(e.node, e.old[:]) {
			return
		}
	}
	if net.former != nil {
		for n, r := range net.former.records {
			if r.label().offered() != Out && !yield(n, r) {
				return
			}
		}
	}
}

// records yields every record that may not be blank.
func (net *Network) records(yield func(Node, record) bool) {
	for at := range net.blocks {
		for i, b := 0, &net.blocks[at]; i < int(b.used); i++ {
			if !yield(Node(at<<blockBits|i), b.record(i)) {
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
			if old.label().supported() && !yield(n, owner.support(old)) {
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
	for _, b := range net.grown {
		count += int(net.blocks[b].used - net.blocks[b].kept)
	}
	return count + len(net.log)
}

// Commit keeps the changes and empties the log.
func (net *Network) Commit() {
	if len(net.unlisted) >= together {
		net.listLinks()
	}
	for i := range net.log {
		net.record(net.log[i].node)[0] &^= logged | wasIn
	}
	for _, b := range net.grown {
		net.blocks[b].kept = net.blocks[b].used
	}
	net.spills.commit()
	if net.endTransaction(); net.clock >= restampAt {
		net.restamp()
	}
}

// Rollback restores every label and support as of the last commit.
func (net *Network) Rollback() {
	if net.former != nil {
		*net = *net.former
		return
	}
	for _, i := range net.grown {
		if b := &net.blocks[i]; b.kept == 0 {
			*b = block{}
		} else {
			clear(b.words[int(b.kept)*int(b.stride) : int(b.used)*int(b.stride)])
			b.used = b.kept
		}
	}
	for i := range net.log {
		e := &net.log[i]
		copy(net.record(e.node), e.old[:net.block(e.node).stride])
	}
	net.spills.rollback()
	net.listLinks()
	net.forgetSuspects()
	net.endTransaction()
}

func (net *Network) endTransaction() {
	net.pool.End()
	net.log, net.grown, net.former = slab.Emptied(net.log), slab.Emptied(net.grown), nil
}

// restampAt leaves the next transaction half of the stamps, at the least.
const restampAt = 1 << 28

// restamp renumbers the stamps in use from zero, in the same order.
func (net *Network) restamp() {
	var stamps []uint32
	for _, r := range net.records {
		if l := r.label(); l.class() != Out {
			stamps = append(stamps, l.stamp())
		}
	}
	slices.Sort(stamps)
	stamps = slices.Compact(stamps)
	gap := max(1, min(tick, restampAt/2/(len(stamps)+1)))
	for _, r := range net.records {
		if l := r.label(); l.class() != Out {
			i, _ := slices.BinarySearch(stamps, l.stamp())
			r.setLabel(l.with(l.class(), uint32(i*gap), l.informant()))
		}
	}
	net.clock = uint32(len(stamps) * gap)
}
