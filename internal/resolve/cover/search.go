package cover

// The search is core-guided MaxSAT (OLL: Andres and others, 2012). It wishes to keep
// every choice. A set of wishes that cannot all come true, a core, raises the lower
// bound by one and is replaced by the wish that only one of them fails. When the
// remaining wishes can all come true, their models are exactly the smallest answers,
// and further questions to the solver find the forced choices and the best answer.

import (
	"slices"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"

	"github.com/tms/tms/internal/seq"
)

type search struct {
	*Problem
	formula
	memberships [][]int

	chosen []z.Lit // by item; null for what is no choice
	wishes []z.Lit

	best    []Mark
	forced  []int
	atLeast int
}

// Each step of a search reports whether it finished in time.

func (s *search) encode() bool {
	if s.expired() {
		return false
	}
	s.solver, s.chosen = gini.New(), make([]z.Lit, len(s.Items))
	fallen := make([]z.Lit, len(s.Items))
	for i := range s.Items {
		if fallen[i] = s.solver.Lit(); s.Items[i].plain() {
			s.chosen[i] = fallen[i]
		} else if s.Items[i].Choice {
			s.chosen[i] = s.solver.Lit()
			s.clause(s.chosen[i].Not(), fallen[i])
		}
	}
	for i := 0; i < len(s.Items) && !s.expired(); i++ {
		if !s.Items[i].plain() {
			s.encodeFall(i, fallen)
		}
	}
	for _, c := range s.Constraints {
		switch {
		case s.expired():
			return false
		case !c.Tie:
			s.clause(pick(fallen, c.Members)...)
		case len(c.Members) > 1:
			_, one := s.atMostOne(negated(pick(fallen, c.Members)))
			s.clause(one)
		}
	}
	s.seed()
	return true
}

// choices returns the items that may be chosen.
func (p *Problem) choices() []int {
	return seq.Where(seq.Times(len(p.Items), func(i int) int { return i }), func(i int) bool { return p.Items[i].Choice })
}

func pick(lits []z.Lit, items []int) []z.Lit {
	return seq.Map(items, func(i int) z.Lit { return lits[i] })
}

// encodeFall lets an item fall only for a reason. The fallen items of a model are then
// an unfounded set, so supports that form a cycle need no more than this.
func (s *search) encodeFall(i int, fallen []z.Lit) {
	item := &s.Items[i]
	reasons := append(pick(s.chosen, item.Above), fallen[i].Not())
	if item.Choice {
		reasons = append(reasons, s.chosen[i])
	}
	if len(item.Supports) == 0 {
		s.clause(reasons...)
	}
	for _, support := range item.Supports {
		if !slices.Contains(support, i) {
			s.clause(append(pick(fallen, support), reasons...)...)
		}
	}
}

// seed makes the first wishes from cores that can be read off the constraints. The
// solver would find those one call at a time, and a clique only by counting pigeons.
func (s *search) seed() {
	used := make([]bool, len(s.Items))
	taken := func(i int) bool { return used[i] || !s.Items[i].plain() }
	use := func(items []int) []z.Lit {
		for _, i := range items {
			used[i] = true
		}
		return negated(pick(s.chosen, items))
	}
	exclusive := func(items []int) {
		if len(items) > 1 {
			s.wishes, s.atLeast = append(s.wishes, s.some(use(items))), s.atLeast+len(items)-1
		}
	}
	for _, c := range s.Constraints {
		if c.Tie {
			exclusive(slices.DeleteFunc(slices.Clone(c.Members), taken))
		}
	}
	pairs := s.pairs()
	for i := 0; i < len(s.Items) && !s.expired(); i++ {
		if !taken(i) {
			exclusive(s.clique(i, pairs, taken))
		}
	}
	for _, c := range s.Constraints {
		if !c.Tie && !slices.ContainsFunc(c.Members, taken) {
			s.wishes = append(s.wishes, s.pay(use(c.Members))...)
		}
	}
	unused := seq.Where(s.choices(), func(i int) bool { return !used[i] })
	s.wishes = append(s.wishes, negated(pick(s.chosen, unused))...)
}

// pairs returns the constraints that have two members, in both orders.
func (s *search) pairs() map[[2]int]bool {
	pairs := map[[2]int]bool{}
	for _, c := range s.Constraints {
		if m := c.Members; len(m) == 2 {
			pairs[[2]int{m[0], m[1]}], pairs[[2]int{m[1], m[0]}] = true, true
		}
	}
	return pairs
}

