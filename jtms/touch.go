package jtms

// An update reads a little of many nodes that lie all over memory. Loading what it will
// need for a whole batch first, in loops whose loads do not depend on one another, lets
// the cache misses overlap. These functions return a sum of what they load, and are not
// inlined, so that the compiler keeps the loads.

// Touch loads the labels and supports of nodes that are about to be read.
//
//go:noinline
func (net *Network) Touch(nodes []Node) (sum uint32) {
	for _, n := range nodes {
		sum += net.label(n).state
	}
	for _, n := range nodes {
		if l := net.label(n); l.first != 0 {
			sum += uint32(net.edges.antecedents[l.first>>chunkBits][l.first%chunkSize])
		}
	}
	return sum
}

//go:noinline
func (net *Network) touchDependents(nodes []Node) (sum uint32) {
	for _, n := range nodes {
		sum += net.head(n)
	}
	for _, n := range nodes {
		if head := net.head(n); head&listed != 0 {
			sum += uint32(net.list(head).Count())
		} else {
			sum += net.label(Node(head)).state
		}
	}
	return sum
}
