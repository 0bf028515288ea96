package jtms

import (
	"github.com/tms/tms/internal/store/slab"
)

// Withdrawal visits the nodes that have lost their support in order of rank. Each
// is offered to the Supporter for another support made of better-ranked nodes,
// all of which have been visited already. If there is one, the node keeps its
// rank and its dependents never notice. If not, it goes out and its dependents
// lose their support in turn. The cost is the region that goes out and its rim.

// Supporter knows the justifications that a [Network] does not store.
type Supporter interface {
	// Sole says of each of some nodes whether it is known to have had no justification but its support.
	Sole(nodes []Node, sole []bool)

	// Expect says that Alternative will soon be asked about some nodes, so that their memory can be loaded together.
	Expect(nodes []Node)

	// Alternative returns a support that gives n the class it has, and whose
	// antecedents all rank before limit: see [Network.Precede].
	Alternative(n Node, limit Rank) (Support, bool)

	// Withdrawn says that n, which was believed or barred at class c, is out. It may
	// have a younger or weaker support: the Supporter looks after the withdrawal ends,
	// which is what keeps a cycle from holding itself up.
	// Returning false stops the withdrawal, with suspects left standing.
	Withdrawn(n Node, c Class, believed bool) bool

	// Fallen is Withdrawn for beliefs that have lost their sole supports.
	Fallen(nodes []Node) bool
}

// Undermine drops the support of n, which keeps its class until [Network.Withdraw].
func (net *Network) Undermine(n Node) {
	if net.label(n).supported() {
		net.suspects.heap.push(net.suspect(n, false))
	}
}

// Doom is [Network.Undermine] for a belief that is known to have no other justification.
func (net *Network) Doom(n Node) {
	if net.label(n).supported() {
		net.doomed = append(slab.Roomy(net.doomed, 1), net.suspect(n, false).node)
	}
}

// Undermined reports whether [Network.Withdraw] has work to do.
func (net *Network) Undermined() bool { return net.suspects.len()+len(net.doomed) > 0 }

// Expel makes [Network.Withdraw] take n out even if it has another support.
func (net *Network) Expel(n Node) {
	if net.Offered(n) != Out {
		net.suspects.heap.push(net.suspect(n, true))
	}
}

// Waiting returns how many nodes await [Network.Withdraw], with a search and without one.
func (net *Network) Waiting() (suspects, doomed int) {
	return net.suspects.len(), len(net.doomed) - net.fallen
}

func (net *Network) suspect(n Node, expelled bool) suspect {
	r := net.edit(n, 0)
	l := r.label()
	l.state |= suspected
	r.setLabel(l)
	return suspect{l.rank(), n, expelled}
}

// Withdraw takes out the undermined and expelled nodes and whatever rests on
// them, except those for which s has an alternative. If s stops it, the caller
// must roll back or reset the network.
func (net *Network) Withdraw(s Supporter) {
	// The links that the loop makes lead from nodes that stay, so they can wait.
	net.Link()
	net.listLinks()
	for _, n := range net.doomed {
		net.Lapse(n)
	}
	for more := net.takeOutDoomed(s); more && net.suspects.len() > 0; {
		if coming := net.suspects.comeUp(); len(coming) > 0 {
			s.Expect(coming)
		}
		next := net.suspects.next()
		l := net.label(next.node)
		if l.offered() == Out {
			continue // it was a suspect twice
		}
		if l.class() != Out && !next.expelled {
			if support, ok := s.Alternative(next.node, next.rank); ok {
				net.Resupport(next.node, support)
				continue
			}
		}
		net.Lapse(next.node)
		net.pursue([]Node{next.node}, s)
		more = s.Withdrawn(next.node, l.offered(), l.class() != Out) && net.takeOutDoomed(s)
	}
	net.forgetSuspects()
}

func (net *Network) forgetSuspects() {
	net.fallen, net.hit, net.sole = 0, slab.Emptied(net.hit[:0]), slab.Emptied(net.sole[:0])
	net.suspects.clear()
	net.doomed = slab.Emptied(net.doomed)
}

// takeOutDoomed follows up the beliefs that need no search, and so need not wait their turn.
func (net *Network) takeOutDoomed(s Supporter) bool {
	for net.fallen < len(net.doomed) {
		part := net.doomed[net.fallen:min(len(net.doomed), net.fallen+together)]
		net.fallen += len(part)
		if net.pursue(part, s); !s.Fallen(part) {
			return false
		}
	}
	net.doomed, net.fallen = net.doomed[:0], 0
	return true
}

// pursue undermines the dependents of up to [together] nodes that have gone out. Those that
// have no other justification go out at once, and are doomed.
func (net *Network) pursue(nodes []Node, s Supporter) {
	if net.hit = net.dependents(nodes, net.hit[:0]); len(net.hit) == 0 {
		return
	}
	sole := slab.Sized(&net.sole, len(net.hit))
	s.Sole(net.hit, sole)
	net.doomed = slab.Roomy(net.doomed, len(net.hit))
	for i, d := range net.hit {
		r := net.edit(d, 0)
		if l := r.label(); sole[i] && l.class() != Out && l.supported() {
			r.setLabel(l.with(Out, 0, l.informant()))
			net.doomed = append(net.doomed, d)
		} else {
			net.Undermine(d)
		}
	}
}

// Precede tries to make the belief n rank before limit, for a [Supporter] that would
// use it in an alternative. A belief that is only too young can be made older, along
// with what it rests on, if nothing there is suspect: most regions that would go
// out and come straight back then stay in. The search is short, and may give up.
func (net *Network) Precede(n Node, limit Rank) bool {
	budget := 48
	return net.precede(n, limit, &budget)
}

func (net *Network) precede(n Node, limit Rank, budget *int) bool {
	r := net.record(n)
	l := r.label()
	if l.rank() < limit {
		return true
	}
	if *budget--; *budget < 0 || l.class() != limit.Class() || !l.supported() || uint32(limit) == 0 {
		return false
	}
	for _, a := range net.antecedents(r) {
		if a != None && !net.precede(a, limit-1, budget) {
			return false
		}
	}
	r = net.edit(n, 0)
	r.setLabel(r.label().with(l.class(), uint32(limit-1), l.informant()))
	return true
}
