package explain

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// The verdict on what is neither believed nor defeated is exact: each rule that could
// conclude it is run whole with its head bound, for a failed match, and then without
// its unknowns, for a true one. Only the search for near misses is bounded.

// absence returns the verdict on a goal that is no believed or defeated sentence.
func (x *Explainer) absence(g *goal) Verdict {
	stop := func(*join.Match) bool { return false }
	rules := x.concluders(g)
	switch {
	case !g.ground() && x.occurs(g):
		return Defeated
	case slices.ContainsFunc(rules, func(r *chain.Rule) bool { return !x.failedMatches(r, g, stop) }):
		return Failed
	case slices.ContainsFunc(rules, func(r *chain.Rule) bool { return !x.blockedMatches(r, g, stop) }):
		return Blocked
	}
	return Unsupported
}

func (x *Explainer) concluders(g *goal) []*chain.Rule {
	if rel := x.relation(g); rel != nil {
		return rel.Concluders
	}
	return nil
}

// concluding visits the matches of some items of a written rule whose head fits g.
// What the rule computes is left unbound, since a failure there fits any value.
func (x *Explainer) concluding(r *chain.Rule, items []rule.Item, g *goal, failed bool, visit func(*join.Match) bool) bool {
	b, ok := x.unify(r, g)
	if !ok {
		return true
	}
	for _, item := range items {
		if item.Binds {
			b.values[item.Out.Var] = value.None
		}
	}
	head, args := r.Premise.Form.Heads[r.Concl].Args, make([]value.ID, len(g.args))
	return x.probe(items, b, join.Search{Failed: failed, Visit: func(m *join.Match) bool {
		for i, t := range head {
			if args[i] = x.valueOf(t, b); t.Var != rule.NoVar {
				args[i] = m.Value(t.Var)
			}
		}
		_, is := m.Failed()
		return is != failed || !g.fits(args) || visit(m)
	}})
}

func isUnknown(item rule.Item) bool { return item.Kind == rule.Unknown }

func (x *Explainer) failedMatches(r *chain.Rule, g *goal, visit func(*join.Match) bool) bool {
	return r.Failure == nil || r.Failure.Head.Census().Believed == 0 || x.concluding(r, r.Items, g, true, visit)
}

func (x *Explainer) blockedMatches(r *chain.Rule, g *goal, visit func(*join.Match) bool) bool {
	switch {
	case r.Kind == chain.Inheritance && r.Strength == jtms.Default && g.ground():
		return r.Unblocked(x.r, g.args, join.Search{Visit: visit})
	case slices.ContainsFunc(r.Items, isUnknown):
		return x.concluding(r, slices.DeleteFunc(slices.Clone(r.Items), isUnknown), g, false, visit)
	}
	return true
}

// whyNot gives its reasons to a goal that is no believed or defeated sentence.
func (x *Explainer) whyNot(g *goal) {
	verdict := x.steps[x.at].Verdict
	if verdict == Defeated {
		room, cut := x.room(3)
		matches := x.matching(g, room)
		x.say(Reason{Kind: Missing, Text: "every match is defeated:", From: x.citeAll(matches.sorted()), Detail: omitting(matches.omitted(), cut)})
		return
	}
	told := map[*chain.Premise]bool{}
	if verdict != Unsupported {
		x.sayObstacles(g, told, x.failedMatches, func(r *chain.Rule, nodes []jtms.Node) { x.say(x.failure(r, nodes)) })
		x.sayObstacles(g, told, x.blockedMatches, func(r *chain.Rule, nodes []jtms.Node) { x.sayBlocked(r, g, nodes) })
	}
	if verdict == Unsupported && x.atRoot() {
		x.suggest(g)
	}
	said := len(x.steps[x.at].Reasons)
	if verdict == Unsupported || x.atRoot() {
		x.sayMisses(g, told)
		x.sayDeclared(g, told)
	}
	if verdict == Unsupported && len(x.steps[x.at].Reasons) == said {
		x.say(Reason{Kind: Untold, Text: x.untoldText(g)})
	}
	if x.atRoot() {
		x.suggestTurned(g)
	} else if verdict == Unsupported {
		x.suggest(g)
	}
	if n := x.find(&goal{g.name, !g.denied, g.args, g.vars}); x.net.Class(n) != jtms.Out && *x.byNode.at(n) == 0 {
		x.say(Reason{Kind: Opposite, Text: "the opposite is believed:", From: []int{x.cite(n)}})
	}
}

