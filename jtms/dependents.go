package jtms

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
)

// Once the network is linked, each node has a list of the nodes that have had it as an
// antecedent. A list is only ever added to, so a change of support and a rollback cost
// it nothing: whoever reads it checks each entry against the support that the node has
// now. Stale entries are weeded out when a list is full, or is found to be mostly stale.
//
// The dependents below a middle node are listed apart from the others, so that the two
// halves can be built at once.
type links struct {
	linked   bool
	middle   Node
	halves   [2]half
	size     int    // about how many links there are
	unlisted []link // new links wait here, so that the cache misses of listing them overlap
}

type half struct {
	keymap.Lists[Node]
	pool slab.Pool
	_    [64]byte // keeps the halves on cache lines of their own
}

type link struct{ antecedent, dependent Node }

func (net *Network) halfOf(dependent Node) *half {
	if dependent < net.middle {
		return &net.halves[0]
	}
	return &net.halves[1]
}

// shedLinks drops the lists once so many links await them that building them again, by need, is the cheaper.
// It must not be called during a withdrawal.
func (net *Network) shedLinks() {
	const listingCost = 8 // of one link, in links built
	if len(net.unlisted) > net.size/listingCost+worthHalving {
		net.links = links{}
	}
}

// listLinks brings the lists up to date.
func (net *Network) listLinks() {
	if len(net.unlisted) == 0 {
		return
	}
	for part := range slices.Chunk(net.unlisted, together) {
		net.touchLists(part)
		for _, l := range part {
			if h := net.halfOf(l.dependent); h.Push(&h.pool, uint32(l.antecedent), l.dependent) < 0 {
				net.refit(h, l.antecedent, l.dependent)
				h.Push(&h.pool, uint32(l.antecedent), l.dependent)
			}
		}
	}
	net.size, net.unlisted = net.size+len(net.unlisted), slab.Emptied(net.unlisted)
}

// stale reports whether d does not have n as an antecedent, and no rollback can give it that.
func (net *Network) stale(d, n Node) bool {
	r := net.record(d)
	return r.label().time&logged == 0 && !net.names(r, n)
}

// refit weeds a list of n, takes without out of it too, and moves it to where it has room.
func (net *Network) refit(h *half, n, without Node) {
	var one [1]Node
	list := h.Find(uint32(n))
	entries := h.Items(list, &one)
	net.Touch(entries)
	entries = slices.DeleteFunc(entries, func(d Node) bool { return d == without || net.stale(d, n) })
	slices.Sort(entries)
	h.Move(&h.pool, uint32(n), slices.Compact(entries))
	h.Release(list)
}

// Dependents yields each node whose support names n, perhaps more than once. The loop
// may undermine nodes, and must not change the network otherwise.
func (net *Network) Dependents(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		net.Link()
		net.listLinks()
		for _, d := range net.dependents([]Node{n}, nil) {
			if net.label(d).supported() && !yield(d) {
				return
			}
		}
	}
}

// dependents appends the nodes whose supports name any of up to [together] nodes, as far as
// they are listed. It loads the memory of each stage for them all before it reads any.
func (net *Network) dependents(nodes, found []Node) []Node {
	var lists [together]keymap.List
	var one [1]Node
	for i := range net.halves {
		h := &net.halves[i]
		if i == 0 && net.middle == 0 {
			continue
		}
		for j, n := range nodes {
			lists[j] = uint32(n)
		}
		h.FindAll(lists[:len(nodes)])
		kept := len(found)
		for _, list := range lists[:len(nodes)] {
			if list != 0 {
				found = append(found, h.Items(list, &one)...)
			}
		}
		net.touchNext(found[kept:])
		for j, next := 0, kept; next < len(found); j++ {
			entries, stale := found[next:next+len(h.Items(lists[j], &one))], 0
			for _, d := range entries {
				if r := net.record(d); !net.names(r, nodes[j]) {
					stale++
				} else if r.label().supported() {
					found[kept] = d
					kept++
				}
			}
			if next += len(entries); stale > len(entries)/2+together {
				net.refit(h, nodes[j], None)
			}
		}
		found = found[:kept]
	}
	return found
}
