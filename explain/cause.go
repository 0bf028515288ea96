package explain

import (
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/settle"
)

// The changes of a transaction are read from its log, between its settle and its end,
// when rows, rules and supports exist both as they were and as they are. The cause of
// each is the nearest other change behind it, so causes lead back to the edits.

// differ works out a Diff.
type differ struct {
	*Explainer
	changes map[jtms.Node]settle.Change
	former  map[jtms.Node]jtms.Support
}

// Diff describes the transaction that has settled and not yet ended. The engine must
// have tracked doubt from before it.
func (x *Explainer) Diff() (Diff, error) {
	d := differ{x, map[jtms.Node]settle.Change{}, map[jtms.Node]jtms.Support{}}
	x.depth, x.missDepth = 1, 1
	for n, s := range x.net.Former() {
		if d.former[n] = s; !x.r.Spend(4) {
			break
		}
	}
	gained, lost, changed := newLeast[settle.Change](x.limit), newLeast[settle.Change](x.limit), newLeast[settle.Change](x.limit)
	var all []settle.Change
	for c := range x.e.Changes() {
		if d.changes[c.Node], all = c, append(all, c); !x.r.Spend(16) {
			break
		}
		if c.Relation.Role != chain.Sentences || !x.lists(c.Relation) {
			continue
		}
		list := changed
		switch {
		case c.WasClass == jtms.Out && c.Class != jtms.Out:
			list = gained
		case c.WasClass != jtms.Out && c.Class == jtms.Out:
			list = lost
		}
		edited := d.retracted(c.Node) || c.Was == settle.Absent && x.net.Informant(c.Node) == chain.Told
		list.offer(x.rankedKey(edited, c.Node), func() settle.Change { return c })
	}
	diff := Diff{Gained: listOf(x, gained, d.change), Lost: listOf(x, lost, d.change), Changed: listOf(x, changed, d.change)}
	diff.Opened, diff.Closed = d.troubles(all)
	return diff, x.r.Poll()
}

func (x *Explainer) lists(rel *chain.Relation) bool {
	return len(x.options.Only) == 0 || slices.Contains(x.options.Only, x.p.Values.String(rel.Predicate.Name))
}

func listOf[From, To any](x *Explainer, from *least[From], convert func(From) To) List[To] {
	list := List[To]{Count: from.seen, Items: []To{}}
	for _, thing := range from.sorted() {
		if x.r.Err() == nil {
			list.Items = append(list.Items, convert(thing))
		}
	}
	return list
}

func (d differ) retracted(n jtms.Node) bool {
	rel, row := d.p.Locate(n)
	return d.former[n].Informant == chain.Told && rel.Told(row).Strength() == jtms.Out
}

func (d differ) change(c settle.Change) Change {
	rel, row := d.p.Locate(c.Node)
	e := d.explain(func() { d.citeGoal(rowGoal(rel, row)) })
	out := Change{Sentence: e.Sentence, Was: verdicts[c.Was], WasClass: Class(c.WasClass), Verdict: e.Verdict, Class: e.Class}
	if c.Was == settle.Absent {
		out.Was = Absent
	}
	if out.Cause = d.cause(c, &e); d.retracted(c.Node) && c.Is != settle.Absent {
		out.Cause = "retracted, but still " + line(&e, Derived)
	}
	return out
}

func (d differ) cause(c settle.Change, e *Explanation) string {
	support := line(e, Told, Derived)
	switch {
	case c.Is == settle.Absent:
		return d.loss(c.Node, e)
	case c.Is == settle.Defeated && c.Was == settle.Absent:
		return support + ", " + line(e, Defeat)
	case c.Is == settle.Defeated:
		return strings.TrimPrefix(line(e, Defeat), "but ")
	case c.Was == settle.Defeated:
		return support + d.revival(c.Node)
	case c.Was == settle.Absent:
		return support + d.opening(c.Node)
	case c.Is == c.Was:
		return "now " + support
	case c.Is == settle.Contested:
		return line(e, Dilemma, Conflict)
	case c.Is == settle.Doubtful:
		return line(e, Doubt)
	case c.Was == settle.Contested:
		return "it is no longer in a nogood that stands"
	}
	return "no longer in doubt: " + support
}

// line returns the first reason of some kinds, with the sentences that it cites, or nothing.
func line(e *Explanation, kinds ...Kind) string {
	for _, r := range e.Reasons {
		if !slices.Contains(kinds, r.Kind) {
			continue
		}
		cited, omitted := make([]string, len(r.From)), 0
		for i, step := range r.From {
			cited[i] = e.Steps[step].Sentence
		}
		if r.Detail != nil {
			omitted = r.Omitted
		}
		if len(cited) == 1 && r.Kind == Blocker && cited[0] == r.Item {
			return strings.TrimSuffix(r.Text, ":")
		}
		return leading(r.Text, " "+listed(cited, omitted), r.From)
	}
	return ""
}

