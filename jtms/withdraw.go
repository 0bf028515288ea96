package jtms

// Withdrawal visits the nodes that have lost their support in order of rank. Each
// is offered to the Supporter for another support made of better-ranked nodes,
// all of which have been visited already. If there is one, the node keeps its
// rank and its dependents never notice. If not, it goes out and its dependents
// lose their support in turn. The cost is the region that goes out and its rim.

// Supporter knows the justifications that a [Network] does not store.
type Supporter interface {
	// Alternative returns a support that gives n the class it has, and whose
	// antecedents all rank before limit. It must not change the network.
	Alternative(n Node, limit Rank) (Support, bool)

	// Withdrawn says that n, which was believed or barred at class c, is out. It
	// may have a younger or weaker support: the Supporter looks for one after the
	// withdrawal ends, which is what keeps a cycle from holding itself up.
	// Returning false stops the withdrawal, with suspects left standing.
	Withdrawn(n Node, c Class, believed bool) bool
}

// Undermine drops the support of n, which keeps its class until [Network.Withdraw].
func (net *Network) Undermine(n Node) {
	if net.Informant(n) != Unsupported {
		net.suspect(n, false)
	}
}

// Expel makes [Network.Withdraw] take n out even if it has another support.
func (net *Network) Expel(n Node) {
	if net.Offered(n) != Out {
		net.suspect(n, true)
	}
}

// Undermined reports whether [Network.Withdraw] has work to do.
func (net *Network) Undermined() bool { return len(net.suspects) > 0 }

func (net *Network) suspect(n Node, expelled bool) {
	l := net.edit(n)
	net.attach(n, l, Support{})
	net.suspects.push(suspect{l.rank(), n, expelled})
}

// Withdraw takes out the undermined and expelled nodes and whatever rests on
// them, except those for which s has an alternative. If s stops it, the caller
// must roll back, or clear every node.
func (net *Network) Withdraw(s Supporter) {
	net.Link()
	for len(net.suspects) > 0 {
		next := net.suspects.pop()
		n, l := next.node, net.label(next.node)
		if l.class != Out && !next.expelled {
			if support, ok := s.Alternative(n, next.rank); ok {
				net.Resupport(n, support)
				continue
			}
		}
		offered := max(l.class, l.barredAt())
		if offered == Out {
			continue // it was a suspect twice
		}
		net.Clear(n)
		for at := net.firstDependent(n); at != 0; at = net.firstDependent(n) {
			net.suspect(net.edges.link(at).owner, false)
		}
		if !s.Withdrawn(n, offered, l.class != Out) {
			net.suspects = emptied(net.suspects)
		}
	}
}

// Suspects returns how many nodes await [Network.Withdraw].
func (net *Network) Suspects() int { return len(net.suspects) }

type suspect struct {
	rank     Rank
	node     Node
	expelled bool
}

// suspects is a binary heap, best rank first. It is on the path of every
// retraction, where container/heap would box each element.
type suspects []suspect

func (h *suspects) push(s suspect) {
	heap := append(*h, s)
	i := len(heap) - 1
	for ; i > 0 && s.rank < heap[(i-1)/2].rank; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = s
	*h = heap
}

func (h *suspects) pop() suspect {
	heap := *h
	top, last := heap[0], heap[len(heap)-1]
	heap = heap[:len(heap)-1]
	*h = heap
	if len(heap) == 0 {
		return top
	}
	i := 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].rank < heap[child].rank {
			child++
		}
		if last.rank <= heap[child].rank {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = last
	return top
}
