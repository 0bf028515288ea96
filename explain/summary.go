package explain

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// Summary is every conflict, dilemma, failure and defeat, grouped by the rules and the
// nogood that make them. The counts are those of the lines of a dump.
type Summary struct {
	Conflicts int `json:"conflicts"`
	Dilemmas  int `json:"dilemmas"`
	Failures  int `json:"failures"`
	Defeated  int `json:"defeated"`

	// FailedMatches is more than Failures where several rules fail on the same sentences.
	FailedMatches int `json:"failed_matches"`

	Groups       []Group       `json:"groups"`            // in the order of the counts above, the largest first
	Omitted      int           `json:"omitted,omitempty"` // groups that are not among them
	Cut          Bound         `json:"cut,omitempty"`
	Explanations []Explanation `json:"explanations"`
}

// Group is the cases that come about in one way.
type Group struct {
	Kind  Kind      `json:"kind"` // Conflict, Dilemma, Failure or Defeat
	Count int       `json:"count"`
	Title string    `json:"title"`
	Rules []Premise `json:"rules,omitempty"` // the nogood and the rules that the title names

	Explained []int    `json:"explained"`         // the first cases, in [Summary.Explanations]
	Others    []string `json:"others,omitempty"`  // the sentences of the next few, whose explanations follow those
	Omitted   int      `json:"omitted,omitempty"` // cases beyond those
	Cut       Bound    `json:"cut,omitempty"`
}

// side is what gives a sentence: a premise that concludes it, or else being told in a relation.
type side struct {
	by   *chain.Premise
	told *chain.Relation
}

type groupKey struct {
	kind   Kind
	nogood *chain.Premise // or the rule that fails
	sides  [2]side
}

// incident is a case of a group: a defeated node, a failed match or a standing nogood.
type incident struct {
	nodes    []jtms.Node
	standing nogood.Nogood
	failing  *chain.Rule
}

type gathering struct {
	groupKey
	count     int
	incidents *least[incident]
	first     string
}

// groupOrder has the kinds of group. Each is its own noun.
var groupOrder = []Kind{Conflict, Dilemma, Failure, Defeat}

// Summarise takes one pass over the sentences, and explains only what it shows.
func (x *Explainer) Summarise() (Summary, error) {
	counts := x.e.Summary(x.r)
	s := Summary{Conflicts: counts.Conflicts, Dilemmas: counts.Dilemmas, Failures: counts.Failures, Defeated: counts.Defeated}
	s.Groups, s.Explanations, x.depth = []Group{}, []Explanation{}, bound(x.options.Depth, 3)
	s.FailedMatches = x.e.Counts().Failures
	all := x.gather()
	room, cut := x.room(10)
	for _, kind := range groupOrder {
		groups := all[kind]
		slices.SortStableFunc(groups, func(a, b *gathering) int {
			return cmp.Or(cmp.Compare(b.count, a.count), strings.Compare(a.first, b.first))
		})
		if len(groups) > room {
			groups, s.Omitted, s.Cut = groups[:room], s.Omitted+len(groups)-room, cut
		}
		for i := 0; i < len(groups) && x.r.Err() == nil; i++ {
			s.Groups = append(s.Groups, x.group(groups[i], prose.Count(groups[i].count, string(kind)), &s))
		}
	}
	return s, x.r.Poll()
}

func (x *Explainer) gather() map[Kind][]*gathering {
	room, _ := x.room(6)
	byKey, all := map[groupKey]*gathering{}, map[Kind][]*gathering{}
	add := func(key groupKey, count int, order []byte, in func() incident) bool {
		g := byKey[key]
		if g == nil {
			g = &gathering{groupKey: key, incidents: newLeast[incident](room)}
			byKey[key], all[key.kind] = g, append(all[key.kind], g)
		}
		if g.count += count; g.first == "" || string(order) < g.first {
			g.first = string(order)
		}
		g.incidents.offer(order, in)
		return x.r.Spend(32)
	}
	if x.e.Counts().Nogoods > 0 {
		for n := range nogood.Standing(x.p) {
			key, first := groupKey{kind: Dilemma, nogood: n.Rule.Premise}, x.first(2, n.Members).sorted()
			if n.Class(x.p) == jtms.Monotonic {
				key.kind = Conflict
			}
			for i, member := range first {
				key.sides[i] = x.sideOf(member)
			}
			if !add(key, n.Count(), x.nogoodKey(n), func() incident { return incident{nodes: n.Members, standing: n} }) {
				break
			}
		}
	}
	for f := range x.e.Failures() {
		nodes := x.net.Support(f.Node).Antecedents
		if !add(groupKey{kind: Failure, nogood: f.Rule.Premise}, 1, x.key(nodes...), func() incident { return incident{nodes: nodes, failing: f.Rule} }) {
			break
		}
	}
	left := x.e.Counts().Defeated
	for n := range x.e.Sentences() {
		if left == 0 || !x.r.Spend(1) {
			break
		}
		if x.net.Barred(n) != jtms.Out {
			left--
			add(x.defeatKey(n), 1, x.key(n), func() incident { return incident{nodes: []jtms.Node{n}} })
		}
	}
	return all
}

