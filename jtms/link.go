package jtms

import (
	"slices"
	"sync"

	"github.com/tms/tms/internal/invariants"
)

// worthHalving is the fewest antecedents whose sort repays a second goroutine.
const worthHalving = 1 << 16 / invariants.Shrink / invariants.Shrink

// Link builds the lists of dependents, by a counting sort of each half, and they are kept up
// until a [Network.Reset], or a transaction that adds so much that building them again is
// the cheaper. Whatever needs them calls it, so a network that only grows never pays.
// It may run beside readers that do not ask for dependents.
func (net *Network) Link() {
	if net.linked {
		return
	}
	records, slots := 0, 0
	for i := range net.blocks {
		records, slots = records+int(net.blocks[i].used), slots+net.blocks[i].slots()
	}
	middle := 0
	for below := 0; slots >= worthHalving && 2*below < slots; middle++ {
		below += net.blocks[middle].slots()
	}
	net.linked, net.middle, net.size = true, Node(middle<<blockBits), slots
	sort := func(h *half, first, last int) {
		edges := func(yield func([]uint32, []Node) bool) { net.edges(first, last, yield) }
		h.Build(&h.pool, edges, max(records, slots), true)
		h.pool.End()
	}
	var lower sync.WaitGroup
	if net.Parallel && middle > 0 {
		lower.Go(func() { sort(&net.halves[0], 0, middle) })
	} else {
		sort(&net.halves[0], 0, middle)
	}
	sort(&net.halves[1], middle, len(net.blocks))
	lower.Wait()
}

// Linked reports whether the lists of dependents have been built.
func (net *Network) Linked() bool { return net.linked }

func (b *block) slots() int { return int(b.used) * max(0, int(b.stride)-labelWords) }

// edges yields the antecedents of the blocks from first up to last with their dependents, and
// those that a rollback would bring back.
func (net *Network) edges(first, last int, yield func(antecedents []uint32, dependents []Node) bool) {
	var e edgeList
	for i := range net.log {
		if n := net.log[i].node; first <= int(n>>blockBits) && int(n>>blockBits) < last {
			e.add(net.antecedents(net.log[i].old[:]), 1, n, 0)
		}
	}
	for at := last - 1; at >= first; at-- {
		b := &net.blocks[at]
		for end := 0; end < int(b.used) && b.stride > labelWords; {
			start := end
			r, n := b.record(start), Node(at<<blockBits|start)
			width := net.width(r.label())
			if end++; spilled(r.label(), width) {
				e.add(net.antecedents(r), 1, n, 0)
				continue
			}
			// Most records are in long runs of beliefs of one rule, which are read a slot at a time.
			for r.label().class() != Out && end < int(b.used) && b.words[end*int(b.stride)+1] == r[1] {
				end++
			}
			for slot := range width {
				e.add(b.words[start*int(b.stride)+labelWords+slot:end*int(b.stride)], int(b.stride), n, 1)
			}
		}
		if !yield(e.antecedents, e.dependents) {
			return
		}
		e.antecedents, e.dependents = e.antecedents[:0], e.dependents[:0]
	}
}

type edgeList struct {
	antecedents []uint32
	dependents  []Node
}

// add lists every stride'th of some antecedents, with dependents that ascend from d by step.
func (e *edgeList) add(antecedents []Node, stride int, d, step Node) {
	n, most := len(e.antecedents), len(antecedents)
	from, to := slices.Grow(e.antecedents, most)[:n+most], slices.Grow(e.dependents, most)[:n+most]
	for i := 0; i < len(antecedents); i, d = i+stride, d+step {
		if a := antecedents[i]; a != None {
			from[n], to[n] = uint32(a), d
			n++
		}
	}
	e.antecedents, e.dependents = from[:n], to[:n]
}
