package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// sayDoubt says how a tie or a failure could make a belief fall, however far off that is.
func (x *Explainer) sayDoubt(n jtms.Node) {
	doubts := x.e.Doubts(x.r)
	if doubts == nil {
		return
	}
	path, ok := doubts.Trace(x.r, n)
	if !ok {
		return
	}
	if x.shown == nil {
		x.shown = map[string]bool{}
	}
	for _, link := range path.Links {
		x.shown[relation.Key([]jtms.Node{link.Belief})] = true
	}
	if path.Failure != jtms.None {
		failed, _ := x.p.Locate(path.Failure)
		r := x.failure(failed.Origin.Twin, x.net.Support(path.Failure).Antecedents)
		r.Kind, r.Text = Doubt, strings.TrimSuffix(r.Text, itMatched)+"; if it would otherwise match"+x.consequences(nil, path.Links)
		r.Text = leading(r.Text, "; see", r.From)
		x.say(r)
		return
	}
	tied := path.Links[0]
	text := "if the tie" + x.whereabouts(tied.Belief) + " goes the other way, " + x.linkText(tied) + " falls" + x.consequences(&tied, path.Links[1:])
	x.say(Reason{Kind: Doubt, Text: text + "; see", From: []int{x.cite(tied.Belief)}})
}

// entersHere reports whether the doubt about a belief comes from none of its antecedents, and has not been traced yet.
func (x *Explainer) entersHere(n jtms.Node, s jtms.Support) bool {
	return !x.shown[relation.Key([]jtms.Node{x.sentenceOf(n)})] &&
		!slices.ContainsFunc(s.Antecedents, func(a jtms.Node) bool { return x.isShown(a) && x.verdict(a) != Believed })
}

// whereabouts returns " at " and the place of a belief's premise, or else of its rule, if it has one.
func (x *Explainer) whereabouts(n jtms.Node) string {
	rel, row := x.p.Locate(n)
	var place Place
	if by := x.net.Informant(n); by == chain.Told {
		place = x.place(rel.Told(row))
	} else {
		place = x.rule(x.p.Rule(by)).Place
	}
	if place == (Place{}) {
		return ""
	}
	return " at " + place.String()
}

// consequences puts the links that follow one, or follow a failure, into words. Of a run of
// sentences that each support the next, it names only the last.
func (x *Explainer) consequences(before *doubt.Link, links []doubt.Link) string {
	var text strings.Builder
	for i, link := range links {
		last, name := i == len(links)-1, x.linkText(link)
		if last {
			name = "this"
		} else if link.Because == doubt.Supports && links[i+1].Because == doubt.Supports {
			continue
		}
		text.WriteString(strings.Replace(wording(before, link, last), "%", name, 1))
		before = &links[i]
	}
	return text.String()
}

// wording says how a link, which % stands for, follows from the one before it, or from a failure.
func wording(before *doubt.Link, link doubt.Link, last bool) string {
	holds := link.Belief == jtms.None
	switch {
	case before == nil && holds:
		return ", % holds"
	case before == nil:
		return ", it clashes with %"
	case link.Because == doubt.Counts && holds:
		return ", and changes an aggregate that then gives %"
	case link.Because == doubt.Counts:
		return ", and changes an aggregate behind %"
	case link.Because == doubt.General:
		return ", and by genl takes % with it"
	case link.Because == doubt.Defeats && holds:
		return ", so % is no longer defeated"
	case holds:
		return ", so % holds"
	case link.Because == doubt.Blocks:
		return ", and blocks %"
	case link.Because == doubt.Defeats:
		return ", and clashes with %"
	case last:
		return ", and % rests on that"
	}
	return ", so % falls"
}

// linkText prints the sentence of a link, with _ for a value that could not be computed.
func (x *Explainer) linkText(l doubt.Link) string {
	text := "(" + x.p.Values.String(l.Relation.Predicate.Name)
	for _, arg := range l.Args {
		text += " " + cmp.Or(arg, "_")
	}
	if l.Relation.Denied {
		return "(not " + text + "))"
	}
	return text + ")"
}

func (x *Explainer) faultOf(r *chain.Rule, nodes []jtms.Node) fault {
	return x.fault(r.Items, x.bind(unbound(r.Premise.Form), r.Items, nodes))
}

const itMatched = "; it matched"

// failure returns the reason that tells of a failed match.
func (x *Explainer) failure(r *chain.Rule, nodes []jtms.Node) Reason {
	f, pr := x.faultOf(r, nodes), x.premise(r.Premise)
	from := distinct(x.citeAll(slices.Concat(nodes, f.within)))
	text := leading(pr.Label+" fails at "+f.item+": "+f.cause, itMatched, from)
	return Reason{Kind: Failure, Text: text, Rule: pr, From: from, Detail: &Detail{Item: f.item}}
}
