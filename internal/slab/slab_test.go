package slab

import "testing"

func TestSlicesAreZeroedAndDoNotOverlap(t *testing.T) {
	var p Pool
	var all [][]uint32
	for i := range 3000 {
		s := Take[uint32](&p, 1+i*7%4001)
		if len(s) != 1+i*7%4001 || cap(s) != len(s) {
			t.Fatalf("slice %d has length %d and capacity %d", i, len(s), cap(s))
		}
		for j := range s {
			s[j] += uint32(i)
		}
		all = append(all, s)
	}
	if p.rest == nil {
		t.Fatal("no slab was used")
	}
	for i, s := range all {
		for _, v := range s {
			if v != uint32(i) {
				t.Fatalf("slice %d holds %d", i, v)
			}
		}
	}
}

func TestACountingSortFillsBlocksOfEverySize(t *testing.T) {
	var a Arena[uint32]
	var p Pool
	counts := []uint32{1, 7, ownChunk, ownChunk + 1, 3 * chunkWords, 2, ownChunk - 1}
	cursors := make([]uint32, len(counts))
	for i, count := range counts {
		cursors[i] = a.Expect(&p, count, uint32(i%2))
	}
	for item := uint32(3 * chunkWords); item > 0; item-- {
		for i, count := range counts {
			if item <= count {
				a.Prepend(&cursors[i], item+uint32(i))
			}
		}
	}
	for i, count := range counts {
		b := a.Block(a.Filled(cursors[i]))
		if b.Count() != int(count) || b.Full() != (i%2 == 0) {
			t.Fatalf("block %d has %d items in %d slots", i, b.Count(), len(b.Slots()))
		}
		for j, item := range b.Filled() {
			if item != uint32(j+1+i) {
				t.Fatalf("item %d of block %d is %d", j, i, item)
			}
		}
	}
}