func (x *Explainer) defeatKey(n jtms.Node) groupKey {
	_, defeat := nogood.Recorded(x.p, n)
	key := groupKey{kind: Defeat, nogood: x.e.Rules.Declared(defeat.Premise()), sides: [2]side{x.sideOf(n)}}
	if winners := defeat.Winners(); len(winners) > 0 {
		key.sides[1] = x.sideOf(winners[0])
	}
	return key
}

func (x *Explainer) sideOf(n jtms.Node) side {
	if by := x.net.Informant(n); by != chain.Told {
		return side{by: x.p.Rule(by).Premise}
	}
	rel, _ := x.p.Locate(n)
	return side{told: rel}
}

func (x *Explainer) group(g *gathering, opening string, s *Summary) Group {
	out := Group{Kind: g.kind, Count: g.count, Omitted: g.incidents.omitted()}
	if out.Omitted > 0 {
		_, out.Cut = x.room(6)
	}
	mention := func(s side) string {
		if s.by == nil {
			pattern := anything(s.told.Predicate.Name, s.told.Denied, min(1, s.told.Arity()))
			pattern.vars = []string{"…"}
			return "told " + x.goalText(pattern)
		}
		out.Rules = append(out.Rules, *x.premise(s.by))
		return x.premise(s.by).Label
	}
	switch out.Title = opening + ": "; {
	case g.kind == Failure:
		out.Title = opening + " of " + mention(side{by: g.nogood})
	case g.sides[1] == side{}:
		out.Title += mention(g.sides[0])
	case g.sides[0] == g.sides[1] && g.sides[0].by == nil:
		out.Title = opening + " between " + mention(g.sides[0]) + " facts"
	case g.sides[0] == g.sides[1]:
		out.Title = opening + " between conclusions of " + mention(g.sides[0])
	case g.kind == Defeat:
		out.Title += mention(g.sides[0]) + " loses to " + mention(g.sides[1])
	default:
		out.Title += mention(g.sides[0]) + " against " + mention(g.sides[1])
	}
	if g.kind != Failure && g.nogood != nil && g.nogood != x.p.Negation {
		out.Title += ", under " + mention(side{by: g.nogood})
	}
	for i, in := range g.incidents.sorted() {
		if i == 0 || x.options.All {
			out.Explained = append(out.Explained, len(s.Explanations))
		} else {
			out.Others = append(out.Others, x.together(in.nodes))
		}
		s.Explanations = append(s.Explanations, x.explain(func() { x.citeIncident(in) }))
	}
	return out
}

// together prints a few sentences as one case.
func (x *Explainer) together(nodes []jtms.Node) string {
	first := x.first(4, slices.DeleteFunc(slices.Clone(nodes), func(n jtms.Node) bool { return !x.isShown(n) }))
	return listed(x.sentences(first.sorted()), first.omitted())
}

// citeIncident starts an explanation: of a defeated sentence, of a weakest member of a nogood, or of the item that fails.
func (x *Explainer) citeIncident(in incident) {
	if r := in.failing; r != nil {
		f := x.faultOf(r, in.nodes)
		x.add(Step{Sentence: f.item, Verdict: Failed}, subject{})
		reason := x.failure(r, in.nodes)
		reason.Text = leading(f.cause, "; the rule matched", reason.From)
		x.say(reason)
		return
	}
	if in.standing.Rule != nil {
		x.focus = &in.standing
	}
	class := x.weakest(in.nodes)
	weakest := slices.DeleteFunc(slices.Clone(in.nodes), func(n jtms.Node) bool { return x.net.Class(n) != class })
	x.cite(x.first(1, weakest).sorted()[0])
}

// String returns the summary as text.
func (s Summary) String() string { return printed(Printer.Summary, s) }

// Summary writes the counts, and then each group with its cases.
func (p Printer) Summary(ctx context.Context, w io.Writer, s Summary) error {
	return p.write(ctx, w, func(pg *page) {
		var counts []string
		for i, n := range []int{s.Conflicts, s.Dilemmas, s.Failures, s.Defeated} {
			if n > 0 {
				counts = append(counts, prose.Count(n, string(groupOrder[i])))
			}
		}
		pg.put(cmp.Or(listed(counts, 0), "no conflict, dilemma, failure or defeat"))
		if s.FailedMatches > s.Failures {
			pg.styled(Aside, " ("+prose.Number(s.FailedMatches)+" matches fail, some on the same sentences)")
		}
		pg.end()
		for i := range s.Groups {
			pg.group(&s.Groups[i], s.Explanations)
		}
		if s.Omitted > 0 {
			pg.end()
			pg.more(0, prose.Count(s.Omitted, "smaller group"), s.Cut)
		}
	})
}

func (pg *page) group(g *Group, explanations []Explanation) {
	pg.end()
	pg.styled(Heading, g.Title)
	pg.end()
	for _, i := range g.Explained {
		pg.explanation(&explanations[i], 2)
	}
	for _, other := range g.Others {
		pg.put("  likewise ", other)
		pg.end()
	}
	if g.Omitted > 0 {
		pg.more(2, prose.Number(g.Omitted)+" more", g.Cut)
	}
}
