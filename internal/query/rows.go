package query

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/tms/tms/internal/store/value"
)

// A rowSet finds equal rows among some that are laid end to end, by open addressing.
type rowSet struct {
	slots []rowSlot // a power of two of them, at most half in use
	seed  maphash.Seed
}

type rowSlot struct{ hash, next uint32 } // next is the row plus one, or 0 if the slot is free

func newRowSet(rows int) rowSet {
	return rowSet{make([]rowSlot, 2<<bits.Len(uint(rows))), maphash.MakeSeed()}
}

// first returns the first row that equals row n, which follows the n distinct rows of the set.
// If that is n itself, it has been added.
func (t *rowSet) first(cells []value.ID, width, n int) int {
	if 2*n >= len(t.slots) {
		t.grow()
	}
	row, hash := cells[n*width:], uint64(0)
	for _, id := range row {
		hash = maphash.Comparable(t.seed, hash<<32|uint64(id))
	}
	for mask, i := uint32(len(t.slots)-1), uint32(hash); ; i++ {
		switch slot := &t.slots[i&mask]; {
		case slot.next == 0:
			*slot = rowSlot{uint32(hash), uint32(n + 1)}
			return n
		case slot.hash == uint32(hash) && slices.Equal(row, cells[int(slot.next-1)*width:][:width]):
			return int(slot.next - 1)
		}
	}
}

func (t *rowSet) grow() {
	old := t.slots
	t.slots = make([]rowSlot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, slot := range old {
		for i := slot.hash; slot.next != 0; i++ {
			if free := &t.slots[i&mask]; free.next == 0 {
				*free = slot
				break
			}
		}
	}
}

// Order returns the rows of a [Result] in order, column by column: numbers first, by value, and then the other
// values bytewise as printed. The distinct values are sorted once, and the rows take a counting sort for each
// column. The order is of no use if ctx has ended.
func Order[V fmt.Stringer](ctx context.Context, rows int, cells []value.ID, values []V, number func(V) (value.Number, bool)) []uint32 {
	ranks, width := rank(ctx, values, number), len(cells)/max(rows, 1)
	order, next, starts := make([]uint32, rows), make([]uint32, rows), make([]uint32, len(ranks)+1)
	for row := range order {
		order[row] = uint32(row)
	}
	goesOn := func(i int) bool { return i < rows && (i%4096 != 0 || ctx.Err() == nil) }
	for column := width - 1; column >= 0 && ctx.Err() == nil; column-- {
		clear(starts)
		for row := 0; goesOn(row); row++ {
			starts[ranks[cells[row*width+column]]+1]++
		}
		for i := range ranks {
			starts[i+1] += starts[i]
		}
		for i := 0; goesOn(i); i++ {
			start := &starts[ranks[cells[int(order[i])*width+column]]]
			next[*start] = order[i]
			*start++
		}
		order, next = next, order
	}
	return order
}

// rank returns the place of each value in the order of [Order].
func rank[V fmt.Stringer](ctx context.Context, values []V, number func(V) (value.Number, bool)) []uint32 {
	type keyed[K any] struct {
		key   K
		index int
	}
	var numbers []keyed[value.Number]
	var others []keyed[string]
	for i := 0; i < len(values) && ctx.Err() == nil; i++ {
		if n, ok := number(values[i]); ok {
			numbers = append(numbers, keyed[value.Number]{n, i})
		} else {
			others = append(others, keyed[string]{values[i].String(), i})
		}
	}
	SortUntilDone(ctx, numbers, func(x, y keyed[value.Number]) int { return x.key.Compare(y.key) })
	SortUntilDone(ctx, others, func(x, y keyed[string]) int { return cmp.Compare(x.key, y.key) })
	ranks := make([]uint32, len(values))
	for rank, n := range numbers {
		ranks[n.index] = uint32(rank)
	}
	for rank, other := range others {
		ranks[other.index] = uint32(len(numbers) + rank)
	}
	return ranks
}

// SortUntilDone sorts s, unless ctx ends first: from then on all elements compare
// equal, which ends the sort in one more pass.
func SortUntilDone[T any](ctx context.Context, s []T, compare func(a, b T) int) {
	slices.SortFunc(s, func(a, b T) int {
		if ctx.Err() != nil {
			return 0
		}
		return compare(a, b)
	})
}
