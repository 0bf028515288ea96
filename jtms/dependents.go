package jtms

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/keymap"
)

// Once the network is linked, each node has a list of the nodes that have had it as an
// antecedent. A list is only ever added to, so a change of support and a rollback cost
// it nothing: whoever reads it checks each entry against the support that the node has
// now. Stale entries are weeded out when a list is full, or is found to be mostly stale.

// Link builds the lists of dependents, by a counting sort, and they are kept up from
// then on. Whatever needs them calls it, so a network that only grows never pays.
// It may run beside readers that do not ask for dependents.
func (net *Network) Link() {
	if net.linked {
		return
	}
	net.linked = true
	records := 0
	for i := range net.blocks {
		records += int(net.blocks[i].used)
	}
	net.dependents.Expect(records / 4)
	net.dependents.Build(&net.pool, net.edges, func(length int) int { return length / 8 })
}

// edges yields antecedents with their dependents, and those that a rollback would bring back.
func (net *Network) edges(yield func(antecedents []uint32, dependents []Node) bool) {
	var e edgeList
	for i := range net.log {
		e.add(net.antecedents(net.log[i].old[:]), 1, net.log[i].node, 0)
	}
	for at := len(net.blocks) - 1; at >= 0; at-- {
		b := &net.blocks[at]
		for start, end := 0, 0; start < int(b.used) && b.stride > labelWords; start = end {
			r, first := b.record(start), Node(at<<blockBits|start)
			width := net.width(r.label())
			if end = start + 1; spilled(r.label(), width) {
				e.add(net.antecedents(r), 1, first, 0)
				continue
			}
			// Most records are in long runs of beliefs of one rule, which are read a slot at a time.
			for r.label().class() != Out && end < int(b.used) && b.record(end)[1] == r[1] {
				end++
			}
			for slot := range width {
				e.add(b.words[start*int(b.stride)+labelWords+slot:end*int(b.stride)], int(b.stride), first, 1)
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

// link lists n, which is logged or new, among the dependents of a.
func (net *Network) link(n, a Node) {
	if net.dependents.Push(&net.pool, uint32(a), n) < 0 {
		net.refit(a, n)
		net.dependents.Push(&net.pool, uint32(a), n)
	}
}

// stale reports whether d does not have n as an antecedent, and no rollback can give it that.
func (net *Network) stale(d, n Node) bool {
	r := net.record(d)
	return r.label().time&logged == 0 && !slices.Contains(net.antecedents(r), n)
}

// refit weeds the list of n, takes without out of it too, and moves it to where it has room.
func (net *Network) refit(n, without Node) {
	var one [1]Node
	list := net.dependents.Find(uint32(n))
	entries := net.dependents.Items(list, &one)
	net.Touch(entries)
	entries = slices.DeleteFunc(entries, func(d Node) bool { return d == without || net.stale(d, n) })
	slices.Sort(entries)
	net.dependents.Move(&net.pool, uint32(n), slices.Compact(entries))
	net.dependents.Release(list)
}

// Dependents yields each node whose support names n, perhaps more than once. The loop
// may undermine nodes, and must not change the network otherwise.
func (net *Network) Dependents(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		net.Link()
		net.eachDependent(n, net.dependents.Find(uint32(n)), yield)
	}
}

func (net *Network) eachDependent(n Node, list keymap.List, yield func(Node) bool) {
	var one [1]Node
	entries, stale := net.dependents.Items(list, &one), 0
	for i, d := range entries {
		if i%together == 0 && len(entries) > 1 {
			net.Touch(entries[i:min(i+together, len(entries))])
		}
		if r := net.record(d); !slices.Contains(net.antecedents(r), n) {
			stale++
		} else if r.label().supported() && !yield(d) {
			return
		}
	}
	if stale > len(entries)/2+together {
		net.refit(n, None)
	}
}
