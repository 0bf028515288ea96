package jtms

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

const roots = 12 // the nodes that are antecedents

// change makes some random changes to each of some networks, which are alike.
func change(random *rand.Rand, nodes int, nets ...*Network) {
	resets, linkAt := random.IntN(12) == 0, random.IntN(600)
	for i := range []int{0, 3, 400}[random.IntN(3)] {
		n, width, kind := Node(1+random.IntN(nodes-1)), random.IntN(mostSlots+3), random.IntN(9)
		s := Support{Informant(1 + width), make([]Node, width)}
		for j := range s.Antecedents {
			s.Antecedents[j] = Node(random.IntN(roots))
		}
		for _, net := range nets {
			switch {
			case i == 100 && resets:
				net.Reset()
			case i == linkAt:
				net.Link()
			case kind == 0:
				net.Lapse(n)
			case kind == 1 && net.Class(n) == Out:
				net.Bar(n, Default, s)
			case kind == 2 && net.Class(n) != Out:
				net.Resupport(n, s)
			case kind == 3:
				net.Clear(n)
			default:
				net.Tick()
				net.Believe(n, Class(kind+1), s)
			}
		}
	}
}

func checkDependents(net *Network, all map[Node]state) error {
	want := map[Node][]Node{}
	for _, d := range slices.Sorted(maps.Keys(all)) {
		for _, a := range net.Support(d).Antecedents {
			want[a] = append(want[a], d)
		}
	}
	for a := Node(1); a < roots; a++ {
		if got := slices.Compact(slices.Sorted(net.Dependents(a))); !slices.Equal(got, slices.Compact(want[a])) {
			return fmt.Errorf("node %d has the dependents %v, want %v", a, got, want[a])
		}
	}
	return nil
}

func TestLayersAgreeWithAPlainNetwork(t *testing.T) {
	const most = 4 * BlockSize
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		twin, pile := new(Network), []*Network{{}}
		var frozen []map[Node]state
		check := func(round int, err error) {
			if t.Helper(); err != nil {
				t.Fatalf("seed %d, round %d, %d deep: %v", seed, round, len(pile), err)
			}
		}
		for round := range 16 {
			top, kept := pile[len(pile)-1], states(twin, most)
			switch from := random.IntN(len(pile)); random.IntN(4) {
			case 0, 1:
				next := new(Network)
				next.Over(top)
				pile, frozen = append(pile, next), append(frozen, kept)
			case 2: // those above one are folded into it, or merged over it
				into, above := pile[from], slices.Clone(pile[from+1:])
				if random.IntN(2) == 0 && len(above) > 0 {
					into = new(Network)
					into.Over(pile[from])
					from++
				}
				for _, layer := range above {
					into.Absorb(layer)
					into.Commit()
				}
				pile, frozen = append(pile[:from], into), frozen[:from]
			}
			top = pile[len(pile)-1]
			change(random, most*(round+1)/16, top, twin) // so that a layer has blocks that those below lack
			now := states(twin, most)
			check(round, checkLog(top, kept, now))
			if random.IntN(3) == 0 { // a layer may lie over a transaction
				above := new(Network)
				above.Over(top)
				change(random, most, above)
				check(round, checkLog(above, now, states(above, most)))
				check(round, checkDependents(above, states(above, most)))
			}
			if random.IntN(3) == 0 {
				top.Rollback()
				twin.Rollback()
			} else {
				top.Commit()
				twin.Commit()
			}
			for depth, want := range append(slices.Clip(frozen), states(twin, most)) {
				if !maps.Equal(states(pile[depth], most), want) {
					check(round, fmt.Errorf("level %d is not as it should be", depth))
				} else if random.IntN(3) == 0 {
					check(round, checkDependents(pile[depth], want))
				}
			}
			for n := range Node(most) {
				if top.Class(n) != Out && top.Rank(n) != twin.Rank(n) {
					check(round, fmt.Errorf("node %d has another rank", n))
				}
			}
		}
	}
}
