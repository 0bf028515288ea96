package cover

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/seq"
)

// plainRanking finds the first set by trying them all.
type plainRanking struct {
	weights []int
	keys    []string
	clauses []Clause
}

func (p *plainRanking) meets(set []int) bool {
	return !slices.ContainsFunc(p.clauses, func(c Clause) bool {
		has := func(i int) bool { return slices.Contains(set, i) }
		return len(seq.Where(c.With, has))+len(c.Without)-len(seq.Where(c.Without, has)) < c.need()
	})
}

func (p *plainRanking) cost(set []int) (cost int) {
	for _, i := range set {
		cost += 1 << (4 * p.weights[i])
	}
	return cost
}

func (p *plainRanking) first() (best []int, found bool) {
	keys := func(set []int) []string { return seq.Map(set, func(i int) string { return p.keys[i] }) }
	all := seq.Times(len(p.keys), func(i int) int { return i })
	slices.SortFunc(all, func(a, b int) int { return cmp.Compare(p.keys[a], p.keys[b]) })
	for bits := range 1 << len(all) {
		set := seq.Where(all, func(i int) bool { return bits>>i&1 == 1 })
		if p.meets(set) && (!found || cmp.Or(cmp.Compare(p.cost(set), p.cost(best)), slices.Compare(keys(set), keys(best))) < 0) {
			best, found = set, true
		}
	}
	return best, found
}

// Each set is ruled out in turn, as an answer or as a failure would rule it out, while items and clauses come.
func TestARankingListsSetsInOrder(t *testing.T) {
	listed := 0
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 0))
		r, p, tiers := NewRanking(t.Context()), new(plainRanking), 1+rng.IntN(3)
		require := func(c Clause) {
			r.Require(c)
			p.clauses = append(p.clauses, c)
		}
		for step := range 40 {
			for len(p.keys) < 9 && (len(p.keys) < 5 || rng.IntN(2) == 0) {
				p.weights, p.keys = append(p.weights, rng.IntN(tiers)), append(p.keys, fmt.Sprint(rng.IntN(100), " ", len(p.keys)))
				r.Add(p.weights[r.Items()], p.keys[r.Items()])
			}
			got, ok := r.Next(false)
			if want, found := p.first(); ok != found || ok && !slices.Equal(got, want) || r.Exhausted() == found {
				t.Fatalf("seed %d, step %d: got %v, %v; want %v, %v; for %+v", seed, step, got, ok, want, found, p)
			} else if !ok {
				break
			}
			listed++
			others := slices.DeleteFunc(rng.Perm(r.Items()), func(i int) bool { return slices.Contains(got, i) })
			others = others[:min(len(others), 2+rng.IntN(4))]
			switch roll := rng.IntN(10); {
			case roll == 0 && len(others) > 1:
				require(Clause{With: others, AllButOne: true})
			case roll < 3:
				require(Clause{With: others, Without: slices.Clone(got[:rng.IntN(len(got)+1)])})
			case roll < 5 || step < 3:
				require(Clause{With: others})
			default:
				require(Clause{Without: slices.Clone(got)})
			}
		}
	}
	if listed < 4000 {
		t.Errorf("only %d sets were listed", listed)
	}
}

func pairs(ctx context.Context, n int) *Ranking {
	r := NewRanking(ctx)
	for i := range n {
		r.Add(0, fmt.Sprintf("%05d a", i))
		r.Add(0, fmt.Sprintf("%05d b", i))
		r.Require(Clause{With: []int{2*i + 1, 2 * i}})
	}
	return r
}

func TestARankingStartsOnVeryManySets(t *testing.T) {
	const n = 3000
	r := pairs(t.Context(), n)
	for count := range 8 {
		got, _ := r.Next(count > 0)
		if want := seq.Times(n, func(i int) int { return 2*i + count>>(n-1-i)&1 }); !slices.Equal(got, want) {
			t.Fatalf("set %d ends in %v, and not in %v", count, got[max(0, len(got)-4):], want[n-4:])
		}
		r.Require(Clause{Without: slices.Clone(got)})
	}
	if r.AtLeast() != n {
		t.Errorf("the bound is %d", r.AtLeast())
	}
}

func TestARankingKeepsToOneCost(t *testing.T) {
	r := pairs(t.Context(), 1)
	r.Add(0, "c")
	r.Require(Clause{With: []int{0, 2}})
	first, _ := r.Next(false)
	r.Require(Clause{Without: slices.Clone(first)})
	if set, ok := r.Next(true); ok || r.Exhausted() {
		t.Errorf("got %v, %v", set, ok)
	}
	if set, _ := r.Next(false); !slices.Equal(set, []int{1, 2}) {
		t.Errorf("got %v", set)
	}
}

func TestARankingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := pairs(ctx, 2)
	cancel()
	if _, ok := r.Next(false); ok || r.Exhausted() {
		t.Error("it went on, or took the end for a proof")
	}
}
