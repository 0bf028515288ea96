package jtms

import (
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/tuning"
)

// Withdrawal visits the nodes that have lost their support in order of rank. Each
// is offered to the Supporter for another support made of better-ranked nodes,
// all of which have been visited already. If there is one, the node keeps its
// rank and its dependents never notice. If not, it goes out and its dependents
// lose their support in turn. The cost is the region that goes out and the nodes next to it.

// withdrawal is the work that [Network.Withdraw] has yet to do.
type withdrawal struct {
	suspects suspects // each needs a search for another support
	lost     []Node   // beliefs that had no other justification, and need none
	followed int      // those of lost whose dependents have been undermined
	listless bool     // the supporter is asked for those

	found []Node // scratch
	sole  []bool // scratch
}

// Supporter knows the justifications that a [Network] does not store.
type Supporter interface {
	// Sole says of each of some nodes whether it is known to have had no justification but its support.
	Sole(nodes []Node, sole []bool)

	// Dependents appends the nodes whose supports name any of some nodes, for a layer that has no lists of them below it.
	// If it reports false the lists are built, and what it has appended is ignored.
	Dependents(nodes, found []Node) (_ []Node, ok bool)

	// Expect says that Alternative will soon be asked about some nodes, so that their memory can be loaded together.
	Expect(nodes []Node)

	// Alternative returns a support that gives n the class it has, and whose
	// antecedents all rank before limit: see [Network.Precede].
	Alternative(n Node, limit Rank) (Support, bool)

	// Withdrawn says that n, which was believed or barred at class c, is out. It may
	// have a younger or weaker support: the Supporter looks after the withdrawal ends,
	// which is what keeps a cycle from holding itself up.
	// Returning false stops the withdrawal, with its work unfinished.
	Withdrawn(n Node, c Class, believed bool) bool

	// Fallen is Withdrawn for beliefs that have lost their sole supports.
	Fallen(nodes []Node) bool
}

// Undermine drops the support of n, which keeps its class until [Network.Withdraw].
func (net *Network) Undermine(n Node) {
	if net.nodes.label(n).supported() {
		net.withdrawal.suspects.heap.Push(uint64(net.suspect(n)), suspect{n, false})
	}
}

// Doom is [Network.Undermine] for a belief that is known to have no other justification.
func (net *Network) Doom(n Node) {
	if net.nodes.label(n).supported() {
		w := &net.withdrawal
		net.suspect(n)
		w.lost = append(slab.Reserve(w.lost, 1), n)
	}
}

// Undermined reports whether [Network.Withdraw] has work to do.
func (net *Network) Undermined() bool {
	return net.withdrawal.suspects.len()+len(net.withdrawal.lost) > 0
}

// Expel makes [Network.Withdraw] take n out even if it has another support.
func (net *Network) Expel(n Node) {
	if net.Offered(n) != Out {
		net.withdrawal.suspects.heap.Push(uint64(net.suspect(n)), suspect{n, true})
	}
}

// Waiting returns how many nodes await [Network.Withdraw], with a search and without one.
func (net *Network) Waiting() (suspects, doomed int) {
	w := &net.withdrawal
	return w.suspects.len(), len(w.lost) - w.followed
}

// suspect marks the support of n as broken, and returns its rank.
func (net *Network) suspect(n Node) Rank {
	r := net.nodes.edit(n, 0)
	l := r.label()
	l.state |= suspected
	r.setLabel(l)
	return l.rank()
}

