package explainer

import (
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
)

// whyNot gives its reasons to a goal that is no believed or defeated sentence.
type whyNot struct {
	*draft
	misses    missSearch
	estimates estimator
	suggester suggester
	hidden    *concealments
	covered   map[*belief.Premise]bool // those that have had their say on the current goal
}

func (w *whyNot) explain(g belief.Pattern) {
	verdict := w.current().Verdict
	if verdict == explain.Defeated {
		w.say(w.citing(explain.Missing, "every match is defeated:", w.Matching(g)))
		return
	}
	unsupported := verdict == explain.Unsupported
	w.covered = map[*belief.Premise]bool{}
	if !unsupported {
		w.sayObstacles(g, belief.Failed, w.sayFailed)
		w.sayObstacles(g, belief.Unblocked, w.sayBlocked)
	}
	hidden := w.hidden.sayHidden(g)
	if unsupported && !hidden && w.atRoot() {
		w.suggester.suggest(g)
	}
	said := len(w.current().Reasons)
	if offered := w.sayOffers(g); !offered && (unsupported || w.atRoot()) {
		w.sayMisses(g)
		w.sayDeclared(g)
	}
	if unsupported && !hidden && len(w.current().Reasons) == said {
		w.say(explain.Reason{Kind: explain.Untold, Text: w.untoldText(g)})
		w.sayNearest(g)
	}
	w.sayHolder(g)
	if w.atRoot() {
		w.suggester.suggestTurned(g)
	} else if unsupported && !hidden {
		w.suggester.suggest(g)
	}
	g.Denied = !g.Denied
	if n := w.Lookup(g); w.Believes(n) && *w.byNode.at(n) == 0 {
		w.say(explain.Reason{Kind: explain.Opposite, Text: "the opposite is believed:", From: []int{w.cite(n)}})
	}
}

func (w *whyNot) untoldText(g belief.Pattern) string {
	text := "not told"
	if !g.Ground() {
		text = "nothing like it is told"
	}
	if w.concludable(g) {
		return text
	}
	return text + ", and no rule concludes it"
}

// concludable reports whether any rule or declaration has a head that fits g.
func (x *reader) concludable(g belief.Pattern) bool {
	return slices.ContainsFunc(x.Concluders(g), func(r *belief.Rule) bool {
		if !belief.IsWritten(r) {
			return true
		}
		_, fits := x.probe.Unify(r, g)
		return fits
	}) || len(x.declarations(g)) > 0 || belief.Any(x.edgesTo(g))
}

// sayObstacles says the first match of some sort for each premise that is not covered yet.
func (w *whyNot) sayObstacles(g belief.Pattern, sort belief.Sort, say func(belief.Justification, belief.Pattern)) {
	room, cut := w.room(5)
	omitted := 0
	for _, r := range w.Concluders(g) {
		if w.covered[r.Premise] {
			continue
		}
		for _, nodes := range w.FirstMatches(1, w.probe.Search(sort, r, g)).Sorted() {
			w.covered[r.Premise] = true
			if len(w.covered) > room {
				omitted++
			} else {
				say(belief.Justification{Rule: r, Antecedents: nodes}, g)
			}
		}
	}
	w.sayMore(omitted, "rule", cut)
}

// sayFailed says what goes wrong in a match that might have concluded g.
func (w *whyNot) sayFailed(j belief.Justification, g belief.Pattern) {
	w.sayFailure(explain.Failure, j, w.probe.Bind(belief.Failed, j, g), func(f belief.Fault) (text, leadIn string) {
		return w.premise(j.Rule.Premise).Label + " " + failsAt(f), "; it matched"
	})
}

// sayBlocked says what shuts a match that lacks nothing else.
func (w *whyNot) sayBlocked(j belief.Justification, g belief.Pattern) {
	pr, given := w.premise(j.Rule.Premise), w.Briefs(j.Antecedents)
	if j.Rule.Premise.Inherits() {
		say := w.sayingOf(pr, given, " would pass it down from "+given[0]+", but ")
		say(explain.Reason{Kind: explain.Blocker, Text: "a nearer denial wins:", From: []int{w.cite(w.Undercutter(j, g.Args))}, Detail: &explain.Detail{}})
		return
	}
	say, b := w.sayingOf(pr, given, leading(" applies", " to "+prose.And(given, 0), given)+", but "), w.probe.Bind(belief.Unblocked, j, g)
	for item, o := range b.Conditions(j.Rule.Items) {
		if !o.Holds && !o.Failed {
			say(w.blocker(item, b))
			w.sayBlocking(item, b)
		}
	}
	w.sayWithin(b.Locate(j.Rule.Items, j.Antecedents))
}

// sayingOf returns a function that says the reasons why a rule that matched some sentences concludes
// nothing. The first follows the rule's label and an opening, and the others follow "and".
func (w *whyNot) sayingOf(pr *explain.Premise, given []string, opening string) func(explain.Reason) {
	opening = pr.Label + opening
	return func(r explain.Reason) {
		r.Text, r.Rule, r.Given = opening+r.Text, pr, given
		w.say(r)
		opening = "and "
	}
}

