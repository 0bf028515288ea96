package explain

import (
	"cmp"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// sayDoubt says where the doubt about a belief starts, however far down its proof that is.
func (x *Explainer) sayDoubt(n jtms.Node) {
	source := n
	for x.r.Spend(16) && x.verdict(source) == Doubtful && !x.shaken(source) {
		source = x.weakLink(source)
	}
	switch {
	case x.r.Err() != nil:
	case source == n:
		x.sayShaken(n)
	default:
		text := "it has no proof that is free of doubt; this one rests on"
		x.say(Reason{Kind: Doubt, Text: text, From: []int{x.cite(source)}})
	}
}

// weakLink returns an antecedent that is in doubt, or for an aggregate, such a member.
func (x *Explainer) weakLink(n jtms.Node) jtms.Node {
	inDoubt := func(a jtms.Node) bool { return x.verdict(a) != Believed }
	antecedents := x.net.Support(n).Antecedents
	if rel, row := x.p.Locate(n); rel.Role == chain.Results {
		members := newLeast[jtms.Node](1)
		x.r.Members(rel.Guard, row, func(m *chain.Match) bool {
			for _, member := range m.Nodes() {
				if inDoubt(member) {
					members.offer(x.key(member), func() jtms.Node { return member })
				}
			}
			return true
		})
		antecedents = members.sorted()
	}
	if i := slices.IndexFunc(antecedents, inDoubt); i >= 0 {
		return antecedents[i]
	}
	return jtms.None
}

// shaken reports whether failures put a belief in doubt on its own account.
func (x *Explainer) shaken(n jtms.Node) bool {
	return x.exposed(n, x.e.Shaken()) || x.unsure(n, x.e.Shaken())
}

func (x *Explainer) exposed(n jtms.Node, s chain.Shaken) bool {
	rel, _ := x.p.Locate(n)
	return rel.Role == chain.Sentences && x.net.Class(n) < jtms.Monotonic && s.Exposed(rel.Vertex())
}

func (x *Explainer) unsure(n jtms.Node, s chain.Shaken) bool {
	by := x.net.Informant(n)
	return by != chain.Told && slices.ContainsFunc(x.p.Rule(by).Guarded, s.Incomplete)
}

// failing is a branch of a rule or nogood that has failed matches.
type failing struct {
	rule    *chain.Rule
	matches *least[settle.Failure]
	shakes  *chain.Shaken
}

// failures returns what has failed matches, in the order told, with the first k of each.
func (x *Explainer) failures(k int) []failing {
	var found []failing
	index := map[*chain.Rule]int{}
	for f := range x.e.Failures() {
		if !x.r.Spend(16) {
			break
		}
		i, ok := index[f.Rule]
		if !ok {
			i = len(found)
			index[f.Rule], found = i, append(found, failing{rule: f.Rule, matches: newLeast[settle.Failure](k)})
		}
		found[i].matches.offer(x.key(x.net.Support(f.Node).Antecedents...), func() settle.Failure { return f })
	}
	slices.SortFunc(found, func(a, b failing) int { return compareRules(a.rule, b.rule) })
	return found
}

// compareRules orders rules as they were told, and the branches of one as written.
func compareRules(a, b *chain.Rule) int {
	return cmp.Or(cmp.Compare(a.Premise.Sequence, b.Premise.Sequence),
		cmp.Compare(slices.Index(a.Premise.Rules, a), slices.Index(b.Premise.Rules, b)))
}

// sayShaken names a failure that puts a belief in doubt on its own account, if one does.
func (x *Explainer) sayShaken(n jtms.Node) {
	if !x.shaken(n) {
		return
	}
	if x.failing == nil {
		x.failing = x.failures(1)
	}
	for i := 0; i < len(x.failing) && x.r.Poll() == nil; i++ {
		f := &x.failing[i]
		if f.shakes == nil {
			f.shakes = new(x.p.Shaken([]*chain.Rule{f.rule}))
		}
		text := "a failure may have kept back something that would defeat it: "
		if !x.exposed(n, *f.shakes) {
			if text = "a failure may have kept back something that its guard reads: "; !x.unsure(n, *f.shakes) {
				continue
			}
		}
		r := x.failure(f.rule, x.net.Support(f.matches.sorted()[0].Node).Antecedents)
		r.Kind, r.Text = Doubt, text+r.Text
		x.say(r)
		return
	}
}

func (x *Explainer) faultOf(r *chain.Rule, nodes []jtms.Node) fault {
	return x.fault(r.Items, x.bind(unbound(r.Premise.Form), r.Items, nodes))
}

// failure returns the reason that tells of a failed match.
func (x *Explainer) failure(r *chain.Rule, nodes []jtms.Node) Reason {
	f, pr := x.faultOf(r, nodes), x.premise(r.Premise)
	from := distinct(x.citeAll(slices.Concat(nodes, f.within)))
	text := leading(pr.Label+" fails at "+f.item+": "+f.cause, "; it matched", from)
	return Reason{Kind: Failure, Text: text, Rule: pr, From: from, Detail: &Detail{Item: f.item}}
}
