package jtms

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/slab"
)

// Once the network is linked, each node has a list of the nodes that have had it as an
// antecedent. A list is only ever added to, so a change of support and a rollback cost
// it nothing: whoever reads it checks each entry against the support that the node has
// now. Stale entries are weeded out when a list is full, or is found to be mostly stale.
//
//	head   │ 0 │ the one dependent, or None │   or   │ 1 │ a list in the arena │
const listed = 1 << 31

func (net *Network) list(head uint32) slab.Block[Node] { return net.lists.Block(head &^ listed) }

func (net *Network) head(n Node) uint32 {
	if b := int(n >> blockBits); b < len(net.blocks) {
		if heads, i := net.blocks[b].dependents, int(n%BlockSize); i < len(heads) {
			return heads[i]
		}
	}
	return 0
}

func (net *Network) headPlace(n Node) *uint32 {
	b, i := int(n>>blockBits), int(n%BlockSize)
	if b >= len(net.blocks) || i >= len(net.blocks[b].dependents) {
		net.coverHead(n)
	}
	return &net.blocks[b].dependents[i]
}

func (net *Network) coverHead(n Node) {
	b := net.block(n)
	b.dependents = slab.Grow(&net.edges.pool, b.dependents, max(len(b.labels), covering(int(n%BlockSize))))
}

// Link builds the lists of dependents, by a counting sort, and they are kept up from
// then on. Whatever needs them calls it, so a network that only grows never pays.
// It may run beside readers that do not ask for dependents.
func (net *Network) Link() {
	if net.linked {
		return
	}
	net.linked = true
	net.eachEdges(func(_ Node, antecedents []Node) {
		for _, a := range antecedents {
			if a != None {
				*net.headPlace(a)++
			}
		}
	})
	// For now, the head of a node with several dependents is the cursor of its list.
	several := make([][BlockSize / 64]uint64, len(net.blocks))
	for b, block := range net.blocks {
		for i, count := range block.dependents {
			if count > 1 {
				block.dependents[i] = net.lists.Expect(&net.edges.pool, count, count/8)
				several[b][i/64] |= 1 << (i % 64)
			}
		}
	}
	net.eachEdges(func(n Node, antecedents []Node) {
		for _, a := range antecedents {
			switch b, i := a>>blockBits, a%BlockSize; {
			case a == None:
			case several[b][i/64]&(1<<(i%64)) != 0:
				net.lists.Prepend(&net.blocks[b].dependents[i], n)
			default:
				net.blocks[b].dependents[i] = uint32(n)
			}
		}
	})
	for b, block := range net.blocks {
		for i, cursor := range block.dependents {
			if several[b][i/64]&(1<<(i%64)) != 0 {
				block.dependents[i] = listed | net.lists.Filled(cursor)
			}
		}
	}
}

// eachEdges visits the edges of each node, and those that a rollback would give it.
func (net *Network) eachEdges(visit func(Node, []Node)) {
	for b := range net.blocks {
		for i, l := range net.blocks[b].labels {
			if l.first != 0 {
				visit(Node(b<<blockBits|i), net.edgesOf(l))
			}
		}
	}
	for _, e := range net.log {
		if e.old.first != net.label(e.node).first {
			visit(e.node, net.edgesOf(e.old))
		}
	}
}

func (net *Network) edgesOf(l label) []Node { return net.edges.run(l.first, net.width(l)) }

// link lists n, which is logged or new, among the dependents of its next antecedents.
func (net *Network) link(n Node, antecedents []Node) {
	for _, a := range antecedents {
		if a == None {
			continue
		}
		switch head := net.headPlace(a); {
		case *head == uint32(n):
		case *head&listed != 0:
			if net.list(*head).Full() {
				net.refit(a, head)
			}
			net.list(*head).Push(n)
		case *head == 0 || net.stale(Node(*head), a):
			*head = uint32(n)
		default:
			*head = listed | net.lists.Larger(&net.edges.pool, []Node{Node(*head), n})
		}
	}
}

// stale reports whether d does not have n as an antecedent, and no rollback can give it that.
func (net *Network) stale(d, n Node) bool {
	l := net.label(d)
	return l.time&logged == 0 && !slices.Contains(net.edgesOf(l), n)
}

// refit weeds the list of n, and moves it to a block that it half fills.
func (net *Network) refit(n Node, head *uint32) {
	old := *head
	entries := net.list(old).Filled()
	net.Touch(entries)
	entries = slices.DeleteFunc(entries, func(d Node) bool { return net.stale(d, n) })
	slices.Sort(entries)
	*head = listed | net.lists.Larger(&net.edges.pool, slices.Compact(entries))
	net.lists.Release(old &^ listed)
}

// Dependents yields each node whose support names n, perhaps more than once. The loop
// may undermine nodes, and must not change the network otherwise.
func (net *Network) Dependents(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		const together = 64
		net.Link()
		head := net.head(n)
		entries, stale := []Node{Node(head)}, 0
		if head&listed != 0 {
			entries = net.list(head).Filled()
		} else if head == 0 {
			return
		}
		for i, d := range entries {
			if i%together == 0 && len(entries) > 1 {
				net.Touch(entries[i:min(i+together, len(entries))])
			}
			if l := net.label(d); !slices.Contains(net.edgesOf(l), n) {
				stale++
			} else if l.supported() && !yield(d) {
				return
			}
		}
		if stale > len(entries)/2+together {
			net.refit(n, net.headPlace(n))
		}
	}
}