// sayMisses says the nearest miss of each written rule that could conclude g and is not covered, nearest first.
// Unless all are wanted, it only counts those that are further than the first.
func (w *whyNot) sayMisses(g belief.Pattern) {
	misses := slices.Collect(seq.Filter(w.misses.all(g, w.covered), func(m miss) bool { return m.price > 0 }))
	w.estimates.rank(g, misses)
	slices.SortFunc(misses, w.compareMisses)
	if !w.options.All { // the nearest branch speaks for its rule
		misses = seq.DistinctBy(misses, func(m miss) *belief.Premise { return m.rule.Premise })
	}
	room, cut := w.roomHere(10, 3)
	further := slices.IndexFunc(misses, func(m miss) bool { return m.distance > misses[0].distance })
	if !w.options.All && further >= 0 && further < room {
		room, cut = further, explain.ByAll
	}
	for _, m := range misses[:min(room, len(misses))] {
		w.sayMiss(m)
		if w.atRoot() && m.price == lacking {
			w.sayInstead(m, g)
		}
		if m.cut {
			text := "the search of its matches stopped at the " + prose.Number(beam) + " nearest so far; another may come nearer"
			w.say(explain.Reason{Kind: explain.Approximate, Text: text, Rule: w.premise(m.rule.Premise)})
		}
	}
	w.sayMore(len(misses)-room, "rule", cut)
}

func (w *whyNot) sayMiss(m miss) {
	given := w.Briefs(m.matched())
	say := w.sayingOf(w.premise(m.rule.Premise), given, leading(" ", "has "+prose.And(given, 0)+", but ", given))
	if missing := seq.Map(m.lacks(m.rule), w.citeGoal); len(missing) > 0 {
		say(explain.Reason{Kind: explain.Missing, Text: "needs", From: distinct(missing), Detail: &explain.Detail{}})
	}
	located, named := m.Locate(m.rule.Items, m.nodes()), false
	for i, item := range m.rule.Items {
		if item.Kind == rule.Match || !m.items[i].unmet() {
			continue
		}
		named = w.sayUnmet(m.rule.Items[i:i+1], m.Bindings, located, say) || named
		isInput := func(v rule.Var) bool { return slices.Contains(item.Inputs, v) }
		for j := range i { // where its inputs came from
			source := &m.rule.Items[j]
			if m.items[j].tried && !m.items[j].unmet() && slices.ContainsFunc(source.Computed(), isInput) && !source.Implicit && !w.onlyTakes(source, located) {
				w.sayChecked(source, m.Bindings, m.Values[source.Out.Var])
			}
		}
	}
	if !named {
		w.sayWithin(located)
	}
}

// sayInstead lists the other sentences of which each alone would complete a match, for a miss that lacks one.
func (w *whyNot) sayInstead(m miss, g belief.Pattern) {
	room, cut := w.room(3)
	if others := w.misses.alternatives(m, g, room); others.Seen > 0 {
		r := explain.Reason{Kind: explain.Instead, Rule: w.premise(m.rule.Premise), Detail: omitting(others.Omitted(), cut)}
		r.Instead = others.Sorted()
		r.Text = "or instead it needs " + prose.Or(r.Instead, r.Omitted)
		w.say(r)
	}
}

// sayUnmet says that a condition, which is alone in its slice, does not hold. It reports whether it has named a place in a value.
func (w *whyNot) sayUnmet(alone []rule.Item, b belief.Bindings, located *belief.Locator, say func(explain.Reason)) (named bool) {
	item := &alone[0]
	o, text, path := b.Compute(item), b.Text(item), w.pathTo(item, located)
	r := explain.Reason{Kind: explain.Unmet, Detail: &explain.Detail{Item: text}}
	switch {
	case o.Failed:
		r.Text = failsAt(b.Clone().Fault(alone))
	case item.Kind == rule.Unknown:
		say(w.blocker(item, b))
		w.sayBlocking(item, b)
		return false
	case !belief.Computes(item):
		inputs := seq.Map(item.Inputs, func(v rule.Var) string { return b.Names[v] + " is " + w.value(b.Values[v]) })
		r.Text = leading("needs "+belief.Written(item), ", where "+strings.Join(inputs, " and "), inputs)
	case o.Value == value.None:
		r.Text = text + " has no match, and so no value"
	case item.Each && path != "":
		r.Text = "nothing in " + path + " matches " + w.wanted(item, b)
	case item.Each:
		r.Text = text + " gives nothing that matches " + w.wanted(item, b)
	case item.Out.Shape != nil && path != "":
		r.Text = path + " does not match " + w.wanted(item, b)
	default:
		r.Text = text + " is " + w.value(o.Value) + ", needs " + w.wanted(item, b)
	}
	if item.Kind == rule.Aggregate && o.Value != value.None {
		r = w.members(item, b, r.Text)
		r.Kind = explain.Unmet
	}
	say(r)
	nearest, _ := b.Nearest(item, o)
	if item.Out.Shape == nil || nearest == value.None {
		return false
	}
	opening := "since "
	if item.Each && path != "" {
		opening = "in the nearest, "
	} else if item.Each {
		opening = "the nearest is " + w.value(nearest) + ", but "
	}
	w.sayMismatches(opening, located.Mismatches(item, nearest))
	return true
}

// wanted prints the result that a condition needs.
func (w *whyNot) wanted(item *rule.Item, b belief.Bindings) string {
	switch v := b.Value(item.Out); {
	case v != value.None:
		return w.value(v)
	case item.Out.Shape != nil:
		return b.PatternText(item.Out)
	}
	return b.Names[item.Out.Var]
}
