package jtms

import "github.com/tms/tms/internal/store/slab"

// An update reads a little of many nodes that lie all over memory. Loading what it will
// need for a whole batch first lets the cache misses overlap.

// together is how many nodes are dealt with at a time.
const together = slab.Together

// Touch loads the labels and supports of nodes that are about to be read.
func (net *Network) Touch(nodes []Node) { net.nodes.touch(nodes) }

func (t *table) touch(nodes []Node) {
	for len(nodes) >= slab.WorthLoading {
		var places [together]*Node
		part := nodes[:min(len(nodes), together)]
		for i, n := range part {
			places[i] = &blank[0]
			if at := t.blockOf(n); at < len(t.blocks) {
				b := &t.blocks[at]
				if word := int(n%BlockSize) * int(b.stride); word < len(b.words) {
					places[i] = &b.words[word]
				}
			}
		}
		slab.Load(places[:len(part)])
		nodes = nodes[len(part):]
	}
}

// touchNext is [Network.Touch] for nodes that may be withdrawn next. If they are too few for their
// misses to overlap one another, they can overlap those of their lists.
func (d *dependents) touchNext(t *table, nodes []Node) {
	if len(nodes) >= slab.WorthLoading {
		t.touch(nodes)
		return
	}
	var places [3 * slab.WorthLoading]*uint32
	for i, n := range nodes {
		places[3*i], places[3*i+1], places[3*i+2] = (*uint32)(&t.record(n)[0]), d.halves[0].Place(uint32(n)), d.halves[1].Place(uint32(n))
	}
	slab.Load(places[:3*len(nodes)])
}

// Weaken lowers each of some classes to that of a node, if that is weaker.
func (net *Network) Weaken(classes []Class, nodes []Node) {
	net.Touch(nodes)
	for i, n := range nodes {
		r := net.nodes.inBlock(n)
		if r == nil {
			r = net.nodes.beyond(n)
		}
		classes[i] = min(classes[i], r.label().class())
	}
}

// TouchSupports loads the labels of some nodes, and then of their antecedents, which
// [Network.Precede] may read. It is for the writer.
func (net *Network) TouchSupports(nodes []Node) {
	net.Touch(nodes)
	below := net.withdrawal.found[:0]
	for _, n := range nodes {
		below = append(below, net.nodes.antecedents(net.nodes.record(n))...)
	}
	net.Touch(below)
	net.withdrawal.found = below
}

// touchLists loads the lists that up to [together] links are to join.
func (d *dependents) touchLists(t *table, links []link) {
	var antecedents [together]uint32
	var firsts [together]Node
	var one [1]Node
	for i := 0; i < len(d.halves) && len(links) >= slab.WorthLoading; i++ {
		count := 0
		for _, l := range links {
			antecedents[count] = uint32(l.antecedent)
			if d.halfOf(l.dependent) == &d.halves[i] {
				count++
			}
		}
		h, full := &d.halves[i], firsts[:0]
		h.FindAll(antecedents[:count])
		for _, list := range antecedents[:count] {
			if entries := h.Items(list, &one); len(entries) == 1 { // it is full, and will be weeded
				full = append(full, entries[0])
			}
		}
		t.touch(full)
	}
}
