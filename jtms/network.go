package jtms

import (
	"slices"

	"github.com/tms/tms/internal/slab"
)

// Node names a node of a [Network]. The caller numbers them; every number below 2³¹ but
// [None] is a node, and is out until it is given a support. Storage comes in
// blocks of [BlockSize] consecutive numbers, so dense numbering is the cheapest.
type Node uint32

// None is no node. As an antecedent it holds a place and supports nothing.
const None Node = 0

// BlockSize is how many consecutive nodes share one allocation.
const BlockSize = 1 << blockBits

const blockBits = 10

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

type block struct {
	labels     []label
	dependents []uint32 // heads, once the network is linked
	kept, used uint16   // labels from kept on were blank at the last commit; from used on they still are
}

// Network holds labels and supports, and withdraws what loses its support. It
// stores one support for each node and knows nothing of rules or terms: other
// justifications are the business of a [Supporter].
//
// Changes are logged until [Network.Commit] or [Network.Rollback]. The zero
// value is an empty network. One goroutine may change it, or many may read it.
type Network struct {
	blocks   []block
	edges    edges
	widths   []uint16 // by informant: the length of its supports
	clock    uint32   // the stamp of beliefs made now
	suspects suspects
	linked   bool
	lists    slab.Arena[Node] // of dependents
	doomed   []Node

	log   []entry  // the labels below their block's watermark that have changed
	grown []uint32 // the blocks that have labels above it
}

func (net *Network) label(n Node) label {
	if b := int(n >> blockBits); b < len(net.blocks) {
		if labels, i := net.blocks[b].labels, int(n%BlockSize); i < len(labels) {
			return labels[i]
		}
	}
	return label{}
}

// width returns the number of a label's edges.
func (net *Network) width(l label) uint16 {
	switch {
	case l.first == 0:
		return 0
	case l.barredAt() != Out:
		return uint16(l.stamp() >> 8)
	}
	return net.widths[l.informant()]
}

// Class returns how strongly n is believed, which is [Out] for a barred node.
func (net *Network) Class(n Node) Class { return net.label(n).class() }

// Rank returns the rank of n. A node that is out ranks after every belief.
func (net *Network) Rank(n Node) Rank { return net.label(n).rank() }

// Barred returns the class that n was offered and refused, or [Out] if it is not barred.
func (net *Network) Barred(n Node) Class { return net.label(n).barredAt() }

// Offered returns the class at which n is believed or barred.
func (net *Network) Offered(n Node) Class { return net.label(n).offered() }

// Informant returns the informant of n's support.
func (net *Network) Informant(n Node) Informant {
	if l := net.label(n); l.supported() {
		return l.informant()
	}
	return Unsupported
}

// Support returns the support of n. Its antecedents are the network's own
// memory: read them before the next commit or rollback.
func (net *Network) Support(n Node) Support {
	if l := net.label(n); l.supported() {
		return Support{l.informant(), net.edges.run(l.first, net.width(l))}
	}
	return Support{}
}

// Tick makes the beliefs that follow younger than all before. Call it between
// believing a node and using it as an antecedent at the same class.
func (net *Network) Tick() {
	if net.clock++; net.clock < 2*restampAt {
		net.clock += tick - 1
	}
}

// tick leaves room between stamps for [Network.Precede], while there are stamps to spare.
const tick = 8

// Believe labels n with class c and support s, and returns the classes at which it was
// believed and offered before. Each antecedent must be believed at a class above c, or
// at c since before the last [Network.Tick]. If n is offered c or more already, nothing changes.
func (net *Network) Believe(n Node, c Class, s Support) (believed, offered Class) {
	l := net.edit(n)
	if believed, offered = l.class(), l.offered(); offered < c {
		net.attach(n, l, s, true)
		l.set(c, net.clock)
	}
	return believed, offered
}

