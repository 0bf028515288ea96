package doubt

import (
	"cmp"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// relevance marks relations as relevant: those that a guard or a nogood reads, and all that they
// are concluded from. It queues the work that their possible sentences have missed so far.
type relevance struct {
	*pass
	rules []*chain.Rule // to be looked at, again if their heads have become relevant
}

func (s *relevance) take(rules []*chain.Rule, watched []*chain.Relation) {
	s.rules = append(s.rules, rules...)
	for _, rel := range watched {
		s.watch(rel)
	}
	for i := 0; i < len(s.rules) && s.runner.Spend(4); i++ {
		s.follow(s.rules[i])
	}
	joined := map[*chain.Rule]bool{}
	for _, r := range s.rules {
		if r.Stated() && !r.Removed() && !joined[r] && s.concerns(r) {
			joined[r] = true
			s.join(r)
		}
	}
	s.rules = nil
}

func (s *relevance) follow(r *chain.Rule) {
	if !r.Stated() || r.Removed() {
		return
	}
	if r.Head.HasBest() { // whether its keys are open decides whether its values are firm
		s.markRelevant(r.Head)
	}
	seen := isNogood(r) || s.supposed.isRelevant(r.Head)
	for read := range r.Readings() {
		if read.Guarded {
			s.watch(read.Relation)
		} else if seen {
			s.markRelevant(read.Relation)
		}
	}
}

// concerns reports whether a rule must be open: it reads a relation that has had supposed rows, or has failed matches and a relevant head.
func (s *relevance) concerns(r *chain.Rule) bool {
	for read := range r.Readings() {
		if v := s.supposed.shadow(read.Relation); v != nil && v.rows != nil {
			return true
		}
	}
	return failing(r) && s.supposed.isRelevant(r.Head)
}

// join opens a rule, and takes it through the supposed rows and its own failed matches.
func (s *relevance) join(r *chain.Rule) {
	placesOf(s.supposed.open(r), func(t *relation.Table, pl place) {
		if rows := s.supposed.tableOf(t); rows != nil {
			for row := range rows.All() {
				f := join.Fact{Node: rows.Node(row), Supposed: true}
				s.propagator.deliverAt(pl, event{fact: f, firm: true, possible: s.possibly(0, f) != jtms.Out}, true)
			}
		}
	})
	if s.propagator.done = nil; failing(r) {
		failure := cmp.Or(r.Twin, r).Failure
		for _, row := range failure.Head.Beliefs() {
			s.propagator.rejoinFailure(r, failure, failure.Head.Args(row))
		}
	}
}

func (s *relevance) markRelevant(rel *chain.Relation) {
	if !s.supposed.raise(&s.supposed.enter(rel).relevant) {
		return
	}
	s.rules = append(s.rules, rel.Concluders...)
	defeats := rel.Census().Believed < rel.Len() && len(s.nogoods.Threats(rel)) > 0
	if s.marks.total == 0 || !defeats && !rel.HasBest() || !s.runner.Spend(rel.Len()/8) {
		return
	}
	for row := range rel.All() {
		if n := rel.Node(row); s.net.Barred(n) != jtms.Out && !s.staysDefeated(n, s.net.Barred(n)) || rel.HasBest() && s.marks.inDoubt(n) {
			s.possible.retries = append(s.possible.retries, n)
		}
	}
}

func (s *relevance) watch(rel *chain.Relation) {
	v := s.supposed.enter(rel)
	s.markRelevant(rel)
	if !s.supposed.raise(&v.watched) || s.Count(rel) == 0 || !s.runner.Spend(rel.Len()/8) {
		return
	}
	for row := range rel.All() {
		if s.marks.inDoubt(rel.Node(row)) {
			s.supposed.add(v, rel.Args(row))
		}
	}
}
