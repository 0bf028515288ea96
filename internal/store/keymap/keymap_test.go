package keymap

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/store/slab"
)

// spreads are ranges of keys of every density, so that a map changes form both ways.
var spreads = []uint32{3, 700, 90000, 1 << 31}

func TestAMapAgreesWithAGoMap(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		var pool slab.Pool
		var m Map
		want := map[uint32]uint32{}
		for range 8 {
			keys, spread := make([]uint32, random.IntN(3000)), spreads[random.IntN(len(spreads))]
			for i := range keys {
				keys[i] = uint32(seed%2)<<31 + random.Uint32N(spread)
				switch key := keys[i]; {
				case i%3 == 0:
					want[key] = uint32(i + 1)
					*m.Slot(&pool, key) = want[key]
				case i%3 == 1 && want[key] != 0:
					delete(want, key)
					m.Delete(key)
				}
			}
			values := slices.Clone(keys)
			GetAll(&m, values)
			for i, key := range keys {
				if values[i] != want[key] || m.Get(key) != want[key] {
					t.Fatalf("seed %d: key %d has %d together and %d alone, want %d", seed, key, values[i], m.Get(key), want[key])
				}
			}
			got := map[uint32]uint32{}
			if m.Each(func(key uint32, value *uint32) { got[key] = *value }); !maps.Equal(got, want) {
				t.Fatalf("seed %d: %d keys were visited, want %d", seed, len(got), len(want))
			}
		}
	}
}

// With three keys, the lists outgrow the chunks of their arena, more than once.
func TestListsAgreeWithAGoMap(t *testing.T) {
	for seed, spread := range spreads {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var pool slab.Pool
		var l Lists[uint32]
		var one [1]uint32
		want, keys, items := map[uint32][]uint32{}, make([]uint32, 150000), make([]uint32, 150000)
		for i := range keys {
			keys[i], items[i] = random.Uint32N(spread), uint32(i)
			want[keys[i]] = append(want[keys[i]], items[i])
		}
		l.Build(&pool, func(yield func([]uint32, []uint32) bool) {
			for end := len(keys); end > 0; end -= 1000 {
				if !yield(slices.Clone(keys[end-1000:end]), items[end-1000:end]) {
					return
				}
			}
		}, len(keys), seed%2 == 0)
		for item := range uint32(450000) {
			key := keys[random.IntN(len(keys))]
			if list := want[key]; item%5 == 0 && len(list) > 0 {
				want[key] = list[:len(list)-1]
				l.Pop(key)
				continue
			}
			place := l.Push(&pool, key, item)
			if full := l.Find(key); place < 0 {
				l.Move(&pool, key, l.Items(full, &one))
				l.Release(full)
				place = l.Push(&pool, key, item)
			}
			if want[key] = append(want[key], item); place != len(want[key])-1 {
				t.Fatalf("spread %d: an item went to place %d of %d", spread, place, len(want[key]))
			}
		}
		distinct := slices.Collect(maps.Keys(want))
		lists := slices.Clone(distinct)
		l.FindAll(lists)
		for i, key := range distinct {
			if got := l.Items(lists[i], &one); !slices.Equal(got, want[key]) {
				t.Fatalf("spread %d: key %d has %d items, want %d", spread, key, len(got), len(want[key]))
			}
		}
	}
}
