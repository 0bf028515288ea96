package explain

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// support returns what a sentence, link or claim rests on: a firm proof if it has
// one, and for what is defeated, its strongest offer.
func (x *Explainer) support(n jtms.Node) jtms.Support {
	if x.net.Barred(n) != jtms.Out {
		offer, _ := nogood.Recorded(x.p, n)
		return offer
	}
	n = x.groundOf(n)
	s := x.e.Witness(n)
	if s.Informant != chain.Told && x.p.Rule(s.Informant).Twin != nil {
		s.Informant = x.p.Rule(s.Informant).Twin.ID
	}
	return s
}

// groundOf returns the hidden node that has the proof of a link or claim, and any other node as it is.
func (x *Explainer) groundOf(n jtms.Node) jtms.Node {
	if rel, _ := x.p.Locate(n); rel.Role == chain.Links {
		return x.net.Support(n).Antecedents[0]
	}
	return n
}

// sentenceOf returns the sentence of a link, a claim or the ground of one, and any other node as it is.
func (x *Explainer) sentenceOf(n jtms.Node) jtms.Node {
	if rel, row := x.p.Locate(n); rel.Role == chain.Links || rel.Role == chain.Grounds {
		return x.find(rowGoal(rel, row))
	}
	return n
}

// plainest returns the sentence of a link or claim too, unless the two have different proofs.
func (x *Explainer) plainest(n jtms.Node) jtms.Node {
	if s := x.sentenceOf(n); s != n && sameSupport(x.support(s), x.support(n)) {
		return s
	}
	return n
}

func sameSupport(a, b jtms.Support) bool {
	return a.Informant == b.Informant && slices.Equal(a.Antecedents, b.Antecedents)
}

// why gives a belief its reasons.
func (x *Explainer) why(n jtms.Node) {
	verdict, s := x.steps[x.at].Verdict, x.support(n)
	if verdict == Doubtful && (x.atRoot() || x.entersHere(n, s)) {
		x.sayDoubt(n)
	}
	x.justify(n, s, "")
	if x.atRoot() && verdict != Contested {
		x.sayAssumptions(n)
	}
	if x.atRoot() && x.options.All {
		x.sayAlternatives(n, s)
	}
	if verdict == Contested {
		x.sayNogoods(x.sentenceOf(n))
	}
}

// justify says that s supports n, and what else its rule checked.
func (x *Explainer) justify(n jtms.Node, s jtms.Support, opening string) {
	if s.Informant == chain.Told {
		rel, row := x.p.Locate(x.sentenceOf(n))
		told := rel.Told(row)
		place := x.place(told)
		x.text = appendPlaced(append(append(x.text[:0], opening...), toldAs(told.Strength())...), place)
		x.say(Reason{Kind: Told, Text: x.texts.keep(x.text), Place: place})
		return
	}
	r := x.p.Rule(s.Informant)
	w, from := x.words(r.Premise, r.Strength), x.citeAll(s.Antecedents)
	text := w.byFrom
	if len(from) == 0 {
		text = w.by
	}
	x.say(Reason{Kind: Derived, Text: opening + text, Rule: &w.Premise, From: from})
	if literals(r.Items) == len(r.Items) {
		return
	}
	b := x.bind(unbound(r.Premise.Form), r.Items, s.Antecedents)
	for i := literals(r.Items); i < len(r.Items) && b.has(r.Items[i].Inputs); i++ {
		x.sayChecked(&r.Items[i], b, x.try(r.Items, i, b).value)
	}
}

// sayChecked says that an item holds, or which result it gives.
func (x *Explainer) sayChecked(item *rule.Item, b bindings, result value.ID) {
	text := x.itemText(item, b)
	r := Reason{Kind: Checked, Detail: &Detail{Item: text}}
	switch {
	case item.Kind == rule.Aggregate:
		r = x.members(item, b, text+" is "+x.r.Values.String(result))
	case computes(item):
		r.Text = text + " is " + x.r.Values.String(result)
	case item.Kind != rule.Unknown:
		r.Text = text + " holds"
	case item.Exception:
		r.Text = "its exception " + text + " does not hold"
	default:
		r.Text = "nothing believed matches " + x.guardedText(item, b)
	}
	if item.Kind == rule.Unknown && len(item.Goal) == 1 {
		if n := x.find(x.goalOf(&item.Goal[0].Literal, b)); n != jtms.None {
			r.Text, r.From = r.Text+", since", []int{x.cite(n)}
		}
	}
	x.say(r)
}

// members returns a reason that says text, and cites the matches of an aggregate's goal.
func (x *Explainer) members(item *rule.Item, b bindings, text string) Reason {
	room, cut := x.room(10)
	members := x.firstMatches(item.Goal, b, room, false)
	r := Reason{Kind: Aggregated, Text: text + ", over " + prose.Count(members.seen, "match"), Detail: omitting(members.omitted(), cut)}
	r.Item, r.From = x.itemText(item, b), x.citeMatches(members)
	return r
}

// citeMatches cites each sentence of some matches once.
func (x *Explainer) citeMatches(matches *least[[]jtms.Node]) []int {
	return distinct(x.citeAll(slices.Concat(matches.sorted()...)))
}

// distinct drops all but the first of equal things.
func distinct[T comparable](things []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(things, func(thing T) bool {
		again := seen[thing]
		seen[thing] = true
		return again
	})
}

// sayAlternatives says the justifications of a sentence other than the one shown.
func (x *Explainer) sayAlternatives(n jtms.Node, shown jtms.Support) {
	rel, row := x.p.Locate(n)
	if rel.Told(row).Strength() != jtms.Out && shown.Informant != chain.Told {
		x.justify(n, jtms.Support{Informant: chain.Told}, "also ")
	}
	left, omitted := x.limit, 0
	for _, r := range rel.Concluders {
		matches := newLeast[[]jtms.Node](max(left, 1))
		r.Concluding(x.r, rel.Args(row), join.Search{Visit: func(m *join.Match) bool {
			if !x.repeats(r, m.Nodes(), shown) {
				x.keep(matches, m)
			}
			return true
		}})
		if left == 0 {
			omitted += matches.seen
			continue
		}
		for _, nodes := range matches.sorted() {
			x.justify(n, jtms.Support{Informant: r.ID, Antecedents: nodes}, "also ")
			left--
		}
		omitted += matches.omitted()
	}
	x.sayMore(omitted, "justification", ByLimit)
}

// repeats reports whether a match is the support shown, or one of default inheritance that the strict rule has too.
func (x *Explainer) repeats(r *chain.Rule, nodes []jtms.Node, shown jtms.Support) bool {
	weak := func(n jtms.Node) bool { return x.net.Class(n) < jtms.Monotonic }
	return sameSupport(shown, jtms.Support{Informant: r.ID, Antecedents: nodes}) ||
		r.Kind == chain.Inheritance && r.Strength == jtms.Default && !slices.ContainsFunc(nodes, weak)
}
