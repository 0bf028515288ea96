package explain

import (
	"cmp"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// Retold is the kind of a reason that Rule is told at Place too.
const Retold Kind = "retold"

// saySources says the other sources of a sentence that several tell, and the first time that it is met, those of its rule.
func (x *Explainer) saySources(n jtms.Node) {
	sentence := x.sentenceOf(n)
	if others := x.e.OtherTellings(sentence, nil); len(others) > 0 {
		if !slices.ContainsFunc(x.steps[x.at].Reasons, func(r Reason) bool { return r.Kind == Told }) {
			rel, row := x.p.Locate(sentence)
			others = append(others, settle.ToldAt(rel.Told(row)))
		}
		x.sayTellings(Reason{Kind: Told, Text: "also "}, others)
	}
	by := x.support(n).Informant
	if by == chain.Told {
		return
	}
	r := x.p.Rule(by)
	if others := x.e.OtherTellings(r.Premise.Node, r.Premise.Form); len(others) > 0 && !x.sourced[r.Premise] {
		if x.sourced == nil {
			x.sourced = map[*chain.Premise]bool{}
		}
		x.sourced[r.Premise] = true
		x.sayTellings(Reason{Kind: Retold, Text: x.rule(r).Label + " is also ", Rule: x.rule(r)}, others)
	}
}

// sayTellings completes a reason for each telling, the strongest first.
func (x *Explainer) sayTellings(opening Reason, tellings []settle.Told) {
	slices.SortFunc(tellings, func(a, b settle.Told) int {
		return cmp.Or(cmp.Compare(b.Form.Strength, a.Form.Strength), cmp.Compare(x.e.SourceName(a.Source), x.e.SourceName(b.Source)))
	})
	for _, t := range tellings {
		r := opening
		r.Place = Place{x.e.SourceName(t.Source), int(t.Form.Pos.Line)}
		r.Text += placed(toldAs(t.Form.Strength), r.Place)
		x.say(r)
	}
}
