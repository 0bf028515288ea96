package jtms

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/tuning"
)

// dependents has, for each node, a list of the nodes that have had it as an antecedent. A list is
// only ever added to, so a change of support and a rollback cost it nothing: whoever reads it
// checks each entry against the support that the node has now. Stale entries are weeded out when
// a list is full, or is found to be mostly stale.
//
// The order of a list steers a withdrawal, and depends on when the list was built and weeded. So
// a withdrawal uses only lists that it owns, which [Network.Dependents] leaves as they are.
//
// A layer lists only the links that it has made, and reads the lists below too.
type dependents struct {
	built, owned bool
	lent         bool // layers read the lists, so no reader may weed them
	middle       Node // the dependents below it are listed apart, so that the two halves can be built at once
	halves       [2]half
	size         int    // about how many links there are
	unlisted     []link // new links wait here, so that the cache misses of listing them overlap
}

type half struct {
	keymap.Lists[Node]
	pool slab.Pool
	_    [64]byte // keeps the halves on cache lines of their own
}

type link struct{ antecedent, dependent Node }

// Link builds the lists of dependents that [Network.Withdraw] needs. They are kept up until a
// [Network.Reset], or a transaction that adds so much that building them again is the cheaper.
// Withdraw calls it, so a network that only grows never pays. It may run beside readers that do not ask for dependents, but not beside layers.
func (net *Network) Link() {
	d := &net.dependents
	if !d.owned {
		net.buildLists()
		d.owned = true
	}
	d.listIfMany(&net.nodes)
}

// Linked reports whether the lists of dependents have been built.
func (net *Network) Linked() bool {
	net.byNeed.Lock()
	defer net.byNeed.Unlock()
	return net.dependents.built || net.under != nil && net.under.Linked()
}

// buildLists builds the network's own lists, and readies those below it for layers to read.
func (net *Network) buildLists() {
	if under := net.under; under != nil {
		under.byNeed.Lock()
		under.readyLists()
		under.dependents.lent = true
		under.byNeed.Unlock()
	}
	net.dependents.build(&net.nodes, net.Parallel)
}

// readyLists is [Network.Link] for a reader, who holds byNeed.
func (net *Network) readyLists() {
	t, d := &net.nodes, &net.dependents
	if !d.built {
		net.buildLists()
	}
	if !d.owned || len(d.unlisted) >= together {
		d.list(t)
	}
}

// findDependents appends the nodes whose supports name any of up to [together] nodes, but for the network's own unlisted links.
func (net *Network) findDependents(nodes, found []Node, mayWeed bool) []Node {
	found = net.dependents.find(&net.nodes, nodes, found, mayWeed)
	for under := net.under; under != nil; under = under.under {
		found = under.dependents.findUnlisted(&net.nodes, nodes, under.dependents.find(&net.nodes, nodes, found, false))
	}
	return found
}

func (d *dependents) findUnlisted(t *table, nodes, found []Node) []Node {
	for _, l := range d.unlisted {
		if slices.Contains(nodes, l.antecedent) {
			if r := t.record(l.dependent); t.names(r, l.antecedent) && r.label().supported() {
				found = append(found, l.dependent)
			}
		}
	}
	return found
}

// empty forgets the links of a layer that has no records.
func (d *dependents) empty() {
	if d.unlisted = slab.Emptied(d.unlisted); d.size > 0 {
		d.halves, d.size = [2]half{}, 0
	}
}

// Prepared reports whether [Network.Link] has built them, so that a withdrawal will not.
func (net *Network) Prepared() bool { return net.dependents.owned }

// Dependents yields each node whose support names n, perhaps more than once. The loop may undermine
// nodes, and must not change the network otherwise. Asking changes the course of no later
// withdrawal, unless the network is prepared and has changed since the last link, commit or rollback.
func (net *Network) Dependents(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		t, d := &net.nodes, &net.dependents
		net.byNeed.Lock()
		net.readyLists()
		found := d.findUnlisted(t, []Node{n}, net.findDependents([]Node{n}, nil, !d.owned && !d.lent))
		net.byNeed.Unlock()
		for _, dependent := range found {
			if t.label(dependent).supported() && !yield(dependent) {
				return
			}
		}
	}
}

func (d *dependents) halfOf(dependent Node) *half {
	if dependent < d.middle {
		return &d.halves[0]
	}
	return &d.halves[1]
}

// note queues the links that n gains by a change of antecedents.
func (d *dependents) note(n Node, old, antecedents []Node) {
	for i, a := range antecedents {
		if a != None && (i >= len(old) || old[i] != a) {
			d.unlisted = append(slab.Reserve(d.unlisted, 1), link{a, n})
		}
	}
}

// dropIfBehind drops the lists once so many links await them that building them again, by need, is the cheaper.
// It must not be called during a withdrawal.
func (d *dependents) dropIfBehind() {
	if len(d.unlisted) > d.size/tuning.ListingCost+tuning.WorthHalving {
		*d = dependents{}
	}
}

func (d *dependents) listIfMany(t *table) {
	if len(d.unlisted) >= together {
		d.list(t)
	}
}

// list brings the lists up to date.
func (d *dependents) list(t *table) {
	if len(d.unlisted) == 0 {
		return
	}
	for part := range slices.Chunk(d.unlisted, together) {
		d.touchLists(t, part)
		for _, l := range part {
			h := d.halfOf(l.dependent)
			for h.Push(&h.pool, uint32(l.antecedent), l.dependent) < 0 {
				h.weed(t, l.antecedent, l.dependent)
			}
		}
	}
	d.size, d.unlisted = d.size+len(d.unlisted), slab.Emptied(d.unlisted)
}

// weed moves the list of n to where it has room. It leaves out the entry without, and the nodes
// that do not have n as an antecedent and that no rollback can give it.
func (h *half) weed(t *table, n, without Node) {
	var one [1]Node
	list := h.Find(uint32(n))
	entries := h.Items(list, &one)
	t.touch(entries)
	entries = slices.DeleteFunc(entries, func(d Node) bool {
		r := t.record(d)
		return d == without || r.label().time&logged == 0 && !t.names(r, n)
	})
	slices.Sort(entries)
	h.Move(&h.pool, uint32(n), slices.Compact(entries))
	h.Release(list)
}

// find appends the nodes whose supports name any of up to [together] nodes, as far as
// they are listed. It loads the memory of each stage for them all before it reads any.
func (d *dependents) find(t *table, nodes, found []Node, mayWeed bool) []Node {
	var lists [together]keymap.List
	var one [1]Node
	for i := range d.halves {
		h := &d.halves[i]
		if i == 0 && d.middle == 0 {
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
		d.touchNext(t, found[kept:])
		for j, next := 0, kept; next < len(found); j++ {
			entries, stale := found[next:next+len(h.Items(lists[j], &one))], 0
			for _, dependent := range entries {
				r := t.inBlock(dependent)
				if r == nil {
					r = t.beyond(dependent)
				}
				if !t.names(r, nodes[j]) {
					stale++
				} else if r.label().supported() {
					found[kept] = dependent
					kept++
				}
			}
			next += len(entries)
			if mayWeed && stale > len(entries)/2+together {
				h.weed(t, nodes[j], None)
			}
		}
		found = found[:kept]
	}
	return found
}
