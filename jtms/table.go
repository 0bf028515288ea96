package jtms

import "github.com/tms/tms/internal/store/slab"

// BlockSize is how many consecutive nodes share one allocation.
const BlockSize = 1 << blockBits

const blockBits = 10

// A table stores the record of every node, and logs what it overwrites so that it can roll back.
// It knows how labels and supports are laid out, and nothing of what they mean.
type table struct {
	blocks   []block
	first    Node   // of the first block
	layer    *layer // has the nodes before that, if it lies over another table
	spills   spills
	widths   []uint16 // by informant: the length of its supports
	pool     slab.Pool
	outgrown [labelWords + mostSlots + 1][]Node // by stride: the memory of a whole block, to use again

	log   []entry  // the records below their block's watermark that have changed
	grown []uint32 // the blocks that have records above it
}

type entry struct {
	node  Node
	words [labelWords + mostSlots]Node // its record; the slots beyond those that it has mean nothing
}

// A block has the records of consecutive nodes, each with as many slots as the widest needs.
type block struct {
	words      []Node
	stride     uint8  // the words of a record; 0 until there is one
	whole      bool   // it will be filled, so there is no use in starting small
	kept, used uint16 // records from kept on were blank at the last commit; from used on they still are
}

func (b *block) record(i int) record { return b.words[i*int(b.stride):] }

// holds reports whether the i'th record has memory, and so many slots.
func (b *block) holds(i, slots int) bool {
	return i*int(b.stride) < len(b.words) && labelWords+slots <= int(b.stride)
}

// blockOf returns the index of a node's block. For a node before the first, that is above any index.
func (t *table) blockOf(n Node) int { return int((n - t.first) >> blockBits) }

// node returns that of the i'th record of a block.
func (t *table) node(block, i int) Node { return t.first + Node(block<<blockBits|i) }

// inBlock returns the record of n, or nil if that is for [table.beyond] to say. Unlike [table.record] it is
// inlined, so the busiest loops call the two themselves.
func (t *table) inBlock(n Node) record {
	if at := t.blockOf(n); at < len(t.blocks) {
		b := &t.blocks[at]
		if i := int(n%BlockSize) * int(b.stride); i < len(b.words) {
			return b.words[i:]
		}
	}
	return nil
}

func (t *table) record(n Node) record {
	if r := t.inBlock(n); r != nil {
		return r
	}
	return t.beyond(n)
}

func (t *table) label(n Node) label {
	if at := t.blockOf(n); at < len(t.blocks) {
		b := &t.blocks[at]
		if i := int(n%BlockSize) * int(b.stride); i+1 < len(b.words) {
			return label{uint32(b.words[i]), uint32(b.words[i+1])}
		}
	}
	return t.beyond(n).label()
}

func (t *table) block(n Node) *block {
	i := t.blockOf(n)
	if i >= len(t.blocks) {
		t.blocks = append(t.blocks, make([]block, i+1-len(t.blocks))...)
	}
	return &t.blocks[i]
}

// enlarge moves a block to memory that holds its i'th record, with so many slots.
func (t *table) enlarge(b *block, i, slots int) {
	old, count := *b, min(BlockSize, 4*max(i, int(b.used))+4)
	if b.stride = max(b.stride, uint8(labelWords+slots)); b.whole {
		count = BlockSize
	}
	if spare := &t.outgrown[b.stride]; count == BlockSize && *spare != nil {
		b.words, *spare = *spare, nil
		clear(b.words)
	} else {
		b.words = slab.Take[Node](&t.pool, count*int(b.stride))
	}
	for j := 0; j < int(b.used) && old.holds(j, 0); j++ {
		copy(b.record(j), old.record(j)[:old.stride])
	}
	if old.holds(BlockSize-1, 0) {
		t.outgrown[old.stride] = old.words
	}
}

// width returns the number of a record's antecedents.
func (t *table) width(l label) int {
	if l.barredAt() != Out {
		return int(l.stamp() >> 8)
	}
	if i := int(l.informant()); i < len(t.widths) {
		return int(t.widths[i])
	}
	return 0
}

func spilled(l label, width int) bool { return width > mostSlots || width > 0 && l.barredAt() != Out }

