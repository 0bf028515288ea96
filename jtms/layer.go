package jtms

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
)

// A layer holds the records that differ from those of a table below. Its own table's blocks start where
// those below end, and any earlier record is copied up when it is first edited. Its spilled antecedents stay where they are, since the layer's
// chunks are numbered after those below. So a layer costs what it changes, and a lookup costs one probe more.
type layer struct {
	under   *table
	places  keymap.Map // from a node to its index in entries, plus one
	entries []entry    // each with its present record
	kept    int        // how many there were at the last commit
}

// Over makes net a layer with the labels and supports that another network has now, which counts as its
// last commit. The other must not change while the layer is used. It may be read, and have other layers.
func (net *Network) Over(under *Network) {
	net.contents = contents{clock: under.clock, under: under}
	net.Parallel, net.Unordered = under.Parallel, under.Unordered
	net.nodes.layer, net.nodes.widths = &layer{under: &under.nodes}, slices.Clone(under.nodes.widths)
	if net.nodes.first = under.nodes.end(); net.Sparse {
		net.nodes.first = 1 << 31 // after every node
	}
	net.nodes.spills.over(&under.nodes.spills)
}

// Size returns how many records the network holds itself.
func (net *Network) Size() (records int) {
	records = len(net.nodes.layer.copied())
	for i := range net.nodes.blocks {
		records += int(net.nodes.blocks[i].used)
	}
	return records
}

// Absorb gives net the labels and supports of another network, and leaves the commit to the caller. If the
// other is a layer, net must equal what is below it, and the cost is that of the layer's own records.
func (net *Network) Absorb(from *Network) {
	if from.nodes.layer == nil {
		net.contents = contents{nodes: from.nodes.clone()}
	} else {
		take := func(n Node, r record) bool {
			l := r.label()
			net.relabel(n, l.class(), l.stamp(), Support{l.informant(), from.nodes.antecedents(r)})
			net.dependents.dropIfBehind()
			return true
		}
		for i := range from.nodes.layer.entries {
			take(from.nodes.layer.entries[i].node, from.nodes.layer.entries[i].words[:])
		}
		for at, b := range from.nodes.blocks {
			if b.whole {
				net.Reserve(from.nodes.node(at, 0))
			}
		}
		from.nodes.inBlocks(take)
	}
	net.clock, net.Unordered = from.clock, from.Unordered
}

// Renumber gives the label and support of each node n to moved[n] instead, and leaves the commit to the caller.
// It is for a network that is no layer, just after a commit.
func Renumber(net *Network, moved []Node) {
	old := net.nodes
	net.contents = contents{clock: net.clock}
	var antecedents []Node
	for n, r := range old.records {
		if l := r.label(); l.offered() != Out {
			antecedents = antecedents[:0]
			for _, a := range old.antecedents(r) {
				antecedents = append(antecedents, moved[a])
			}
			net.relabel(moved[n], l.class(), l.stamp(), Support{l.informant(), antecedents})
		}
	}
}

// clone copies a table that is no layer, and has committed.
func (t *table) clone() table {
	c := table{blocks: slices.Clone(t.blocks), spills: t.spills.clone(), widths: slices.Clone(t.widths)}
	for i := range c.blocks {
		c.blocks[i].words = slab.Grow(&c.pool, t.blocks[i].words, len(t.blocks[i].words))
	}
	return c
}

// end returns a node after all that the table and those below it have.
func (t *table) end() Node { return t.node(len(t.blocks), 0) }

// copied returns the records that have been copied up. A nil layer has none.
func (l *layer) copied() []entry {
	if l == nil {
		return nil
	}
	return l.entries
}

// own returns the record that the layer has for n, or nil.
func (l *layer) own(n Node) record {
	if at := l.places.Get(uint32(n)); at != 0 {
		return l.entries[at-1].words[:]
	}
	return nil
}

// beyond returns the record of a node that is in no block.
func (t *table) beyond(n Node) record {
	if n >= t.first {
		return blank[:]
	} else if r := t.layer.own(n); r != nil {
		return r
	}
	return t.layer.under.record(n)
}

// copyUp returns the layer's own record for n.
func (l *layer) copyUp(pool *slab.Pool, n Node) record {
	at := l.places.Slot(pool, uint32(n))
	if *at == 0 {
		e := entry{node: n}
		copy(e.words[:], l.under.record(n))
		e.words[0] &^= logged | wasIn // the table below may be in the midst of a transaction
		l.entries = append(slab.Reserve(l.entries, 1), e)
		*at = uint32(len(l.entries))
	}
	return l.entries[*at-1].words[:]
}

// records yields every record before the first block that may not be blank, and reports whether to go on.
func (l *layer) records(yield func(Node, record) bool) bool {
	for n, r := range l.under.records {
		if l.own(n) == nil && !yield(n, r) {
			return false
		}
	}
	for i := range l.entries {
		if !yield(l.entries[i].node, l.entries[i].words[:]) {
			return false
		}
	}
	return true
}

// rollback drops the records that have been copied up since the last commit.
func (l *layer) rollback() {
	for i := l.kept; i < len(l.entries); i++ {
		l.places.Delete(uint32(l.entries[i].node))
	}
	l.entries = l.entries[:l.kept]
}
