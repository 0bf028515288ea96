package keymap

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/slab"
)

// Lists are built by a counting sort over a plain array of cells, one for each key: count,
// lay the lists out end to end, and fill each from the back, so that its cell serves as its
// cursor and ends up as its name. Where the keys are dense, the array then becomes the pages
// of the map. Where they are not, they are numbered first. The cost is linear.

// Pairs yields keys and their items in batches, the last batch first. The loop may overwrite the keys.
type Pairs[T any] = iter.Seq2[[]uint32, []T]

// Build fills empty lists with about count pairs, which it goes through two or three times.
// If spacious, each list has room for an eighth more.
func (l *Lists[T]) Build(pool *slab.Pool, pairs Pairs[T], count int, spacious bool) {
	if cells, base, dense := countDense(pairs, 4*count); dense {
		l.fill(cells, pairs, spacious, func(keys []uint32) uint32 { return base })
		l.names.adopt(cells, base)
		return
	}
	cells := []uint32{0} // by the number that the map gives each key for now
	for keys := range pairs {
		for part := range slices.Chunk(keys, slab.Together) {
			if l.names.pairs != nil {
				loadPairs(&l.names, part)
			}
			for _, key := range part {
				number := l.names.Slot(pool, key)
				if *number == 0 {
					*number, cells = uint32(len(cells)), append(slab.Reserve(cells, 1), 0)
				}
				cells[*number]++
			}
		}
	}
	l.fill(cells, pairs, spacious, func(keys []uint32) uint32 {
		GetAll(&l.names, keys)
		return 0
	})
	l.names.Each(func(_ uint32, number *uint32) { *number = cells[*number] })
}

// countDense counts each key in the cell of its distance from base, unless that takes more than most cells.
func countDense[T any](pairs Pairs[T], most int) (cells []uint32, base uint32, dense bool) {
	for keys := range pairs {
		for i := 0; i < len(keys); {
			if cells == nil {
				base = keys[0] & highHalf
			}
			if i += countWithin(cells, keys[i:], base); i == len(keys) {
				break
			}
			need := int(keys[i]-base) + 1
			if need > most {
				return nil, 0, false
			}
			grown := slab.Make[uint32]((need + need/4 + pageSize) &^ (pageSize - 1))
			copy(grown, cells)
			cells = grown
		}
	}
	return cells, base, true
}

// countWithin counts keys until one has no cell, and returns how many it has counted.
func countWithin(cells, keys []uint32, base uint32) int {
	for i, key := range keys {
		if int(key-base) >= len(cells) {
			return i
		}
		cells[key-base]++
	}
	return len(keys)
}

// fill turns counts into lists. locate rewrites some keys as their cells, offset by what it returns.
func (l *Lists[T]) fill(cells []uint32, pairs Pairs[T], spacious bool, locate func(keys []uint32) uint32) {
	spare, words := uint8(31), uint32(0)
	if spacious {
		spare = 3
	}
	var used [][]uint32
	for part := range slices.Chunk(cells, 16*pageSize) {
		var all uint32
		for _, count := range part {
			all, words = all|count, words+(slab.Header+count+count>>(spare%32))&several(count)
		}
		if all != 0 { // or its memory need never be touched
			used = append(used, part)
		}
	}
	start, memory := l.arena.Region(int(words) + slab.Header)
	at := uint32(0)
	for _, part := range used {
		at = layOut(part, memory, start, at, spare)
	}
	for keys, items := range pairs {
		scatter(cells, memory, keys, items, locate(keys), start-slab.Header)
	}
}

// several is all ones for a count above 1, and otherwise 0. Which it is would be mispredicted.
func several(count uint32) uint32 { return uint32(int32(1-count) >> 31) }

// layOut turns counts into cursors, for blocks from at on, and returns where those end. A count
// that needs no block writes a header all the same, which the next overwrites.
func layOut[T ~uint32](cells []uint32, memory []T, start, at uint32, spare uint8) uint32 {
	for i, count := range cells {
		capacity := count + count>>(spare%32)
		slab.Begin(memory, at, count, capacity)
		cells[i] = (start+at+count)&several(count) | count*lone&^several(count)
		at += (slab.Header + capacity) & several(count)
	}
	return at
}

func scatter[T ~uint32](cells []uint32, memory []T, keys []uint32, items []T, base, start uint32) {
	items = items[:len(keys)]
	for i := len(keys) - 1; i >= 0; i-- {
		if cursor := &cells[keys[i]-base]; *cursor&lone != 0 {
			*cursor |= uint32(items[i])
		} else {
			*cursor--
			memory[*cursor-start] = items[i]
		}
	}
}

// adopt makes an array the pages of an empty map, or copies the pages that it uses if they are few.
func (m *Map) adopt(cells []uint32, base uint32) {
	m.base, m.pages = base, make([]*page, len(cells)/pageSize)
	for p := range m.pages {
		count := 0
		for _, cell := range cells[p*pageSize:][:pageSize] {
			count += int(min(cell, 1))
		}
		if m.count += count; count > 0 {
			m.pages[p] = (*page)(cells[p*pageSize:])
			m.paged++
		}
	}
	if 4*m.paged > len(m.pages) {
		return
	}
	kept := slab.Make[page](m.paged)
	for p, cells := range m.pages {
		if cells != nil {
			kept[0] = *cells
			m.pages[p], kept = &kept[0], kept[1:]
		}
	}
}