// antecedents returns those of a record, whether or not they count.
func (t *table) antecedents(r record) []Node {
	l := r.label()
	width := t.width(l)
	if spilled(l, width) {
		return t.spills.run(edge(r[labelWords]), width)
	}
	return r[labelWords : labelWords+width : labelWords+width]
}

// names reports whether n is one of a record's antecedents. It reads them all, since an early exit would be mispredicted.
func (t *table) names(r record, n Node) bool {
	var least Node = 1
	for _, a := range t.antecedents(r) {
		least = min(least, a^n)
	}
	return least == 0
}

// spill returns the run that a record has taken for its antecedents, which may be empty.
func (t *table) spill(r record) span {
	if width := t.width(r.label()); spilled(r.label(), width) {
		return span{edge(r[labelWords]), uint16(width)}
	}
	return span{}
}

func (t *table) noteWidth(i Informant, width int) {
	if int(i) >= len(t.widths) {
		t.widths = slab.Extended(t.widths, int(i)+1)
	}
	t.widths[i] = uint16(width)
}

func (t *table) support(r record) Support {
	if l := r.label(); l.supported() {
		return Support{l.informant(), t.antecedents(r)}
	}
	return Support{}
}

// edit logs n and returns its record for changing, with so many slots. A record above
// its block's watermark needs no entry, so a load logs next to nothing.
func (t *table) edit(n Node, slots int) (r record) {
	if n < t.first {
		r = t.layer.copyUp(&t.pool, n)
	} else {
		at, i := t.blockOf(n), int(n%BlockSize)
		b := t.block(n)
		if !b.holds(i, slots) {
			t.enlarge(b, i, slots)
		}
		if r = b.record(i)[:b.stride]; i >= int(b.kept) {
			if b.used == b.kept {
				t.grown = append(t.grown, uint32(at))
			}
			b.used = max(b.used, uint16(i+1))
			return r
		}
	}
	if l := r.label(); l.time&logged == 0 {
		t.log = slab.Reserve(t.log, 1)[:len(t.log)+1]
		e := &t.log[len(t.log)-1]
		e.node = n
		for j, word := range r { //nolint:staticcheck // for a few words, calling copy costs more than the loop
			e.words[j] = word
		}
		if l.time |= logged; l.class() != Out {
			l.time |= wasIn
		}
		r.setLabel(l)
	}
	return r
}

// records yields every record that may not be blank.
func (t *table) records(yield func(Node, record) bool) {
	if t.layer == nil || t.layer.records(yield) {
		t.inBlocks(yield)
	}
}

// inBlocks yields those of them that are in its own blocks.
func (t *table) inBlocks(yield func(Node, record) bool) {
	for at := range t.blocks {
		for i, b := 0, &t.blocks[at]; i < int(b.used); i++ {
			if !yield(t.node(at, i), b.record(i)) {
				return
			}
		}
	}
}

// nth returns the node of the i'th record that may not be blank.
func (t *table) nth(i int) Node {
	at := 0
	for ; i >= int(t.blocks[at].used); at++ {
		i -= int(t.blocks[at].used)
	}
	return t.node(at, i)
}

func (t *table) commit() {
	for i := range t.log {
		r := t.inBlock(t.log[i].node)
		if r == nil {
			r = t.beyond(t.log[i].node)
		}
		r[0] &^= logged | wasIn
	}
	for _, b := range t.grown {
		t.blocks[b].kept = t.blocks[b].used
	}
	if t.layer != nil {
		t.layer.kept = len(t.layer.entries)
	}
	t.spills.commit()
	t.clearLog()
}

func (t *table) rollback() {
	for _, i := range t.grown {
		if b := &t.blocks[i]; b.kept == 0 {
			*b = block{}
		} else {
			clear(b.words[int(b.kept)*int(b.stride) : int(b.used)*int(b.stride)])
			b.used = b.kept
		}
	}
	for i := range t.log {
		e := &t.log[i]
		if e.node < t.first {
			copy(t.record(e.node), e.words[:])
		} else {
			copy(t.record(e.node), e.words[:t.block(e.node).stride])
		}
	}
	if t.layer != nil {
		t.layer.rollback()
	}
	t.spills.rollback()
	t.clearLog()
}

func (t *table) clearLog() {
	t.pool.End()
	t.log, t.grown = slab.Emptied(t.log), slab.Emptied(t.grown)
}
