package jtms

import (
	"iter"

	"github.com/tms/tms/internal/slab"
)

// An edge is one antecedent of one support: a place in the arena. The edges of
// a support are one run, and no run straddles a chunk. Edge 0 is never used.
//
//	antecedents  │ – │ a │ b │ a │ …      always kept
//	links        │ – │ n │ n │ m │ …      by need: the node that each edge supports,
//	                   └───────┘          and the other edges from the same antecedent
type edge uint32

const (
	chunkBits = 16
	chunkSize = 1 << chunkBits
)

type link struct {
	owner      Node
	prev, next edge
}

type span struct {
	first edge
	count uint16
}

type edges struct {
	antecedents [][]Node
	links       [][]link // parallel to antecedents, while linked
	linked      bool
	pool        slab.Pool
	end, kept   edge     // the arena's end, now and at the last commit
	free        [][]edge // the runs that can be used again, by length
	taken       []span   // runs taken from free since the last commit
	released    []span   // runs given up since then; a rollback still needs them
}

func (e *edges) run(first edge, count uint16) []Node {
	if count == 0 {
		return nil
	}
	i := int(first % chunkSize)
	return e.antecedents[first>>chunkBits][i : i+int(count) : i+int(count)]
}

func (e *edges) link(at edge) *link { return &e.links[at>>chunkBits][at%chunkSize] }

func (e *edges) store(antecedents []Node) edge {
	count := len(antecedents)
	if count >= len(e.free) || len(e.free[count]) == 0 {
		return e.append(antecedents)
	}
	last := len(e.free[count]) - 1
	run := span{e.free[count][last], uint16(count)}
	e.free[count], e.taken = e.free[count][:last], append(e.taken, run)
	copy(e.run(run.first, run.count), antecedents)
	return run.first
}

func (e *edges) append(antecedents []Node) edge {
	c, count := int(e.end>>chunkBits), len(antecedents)
	if e.end == 0 || c >= len(e.antecedents) || int(e.end%chunkSize)+count > len(e.antecedents[c]) {
		e.makeRoom(count)
	}
	first := e.end
	e.end += edge(count)
	copy(e.antecedents[first>>chunkBits][first%chunkSize:], antecedents)
	return first
}

// makeRoom leaves count free edges at the end. Only the first chunk starts small.
func (e *edges) makeRoom(count int) {
	if count > MaxAntecedents {
		panic("jtms: a support has more than MaxAntecedents antecedents")
	}
	e.end = max(e.end, 1)
	if int(e.end%chunkSize)+count > chunkSize {
		e.end += chunkSize - e.end%chunkSize
	}
	c, size := int(e.end>>chunkBits), chunkSize
	if c == 0 {
		size = min(size, 4*(int(e.end)+count)+64)
	}
	if c == len(e.antecedents) {
		e.antecedents, e.links = append(e.antecedents, nil), append(e.links, nil)
	}
	if len(e.antecedents[c]) < size {
		e.antecedents[c] = grown(&e.pool, e.antecedents[c], size)
		if e.linked {
			e.links[c] = grown(&e.pool, e.links[c], size)
		}
	}
}

func (e *edges) release(first edge, count uint16) {
	e.released = append(e.released, span{first, count})
}

func (e *edges) recycle(runs []span) {
	for _, r := range runs {
		if int(r.count) >= len(e.free) {
			e.free = resized(e.free, int(r.count)+1)
		}
		e.free[r.count] = append(e.free[r.count], r.first)
	}
	e.pool.End()
	e.taken, e.released = emptied(e.taken), emptied(e.released)
}

func (e *edges) commit() {
	e.recycle(e.released)
	e.kept = e.end
}

func (e *edges) rollback() {
	e.recycle(e.taken)
	e.end = e.kept
	if keep := int(e.end>>chunkBits) + 1; keep < len(e.antecedents) {
		clear(e.antecedents[keep:])
		clear(e.links[keep:])
		e.antecedents, e.links = e.antecedents[:keep], e.links[:keep]
	}
}

// Link builds the links from each node to its dependents, which are kept up from
// then on. Whatever needs them calls it, so a network that only grows never pays.
// It may run beside readers that do not follow links.
func (net *Network) Link() {
	if net.edges.linked {
		return
	}
	net.edges.linked = true
	for c, chunk := range net.edges.antecedents {
		net.edges.links[c] = slab.Take[link](&net.edges.pool, len(chunk))
	}
	for b := range net.blocks {
		for i, l := range net.blocks[b].labels {
			if l.first != 0 {
				net.link(Node(b<<blockBits|i), l.first, net.width(l))
			}
		}
	}
}

// Abandon gives up a withdrawal, for a caller that will clear every node instead. It
// drops the links too, since building them again is cheaper than keeping them up.
func (net *Network) Abandon() {
	net.suspects = nil
	net.edges.linked = false
	clear(net.edges.links)
	for b := range net.blocks {
		net.blocks[b].dependents = nil
	}
}

// Dependents yields each node whose support names n, once for each time it does.
// The network must not change meanwhile.
func (net *Network) Dependents(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		net.Link()
		for at := net.firstDependent(n); at != 0; {
			l := net.edges.link(at)
			if net.label(l.owner).supported() && !yield(l.owner) {
				return
			}
			at = l.next
		}
	}
}

func (net *Network) firstDependent(n Node) edge {
	if b := int(n >> blockBits); b < len(net.blocks) {
		if heads, i := net.blocks[b].dependents, int(n%BlockSize); i < len(heads) {
			return heads[i]
		}
	}
	return 0
}

func (net *Network) link(owner Node, first edge, count uint16) {
	for i, a := range net.edges.run(first, count) {
		if a == None {
			continue
		}
		b, slot, at := net.block(a), int(a%BlockSize), first+edge(i)
		if slot >= len(b.dependents) {
			b.dependents = grown(&net.edges.pool, b.dependents, max(len(b.labels), covering(slot)))
		}
		next := b.dependents[slot]
		b.dependents[slot] = at
		*net.edges.link(at) = link{owner: owner, next: next}
		if next != 0 {
			net.edges.link(next).prev = at
		}
	}
}

func (net *Network) unlink(first edge, count uint16) {
	if !net.edges.linked {
		return
	}
	for i, a := range net.edges.run(first, count) {
		if a == None {
			continue
		}
		l := net.edges.link(first + edge(i))
		if l.prev == 0 {
			net.blocks[a>>blockBits].dependents[a%BlockSize] = l.next
		} else {
			net.edges.link(l.prev).next = l.next
		}
		if l.next != 0 {
			net.edges.link(l.next).prev = l.prev
		}
	}
}
