package jtms

import "sync"

// Node names a node of a [Network]. The caller numbers them; every number below 2³¹ but
// [None] is a node, and is out until it is given a support. Storage comes in
// blocks of [BlockSize] consecutive numbers, so dense numbering is the cheapest.
type Node uint32

// None is no node. As an antecedent it holds a place and supports nothing.
const None Node = 0

// Informant names, in the caller's own terms, the rule behind a support. While any
// node that is not barred has one of its supports, they all have the same length.
type Informant uint32

// Unsupported is the informant of a node that has no support.
const Unsupported Informant = 0

// MaxAntecedents is the most antecedents that one support may have.
const MaxAntecedents = 1<<16 - 1

// Support is the one justification that a node keeps.
type Support struct {
	Informant   Informant
	Antecedents []Node
}

// Rank orders beliefs, strongest and then oldest first. Every antecedent of a
// belief has a smaller rank than the belief, so no cycle can hold itself up.
type Rank uint64

// RankBelow returns the least rank of the nodes weaker than c.
func RankBelow(c Class) Rank { return Rank(Monotonic-c+1) << 32 }

// Class returns the class of the nodes of rank r.
func (r Rank) Class() Class { return Monotonic - Class(r>>32) }

// Network holds labels and supports, and withdraws what loses its support. It
// stores one support for each node and knows nothing of rules or terms: other
// justifications are the business of a [Supporter].
//
// Changes are logged until [Network.Commit] or [Network.Rollback]. The zero
// value is an empty network. One goroutine may change it, or many may read it.
type Network struct {
	// Parallel lets [Network.Link] use a second goroutine. It changes no result.
	Parallel bool

	// Unordered allows a support to have antecedents that rank after its node. The caller must see to it
	// that those never come to rest on that node.
	Unordered bool

	// Sparse says that few of the nodes have a label, so that as a layer it is to allocate no blocks.
	Sparse bool

	contents
	byNeed sync.Mutex // for readers that build the lists of dependents
}

// contents is what a [Network.Reset] sets aside.
type contents struct {
	nodes      table
	under      *Network // if it is a layer
	clock      uint32   // the stamp of beliefs made now
	dependents dependents
	withdrawal withdrawal
	former     *Network // as of the last commit, if there has been a Reset since
}

// Class returns how strongly n is believed, which is [Out] for a barred node.
func (net *Network) Class(n Node) Class { return net.nodes.label(n).class() }

// Rank returns the rank of n. A node that is out ranks after every belief.
func (net *Network) Rank(n Node) Rank { return net.nodes.label(n).rank() }

// Barred returns the class that n was offered and refused, or [Out] if it is not barred.
func (net *Network) Barred(n Node) Class { return net.nodes.label(n).barredAt() }

// Offered returns the class at which n is believed or barred.
func (net *Network) Offered(n Node) Class { return net.nodes.label(n).offered() }

// Informant returns the informant of n's support.
func (net *Network) Informant(n Node) Informant {
	if l := net.nodes.label(n); l.supported() {
		return l.informant()
	}
	return Unsupported
}

// Support returns the support of n. Its antecedents are the network's own
// memory: read them before it next changes.
func (net *Network) Support(n Node) Support { return net.nodes.support(net.nodes.record(n)) }

// LastAntecedents returns those of the support that n has, or had when it was withdrawn.
func (net *Network) LastAntecedents(n Node) []Node { return net.nodes.antecedents(net.nodes.record(n)) }

// Reserve has the whole block of n allocated at once, for a caller about to fill it.
func (net *Network) Reserve(n Node) {
	if n >= net.nodes.first {
		net.nodes.block(n).whole = true
	}
}

// Tick makes the beliefs that follow younger than all before. Call it between
// believing a node and using it as an antecedent at the same class.
func (net *Network) Tick() {
	net.clock++
	if net.clock < 2*restampAt {
		net.clock += tick - 1
	}
}

// tick leaves room between stamps for [Network.Precede], while there are stamps to spare.
const tick = 8

