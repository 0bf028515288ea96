package jtms

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// relabel computes every class from nothing.
func relabel(t *TMS) []Class {
	classes := make([]Class, len(t.nodes)+1)
	for i, n := range t.nodes {
		classes[i+1] = n.assumed
	}
	for changed := true; changed; {
		changed = false
		for _, j := range t.justifications {
			c := j.Strength
			for _, a := range j.Antecedents {
				c = min(c, classes[a])
			}
			if c > classes[j.Consequent] {
				classes[j.Consequent], changed = c, true
			}
		}
	}
	return classes
}

func TestEditsAgreeWithRelabelling(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var tms TMS
		for range 10 {
			tms.NewNode()
		}
		clash := tms.NewContradiction()
		pick := func() Node { return Node(1 + random.IntN(len(tms.nodes))) }
		class := func() Class { return []Class{Default, Priority(1), Priority(7), Monotonic}[random.IntN(4)] }
		for step := range 80 {
			if step == 40 {
				tms.net.clock += restampAt
			}
			switch random.IntN(4) {
			case 0:
				tms.Justify(Justification{Consequent: pick(), Antecedents: []Node{pick(), pick()}[:1+random.IntN(2)], Strength: class()})
			case 1:
				tms.Assume(pick(), class())
			default:
				tms.Retract(pick())
			}
			want := relabel(&tms)
			for n := Node(1); int(n) < len(want); n++ {
				if got := tms.Class(n); got != want[n] {
					t.Fatalf("seed %d, step %d: node %d is %v, want %v", seed, step, n, got, want[n])
				}
				if j, _ := tms.Why(n); slices.ContainsFunc(j.Antecedents, func(a Node) bool { return tms.net.Rank(a) >= tms.net.Rank(n) }) {
					t.Fatalf("seed %d, step %d: the support of node %d is not well-founded", seed, step, n)
				}
			}
			if standing := len(tms.Contradictions()) > 0; standing != (want[clash] != Out) {
				t.Fatalf("seed %d, step %d: the contradiction is %v and listed is %t", seed, step, want[clash], standing)
			}
		}
		if tms.net.clock >= restampAt {
			t.Fatalf("seed %d: the stamps were not renumbered", seed)
		}
	}
}

func TestALongChainGoesWithItsAssumption(t *testing.T) {
	var tms TMS
	first := tms.NewNode()
	last := first
	for range 3 * chunkSize {
		next := tms.NewNode()
		tms.Justify(Justification{Consequent: next, Antecedents: []Node{last, first, last}})
		last = next
	}
	tms.Assume(first, Default)
	if got := tms.Assumptions(last); !slices.Equal(got, []Node{first}) {
		t.Fatalf("the chain rests on %v", got)
	}
	if tms.Retract(first); tms.Class(last) != Out {
		t.Fatal("the chain outlived its assumption")
	}
}

func TestRollbackRestoresLabelsAndLinks(t *testing.T) {
	const nodes = 3 * BlockSize
	random := rand.New(rand.NewPCG(1, 0))
	var net Network
	state := func() (lines []string) {
		for n := range Node(nodes) {
			lines = append(lines, fmt.Sprint(net.Rank(n), net.Barred(n), net.Support(n), slices.Compact(slices.Sorted(net.Dependents(n)))))
		}
		return lines
	}
	edit := func(below int) {
		for range 500 {
			n := Node(1 + random.IntN(below))
			width := random.IntN(3)
			s := Support{Informant(1 + width), []Node{Node(random.IntN(3)), Node(random.IntN(below))}[:width]}
			switch net.Lapse(n); random.IntN(4) {
			case 2:
				net.Clear(n)
			case 0:
				net.Believe(n, Default, s)
			case 1:
				net.Bar(n, Priority(3), s)
			}
		}
	}
	for below := 100; below < nodes; below += 400 {
		edit(below)
		net.Commit()
		before := state()
		edit(nodes - 1)
		if net.Rollback(); !slices.Equal(before, state()) || net.Changed() != 0 {
			t.Fatalf("with %d nodes, a rollback left a trace", below)
		}
	}
}
