package jtms

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// state is all that a network says of a node.
type state struct {
	class, barred Class
	support       string
}

func states(net *Network, nodes int) map[Node]state {
	all := map[Node]state{}
	for n := range Node(nodes) {
		if net.Offered(n) != Out {
			all[n] = state{net.Class(n), net.Barred(n), fmt.Sprint(net.Support(n))}
		}
	}
	return all
}

// The supports have every length, so that blocks widen and supports spill, before and after linking.
func TestTheLogAndTheListsFollowEveryChange(t *testing.T) {
	const nodes = 3 * BlockSize
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		net, kept := &Network{Parallel: true}, map[Node]state{}
		for round := range 12 {
			for i := range random.IntN(2000) {
				n, width := Node(1+random.IntN(nodes-1)), random.IntN(2+round/2)
				s := Support{Informant(1 + width), make([]Node, width)}
				for j := range s.Antecedents {
					s.Antecedents[j] = Node(random.IntN(40))
				}
				switch kind := random.IntN(8); {
				case i == 700 && round%4 == 3:
					net.Reset()
				case i == 300 && round > int(seed):
					net.Link()
				case kind == 0:
					net.Lapse(n)
				case kind == 1 && net.Class(n) == Out:
					net.Bar(n, Default, s)
				case kind == 2 && net.Class(n) != Out:
					net.Resupport(n, s)
				default:
					net.Believe(n, Class(kind+1), s)
				}
			}
			now := states(net, nodes)
			if err := checkLog(net, kept, now); err != nil {
				t.Fatalf("seed %d, round %d: %v", seed, round, err)
			}
			if random.IntN(3) == 0 {
				net.Rollback()
			} else {
				kept = now
				net.Commit()
			}
			if !maps.Equal(states(net, nodes), kept) {
				t.Fatalf("seed %d, round %d: the network is not as it was kept", seed, round)
			}
			for a := Node(1); a < 40 && net.Linked(); a++ {
				want := slices.DeleteFunc(slices.Sorted(maps.Keys(kept)), func(d Node) bool { return !slices.Contains(net.Support(d).Antecedents, a) })
				if got := slices.Compact(slices.Sorted(net.Dependents(a))); !slices.Equal(got, want) {
					t.Fatalf("seed %d, round %d: node %d has the dependents %v, want %v", seed, round, a, got, want)
				}
			}
		}
	}
}

func checkLog(net *Network, kept, now map[Node]state) error {
	changed, former := map[Node]bool{}, map[Node]string{}
	for n, s := range net.Former() {
		former[n] = fmt.Sprint(s)
	}
	for c := range net.Changes() {
		if was := (state{c.Class, c.Barred, former[c.Node]}); changed[c.Node] || was != kept[c.Node] {
			return fmt.Errorf("node %d is logged twice, or as %v and not %v", c.Node, was, kept[c.Node])
		}
		changed[c.Node] = true
	}
	for _, all := range []map[Node]state{kept, now} {
		for n := range all {
			if kept[n] != now[n] && !changed[n] || net.WasIn(n) != (kept[n].class != Out) {
				return fmt.Errorf("the log has lost node %d", n)
			}
		}
	}
	if net.Changed() != len(changed) {
		return fmt.Errorf("%d changes are counted, and %d yielded", net.Changed(), len(changed))
	}
	return nil
}

func TestAForecastIsNearTheRegion(t *testing.T) {
	const roots, nodes = 20, 40000
	for _, lost := range []Node{0, 2, 10, roots} {
		var net Network
		random := rand.New(rand.NewPCG(1, 0))
		for n := Node(1); n <= nodes; n++ {
			s := Support{Informant: 1}
			if n > roots { // it rests on an older node of the same family
				s = Support{2, []Node{n - roots*Node(1+random.IntN(int(n-1)/roots))}}
			}
			net.Tick()
			net.Believe(n, Monotonic, s)
		}
		net.Commit()
		for n := range lost {
			net.Undermine(n + 1)
		}
		got, want := net.Forecast(func(Node) int { return 1 }, nodes), int(lost)*nodes/roots
		if got < want/2 || got > want*3/2 {
			t.Errorf("with %d of %d roots lost, the forecast is %d, want about %d", lost, roots, got, want)
		}
	}
}
