package jtms

import "github.com/tms/tms/internal/store/slab"

// BlockSize is how many consecutive nodes share one allocation.
const BlockSize = 1 << blockBits

const blockBits = 10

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

func (net *Network) record(n Node) record {
	if at := int(n >> blockBits); at < len(net.blocks) {
		b := &net.blocks[at]
		if i := int(n%BlockSize) * int(b.stride); i < len(b.words) {
			return b.words[i:]
		}
	}
	return blank[:]
}

func (net *Network) label(n Node) label { return net.record(n).label() }

func (net *Network) block(n Node) *block {
	i := int(n >> blockBits)
	if i >= len(net.blocks) {
		net.blocks = append(net.blocks, make([]block, i+1-len(net.blocks))...)
	}
	return &net.blocks[i]
}

// Reserve has the whole block of n allocated at once, for a caller about to fill it.
func (net *Network) Reserve(n Node) { net.block(n).whole = true }

// enlarge moves a block to memory that holds its i'th record, with so many slots.
func (net *Network) enlarge(b *block, i, slots int) {
	old, count := *b, min(BlockSize, 4*max(i, int(b.used))+4)
	if b.stride = max(b.stride, uint8(labelWords+slots)); b.whole {
		count = BlockSize
	}
	if spare := &net.outgrown[b.stride]; count == BlockSize && *spare != nil {
		b.words, *spare = *spare, nil
		clear(b.words)
	} else {
		b.words = slab.Take[Node](&net.pool, count*int(b.stride))
	}
	for j := 0; j < int(b.used) && old.holds(j, 0); j++ {
		copy(b.record(j), old.record(j)[:old.stride])
	}
	if old.holds(BlockSize-1, 0) {
		net.outgrown[old.stride] = old.words
	}
}

// width returns the number of a record's antecedents.
func (net *Network) width(l label) int {
	if l.barredAt() != Out {
		return int(l.stamp() >> 8)
	}
	if i := int(l.informant()); i < len(net.widths) {
		return int(net.widths[i])
	}
	return 0
}

func spilled(l label, width int) bool { return width > mostSlots || width > 0 && l.barredAt() != Out }

// antecedents returns those of a record, whether or not they count.
func (net *Network) antecedents(r record) []Node {
	l := r.label()
	width := net.width(l)
	if spilled(l, width) {
		return net.spills.run(edge(r[labelWords]), width)
	}
	return r[labelWords : labelWords+width : labelWords+width]
}

// names reports whether n is one of a record's antecedents. Which one is a coin toss, so it does not stop there.
func (net *Network) names(r record, n Node) bool {
	var least Node = 1
	for _, a := range net.antecedents(r) {
		least = min(least, a^n)
	}
	return least == 0
}

// spill returns the run that a record has taken for its antecedents, which may be empty.
func (net *Network) spill(r record) span {
	if width := net.width(r.label()); spilled(r.label(), width) {
		return span{edge(r[labelWords]), uint16(width)}
	}
	return span{}
}

func (net *Network) noteWidth(i Informant, width int) {
	if int(i) >= len(net.widths) {
		net.widths = resized(net.widths, 2*int(i)+8)
	}
	net.widths[i] = uint16(width)
}

func resized[T any](s []T, n int) []T {
	t := make([]T, n)
	copy(t, s)
	return t
}
