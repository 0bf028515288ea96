package keymap

import (
	"github.com/tms/tms/internal/store/slab"
)

// Lists maps keys to lists of items below 2³¹. Most lists have one item, which then
// takes the place of the list's name in the map. The zero value is empty.
type Lists[T ~uint32] struct {
	names Map
	arena slab.Arena[T]
	under *Lists[T] // has the lists of the other keys; or nil
}

// A List names the items of one key. Zero has none.
//
//	│ 1 │ the one item │   or   │ 0 │ a block of the arena │
type List = uint32

const lone List = 1 << 31

// Find returns the list of a key.
func (l *Lists[T]) Find(key uint32) (list List) {
	for ; list == 0 && l != nil; l = l.under {
		list = l.names.Get(key)
	}
	return list
}

// Over makes l a layer with the lists of another, which must not change. Before a list
// is changed it must be made the layer's own, and it may never lose the items that it had below.
func (l *Lists[T]) Over(under *Lists[T]) {
	*l = Lists[T]{under: under}
	l.arena.Over(&under.arena)
}

// Own copies the list of a key from below, if that is where it is, and returns how many items that took.
func (l *Lists[T]) Own(pool *slab.Pool, key uint32) int {
	if l.under == nil || l.names.Get(key) != 0 {
		return 0
	}
	var one [1]T
	items := l.Items(l.under.Find(key), &one)
	if len(items) > 0 {
		l.Move(pool, key, items)
	}
	return len(items)
}

// Place returns memory that finding a key is likely to read, for loading ahead.
func (l *Lists[T]) Place(key uint32) *uint32 { return l.names.cellOf(key) }

// FindAll replaces each of some keys with its list, and starts to load the items.
func (l *Lists[T]) FindAll(keys []uint32) {
	if l.under != nil {
		for i, key := range keys {
			keys[i] = l.Find(key)
		}
		return
	}
	GetAll(&l.names, keys)
	for start := 0; start < len(keys); start += slab.Together {
		slab.Touch(&l.arena, keys[start:min(start+slab.Together, len(keys))])
	}
}

// Items returns the items of a list, in the arena's memory or else in one.
func (l *Lists[T]) Items(list List, one *[1]T) []T {
	switch {
	case list&lone != 0:
		one[0] = T(list &^ lone)
		return one[:]
	case list == 0:
		return nil
	}
	return l.arena.Block(list).Filled()
}

// Push appends an item to the list of a key, if that has room, and returns its index or -1.
func (l *Lists[T]) Push(pool *slab.Pool, key uint32, item T) int {
	list := l.names.Slot(pool, key)
	if *list == 0 {
		*list = lone | List(item)
		return 0
	}
	if *list&lone != 0 || l.arena.Block(*list).Full() {
		return -1
	}
	b := l.arena.Block(*list)
	b.Push(item)
	return b.Count() - 1
}

// Move gives a key that has a list another, with the given items and room for one more at
// the least. The old one is left as it is, for the caller to release.
func (l *Lists[T]) Move(pool *slab.Pool, key uint32, items []T) {
	if len(items) == 0 {
		l.names.Delete(key)
	} else {
		*l.names.Slot(pool, key) = l.arena.Larger(pool, items)
	}
}

// Pop drops the last item of a key.
func (l *Lists[T]) Pop(key uint32) {
	list := l.Find(key)
	if list&lone != 0 || l.arena.Block(list).Count() == 1 {
		l.names.Delete(key)
		l.Release(list)
		return
	}
	b := l.arena.Block(list)
	b.SetCount(b.Count() - 1)
}

// Release frees a list that no key has.
func (l *Lists[T]) Release(list List) {
	if list&lone == 0 {
		l.arena.Release(list)
	}
}

// Each visits every list, in no particular order.
func (l *Lists[T]) Each(visit func(items []T)) {
	var one [1]T
	l.names.Each(func(_ uint32, list *List) { visit(l.Items(*list, &one)) })
}

// Bytes returns the memory that the lists take.
func (l *Lists[T]) Bytes() int { return l.names.Bytes() + 4*l.arena.Words() }