// Withdraw takes out the undermined and expelled nodes and whatever rests on
// them, except those for which s has an alternative. If s stops it, the caller
// must roll back or reset the network.
func (net *Network) Withdraw(s Supporter) {
	w := &net.withdrawal
	if w.listless = net.under != nil && !net.Linked(); !w.listless {
		net.linkAll()
	}
	for _, n := range w.lost {
		net.Lapse(n)
	}
	for more := w.cascade(net, s); more && w.suspects.len() > 0; {
		if coming := w.suspects.takeUpcoming(); len(coming) > 0 {
			s.Expect(coming)
		}
		entry := w.suspects.next()
		next := entry.Item
		l := net.nodes.label(next.node)
		if l.offered() == Out {
			continue // it was a suspect twice
		}
		if l.class() != Out && !next.expelled {
			if support, ok := s.Alternative(next.node, Rank(entry.Key)); ok {
				net.Resupport(next.node, support)
				continue
			}
		}
		net.Lapse(next.node)
		w.undermineDependents(net, []Node{next.node}, s)
		more = s.Withdrawn(next.node, l.offered(), l.class() != Out) && w.cascade(net, s)
	}
	w.clear()
}

// linkAll readies the lists for a withdrawal. The links that it makes lead from nodes that stay, so they can wait.
func (net *Network) linkAll() {
	net.Link()
	net.dependents.list(&net.nodes)
}

func (w *withdrawal) clear() {
	w.followed, w.found, w.sole = 0, slab.Emptied(w.found[:0]), slab.Emptied(w.sole[:0])
	w.suspects.clear()
	w.lost = slab.Emptied(w.lost)
}

// cascade undermines the dependents of the lost beliefs, which need not wait their turn. It reports whether to go on.
func (w *withdrawal) cascade(net *Network, s Supporter) bool {
	for w.followed < len(w.lost) {
		part := w.lost[w.followed:min(len(w.lost), w.followed+together)]
		w.followed += len(part)
		w.undermineDependents(net, part, s)
		if !s.Fallen(part) {
			return false
		}
	}
	w.lost, w.followed = w.lost[:0], 0
	return true
}

// undermineDependents is for up to [together] nodes that have gone out. Those of their dependents
// that have no other justification go out at once, and join the lost.
func (w *withdrawal) undermineDependents(net *Network, nodes []Node, s Supporter) {
	if w.findDependents(net, nodes, s); len(w.found) == 0 {
		return
	}
	sole := slab.Sized(&w.sole, len(w.found))
	s.Sole(w.found, sole)
	w.lost = slab.Reserve(w.lost, len(w.found))
	for i, d := range w.found {
		r := net.nodes.edit(d, 0)
		if l := r.label(); sole[i] && l.class() != Out && l.supported() {
			r.setLabel(l.with(Out, 0, l.informant()))
			w.lost = append(w.lost, d)
		} else {
			net.Undermine(d)
		}
	}
}

func (w *withdrawal) findDependents(net *Network, nodes []Node, s Supporter) {
	if w.listless {
		if w.found, w.listless = s.Dependents(nodes, w.found[:0]); w.listless {
			return
		}
		net.linkAll()
	} else if net.Unordered { // so a node that has been visited may still fall
		net.dependents.list(&net.nodes)
	}
	w.found = net.findDependents(nodes, w.found[:0], true)
}

// Precede tries to make the belief n rank before limit, for a [Supporter] that would
// use it in an alternative. A belief that is only too young can be made older, along
// with what it rests on, if nothing there is suspect: most regions that would go
// out and come straight back then stay in. The search is short, and may give up.
func (net *Network) Precede(n Node, limit Rank) bool {
	budget := tuning.MostBackdated
	return net.precede(n, limit, &budget)
}

func (net *Network) precede(n Node, limit Rank, budget *int) bool {
	r := net.nodes.record(n)
	l := r.label()
	if l.rank() < limit {
		return true
	}
	*budget--
	if *budget < 0 || l.class() != limit.Class() || !l.supported() || uint32(limit) == 0 {
		return false
	}
	for _, a := range net.nodes.antecedents(r) {
		if a != None && !net.precede(a, limit-1, budget) {
			return false
		}
	}
	r = net.nodes.edit(n, 0)
	r.setLabel(r.label().with(l.class(), uint32(limit-1), l.informant()))
	return true
}
