// Package least keeps the first few of many things, by key, so that what is shown of a long
// list does not depend on the order in which it was found. A list is for one goroutine.
package least

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/internal/seq"
)

// List keeps the k things with the least keys, and among equal keys the earliest. It holds up to 2k
// and then drops the greater half, so an offer costs O(log k) at worst and mostly one comparison.
type List[T any] struct {
	Seen int // offers

	k      int
	kept   []keyed[T]
	pruned bool // so no key from that of kept[k-1] on can be among the first
}

type keyed[T any] struct {
	key   string
	turn  int
	thing T
}

// New returns a list of the first k things. It takes offers only if k is positive.
func New[T any](k int) *List[T] { return &List[T]{k: k} }

// Offer returns the list's copy of the thing, which is good until the next call, or nil if it is not kept.
func (l *List[T]) Offer(key []byte, thing T) *T {
	l.Seen++
	if len(l.kept)/2 >= l.k {
		l.prune()
	}
	if l.pruned && string(key) >= l.kept[l.k-1].key {
		return nil
	}
	l.kept = append(l.kept, keyed[T]{string(key), l.Seen, thing})
	return &l.kept[len(l.kept)-1].thing
}

func (l *List[T]) prune() {
	slices.SortFunc(l.kept, func(a, b keyed[T]) int { return cmp.Or(strings.Compare(a.key, b.key), a.turn-b.turn) })
	l.kept, l.pruned = l.kept[:min(l.k, len(l.kept))], len(l.kept) >= l.k
}

// Sorted returns the things that are kept, in order.
func (l *List[T]) Sorted() []T {
	l.prune()
	return seq.Map(l.kept, func(k keyed[T]) T { return k.thing })
}

// Omitted returns how many things are not kept.
func (l *List[T]) Omitted() int { return max(0, l.Seen-l.k) }
