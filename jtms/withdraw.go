package jtms

import (
	"github.com/tms/tms/internal/slab"
)

// Withdrawal visits the nodes that have lost their support in order of rank. Each
// is offered to the Supporter for another support made of better-ranked nodes,
// all of which have been visited already. If there is one, the node keeps its
// rank and its dependents never notice. If not, it goes out and its dependents
// lose their support in turn. The cost is the region that goes out and its rim.

// Supporter knows the justifications that a [Network] does not store.
type Supporter interface {
	// Sole reports whether n is known to have had no justification but its support.
	Sole(n Node) bool

	// Alternative returns a support that gives n the class it has, and whose
	// antecedents all rank before limit: see [Network.Precede].
	Alternative(n Node, limit Rank) (Support, bool)

	// Withdrawn says that n, which was believed or barred at class c, is out. Unless
	// that was its sole support it may have a younger or weaker one: the Supporter looks
	// after the withdrawal ends, which is what keeps a cycle from holding itself up.
	// Returning false stops the withdrawal, with suspects left standing.
	Withdrawn(n Node, c Class, believed, sole bool) bool
}

// Undermine drops the support of n, which keeps its class until [Network.Withdraw].
func (net *Network) Undermine(n Node) {
	if net.label(n).supported() {
		net.suspects.push(net.suspect(n, false))
	}
}

// Doom is [Network.Undermine] for a belief that is known to have no other justification.
func (net *Network) Doom(n Node) {
	if net.label(n).supported() {
		net.doomed = append(slab.Roomy(net.doomed, 1), net.suspect(n, false).node)
	}
}

// Undermined reports whether [Network.Withdraw] has work to do.
func (net *Network) Undermined() bool { return len(net.suspects)+len(net.doomed) > 0 }

// Expel makes [Network.Withdraw] take n out even if it has another support.
func (net *Network) Expel(n Node) {
	if net.Offered(n) != Out {
		net.suspects.push(net.suspect(n, true))
	}
}

// Suspects returns how many nodes await a search by [Network.Withdraw].
func (net *Network) Suspects() int { return len(net.suspects) }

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
	net.Link()
	for more := net.takeOutDoomed(s); more && len(net.suspects) > 0; {
		next := net.suspects.pop()
		if net.Class(next.node) != Out && !next.expelled {
			if support, ok := s.Alternative(next.node, next.rank); ok {
				net.Resupport(next.node, support)
				continue
			}
		}
		more = net.takeOut(next.node, false, s) && net.takeOutDoomed(s)
	}
	net.suspects, net.doomed = slab.Emptied(net.suspects), slab.Emptied(net.doomed)
}

func (net *Network) takeOutDoomed(s Supporter) bool {
	for i, touched := 0, 0; i < len(net.doomed); i++ {
		if i == touched {
			touched = min(len(net.doomed), i+together)
			net.touchDependents(net.doomed[i:touched])
		}
		if !net.takeOut(net.doomed[i], true, s) {
			return false
		}
	}
	net.doomed = net.doomed[:0]
	return true
}

// takeOut withdraws n. Its dependents that have no other justification are doomed:
// they need no search, and so need not wait their turn.
func (net *Network) takeOut(n Node, sole bool, s Supporter) bool {
	l := net.label(n)
	if l.offered() == Out {
		return true // it was a suspect twice
	}
	net.Lapse(n)
	for d := range net.Dependents(n) {
		if net.Class(d) != Out && s.Sole(d) {
			net.Doom(d)
		} else {
			net.suspects.push(net.suspect(d, false))
		}
	}
	return s.Withdrawn(n, l.offered(), l.class() != Out, sole)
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
