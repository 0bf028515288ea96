package keymap

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/store/slab"
)

func TestLayeredMapsAgreeWithGoMaps(t *testing.T) {
	const keys = 12
	type level struct {
		Layered[int, int]
		want map[int]int
	}
	for seed := range uint64(100) {
		random, all := rand.New(rand.NewPCG(seed, 0)), []*level{{want: map[int]int{}}}
		for step := range 80 {
			top, key := all[len(all)-1], random.IntN(keys)
			switch kind := random.IntN(12); {
			case kind < 2:
				next := &level{want: maps.Clone(top.want)}
				next.Over(&top.Layered)
				all = append(all, next)
			case kind == 2 && len(all) > 1:
				all = all[:len(all)-1]
				all[len(all)-1].Absorb(&top.Layered)
				all[len(all)-1].want = top.want
			case kind == 3:
				for k, v := range top.All() {
					if v%2 == 0 {
						top.Delete(k)
					}
				}
				maps.DeleteFunc(top.want, func(_, v int) bool { return v%2 == 0 })
			case kind < 7:
				top.Delete(key)
				delete(top.want, key)
			default:
				top.Set(key, step)
				top.want[key] = step
			}
			for depth, l := range all {
				agree := maps.Equal(maps.Collect(l.All()), l.want) && len(slices.Collect(l.Keys())) == len(l.want) && (!l.Empty() || len(l.want) == 0)
				for k := range keys {
					got, found := l.Get(k)
					want, has := l.want[k]
					agree = agree && got == want && found == has && l.At(k) == want
				}
				if !agree {
					t.Fatalf("seed %d, step %d: level %d has %v, want %v", seed, step, depth, maps.Collect(l.All()), l.want)
				}
			}
		}
	}
}

func TestListsInLayersAgreeWithSlices(t *testing.T) {
	type level struct {
		Lists[uint32]
		want, below map[uint32][]uint32
	}
	for seed := range uint64(8) {
		random, all := rand.New(rand.NewPCG(seed, 0)), []*level{{want: map[uint32][]uint32{}}}
		var pool slab.Pool
		var one [1]uint32
		spread := spreads[seed%uint64(len(spreads))]
		for round := range 8 {
			top := all[len(all)-1]
			if round > int(seed%2) { // so the lowest may be empty or not
				all = all[:1+random.IntN(len(all))]
				under := all[len(all)-1]
				top = &level{want: maps.Clone(under.want), below: under.want}
				top.Over(&under.Lists)
				all = append(all, top)
			}
			// A crowded key outgrows a chunk.
			for range []int{0, 30, 3000, 40000}[random.IntN(4)] {
				key, item := random.Uint32N(spread), random.Uint32N(1<<31)
				top.Own(&pool, key)
				if items := top.want[key]; random.IntN(8) == 0 && len(items) > len(top.below[key]) {
					top.Pop(key)
					top.want[key] = items[:len(items)-1]
					continue
				} else if len(items) == len(top.below[key]) {
					top.want[key] = slices.Clip(items)
				}
				if top.Push(&pool, key, item) < 0 {
					top.Move(&pool, key, top.Items(top.Find(key), &one))
					top.Push(&pool, key, item)
				}
				top.want[key] = append(top.want[key], item)
			}
			for depth, l := range all {
				keys := append(slices.Collect(maps.Keys(top.want)), spread)
				lists := slices.Clone(keys)
				l.FindAll(lists)
				for i, key := range keys {
					if got := l.Items(lists[i], &one); lists[i] != l.Find(key) || !slices.Equal(got, l.want[key]) {
						t.Fatalf("seed %d, round %d: level %d has %d items for %d, want %d", seed, round, depth, len(got), key, len(l.want[key]))
					}
				}
			}
		}
	}
}
