package doubt

import (
	"cmp"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// survey brings relations into sight: those that a guard or a nogood reads, and all that they
// are concluded from. It queues the work that their possible sentences have missed so far.
type survey struct {
	*pass
	rules []*chain.Rule // to be looked at, again if their heads have come into sight
}

func (s *survey) take(rules []*chain.Rule, watched []*chain.Relation) {
	s.rules = append(s.rules, rules...)
	for _, rel := range watched {
		s.watch(rel)
	}
	for i := 0; i < len(s.rules) && s.runner.Spend(4); i++ {
		s.enrol(s.rules[i])
	}
	var joined map[*chain.Rule]bool
	for _, r := range s.rules {
		if r.Stated() && !r.Removed() && !joined[r] && s.concerns(r) {
			if joined == nil {
				joined = map[*chain.Rule]bool{}
			}
			joined[r] = true
			s.join(r)
		}
	}
	s.rules = nil
}

func (s *survey) enrol(r *chain.Rule) {
	if !r.Stated() || r.Removed() {
		return
	}
	seen := isNogood(r) || s.sight.sees(r.Head)
	for rel, guarded := range r.Sources() {
		if guarded {
			s.watch(rel)
		} else if seen {
			s.see(rel)
		}
	}
}

// concerns reports whether a rule must be open: it reads a relation that has had rows in the sight, or has failed matches in sight.
func (s *survey) concerns(r *chain.Rule) bool {
	for rel := range r.Sources() {
		if v := s.sight.view(rel); v != nil && v.rows != nil {
			return true
		}
	}
	return failing(r) && s.sight.sees(r.Head)
}

// join opens a rule, and takes it through the sight's rows and its own failed matches.
func (s *survey) join(r *chain.Rule) {
	placesOf(s.sight.open(r), func(t *relation.Table, pl place) {
		if rows := s.sight.supposed(t); rows != nil {
			for row := range rows.All() {
				f := join.Fact{Node: rows.Node(row), Supposed: true}
				s.relay.deliverAt(pl, event{fact: f, firm: true, possible: s.possibly(0, f) != jtms.Out}, true)
			}
		}
	})
	if s.relay.done = nil; failing(r) {
		failure := cmp.Or(r.Twin, r).Failure
		for _, row := range failure.Head.Beliefs() {
			s.relay.rejoinFailure(r, failure, failure.Head.Args(row))
		}
	}
}

func (s *survey) see(rel *chain.Relation) {
	if !s.sight.raise(&s.sight.enter(rel).seen) {
		return
	}
	s.rules = append(s.rules, rel.Concluders...)
	if s.marks.total == 0 || rel.Census().Believed == rel.Len() || len(s.nogoods.Threats(rel)) == 0 {
		return
	}
	for row := range rel.All() {
		if n := rel.Node(row); s.net.Barred(n) != jtms.Out && !s.staysDefeated(n, s.net.Barred(n)) {
			s.possible.retries = append(s.possible.retries, n)
		}
	}
	s.runner.Spend(rel.Len() / 8)
}

func (s *survey) watch(rel *chain.Relation) {
	v := s.sight.enter(rel)
	if s.see(rel); !s.sight.raise(&v.watched) || s.Count(rel) == 0 {
		return
	}
	for row := range rel.All() {
		if s.marks.inDoubt(rel.Node(row)) {
			s.sight.add(v, rel.Args(row))
		}
	}
	s.runner.Spend(rel.Len() / 8)
}
