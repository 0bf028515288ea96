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

// TouchSupports loads the labels of some nodes, and then of their antecedents, which
// [Network.Precede] may read.
//
//go:noinline
func (net *Network) TouchSupports(nodes []Node) (sum Node) {
	sum = net.Touch(nodes)
	for _, n := range nodes {
		sum += net.Touch(net.antecedents(net.record(n)))
	}
	return sum
}

// touchLists loads the lists that up to [together] links are to join.
func (net *Network) touchLists(links []link) {
	var antecedents [together]uint32
	for i := 0; i < len(net.halves) && len(links) > 1; i++ {
		count := 0
		for _, l := range links {
			if antecedents[count] = uint32(l.antecedent); net.halfOf(l.dependent) == &net.halves[i] {
				count++
			}
		}
		net.halves[i].FindAll(antecedents[:count])
	}
}
