package slab

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShelvesInLayersAgreeWithSlices(t *testing.T) {
	type level struct {
		Shelf[int]
		want  []int
		fixed int
	}
	for seed := range uint64(200) {
		random, all := rand.New(rand.NewPCG(seed, 0)), []*level{{}}
		for step := range 60 {
			top := all[len(all)-1]
			loose := len(top.want) - top.fixed
			switch kind := random.IntN(10); {
			case kind == 0:
				next := &level{want: slices.Clone(top.want), fixed: top.fixed + random.IntN(loose+1)}
				next.Over(&top.Shelf, next.fixed)
				all = append(all, next)
			case kind == 1 && len(all) > 1: // the layer goes, and what it has added stays
				all = all[:len(all)-1]
				under := all[len(all)-1]
				under.Extend(&top.Shelf)
				under.want = append(under.want, top.want[min(len(under.want), len(top.want)):]...)
			case kind == 2:
				n := top.fixed + random.IntN(loose+2)
				top.Truncate(n)
				top.want = top.want[:min(n, len(top.want))]
			case kind == 3 && loose > 0:
				i := top.fixed + random.IntN(loose)
				top.Set(i, step)
				top.want[i] = step
			default:
				top.Append(step)
				top.want = append(top.want, step)
			}
			for depth, l := range all {
				got := make([]int, l.Len())
				for i := range got {
					got[i] = l.At(uint32(i))
				}
				if !slices.Equal(got, l.want) {
					t.Fatalf("seed %d, step %d: level %d has %v, want %v", seed, step, depth, got, l.want)
				}
			}
		}
	}
}
