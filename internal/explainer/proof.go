package explainer

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// prover says what tells or concludes a sentence.
type prover struct {
	*draft
	sourced map[*belief.Premise]bool // rules whose other sources have been said
	text    []byte
}

// sayProof says what a belief rests on.
func (p *prover) sayProof(n jtms.Node) {
	j := p.Justification(n)
	p.justify(n, j, "")
	p.sayBest(n)
	if p.atRoot() && p.current().Verdict != explain.Contested {
		p.sayAssumptions(n)
	}
	p.sayAlternatives(n, j)
}

// sayOffer says what tells or concludes a defeated sentence most strongly.
func (p *prover) sayOffer(n jtms.Node) {
	switch j, class := p.Justification(n), p.Barred(n); {
	case j.Rule == nil:
		p.justify(n, j, "")
	case j.Rule.Premise.Inherits():
		p.justify(n, j, "at "+explain.Class(class).String()+", ")
	case j.Rule.Strength == class:
		p.justify(n, j, "concluded ")
	default:
		p.justify(n, j, "concluded at "+explain.Class(class).String()+" ")
	}
	p.sayAlternatives(n, p.Justification(n))
}

// justify says that j supports n, and what else its rule checked.
func (p *prover) justify(n jtms.Node, j belief.Justification, opening string) {
	if j.Rule == nil {
		told := p.Premises.Telling(p.SentenceOf(n))
		place := p.place(belief.ToldAt(told), p.SentenceOf(n), nil)
		p.text = appendPlaced(append(append(p.text[:0], opening...), toldAs(told.Strength())...), place)
		p.say(explain.Reason{Kind: explain.Told, Text: p.texts.keep(p.text), Place: place})
		return
	}
	w, from := p.words(j.Rule.Premise, belief.Strength(j.Rule)), p.citeAll(j.Antecedents)
	text := w.byFrom
	if len(from) == 0 {
		text = w.by
	}
	p.say(explain.Reason{Kind: explain.Derived, Text: opening + text, Rule: &w.Premise, From: from})
	if items := j.Rule.Items; len(items) > len(j.Antecedents) || slices.ContainsFunc(items, hasPattern) {
		p.sayConditions(j, p.probe.Bind(belief.True, j, p.Literal(n)))
	}
}

func hasPattern(item rule.Item) bool {
	return slices.ContainsFunc(item.Literal.Args, func(t rule.Term) bool { return t.Shape != nil })
}

// sayConditions says the parts of documents that a true match read, and then the conditions that did more than take them.
func (p *prover) sayConditions(j belief.Justification, b belief.Bindings) {
	type result struct {
		item  *rule.Item
		value value.ID
	}
	results := make([]result, 0, 8)
	for item, o := range b.Conditions(j.Rule.Items) {
		results = append(results, result{item, o.Value})
	}
	located := b.Locate(j.Rule.Items, j.Antecedents)
	p.sayWithin(located)
	for _, r := range results {
		if !r.item.Implicit && !p.onlyTakes(r.item, located) {
			p.sayChecked(r.item, b, r.value)
		}
	}
}

// sayAssumptions says what caps the class of a belief, and what else under it is defeasible.
func (p *prover) sayAssumptions(n jtms.Node) {
	b := p.basisOf(jtms.Monotonic, n)
	if len(b.premises) == 0 {
		return
	}
	class, weakest := explain.Class(p.Class(n)), b.premises[0].Strength
	text := "its class is " + class.String() + " because it assumes "
	if weakest != class {
		text = "its strongest proof is in doubt; this one is " + weakest.String() + ", and assumes "
	} else if p.evident(b, n) {
		return
	}
	if i := slices.IndexFunc(b.premises, func(pr explain.Premise) bool { return pr.Strength > weakest }); i >= 0 {
		text += prose.And(b.labels[:i], 0) + "; it also assumes " + prose.And(b.labels[i:], b.omitted)
	} else {
		text += b.String()
	}
	p.say(b.reason(explain.Assumed, text))
}

// sayAlternatives says the other justifications of the sentence that was asked about, if all are wanted.
func (p *prover) sayAlternatives(n jtms.Node, shown belief.Justification) {
	if !p.atRoot() || !p.options.All {
		return
	}
	if p.Premises.IsTold(n) && shown.Rule != nil {
		p.justify(n, belief.Justification{}, "also ")
	}
	left, omitted := p.limit, 0
	for _, r := range p.Concluders(p.Literal(n)) {
		matches := p.FirstMatches(max(left, 1), p.otherMatches(r, n, shown))
		first := matches.Sorted()
		first = first[:min(left, len(first))]
		for _, nodes := range first {
			p.justify(n, belief.Justification{Rule: r, Antecedents: nodes}, "also ")
		}
		left, omitted = left-len(first), omitted+matches.Seen-len(first)
	}
	p.sayMore(omitted, "justification", explain.ByLimit)
}

// otherMatches leaves out the justification shown, and those by default inheritance that the strict rule has too.
func (p *prover) otherMatches(r *belief.Rule, n jtms.Node, shown belief.Justification) iter.Seq[[]jtms.Node] {
	return seq.Filter(p.Derivations(r, p.Literal(n).Args), func(nodes []jtms.Node) bool {
		strict := r.Premise.Inherits() && r.Strength == jtms.Default && p.Weakest(nodes) == jtms.Monotonic
		return !strict && !shown.Equal(belief.Justification{Rule: r, Antecedents: nodes})
	})
}

// saySources says the other sources of a sentence that several tell, and the first time that it is met, those of its rule.
func (p *prover) saySources(n jtms.Node) {
	sentence := p.SentenceOf(n)
	if others := p.Premises.Others(sentence, nil); len(others) > 0 {
		if !slices.ContainsFunc(p.current().Reasons, func(r explain.Reason) bool { return r.Kind == explain.Told }) {
			others = append(others, belief.ToldAt(p.Premises.Telling(sentence)))
		}
		p.sayTellings(explain.Reason{Kind: explain.Told, Text: "also "}, others, sentence, nil)
	}
	if r := p.Justification(n).Rule; r != nil && !p.sourced[r.Premise] {
		p.sourced[r.Premise] = true
		p.sayTellings(explain.Reason{Kind: explain.Retold, Text: p.rule(r).Label + " is also ", Rule: p.rule(r)}, p.Premises.Others(r.Premise.Node, r.Premise.Form), jtms.None, r.Premise)
	}
}

// sayTellings completes a reason for each telling of a fact, or else of a rule, the strongest first.
func (p *prover) sayTellings(opening explain.Reason, tellings []belief.Told, fact jtms.Node, pr *belief.Premise) {
	slices.SortFunc(tellings, func(a, b belief.Told) int {
		return cmp.Or(cmp.Compare(b.Form.Strength, a.Form.Strength), cmp.Compare(p.Premises.SourceName(a.Source), p.Premises.SourceName(b.Source)))
	})
	for _, t := range tellings {
		r := opening
		r.Place = p.place(t, fact, pr)
		r.Text += placed(toldAs(t.Form.Strength), r.Place)
		p.say(r)
	}
}
