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
