package explainer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// side is what gives a sentence: a premise that concludes it, or else being told in a relation.
type side struct {
	by   *belief.Premise
	told *belief.Relation
}

type groupKey struct {
	kind   explain.Kind
	nogood *belief.Premise // or the rule that fails
	sides  [2]side
}

// incident is a case of a group: a defeated sentence, a failed match or a standing nogood.
type incident struct {
	defeated jtms.Node
	nodes    []jtms.Node // left out of a defeat until it is shown, since there may be millions
	standing belief.Nogood
	failing  *belief.Rule
}

// group is the incidents that come about in one way.
type group struct {
	groupKey
	count     int
	incidents *least.List[incident]
	first     string // the key of the least
}

// summariser sorts the conflicts, dilemmas, failures and defeats into groups, and explains the first of each.
type summariser struct {
	*Explainer
	byKey  map[groupKey]*group
	byKind map[explain.Kind][]*group
	result explain.Summary
}

// Summarise takes one pass over the sentences, and explains only what it shows.
func (x *Explainer) Summarise() (explain.Summary, error) {
	counts := x.Summary()
	s := summariser{x, map[groupKey]*group{}, map[explain.Kind][]*group{}, explain.Summary{
		Conflicts: counts.Conflicts, Dilemmas: counts.Dilemmas, Failures: counts.Failures, Defeated: counts.Defeated,
		FailedMatches: x.Counts().Failures, Groups: []explain.Group{}, Explanations: []explain.Explanation{},
	}}
	x.depth = bound(x.options.Depth, 3)
	s.gather()
	room, cut := x.room(10)
	for _, kind := range []explain.Kind{explain.Conflict, explain.Dilemma, explain.Failure, explain.Defeat} {
		groups := s.byKind[kind]
		slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(cmp.Compare(b.count, a.count), strings.Compare(a.first, b.first)) })
		if len(groups) > room {
			groups, s.result.Omitted, s.result.Cut = groups[:room], s.result.Omitted+len(groups)-room, cut
		}
		for i := 0; i < len(groups) && x.Err() == nil; i++ {
			s.show(groups[i])
		}
	}
	return s.result, x.Poll()
}

// add counts an incident, which some sentences order, and reports whether to go on.
func (s *summariser) add(key groupKey, count int, order []jtms.Node, in incident) bool {
	g, text := s.byKey[key], s.Key(order...)
	if g == nil {
		room, _ := s.room(6)
		g = &group{groupKey: key, incidents: least.New[incident](room)}
		s.byKey[key], s.byKind[key.kind] = g, append(s.byKind[key.kind], g)
	}
	if g.first == "" || string(text) < g.first {
		g.first = string(text)
	}
	g.count += count
	g.incidents.Offer(text, in)
	return s.Spend(32)
}

func (s *summariser) gather() {
	for n := range s.Nogoods() {
		o := s.outline(n)
		key := groupKey{kind: kindAt(o.class), nogood: n.Rule.Premise}
		for i, member := range o.first[:min(2, len(o.first))] {
			key.sides[i] = s.sideOf(member)
		}
		if !s.add(key, n.Count(), o.key, incident{nodes: n.Members, standing: n}) {
			break
		}
	}
	for f := range s.Failures() {
		if !s.add(groupKey{kind: explain.Failure, nogood: f.Rule.Premise}, 1, f.Antecedents, incident{nodes: f.Antecedents, failing: f.Rule}) {
			break
		}
	}
	for n := range s.Defeated() {
		defeat := s.Defeat(n)
		key := groupKey{kind: explain.Defeat, nogood: defeat.Nogood, sides: [2]side{s.sideOf(n)}}
		if len(defeat.Winners) > 0 {
			key.sides[1] = s.sideOf(defeat.Winners[0])
		}
		s.add(key, 1, []jtms.Node{n}, incident{defeated: n})
	}
}

func (s *summariser) sideOf(n jtms.Node) side {
	if by := s.Stored(n).Rule; by != nil {
		return side{by: by.Premise}
	}
	return side{told: s.Relation(s.Literal(n))}
}

// show adds a group to the result.
func (s *summariser) show(g *group) {
	_, cut := s.room(6)
	out := explain.Group{Kind: g.kind, Count: g.count, Omitted: g.incidents.Omitted(), Cut: omitting(g.incidents.Omitted(), cut).Cut}
	mention := func(one side) string {
		if rel := one.told; rel != nil {
			return "told " + s.Print(belief.Pattern{Name: rel.Predicate.Name, Denied: rel.Denied, Args: make([]value.ID, min(1, rel.Arity())), Vars: []string{"…"}})
		}
		out.Rules = append(out.Rules, *s.premise(one.by))
		return s.premise(one.by).Label
	}
	out.Title = prose.Count(g.count, string(g.kind))
	switch {
	case g.kind == explain.Failure:
		out.Title += " of " + mention(side{by: g.nogood})
	case g.sides[1] == side{}:
		out.Title += ": " + mention(g.sides[0])
	case g.sides[0] == g.sides[1] && g.sides[0].by == nil:
		out.Title += " between " + mention(g.sides[0]) + " facts"
	case g.sides[0] == g.sides[1]:
		out.Title += " between conclusions of " + mention(g.sides[0])
	case g.kind == explain.Defeat:
		out.Title += ": " + mention(g.sides[0]) + " loses to " + mention(g.sides[1])
	default:
		out.Title += ": " + mention(g.sides[0]) + " against " + mention(g.sides[1])
	}
	if g.kind != explain.Failure && s.constraint(g.nogood) != nil {
		out.Title += ", under " + mention(side{by: g.nogood})
	}
	for i, in := range g.incidents.Sorted() {
		if in.defeated != jtms.None {
			in.nodes = []jtms.Node{in.defeated}
		}
		if i == 0 || s.options.All {
			out.Explained = append(out.Explained, len(s.result.Explanations))
		} else {
			out.Others = append(out.Others, s.together(in.nodes))
		}
		s.result.Explanations = append(s.result.Explanations, s.explain(in.start))
	}
	s.result.Groups = append(s.result.Groups, out)
}

// start begins an explanation: of a defeated sentence, of a weakest member of a nogood, or of the item that fails.
func (in incident) start(d *draft) {
	if in.failing != nil {
		match := belief.Justification{Rule: in.failing, Antecedents: in.nodes}
		d.add(explain.Step{Verdict: explain.Failed}, subject{})
		d.sayFailure(explain.Failure, match, d.probe.Failing(match), func(f belief.Fault) (text, leadIn string) {
			d.steps[0].Sentence = f.Text
			return f.Cause, "; the rule matched"
		})
		return
	}
	if in.standing.Rule != nil {
		d.focus = &in.standing
	}
	class := d.Weakest(in.nodes)
	weakest := slices.DeleteFunc(slices.Clone(in.nodes), func(n jtms.Node) bool { return d.Class(n) != class })
	d.cite(d.First(1, slices.Values(weakest)).Sorted()[0])
}
