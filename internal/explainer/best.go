package explainer

import (
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// The reasons in this file tell of best values. The proof of one is that of its offer, so a distance shows its path.

func superlative(best *belief.Premise) string {
	if belief.IsLeast(best) {
		return "least"
	}
	return "greatest"
}

// sayBest says that a belief is a best value, unless that has been said of its predicate.
func (p *prover) sayBest(n jtms.Node) {
	if rel := p.RelationAt(n); rel.HasBest() && !slices.Contains(p.ranked, rel.Predicate.Best) {
		best := rel.Predicate.Best
		p.ranked = append(p.ranked, best)
		p.say(explain.Reason{Kind: explain.Best, Text: "it is the " + superlative(best) + " value offered, by " + p.premise(best).Label, Rule: p.premise(best)})
	}
}

// sayOffers says what tells or concludes a goal with best values, and which value is believed instead. It reports whether anything does.
func (w *whyNot) sayOffers(g belief.Pattern) bool {
	if w.Best(g) == nil {
		return false
	}
	offer, r := g, explain.Reason{Kind: explain.Offered}
	for _, n := range w.First(1, w.ToldLike(g)).Sorted() {
		offer, r.Place = w.Literal(n), w.placeOf(n)
		r.Text = placed(toldAs(w.Premises.Telling(n).Strength()), r.Place)
	}
	for _, by := range w.Concluders(g) {
		if r.Text != "" {
			break
		}
		for _, nodes := range w.FirstMatches(1, w.probe.Search(belief.True, by, g)).Sorted() {
			offer, r.Rule, r.From = w.probe.Conclusion(belief.Justification{Rule: by, Antecedents: nodes}, g), w.rule(by), w.citeAll(nodes)
			r.Text = leading("offered by "+r.Rule.Label, ", from", nodes)
		}
	}
	if r.Text == "" {
		return false
	}
	subject := "it"
	if r.Detail = (&explain.Detail{Item: w.Print(offer)}); !g.Ground() {
		subject = r.Item
	}
	r.Text = subject + " is " + r.Text
	w.say(r)
	w.sayHolding("but ", offer)
	return true
}

// sayHolder says which value is believed for the key of a goal that nothing offers.
func (w *whyNot) sayHolder(g belief.Pattern) {
	said := slices.ContainsFunc(w.current().Reasons, func(r explain.Reason) bool { return r.Kind == explain.Best })
	if !said && w.Best(g) != nil && !slices.Contains(g.Args[:len(g.Args)-1], value.None) {
		w.sayHolding("nothing offers it, and ", g)
	}
}

func (w *whyNot) sayHolding(opening string, g belief.Pattern) {
	if n, best := w.Holder(g), w.Best(g); n != jtms.None {
		w.ranked = append(w.ranked, best)
		text := opening + w.premise(best).Label + " keeps only the " + superlative(best) + ", which is"
		w.say(explain.Reason{Kind: explain.Best, Text: text, Rule: w.premise(best), From: []int{w.cite(n)}})
	}
}