func (x *Explainer) untoldText(g *goal) string {
	text := "not told"
	if !g.ground() {
		text = "nothing like it is told"
	}
	if x.concludable(g) {
		return text
	}
	return text + ", and no rule concludes it"
}

// concludable reports whether any rule or declaration has a head that fits g.
func (x *Explainer) concludable(g *goal) bool {
	return slices.ContainsFunc(x.concluders(g), func(r *chain.Rule) bool {
		if r.Kind != chain.Written {
			return true
		}
		_, fits := x.unify(r, g)
		return fits
	}) || len(x.declarations(g)) > 0 || !x.eachSubtype(g, func(jtms.Node, value.ID) bool { return false })
}

// sayObstacles says the first match that search finds for each premise that has not been told of yet.
func (x *Explainer) sayObstacles(g *goal, told map[*chain.Premise]bool,
	search func(*chain.Rule, *goal, func(*join.Match) bool) bool, say func(*chain.Rule, []jtms.Node),
) {
	room, cut := x.room(5)
	omitted := 0
	for _, r := range x.concluders(g) {
		if told[r.Premise] {
			continue
		}
		matches := newLeast[[]jtms.Node](1)
		search(r, g, func(m *join.Match) bool {
			x.keep(matches, m)
			return true
		})
		for _, nodes := range matches.sorted() {
			if told[r.Premise] = true; len(told) > room {
				omitted++
			} else {
				say(r, nodes)
			}
		}
	}
	x.sayMore(omitted, "rule", cut)
}

// sayBlocked says what shuts a match that lacks nothing else.
func (x *Explainer) sayBlocked(r *chain.Rule, g *goal, nodes []jtms.Node) {
	pr, given := x.premise(r.Premise), x.sentences(nodes)
	if r.Kind == chain.Inheritance {
		text := pr.Label + " would pass it down from " + given[0] + ", but a nearer denial wins:"
		x.say(Reason{Kind: Blocker, Text: text, Rule: pr, From: []int{x.cite(lower.Undercutter(x.p, r, nodes[0], g.args))}, Detail: &Detail{Given: given}})
		return
	}
	opening := pr.Label + " applies, but "
	if len(given) > 0 {
		opening = pr.Label + " applies to " + listed(given, 0) + ", but "
	}
	b := x.bind(unbound(r.Premise.Form), r.Items, nodes)
	for i := literals(r.Items); i < len(r.Items) && b.has(r.Items[i].Inputs); i++ {
		if o := x.try(r.Items, i, b); !o.holds && !o.failed {
			reason := x.blocker(&r.Items[i], b)
			reason.Text, reason.Rule, reason.Given = opening+reason.Text, pr, given
			x.say(reason)
			opening = "and "
		}
	}
}

// blocker returns the reason that an unknown is false.
func (x *Explainer) blocker(item *rule.Item, b bindings) Reason {
	room, cut := x.room(3)
	matches := x.firstMatches(item.Goal, b, room, false)
	r := Reason{Kind: Blocker, From: x.citeMatches(matches), Detail: omitting(matches.omitted(), cut)}
	if r.Item = x.itemText(item, b); item.Exception {
		r.Text = "its exception " + r.Item + " holds:"
	} else {
		r.Text = r.Item + " is false:"
	}
	return r
}
