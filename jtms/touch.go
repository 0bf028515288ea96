package jtms

// An update reads a little of many nodes that lie all over memory. Loading what it will
// need for a whole batch first, in loops whose loads do not depend on one another, lets
// the cache misses overlap. These functions return a sum of what they load, and are not
// inlined, so that the compiler keeps the loads.

// together is how many nodes are loaded at a time.
const together = 64

// Touch loads the labels and supports of nodes that are about to be read.
//
//go:noinline
func (net *Network) Touch(nodes []Node) (sum Node) {
	for _, n := range nodes {
		sum += net.record(n)[0]
	}
	return sum
}

// Weaken lowers each of some classes to that of a node, if that is weaker.
func (net *Network) Weaken(classes []Class, nodes []Node) {
	for i, n := range nodes {
		classes[i] = min(classes[i], net.Class(n))
	}
}

// touchDependents loads the first dependent of each of up to [together] nodes.
//
//go:noinline
func (net *Network) touchDependents(nodes []Node) (sum Node) {
	var lists [together]uint32
	for i, n := range nodes {
		lists[i] = uint32(n)
	}
	net.dependents.FindAll(lists[:len(nodes)])
	var one [1]Node
	for _, list := range lists[:len(nodes)] {
		if entries := net.dependents.Items(list, &one); len(entries) > 0 {
			sum += net.record(entries[0])[0]
		}
	}
	return sum
}
