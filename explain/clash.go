package explain

import (
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// whyDefeated gives a defeated sentence its reasons: its offer, its defeat, and what could be changed.
func (x *Explainer) whyDefeated(n jtms.Node) {
	offer, defeat := nogood.Recorded(x.p, n)
	switch class := x.net.Barred(n); {
	case offer.Informant == chain.Told:
		x.justify(n, offer, "")
	case x.p.Rule(offer.Informant).Kind == chain.Inheritance:
		x.justify(n, offer, "at "+Class(class).String()+", ")
	case x.p.Rule(offer.Informant).Strength == class:
		x.justify(n, offer, "concluded ")
	default:
		x.justify(n, offer, "concluded at "+Class(class).String()+" ")
	}
	if x.atRoot() && x.options.All {
		x.sayAlternatives(n, offer)
	}
	winners := x.inOrder(defeat.Winners())
	text, pr := x.defeatText(n, defeat)
	r := Reason{Kind: Defeat, Text: "but " + text, From: x.citeAll(winners)}
	if pr != nil {
		r.Rule = x.premise(pr)
	}
	x.say(r)
	if !x.atRoot() {
		return
	}
	if x.sayAssumed(n, offer); len(winners) == 0 {
		return
	}
	b, ways := x.basisApart(winners, n), []string(nil)
	if len(b.premises) > 0 {
		ways = append(ways, "try retracting "+joined(b.labels, b.omitted, " or "))
	}
	if weakest := x.weakest(winners); weakest < jtms.Monotonic {
		ways = append(ways, "raise this side above "+Class(weakest).String())
	}
	if len(ways) > 0 {
		x.say(b.reason(Remedy, "to reverse this, "+strings.Join(ways, "; or ")))
	}
}

// sayAssumed names the assumptions behind a defeated conclusion, which stay believed. If they
// are weaker than its rule, they are what lost, and so the first thing to try without.
func (x *Explainer) sayAssumed(n jtms.Node, offer jtms.Support) {
	weak := func(a jtms.Node) bool { return x.isShown(a) && x.net.Class(a) < jtms.Monotonic }
	if !slices.ContainsFunc(offer.Antecedents, weak) {
		return
	}
	b := x.basisOf(jtms.Monotonic, n)
	x.say(b.reason(Assumed, "the defeated side assumes "+b.String()+", which the defeat does not withdraw"))
	if class := x.net.Barred(n); x.p.Rule(offer.Informant).Strength > class {
		if b = x.basisOf(class+1, n); len(b.premises) > 0 {
			x.say(b.reason(Remedy, "to end the clash, try retracting its weakest premise: "+joined(b.labels, b.omitted, " or ")))
		}
	}
}

// sayOverridden says which sentences a belief defeats.
func (x *Explainer) sayOverridden(n jtms.Node) {
	if x.e.Counts().Defeated == 0 || x.net.Class(n) == jtms.Default {
		return
	}
	room, cut := x.room(3)
	losers := newLeast[jtms.Node](room)
	for loser := range nogood.Losers(x.p, x.r, n) {
		losers.offer(x.key(loser), func() jtms.Node { return loser })
	}
	if losers.seen > 0 {
		x.say(Reason{Kind: Overrides, Text: "it overrides", From: x.citeAll(losers.sorted()), Detail: omitting(losers.omitted(), cut)})
	}
}

// defeatText says how n loses, as a lead-in to the winners. It also returns the nogood, unless that is a negation.
func (x *Explainer) defeatText(n jtms.Node, defeat nogood.Defeat) (text string, pr *chain.Premise) {
	if genl := defeat.Genl(); genl != jtms.None {
		taxonomy, edge := x.p.Locate(genl)
		rel, row := x.p.Locate(n)
		general := &goal{name: taxonomy.Args(edge)[1], args: rel.Args(row)}
		text = "by " + x.sentence(genl) + " it would give " + x.goalText(general) + ", and "
	}
	it := "it"
	if text != "" {
		it = "that"
	}
	switch pr = x.e.Rules.Declared(defeat.Premise()); {
	case pr == nil:
		return text + "the opposite is stronger:", nil
	case len(defeat.Winners()) == 0:
		return text + x.premise(pr).Label + " forbids " + it, pr
	}
	return text + x.premise(pr).Label + " forbids " + it + " together with the stronger", pr
}

func (x *Explainer) weakest(nodes []jtms.Node) jtms.Class {
	return nogood.Nogood{Members: nodes}.Class(x.p)
}

// first returns the first k of some nodes, by their printed forms.
func (x *Explainer) first(k int, nodes []jtms.Node) *least[jtms.Node] {
	first := newLeast[jtms.Node](k)
	for _, n := range nodes {
		first.offer(x.key(n), func() jtms.Node { return n })
	}
	return first
}

func (x *Explainer) inOrder(nodes []jtms.Node) []jtms.Node {
	return x.first(len(nodes), nodes).sorted()
}

// sayNogoods says the standing nogoods of a belief that the explanation has not shown yet.
func (x *Explainer) sayNogoods(n jtms.Node) {
	if x.atRoot() && x.focus != nil {
		x.sayNogood(n, *x.focus)
		x.sayRemedies(n, *x.focus)
		return
	}
	room, cut := x.room(3)
	nogoods := newLeast[nogood.Nogood](room)
	for found := range x.nogoods.Of(x.p, x.r, n) {
		if !x.shown[x.outline(found).id] {
			nogoods.offer(x.nogoodKey(found), func() nogood.Nogood { return found })
		}
	}
	sorted := nogoods.sorted()
	for _, found := range sorted {
		x.sayNogood(n, found)
	}
	x.sayMore(nogoods.omitted(), "nogood", cut)
	if x.atRoot() && len(sorted) > 0 {
		x.sayRemedies(n, sorted[0])
	}
}

func (x *Explainer) sayNogood(n jtms.Node, found nogood.Nogood) {
	if x.shown == nil {
		x.shown = map[string]bool{}
	}
	o := x.outline(found)
	x.shown[o.id] = true
	room, cut := x.room(mostRivals)
	rivals, class := o.rivals(n, room), o.class
	r := Reason{Kind: Dilemma, From: x.citeAll(rivals), Detail: omitting(len(found.Members)-1-len(rivals), cut)}
	if class == jtms.Monotonic {
		r.Kind = Conflict
	}
	if found.Rule.Premise != x.p.Negation {
		r.Rule = x.premise(found.Rule.Premise)
	}
	if r.Text = "it is in a " + string(r.Kind); r.Kind == Dilemma {
		r.Text += ", at " + Class(class).String() + ","
	}
	switch {
	case found.Family(x.p) == nogood.Preserving:
		r.Text += " between what is inherited and its denial, with"
	case r.Rule == nil:
		r.Text += " with its opposite"
	case len(found.Members) == 1:
		r.Text += " since " + r.Rule.Label + " forbids it, and nothing defeats what is :monotonic"
	case found.Tie:
		r.Text += " since " + r.Rule.Label + " allows one value and it ties with"
	default:
		r.Text += " since " + r.Rule.Label + " forbids it together with"
	}
	x.say(r)
}

// sayRemedies says what would end a nogood, and which premises lie behind each side.
func (x *Explainer) sayRemedies(n jtms.Node, found nogood.Nogood) {
	room, _ := x.room(3)
	o := x.outline(found)
	class, below := o.class, everything
	text, verb := "to end it, retract a premise behind one side, or weaken one with set/default", " rests on "
	if class < jtms.Monotonic {
		text, verb = "to settle it, raise one side with set/priority, give a rule an exception, or retract an assumption", " assumes "
		below = class + 1
	}
	if x.focus == nil { // a summary would say it for every group
		x.say(Reason{Kind: Remedy, Text: text})
	}
	for _, side := range append([]jtms.Node{n}, o.rivals(n, room)...) {
		if x.net.Class(side) != class {
			continue
		}
		if b := x.basisOf(below, side); !x.evident(b, side) {
			x.say(b.reason(Remedy, x.sentence(side)+verb+b.String()))
		}
	}
}
