// Package cover finds the fewest choices that break every one of some constraints: a
// minimum hitting set, in which an item may also fall because its supports do.
//
// A problem is split into connected parts, in time linear in its size. A part with one
// constraint needs no search, and parts of one shape are searched once. The search is
// NP-hard in general, so it has a deadline, after which a part gets a greedy answer.
// Calls share nothing, so any number may run at once.
//
// A [Ranking] has the same solver list the hitting sets in order, while it is given further constraints.
package cover

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// Item is something that can fall. Items are numbered by their place in [Problem.Items].
type Item struct {
	Choice bool // it may be chosen, and then falls

	// Above are other choices, any of which fells this item too.
	Above []int

	// Supports, unless empty, are all that hold the item up. It falls when each has a
	// fallen member, and items that only hold one another up fall together.
	Supports [][]int
}

// plain reports whether the item falls exactly when it is chosen.
func (it *Item) plain() bool { return it.Choice && len(it.Above)+len(it.Supports) == 0 }

// Constraint is distinct items, of which one must fall. At least one is a choice.
type Constraint struct {
	Members []int
	Tie     bool // all but one must fall, and all are choices
}

// Problem is items and constraints. Of two answers of one size, the better is the one
// that has the first item in which they differ.
type Problem struct {
	Items       []Item
	Constraints []Constraint
}

// Mark is what an answer says of an item.
type Mark uint8

// The marks.
const (
	Kept   Mark = iota
	Chosen      // and not known to be in every smallest answer
	Forced      // it is in every smallest answer
)

// Answer is choices that meet every constraint. Unless it is Cut, it is the best there is.
type Answer struct {
	Marks   []Mark // by item
	AtLeast int    // no answer has fewer choices
	Cut     bool   // the deadline ended some search
}

// Solve answers p, and may simplify its slices in place. With nothing chosen, no item may
// fall. It fails only if ctx ends.
func Solve(ctx context.Context, p Problem, deadline time.Time) (Answer, error) {
	p.prune()
	whole := Answer{Marks: make([]Mark, len(p.Items))}
	parts, local := p.split(), make([]int, len(p.Items))
	byShape := map[string]Answer{}
	var shape []byte
	for i, part := range parts {
		if ctx.Err() != nil {
			break
		}
		for at, item := range part.items {
			local[item] = at
		}
		shape = p.appendShape(shape[:0], part, local)
		answer, ok := byShape[string(shape)]
		if !ok {
			// One hard part must not take the time of all the larger ones.
			share := time.Until(deadline) / time.Duration(min(2, len(parts)-i))
			answer = p.extract(part, local).solve(ctx, time.Now().Add(share))
			byShape[string(shape)] = answer
		}
		for at, item := range part.items {
			whole.Marks[item] = answer.Marks[at]
		}
		whole.AtLeast, whole.Cut = whole.AtLeast+answer.AtLeast, whole.Cut || answer.Cut
	}
	return whole, context.Cause(ctx)
}

// solve answers a connected problem.
func (p *Problem) solve(ctx context.Context, deadline time.Time) Answer {
	memberships := p.memberships()
	marks := p.greedy(memberships)
	if len(p.Constraints) == 1 && !slices.ContainsFunc(p.Items, func(it Item) bool { return !it.plain() }) {
		if len(p.Items) == 1 && marks[0] == Chosen {
			marks[0] = Forced
		}
		return Answer{Marks: marks, AtLeast: size(marks)}
	}
	s := &search{Problem: p, memberships: memberships, formula: formula{ctx: ctx, deadline: deadline}, best: marks}
	finished := s.encode() && s.minimise() && s.findForced() && s.breakTies()
	for _, i := range s.forced {
		s.best[i] = Forced
	}
	return Answer{s.best, s.atLeast, !finished}
}

func size(marks []Mark) (n int) {
	for _, m := range marks {
		if m != Kept {
			n++
		}
	}
	return n
}

// memberships returns the constraints of each item, ascending.
func (p *Problem) memberships() [][]int {
	of := make([][]int, len(p.Items))
	for i, c := range p.Constraints {
		for _, member := range c.Members {
			of[member] = append(of[member], i)
		}
	}
	return of
}

// spare returns, by constraint, how many more of its members are chosen than it needs.
func (p *Problem) spare(marks []Mark) []int {
	spare := make([]int, len(p.Constraints))
	for i, c := range p.Constraints {
		if spare[i] = -1; c.Tie {
			spare[i] = 1 - len(c.Members)
		}
		for _, member := range c.Members {
			if marks[member] != Kept {
				spare[i]++
			}
		}
	}
	return spare
}

// greedy chooses everything, and then keeps what it can, from the least constrained item on.
func (p *Problem) greedy(memberships [][]int) []Mark {
	marks, order := make([]Mark, len(p.Items)), p.choices()
	for _, i := range order {
		marks[i] = Chosen
	}
	slices.Reverse(order)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(memberships[a]), len(memberships[b])) })
	spare := p.spare(marks)
	for _, i := range order {
		if slices.ContainsFunc(memberships[i], func(c int) bool { return spare[c] == 0 }) {
			continue
		}
		marks[i] = Kept
		for _, c := range memberships[i] {
			spare[c]--
		}
	}
	return marks
}