// clique grows from one item a set of which each two are a pair.
func (s *search) clique(first int, pairs map[[2]int]bool, taken func(int) bool) []int {
	clique := []int{first}
	for _, c := range s.memberships[first] {
		if m := s.Constraints[c].Members; len(m) == 2 {
			other := m[0] + m[1] - first
			if !taken(other) && !slices.ContainsFunc(clique, func(i int) bool { return !pairs[[2]int{i, other}] }) {
				clique = append(clique, other)
			}
		}
	}
	return clique
}

// pay pays for a core, and returns the wishes that take its place.
func (s *search) pay(core []z.Lit) []z.Lit {
	s.atLeast++
	s.clause(negated(core)...)
	return s.relax(core)
}

// minimise leaves the solver with the smallest answers as its models, and one of them in best.
func (s *search) minimise() bool {
	var later []z.Lit // holding new wishes back keeps cores disjoint, and small
	for {
		switch s.try(s.wishes...) {
		case unfinished:
			return false
		case unsatisfiable:
			core := s.core()
			s.wishes = slices.DeleteFunc(s.wishes, among(core))
			later = append(later, s.pay(core)...)
		case satisfiable:
			if marks := s.model(); size(marks) <= size(s.best) {
				s.best = marks
			}
			if len(later) == 0 {
				for _, wish := range s.wishes {
					s.clause(wish)
				}
				return true
			}
			s.wishes, later = append(s.wishes, later...), nil
		}
	}
}

func (s *search) model() []Mark {
	marks := make([]Mark, len(s.Items))
	for i, m := range s.chosen {
		if m != z.LitNull && s.solver.Value(m) {
			marks[i] = Chosen
		}
	}
	return marks
}

// findForced looks, for each choice of one smallest answer, for another that does without it.
func (s *search) findForced() bool {
	free := s.swappable()
	open := seq.Where(s.choices(), func(i int) bool { return s.best[i] != Kept && !free[i] })
	for stride := 1; len(open) > 0; {
		switch s.gallop(open, &stride, z.Lit.Not) {
		case unfinished:
			return false
		case unsatisfiable:
			s.clause(s.chosen[open[0]])
			s.forced, open = append(s.forced, open[0]), open[1:]
		case satisfiable:
			open = slices.DeleteFunc(open, func(i int) bool { return !s.solver.Value(s.chosen[i]) })
		}
	}
	return true
}

// gallop asks for a model with sign(chosen) of the first item, and if it can of the next
// few too: twice as many after each success, so that a long run takes few questions.
func (s *search) gallop(items []int, stride *int, sign func(z.Lit) z.Lit) outcome {
	for {
		lits := seq.Map(pick(s.chosen, items[:min(*stride, len(items))]), sign)
		result := s.try(lits...)
		*stride = 1
		if result == satisfiable {
			*stride = 2 * len(lits)
		}
		if result != unsatisfiable || len(lits) == 1 {
			return result
		}
	}
}

// swappable finds choices of the best answer that one other could plainly stand in for.
// It spares a tie of n members n questions.
func (s *search) swappable() []bool {
	free, needed := make([]bool, len(s.Items)), make([]bool, len(s.Items))
	for i := range s.Items {
		for _, item := range slices.Concat(append(s.Items[i].Supports, s.Items[i].Above)...) {
			needed[item] = true
		}
	}
	spare, kept := s.spare(s.best), seq.Map(s.Constraints, func(c Constraint) []int {
		return slices.DeleteFunc(slices.Clone(c.Members), func(m int) bool { return s.best[m] != Kept || !s.Items[m].Choice })
	})
	for i, mark := range s.best {
		if mark == Kept || needed[i] {
			continue
		}
		tight := slices.DeleteFunc(slices.Clone(s.memberships[i]), func(c int) bool { return spare[c] > 0 })
		free[i] = len(tight) > 0 && slices.ContainsFunc(kept[tight[0]], func(other int) bool {
			return !slices.ContainsFunc(tight, func(c int) bool {
				_, in := slices.BinarySearch(s.memberships[other], c)
				return !in || spare[c] < 0
			})
		})
	}
	return free
}

// breakTies chooses each item in turn if some smallest answer still can.
func (s *search) breakTies() bool {
	order := s.choices()
	for stride := 1; len(order) > 0; {
		if m := s.chosen[order[0]]; s.best[order[0]] != Kept {
			s.clause(m)
			order = order[1:]
			continue
		}
		switch s.gallop(order, &stride, func(m z.Lit) z.Lit { return m }) {
		case unfinished:
			return false
		case satisfiable:
			s.best = s.model()
		case unsatisfiable:
			s.clause(s.chosen[order[0]].Not())
			order = order[1:]
		}
	}
	return true
}
