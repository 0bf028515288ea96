package value

// A bag is an ordered multiset of numbers: a sorted slice while it is small, and
// a B-tree from then on. Each change takes logarithmic time. It holds the numbers
// themselves and not their ids, so its order needs no table.

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/google/btree"

	"github.com/tms/tms/internal/edn"
)

const (
	maxSorted  = 32 // the distinct members that a slice holds
	treeDegree = 16
)

// A member is a number and how often a bag holds it.
type member struct {
	word  uint64
	text  *string // of a big number; a pointer keeps the common member small
	count int32
	kind  edn.Kind
}

func (m member) key() key {
	if m.text != nil {
		return key{kind: m.kind, text: *m.text}
	}
	return key{kind: m.kind, word: m.word}
}

func compareMembers(a, b member) int {
	if a.kind == edn.Int && b.kind == edn.Int {
		return cmp.Compare(int64(a.word), int64(b.word))
	}
	return compareStrictly(a.key(), b.key())
}

// A nil *bag is empty, and can be read.
type bag struct {
	sorted []member
	tree   *btree.BTreeG[member] // once it is set, sorted is nil
}

// change adds k to the bag delta times, and returns the bag, or nil if that
// leaves it empty. A negative delta takes out what was added.
func (b *bag) change(k key, delta int32) *bag {
	m := member{word: k.word, count: delta, kind: k.kind}
	if k.isBig() {
		m.text = new(strings.Clone(k.text))
	}
	switch {
	case b == nil:
		return &bag{sorted: []member{m}}
	case b.tree == nil:
		b.changeSorted(m)
	default:
		b.changeTree(m)
	}
	if b.distinct() == 0 {
		return nil
	}
	return b
}

func (b *bag) changeSorted(m member) {
	i, found := slices.BinarySearchFunc(b.sorted, m, compareMembers)
	switch {
	case found:
		if b.sorted[i].count += m.count; b.sorted[i].count == 0 {
			b.sorted = slices.Delete(b.sorted, i, i+1)
		}
	case len(b.sorted) < maxSorted:
		b.sorted = slices.Insert(b.sorted, i, m)
	default:
		b.tree = btree.NewG(treeDegree, func(a, b member) bool { return compareMembers(a, b) < 0 })
		for _, old := range b.sorted {
			b.tree.ReplaceOrInsert(old)
		}
		b.tree.ReplaceOrInsert(m)
		b.sorted = nil
	}
}

// changeTree takes one descent for a member that is held once, and two otherwise.
func (b *bag) changeTree(m member) {
	var old member
	if m.count > 0 {
		old, _ = b.tree.ReplaceOrInsert(m)
	} else {
		old, _ = b.tree.Delete(m)
	}
	if m.count += old.count; old.count != 0 && m.count != 0 {
		b.tree.ReplaceOrInsert(m)
	}
}

func (b *bag) distinct() int {
	switch {
	case b == nil:
		return 0
	case b.tree != nil:
		return b.tree.Len()
	}
	return len(b.sorted)
}

// least returns the first number of a bag that is not empty.
func (b *bag) least() key {
	if b.tree != nil {
		m, _ := b.tree.Min()
		return m.key()
	}
	return b.sorted[0].key()
}

// greatest returns the last number of a bag that is not empty.
func (b *bag) greatest() key {
	if b.tree != nil {
		m, _ := b.tree.Max()
		return m.key()
	}
	return b.sorted[len(b.sorted)-1].key()
}

// all yields the members in order.
func (b *bag) all() iter.Seq[member] {
	switch {
	case b == nil:
		return slices.Values([]member(nil))
	case b.tree != nil:
		return func(yield func(member) bool) { b.tree.Ascend(yield) }
	}
	return slices.Values(b.sorted)
}
