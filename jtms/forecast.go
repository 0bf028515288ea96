package jtms

// A withdrawal that will take most of the network is best not begun. How far it will reach is
// estimated from a sample of the beliefs, by following the support of each down to its
// premises. That needs no lists of dependents.

// Forecast estimates how many beliefs rest on a node that is undermined or has been withdrawn,
// each counted as many times as weight says. It reads at most so many labels, and the answer
// depends on the network alone.
func (net *Network) Forecast(weight func(Node) int, labels int) int {
	const samples, enough = 256, 32
	records := 0
	for i := range net.nodes.blocks {
		records += int(net.nodes.blocks[i].used)
	}
	taken, total, each := 0, 0, labels/8
	var stack []Node
	for ; taken < samples && labels > each && records > 0 && (taken < enough || total > 0 && total < taken); taken++ {
		// Steps of the golden ratio spread any number of samples evenly, and in step with no pattern.
		n := net.nodes.nth(int(uint64(uint32(taken+1)*0x9E3779B9) * uint64(records) >> 32))
		if net.Class(n) == Out {
			continue
		}
		stack = append(stack[:0], n)
		for limit := labels - each; len(stack) > 0 && labels > limit; labels-- {
			next := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; next == None {
				continue
			}
			r := net.nodes.record(next)
			if !r.label().supported() {
				total += weight(n)
				break
			}
			stack = append(stack, net.nodes.antecedents(r)...)
		}
	}
	return total * records / max(taken, 1)
}