// Believe labels n with class c and support s, and returns the classes at which it was
// believed and offered before. Each antecedent must be believed at a class above c, or
// at c since before the last [Network.Tick]. If n is offered c or more already, nothing changes.
func (net *Network) Believe(n Node, c Class, s Support) (believed, offered Class) {
	r := net.nodes.inBlock(n)
	if r == nil {
		r = net.nodes.beyond(n)
	}
	l := r.label()
	switch believed, offered = l.class(), l.offered(); {
	case offered >= c:
	case offered == Out && l.informant() == s.Informant && s.Informant != Unsupported && len(s.Antecedents) <= mostSlots && r.startsWith(s.Antecedents):
		r = net.nodes.edit(n, 0) // it comes back by the support that it had
		r.setLabel(r.label().with(c, net.clock, s.Informant))
	default:
		net.relabel(n, c, net.clock, s)
		net.dependents.dropIfBehind()
	}
	return believed, offered
}

// BelieveRun is [Network.Believe] for the count nodes from first on, whose antecedents
// lie end to end in s. It is for nodes that have never had a label and follow all those
// of their block that have: for any others it does nothing, and returns false.
func (net *Network) BelieveRun(first Node, count int, c Class, s Support) bool {
	if net.dependents.built || first < net.nodes.first {
		return false
	}
	b, start, width := net.nodes.block(first), int(first%BlockSize), len(s.Antecedents)/count
	if start < int(b.used) || start+count > BlockSize || width > mostSlots {
		return false
	}
	net.nodes.edit(first+Node(count-1), width)
	net.nodes.noteWidth(s.Informant, width)
	l, stride := label{}.with(c, net.clock, s.Informant), int(b.stride)
	words := b.record(start)[:count*stride]
	for i := 0; i < len(words); i += stride {
		words[i:].setLabel(l)
	}
	for slot := range width {
		for i, from := labelWords+slot, slot; i < len(words); i, from = i+stride, from+width {
			words[i] = s.Antecedents[from]
		}
	}
	return true
}

// Bar records that n, which is out, has a support of class c and stays out all
// the same. The bar lasts until one of the antecedents is withdrawn, so they
// should include whatever the refusal rests on. There may be any number of them.
func (net *Network) Bar(n Node, c Class, s Support) {
	net.relabel(n, Out, uint32(len(s.Antecedents))<<8|uint32(c), s)
	net.dependents.dropIfBehind()
}

// Resupport gives the belief n another support and keeps its rank, which every
// antecedent must precede.
func (net *Network) Resupport(n Node, s Support) {
	l := net.nodes.label(n)
	net.relabel(n, l.class(), l.stamp(), s)
}

// Lapse takes n out, and leaves its dependents to the caller. The memory of its
// support stays taken until it has another, or is cleared.
func (net *Network) Lapse(n Node) {
	r := net.nodes.edit(n, 0)
	if l := r.label(); l.barredAt() == Out {
		r.setLabel(l.with(Out, 0, l.informant()))
	} else {
		net.Clear(n)
	}
}

// Clear is [Network.Lapse], and frees that memory.
func (net *Network) Clear(n Node) { net.relabel(n, Out, 0, Support{}) }

// Forget is [Network.Clear] for a node that is out, just after a commit, and cannot be rolled back. It is not for a layer.
func (net *Network) Forget(n Node) {
	if r := net.nodes.record(n); r.label() != (label{}) {
		net.nodes.spills.free.add(net.nodes.spill(r))
		r.setLabel(label{})
	}
}

// relabel gives n a class, a stamp and a support.
func (net *Network) relabel(n Node, c Class, stamp uint32, s Support) {
	t, slots := &net.nodes, len(s.Antecedents)
	spills := spilled(label{}.with(c, stamp, 0), slots)
	if spills {
		slots = 1
	}
	r := t.edit(n, slots)
	l, old := r.label(), t.antecedents(r)
	if net.dependents.built {
		net.dependents.note(n, old, s.Antecedents)
	}
	if spilled(l, len(old)) {
		t.spills.release(t.spill(r))
	}
	l = l.with(c, stamp, s.Informant)
	r.setLabel(l)
	if l.barredAt() == Out {
		t.noteWidth(s.Informant, len(s.Antecedents))
	}
	if spills {
		r[labelWords] = Node(t.spills.store(&t.pool, s.Antecedents))
		return
	}
	for i, a := range s.Antecedents {
		r[labelWords+i] = a
	}
}