// loss says what became of the support of a sentence that has none now.
func (d differ) loss(n jtms.Node, e *Explanation) string {
	s := d.former[n]
	if s.Informant == chain.Told {
		return "retracted"
	}
	r := d.p.Rule(s.Informant)
	label := d.rule(r).Label
	var gone []jtms.Node
	for _, a := range s.Antecedents[:r.Literals()] {
		if rel, row := d.p.Locate(a); rel.Predicate != nil && d.net.Class(d.find(rowGoal(rel, row))) == jtms.Out {
			gone = append(gone, a)
		}
	}
	if len(gone) > 0 {
		return label + " no longer has " + listed(d.sentences(distinct(gone)), 0)
	}
	for _, pr := range append([]*chain.Premise{r.Premise}, r.Marks...) {
		if pr.Removed() {
			return "it rested on " + d.premise(pr).Label + ", which is retracted"
		}
	}
	switch {
	case e.Verdict != Unsupported:
		return line(e, Failure, Blocker)
	case r.Kind == chain.Written: // the match is all there but for an aggregate, which gives something else
		return "it rested on " + label + d.regrouped(r.Items, d.bind(unbound(r.Premise.Form), r.Items, s.Antecedents))
	}
	return label + " does not start from its own conclusions, and " + d.sentence(s.Antecedents[0]) + " is now only that"
}

// regrouped says the results of the aggregates among items whose members have changed.
func (d differ) regrouped(items []rule.Item, b bindings) (text string) {
	return d.guards(items, b, func(item *rule.Item, o outcome) string {
		changed := false
		if item.Kind == rule.Aggregate {
			d.probe(item.Goal, b, join.Search{Admit: d.everIn, Visit: func(m *join.Match) bool {
				changed = slices.ContainsFunc(m.Nodes(), func(n jtms.Node) bool { return d.net.WasIn(n) != (d.net.Class(n) != jtms.Out) })
				return !changed
			}})
		}
		switch {
		case !changed:
			return ""
		case o.failed:
			return d.itemText(item, b) + " now fails"
		case o.value == value.None:
			return d.itemText(item, b) + " now has no value"
		}
		return d.itemText(item, b) + " is now " + d.r.Values.String(o.value)
	})
}

func (d differ) everIn(_ int, n jtms.Node) bool { return d.net.WasIn(n) || d.net.Class(n) != jtms.Out }

// guards runs the conditions among items, and joins what describe says of each guard.
func (d differ) guards(items []rule.Item, b bindings, describe func(*rule.Item, outcome) string) (text string) {
	b = b.clone()
	for i := literals(items); i < len(items); i++ {
		if !b.has(items[i].Inputs) {
			continue
		}
		if o := d.try(items, i, b); items[i].Goal != nil {
			if said := describe(&items[i], o); said != "" {
				text += "; " + said
			}
		}
	}
	return text
}

// opening says which guards of a new belief's support have changed.
func (d differ) opening(n jtms.Node) string {
	s := d.support(n)
	if s.Informant == chain.Told || len(d.p.Rule(s.Informant).Guarded) == 0 {
		return ""
	}
	r := d.p.Rule(s.Informant)
	if r.Kind != chain.Written {
		return ""
	}
	b := d.bind(unbound(r.Premise.Form), r.Items, s.Antecedents)
	wasIn := join.Search{Admit: func(_ int, n jtms.Node) bool { return d.net.WasIn(n) }, Visit: func(*join.Match) bool { return false }}
	return d.guards(r.Items, b, func(item *rule.Item, _ outcome) string {
		if item.Kind == rule.Unknown && !d.probe(item.Goal, b, wasIn) {
			return d.guardedText(item, b) + " no longer holds"
		}
		return ""
	}) + d.regrouped(r.Items, b)
}

// revival says what became of the defeat of a sentence that is believed now.
func (d differ) revival(n jtms.Node) string {
	s, offered := d.former[n], 0
	if s.Informant != chain.Told {
		offered = d.p.Rule(s.Informant).Literals()
	}
	defeat := nogood.Defeat(s.Antecedents[offered:])
	switch winners := defeat.Winners(); {
	case defeat.Premise() != jtms.None && d.net.Class(defeat.Premise()) == jtms.Out:
		return "; the nogood that defeated it is retracted"
	case len(winners) > 0:
		return "; it no longer loses to " + listed(d.sentences(d.inOrder(winners)), 0)
	}
	return "; what defeated it is gone"
}
