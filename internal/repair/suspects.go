package repair

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// Suspects names the premises that may be wrong. The zero value is for the facts told below :monotonic.
type Suspects struct {
	Facts []Literal
	Rules []string // by the names that reports give them
}

// A NoSuspectError says that a pattern or a name stands for no premise.
type NoSuspectError struct{ message string }

func (e *NoSuspectError) Error() string { return e.message }

// suspects is the supply of a diagnosis.
type suspects struct {
	*space
	facts     map[jtms.Node]bool
	relations map[*belief.Relation]bool // that have some
}

// gather finds the suspects, and returns them at :monotonic.
func (s *suspects) gather(named Suspects) (raised []belief.Told, _ error) {
	s.facts, s.relations = map[jtms.Node]bool{}, map[*belief.Relation]bool{}
	suspect := func(n jtms.Node) {
		if s.facts[n] || !s.Spend(16) {
			return
		}
		told := s.Premises.Fact(n)
		told.Form.Strength = jtms.Monotonic
		s.facts[n], s.relations[s.RelationAt(n)], raised = true, true, append(raised, told)
		if told.Form.Declaration != rule.NoDeclaration {
			s.offer(s.Literal(n), false)
		}
	}
	if named.Facts == nil && named.Rules == nil {
		for n := range s.Premises.Defeasible() {
			suspect(n)
		}
	}
	for _, p := range s.parse(named.Facts) {
		if !belief.Any(s.ToldLike(p)) {
			return nil, s.noFact(p)
		}
		for n := range s.ToldLike(p) {
			suspect(n)
		}
	}
	rules := slices.Collect(seq.Filter(s.Premises.Rules(), (*belief.Premise).HasBody))
	names := seq.Map(rules, func(pr *belief.Premise) string { return s.Premises.Label(pr).Name })
	for _, name := range named.Rules {
		if !slices.Contains(names, name) {
			return nil, &NoSuspectError{"no rule is named " + edn.Excerpt(name) + orNearest(name, names, "a rule has the name that set/name gives it, or else FILE:LINE")}
		}
	}
	for i, pr := range rules {
		if slices.Contains(named.Rules, names[i]) {
			e := edit{Told: belief.ToldRule(pr), weight: int(pr.Strength), text: names[i], key: names[i] + " " + pr.Form.Key, rule: pr}
			e.Form.Strength = jtms.Monotonic
			s.add(e)
			raised = append(raised, e.Told)
		}
	}
	return raised, s.Err()
}

func (s *suspects) noFact(p belief.Pattern) error {
	var names []string
	for pred := range s.Predicates() {
		names = append(names, s.Name(pred))
	}
	advice := "only what is told can be a suspect"
	if name := s.Values.String(p.Name); !slices.Contains(names, name) {
		return &NoSuspectError{"no told fact matches the suspect " + s.Print(p) + orNearest(name, names, advice)}
	}
	return &NoSuspectError{"no told fact matches the suspect " + s.Print(p) + "; " + advice}
}

func orNearest(word string, words []string, otherwise string) string {
	if near, ok := rule.Nearest(word, slices.Values(words)); ok {
		return "; did you mean " + near + "?"
	}
	return "; " + otherwise
}

func (s *suspects) covers(p belief.Pattern) bool { return s.relations[s.Relation(p)] }

func (s *suspects) offer(p belief.Pattern, tells bool) bool {
	if tells {
		return true
	}
	for n := range s.ToldLike(p) {
		if s.facts[n] && !s.has(s.Literal(n), false) {
			e := s.told(n, false)
			e.weight, e.key, e.Form.Strength = int(e.Form.Strength), e.text, jtms.Monotonic
			s.add(e)
		}
	}
	return true
}
