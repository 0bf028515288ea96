package cover

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func choices(n int) Problem {
	return Problem{Items: slices.Repeat([]Item{{Choice: true}}, n)}
}

func (p *Problem) add(tie bool, members ...int) {
	p.Constraints = append(p.Constraints, Constraint{members, tie})
}

func randomProblem(r *rand.Rand) Problem {
	n := 2 + r.IntN(9)
	p := choices(n)
	some := func(of, least, most int) []int { return r.Perm(of)[:min(of, least+r.IntN(most-least+1))] }
	for range 1 + r.IntN(2*n) {
		if r.IntN(6) == 0 {
			p.add(true, some(n, 2, 5)...)
		} else {
			p.add(false, some(n, 2-r.IntN(12)/11, 2+r.IntN(3))...)
		}
	}
	if r.IntN(2) == 0 {
		return p
	}
	p.Items = append(p.Items, make([]Item, r.IntN(4))...)
	for i := range p.Items {
		for range r.IntN(4) - 1 {
			p.Items[i].Supports = append(p.Items[i].Supports, some(len(p.Items), 1, 2))
		}
		if above := r.IntN(8 * n); above < n && above != i {
			p.Items[i].Above = []int{above}
		}
		if c := &p.Constraints[r.IntN(len(p.Constraints))]; i >= n && !c.Tie {
			c.Members = append(c.Members, i)
		}
	}
	return p
}

// standing derives what stands from the ground up.
func standing(p Problem, chosen func(int) bool) []bool {
	stands := make([]bool, len(p.Items))
	down := func(i int) bool { return !stands[i] }
	whole := func(support []int) bool { return !slices.ContainsFunc(support, down) }
	for changed := true; changed; {
		changed = false
		for i, it := range p.Items {
			if down(i) && !chosen(i) && !slices.ContainsFunc(it.Above, chosen) && (len(it.Supports) == 0 || slices.ContainsFunc(it.Supports, whole)) {
				stands[i], changed = true, true
			}
		}
	}
	return stands
}

func meets(p Problem, chosen func(int) bool) bool {
	stands := standing(p, chosen)
	return !slices.ContainsFunc(p.Constraints, func(c Constraint) bool {
		up := len(slices.DeleteFunc(slices.Clone(c.Members), func(i int) bool { return !stands[i] }))
		return c.Tie && up > 1 || !c.Tie && up == len(c.Members)
	})
}

func bruteForce(p Problem) []Mark {
	n := len(slices.DeleteFunc(slices.Clone(p.Items), func(it Item) bool { return !it.Choice }))
	best, always := uint(1)<<n-1, uint(1)<<n-1
	for set := range uint(1) << n {
		switch count, least := bits.OnesCount(set), bits.OnesCount(best); {
		case count > least || !meets(p, func(i int) bool { return set>>i&1 == 1 }):
		case count < least:
			best, always = set, set
		default:
			if always &= set; bits.Reverse(set) > bits.Reverse(best) {
				best = set
			}
		}
	}
	marks := make([]Mark, len(p.Items))
	for i := range marks {
		marks[i] = Mark(best>>i&1 + always>>i&1)
	}
	return marks
}

func solved(t testing.TB, p Problem, budget time.Duration) Answer {
	t.Helper()
	a, err := Solve(t.Context(), p, time.Now().Add(budget))
	if err != nil {
		t.Fatal(err)
	}
	if !meets(p, func(i int) bool { return a.Marks[i] != Kept }) {
		t.Fatalf("%v does not meet %+v", a.Marks, p)
	}
	return a
}

func TestAgainstBruteForce(t *testing.T) {
	for seed := range uint64(3000) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 0)))
		if slices.Contains(standing(p, func(int) bool { return false }), false) {
			continue
		}
		want := bruteForce(p)
		if a := solved(t, p, time.Hour); !slices.Equal(a.Marks, want) || a.Cut || a.AtLeast != size(want) {
			t.Fatalf("seed %d: got %+v, want %v, for %+v", seed, a, want, p)
		}
		if a := solved(t, p, 0); a.AtLeast > size(want) || !a.Cut && !slices.Equal(a.Marks, want) {
			t.Fatalf("seed %d, with no time: got %+v, and the best is %v", seed, a, want)
		}
	}
}

func graph(n, edges int) Problem {
	p, r := choices(n), rand.New(rand.NewPCG(1, 2))
	for range edges {
		a := r.IntN(n)
		p.add(false, a, (a+1+r.IntN(n-1))%n)
	}
	return p
}

var shapes = []struct {
	name  string
	build func(n int) (p Problem, least int)
}{
	{"pairs", func(n int) (Problem, int) {
		p := choices(n)
		for i := 0; i < n; i += 2 {
			p.add(false, i, i+1)
		}
		return p, n / 2
	}},
	{"tie and a pair", func(n int) (Problem, int) {
		p := choices(n + 1)
		p.add(true, rand.New(rand.NewPCG(1, 2)).Perm(n)...)
		p.add(false, n/2, n)
		return p, n - 1
	}},
	{"star", func(n int) (Problem, int) {
		p := choices(n)
		for i := range n - 1 {
			p.add(false, i, n-1)
		}
		return p, 1
	}},
	{"path", func(n int) (Problem, int) {
		p := choices(n)
		for i := range n - 1 {
			p.add(false, i, i+1)
		}
		return p, n / 2
	}},
	{"clique", func(n int) (Problem, int) {
		p := choices(n / 50)
		for i := range p.Items {
			for j := range i {
				p.add(false, i, j)
			}
		}
		return p, len(p.Items) - 1
	}},
}

func TestLargeShapes(t *testing.T) {
	for _, shape := range shapes {
		p, least := shape.build(2000)
		if a := solved(t, p, time.Hour); size(a.Marks) != least || a.Cut {
			t.Errorf("%s: chose %d, and the least is %d", shape.name, size(a.Marks), least)
		}
	}
}

func TestHardPartIsCut(t *testing.T) {
	if a := solved(t, graph(600, 6000), 30*time.Millisecond); !a.Cut || a.AtLeast >= size(a.Marks) {
		t.Errorf("chose %d of at least %d, and Cut is %v", size(a.Marks), a.AtLeast, a.Cut)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Solve(ctx, graph(600, 6000), time.Now().Add(time.Hour)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got the error %v", err)
	}
}

func BenchmarkShapes(b *testing.B) {
	run := func(name string, p Problem) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if a, _ := Solve(b.Context(), p, time.Now().Add(3*time.Second)); a.Cut {
					b.Skipf("out of time, between %d and %d", a.AtLeast, size(a.Marks))
				}
			}
		})
	}
	for _, shape := range shapes {
		p, _ := shape.build(10000)
		run(shape.name, p)
	}
	for _, n := range []int{100, 160, 200} {
		run(fmt.Sprint("random graph ", n), graph(n, 3*n))
	}
}

// BenchmarkCancel reports how long a hard search outlives its context.
func BenchmarkCancel(b *testing.B) {
	p, worst := graph(600, 6000), time.Duration(0)
	for b.Loop() {
		end := time.Now().Add(100 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), end)
		_, _ = Solve(ctx, p, end.Add(time.Hour))
		worst = max(worst, time.Since(end))
		cancel()
	}
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}
