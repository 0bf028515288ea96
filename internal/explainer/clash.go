package explainer

import (
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// clashTeller says what a sentence loses to, wins against or ties with, and what could change that.
type clashTeller struct {
	*draft
	shown map[string]bool // the nogoods and the edits that the explanation has
}

// sayDefeat says what defeats a sentence.
func (c *clashTeller) sayDefeat(n jtms.Node) {
	defeat := c.Defeat(n)
	winners := c.Sorted(defeat.Winners)
	r, it := explain.Reason{Kind: explain.Defeat, Text: "but ", Rule: c.constraint(defeat.Nogood), From: c.citeAll(winners)}, "it"
	if defeat.Genl != jtms.None {
		general := belief.Pattern{Name: c.Literal(defeat.Genl).Args[1], Args: c.Literal(n).Args}
		r.Text, it = "but by "+c.Brief(defeat.Genl)+" it would give "+c.Print(general)+", and ", "that"
	}
	if r.Rule == nil {
		r.Text += "the opposite is stronger:"
	} else {
		r.Text += leading(r.Rule.Label+" forbids "+it, " together with the stronger", r.From)
	}
	c.say(r)
	if c.atRoot() {
		c.sayAssumed(n)
		c.sayReversal(n, winners)
	}
}

// sayAssumed names the assumptions behind a defeated conclusion, which stay believed. If they
// are weaker than its rule, they are what lost, and so the first thing to try without.
func (c *clashTeller) sayAssumed(n jtms.Node) {
	offer := c.Justification(n)
	if c.Weakest(offer.Antecedents) == jtms.Monotonic {
		return
	}
	b := c.basisOf(jtms.Monotonic, n)
	c.say(b.reason(explain.Assumed, "the defeated side assumes "+b.String()+", which the defeat does not withdraw"))
	if class := c.Barred(n); offer.Rule.Strength > class {
		if b := c.basisOf(class+1, n); len(b.premises) > 0 {
			text := "to end the clash, try retracting its weakest premise: " + prose.Or(b.labels, b.omitted)
			if len(b.premises) > 1 && c.Diagnosable(n) {
				text += "; tms diagnose says which"
			}
			c.say(b.reason(explain.Remedy, text))
			c.sayRetractions(b)
		}
	}
}

// sayReversal says how a defeated sentence could win.
func (c *clashTeller) sayReversal(n jtms.Node, winners []jtms.Node) {
	if len(winners) == 0 {
		return
	}
	b, ways := c.basisApart(winners, n), []string(nil)
	if len(b.premises) > 0 {
		ways = append(ways, "try retracting "+prose.Or(b.labels, b.omitted))
	}
	if weakest := c.Weakest(winners); weakest < jtms.Monotonic {
		ways = append(ways, "raise this side above "+explain.Class(weakest).String())
	}
	if len(ways) > 0 {
		c.say(b.reason(explain.Remedy, "to reverse this, "+strings.Join(ways, "; or ")))
		c.sayRetractions(b)
	}
}

// sayRetractions says how a context does without each premise of a basis, since there a plain retraction would not do.
func (c *clashTeller) sayRetractions(b basis) {
	for i := 0; i < len(b.leaves) && c.setting.Context != ""; i++ {
		f, told := c.formOf(b.leaves[i])
		if !told || b.premises[i].Place.Unkept {
			continue
		}
		if edit := c.setting.Retraction(&f, b.premises[i].Form); !c.shown[edit] {
			c.shown[edit] = true
			text := "to do without " + b.labels[i] + " here: " + edit
			c.say(explain.Reason{Kind: explain.Remedy, Text: text, Detail: &explain.Detail{Premises: b.premises[i : i+1], Edit: edit}})
		}
	}
}

// sayOverridden says which sentences the belief that was asked about defeats.
func (c *clashTeller) sayOverridden(n jtms.Node) {
	if !c.atRoot() || c.focus != nil || c.Counts().Defeated == 0 || c.Class(n) == jtms.Default {
		return
	}
	if r := c.citing(explain.Overrides, "it overrides", c.Losers(n)); len(r.From) > 0 {
		c.say(r)
	}
}

// sayNogoods says the standing nogoods of a contested belief that the explanation has not shown yet.
func (c *clashTeller) sayNogoods(n jtms.Node) {
	if c.current().Verdict != explain.Contested {
		return
	}
	n = c.SentenceOf(n)
	nogoods := c.NogoodsOf(n, &c.ties)
	if c.atRoot() && c.focus != nil {
		nogoods = slices.Values([]belief.Nogood{*c.focus})
	}
	room, cut := c.room(3)
	first := least.New[belief.Nogood](room)
	for found := range nogoods {
		if o := c.outline(found); !c.shown[o.id] {
			first.Offer(c.Key(o.key...), found)
		}
	}
	sorted := first.Sorted()
	for _, found := range sorted {
		c.sayNogood(n, found)
	}
	c.sayMore(first.Omitted(), "nogood", cut)
	if c.atRoot() && len(sorted) > 0 {
		c.sayRemedies(n, c.outline(sorted[0]))
	}
}

func (c *clashTeller) sayNogood(n jtms.Node, found belief.Nogood) {
	o := c.outline(found)
	c.shown[o.id] = true
	room, cut := c.room(mostRivals)
	rivals := o.rivals(n, room)
	r := explain.Reason{
		Kind: kindAt(o.class), Rule: c.constraint(found.Rule.Premise),
		From: c.citeAll(rivals), Detail: omitting(len(found.Members)-1-len(rivals), cut),
	}
	r.Text = "it is in a " + string(r.Kind)
	if r.Kind == explain.Dilemma {
		r.Text += ", at " + explain.Class(o.class).String() + ","
	}
	switch {
	case c.OpposesInheritance(found):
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
	c.say(r)
}

// kindAt returns the kind of a standing nogood whose weakest member has some class.
func kindAt(weakest jtms.Class) explain.Kind {
	if weakest == jtms.Monotonic {
		return explain.Conflict
	}
	return explain.Dilemma
}

// sayRemedies says what would end a nogood, and which premises lie behind each side.
func (c *clashTeller) sayRemedies(n jtms.Node, o outline) {
	text, verb := "to end it, retract a premise behind one side, or weaken one with set/default", " rests on "
	if o.class < jtms.Monotonic {
		text, verb = "to settle it, raise one side with set/priority, give a rule an exception, or retract an assumption", " assumes "
	}
	if c.focus == nil { // a summary would say it for every group
		if c.Diagnosable(o.first...) {
			text += "; tms diagnose finds the assumptions to give up"
		}
		c.say(explain.Reason{Kind: explain.Remedy, Text: text})
	}
	room, _ := c.room(3)
	for _, side := range append([]jtms.Node{n}, o.rivals(n, room)...) {
		if c.Class(side) != o.class {
			continue
		}
		b := c.basisOf(o.class+1, side)
		if !c.evident(b, side) {
			c.say(b.reason(explain.Remedy, c.Brief(side)+verb+b.String()))
		}
		if c.focus == nil {
			c.sayRetractions(b)
		}
	}
}

// mostRivals is how many of a nogood's other members are named, unless all are asked for.
const mostRivals = 5

// An outline is what is said of a standing nogood, whichever member is explained.
type outline struct {
	id    string // tells it from the other nogoods
	class jtms.Class
	first []jtms.Node // members, by their printed forms: all, or enough of a tie's
	key   []jtms.Node // those that order it among others
}

func (x *reader) outline(n belief.Nogood) outline {
	if !n.Tie {
		members := x.Sorted(n.Members)
		return outline{relation.Key(n.Members), x.Weakest(members), members, members}
	}
	o, known := x.outlines[n.Members[0]]
	if !known {
		room, _ := x.room(mostRivals)
		first := x.First(min(room, len(n.Members))+1, slices.Values(n.Members)).Sorted()
		o = outline{"tie " + relation.Key(n.Members[:1]), x.Weakest(n.Members), first, first[:1]}
		if len(n.Members) > len(first) {
			x.outlines[n.Members[0]] = o
		}
	}
	return o
}

// rivals returns the first k members other than n.
func (o outline) rivals(n jtms.Node, k int) []jtms.Node {
	others := slices.DeleteFunc(slices.Clone(o.first), func(m jtms.Node) bool { return m == n })
	return others[:min(k, len(others))]
}
