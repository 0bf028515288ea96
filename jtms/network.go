package jtms

// Node names a node of a [Network]. The caller numbers them; every number but
// [None] is a node, and is out until it is given a support. Storage comes in
// blocks of [BlockSize] consecutive numbers, so dense numbering is the cheapest.
type Node uint32

// None is no node. As an antecedent it holds a place and supports nothing.
const None Node = 0

// BlockSize is how many consecutive nodes share one allocation.
const BlockSize = 1 << blockBits

const blockBits = 10

// Informant names, in the caller's own terms, the rule behind a support.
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

// label is all that is stored for a node: 16 bytes and no pointer.
type label struct {
	stamp     uint32 // when it took its class; for a barred node, the class it was offered
	informant Informant
	first     edge // the antecedents are the run first … first+count
	count     uint16
	class     Class
	flags     flags
}

type flags uint8

const (
	barred flags = 1 << iota // supported, and kept out all the same
	logged                   // the log has its label as of the last commit
	wasIn                    // with logged: that label was a belief
)

func (l label) rank() Rank { return Rank(Monotonic-l.class)<<32 | Rank(l.stamp) }

type block struct {
	labels     []label
	dependents []edge // each node's first dependent edge, once the network is linked
	kept, used uint16 // labels from kept on were blank at the last commit; from used on they still are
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
	clock    uint32 // the stamp of beliefs made now
	suspects suspects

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

// Class returns how strongly n is believed, which is [Out] for a barred node.
func (net *Network) Class(n Node) Class { return net.label(n).class }

// Rank returns the rank of n. A node that is out ranks after every belief.
func (net *Network) Rank(n Node) Rank { return net.label(n).rank() }

// Barred returns the class that n was offered and refused, or [Out] if it is not barred.
func (net *Network) Barred(n Node) Class { return net.label(n).barredAt() }

func (l label) barredAt() Class {
	if l.flags&barred == 0 {
		return Out
	}
	return Class(l.stamp)
}

// Offered returns the class at which n is believed or barred.
func (net *Network) Offered(n Node) Class {
	l := net.label(n)
	return max(l.class, l.barredAt())
}

// Informant returns the informant of n's support.
func (net *Network) Informant(n Node) Informant { return net.label(n).informant }

// Support returns the support of n. Its antecedents are the network's own
// memory: read them before the next commit or rollback.
func (net *Network) Support(n Node) Support {
	l := net.label(n)
	return Support{l.informant, net.edges.run(l.first, l.count)}
}

// Tick makes the beliefs that follow younger than all before. Call it between
// believing a node and using it as an antecedent at the same class.
func (net *Network) Tick() { net.clock++ }

// Believe labels n with class c and support s. Each antecedent must be believed
// at a class above c, or at c since before the last [Network.Tick]. If n is
// believed already, c must be stronger than its class.
func (net *Network) Believe(n Node, c Class, s Support) {
	l := net.edit(n)
	l.class, l.stamp = c, net.clock
	l.flags &^= barred
	net.attach(n, l, s)
}

// Bar records that n, which is out, has a support of class c and stays out all
// the same. The bar lasts until one of the antecedents is withdrawn, so they
// should include whatever the refusal rests on.
func (net *Network) Bar(n Node, c Class, s Support) {
	l := net.edit(n)
	l.stamp = uint32(c)
	l.flags |= barred
	net.attach(n, l, s)
}

// Resupport gives the belief n another support and keeps its rank, which every
// antecedent must precede.
func (net *Network) Resupport(n Node, s Support) { net.attach(n, net.edit(n), s) }

// Clear takes n out, and leaves its dependents to the caller.
func (net *Network) Clear(n Node) {
	l := net.edit(n)
	l.class, l.stamp = Out, 0
	l.flags &^= barred
	net.attach(n, l, Support{})
}

// Reserve allocates the whole block of n at once, for a caller about to fill it.
func (net *Network) Reserve(n Node) {
	if b := net.block(n); len(b.labels) < BlockSize {
		b.labels = resized(b.labels, BlockSize)
	}
}

func (net *Network) attach(n Node, l *label, s Support) {
	if l.count > 0 {
		net.unlink(l.first, l.count)
		net.edges.release(l.first, l.count)
	}
	l.informant, l.first, l.count = s.Informant, 0, uint16(len(s.Antecedents))
	if len(s.Antecedents) > 0 {
		l.first = net.edges.store(s.Antecedents)
		if net.edges.linked {
			net.link(n, l.first, l.count)
		}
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