// BelieveRun is [Network.Believe] for the count nodes from first on, whose antecedents
// lie end to end in s. It is for nodes that have never had a label and follow all those
// of their block that have: for any others it does nothing, and returns false.
func (net *Network) BelieveRun(first Node, count int, c Class, s Support) bool {
	b, start, width := net.block(first), int(first%BlockSize), len(s.Antecedents)/count
	if start < int(b.used) || start+count > BlockSize || len(s.Antecedents) > chunkSize/16 || net.linked {
		return false
	}
	l := net.edit(first + Node(count-1))
	if l.time, l.state = net.clock<<stampShift, uint32(s.Informant)<<informantShift|uint32(c); width > 0 {
		net.noteWidth(s.Informant, width)
		l.first = net.edges.append(s.Antecedents)
	}
	next := *l
	for i := range b.labels[start : start+count] {
		b.labels[start+i] = next
		next.first += edge(width)
	}
	return true
}

func (net *Network) noteWidth(i Informant, width int) {
	if int(i) >= len(net.widths) {
		net.widths = resized(net.widths, 2*int(i)+8)
	}
	net.widths[i] = uint16(width)
}

// Bar records that n, which is out, has a support of class c and stays out all
// the same. The bar lasts until one of the antecedents is withdrawn, so they
// should include whatever the refusal rests on. There may be any number of them.
func (net *Network) Bar(n Node, c Class, s Support) {
	l := net.edit(n)
	net.attach(n, l, s, false)
	l.set(Out, uint32(len(s.Antecedents))<<8|uint32(c))
}

// Resupport gives the belief n another support and keeps its rank, which every
// antecedent must precede.
func (net *Network) Resupport(n Node, s Support) { net.attach(n, net.edit(n), s, true) }

// Lapse takes n out, and leaves its dependents to the caller. The memory of its
// support stays taken until it has another, or is cleared.
func (net *Network) Lapse(n Node) {
	l := net.edit(n)
	if l.barredAt() != Out {
		net.attach(n, l, Support{}, false)
	}
	l.set(Out, 0)
}

// Clear is [Network.Lapse], and frees that memory.
func (net *Network) Clear(n Node) {
	l := net.edit(n)
	net.attach(n, l, Support{}, false)
	l.set(Out, 0)
}

// Forget is [Network.Clear] for a node that is out, just after a commit, and cannot be rolled back.
func (net *Network) Forget(n Node) {
	if l := net.label(n); l != (label{}) {
		net.edges.free.add(span{l.first, net.width(l)})
		net.blocks[n>>blockBits].labels[n%BlockSize] = label{}
	}
}

// Reserve allocates the whole block of n at once, for a caller about to fill it.
func (net *Network) Reserve(n Node) {
	if b := net.block(n); len(b.labels) < BlockSize {
		b.labels = slab.Grow(&net.edges.pool, b.labels, BlockSize)
	}
}

// attach gives a label the informant and edges of s, which is usual if it has its informant's width.
func (net *Network) attach(n Node, l *label, s Support, usual bool) {
	width := len(s.Antecedents)
	if l.first != 0 {
		if old := net.width(*l); !slices.Equal(net.edges.run(l.first, old), s.Antecedents) {
			net.edges.release(l.first, old)
			l.first = 0
		}
	}
	if l.state = uint32(s.Informant)<<informantShift | uint32(l.class()); width == 0 {
		return
	}
	if usual {
		net.noteWidth(s.Informant, width)
	}
	if l.first == 0 {
		if net.linked {
			net.link(n, s.Antecedents)
		}
		l.first = net.edges.store(s.Antecedents)
	}
}

func (net *Network) block(n Node) *block {
	i := int(n >> blockBits)
	if i >= len(net.blocks) {
		net.blocks = append(net.blocks, make([]block, i+1-len(net.blocks))...)
	}
	return &net.blocks[i]
}

// covering returns a length that has index i of a block and leaves room to grow.
func covering(i int) int { return min(BlockSize, 4*i+4) }

func resized[T any](s []T, n int) []T {
	t := make([]T, n)
	copy(t, s)
	return t
}
