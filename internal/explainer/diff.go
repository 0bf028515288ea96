package explainer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// differ says what a transaction has changed, and why. The cause of each change is
// the nearest other change behind it, so causes lead back to the edits.
type differ struct {
	*Explainer
	delta *belief.Delta
}

// Diff describes the transaction that has settled and not yet ended. The engine must have tracked doubt from before it.
func (x *Explainer) Diff() (explain.Diff, error) {
	d := differ{x, x.Delta()}
	x.depth, x.missDepth, x.hiders = 1, 1, nil // no cause is a reason that says what is hidden
	gained, lost, changed := least.New[belief.Change](x.limit), least.New[belief.Change](x.limit), least.New[belief.Change](x.limit)
	for c := range x.Changes() {
		if !x.Spend(16) {
			break
		}
		if len(x.options.Only) > 0 && !slices.Contains(x.options.Only, x.Name(c.Relation.Predicate)) {
			continue
		}
		list := changed
		switch {
		case c.WasClass == jtms.Out && c.Class != jtms.Out:
			list = gained
		case c.WasClass != jtms.Out && c.Class == jtms.Out:
			list = lost
		}
		edited := d.delta.Retracted(c.Node) || c.Was == belief.Absent && x.Stored(c.Node).Rule == nil
		list.Offer(x.rankedKey(edited, c.Node), c)
	}
	diff := explain.Diff{Gained: listOf(x, gained, d.change), Lost: listOf(x, lost, d.change), Changed: listOf(x, changed, d.change)}
	diff.Opened, diff.Closed = d.troubles()
	return diff, x.Poll()
}

func listOf[From, To any](x *Explainer, from *least.List[From], convert func(From) To) explain.List[To] {
	list := explain.List[To]{Count: from.Seen, Items: []To{}}
	for _, thing := range from.Sorted() {
		if x.Err() == nil {
			list.Items = append(list.Items, convert(thing))
		}
	}
	return list
}

func (d differ) change(c belief.Change) explain.Change {
	e := d.explain(func(first *draft) { first.citeGoal(d.Literal(c.Node)) })
	out := explain.Change{Sentence: e.Sentence, Was: verdicts[c.Was], WasClass: explain.Class(c.WasClass), Verdict: e.Verdict, Class: e.Class, Cause: d.cause(c, &e)}
	if c.Was == belief.Absent {
		out.Was = explain.Absent
	}
	return out
}

func (d differ) cause(c belief.Change, e *explain.Explanation) string {
	support := line(e, explain.Told, explain.Derived)
	switch {
	case c.Is == belief.Absent:
		return d.loss(c.Node, e)
	case d.delta.Retracted(c.Node):
		return d.departure(d.Premises.Fact(c.Node).Form) + ", but still " + line(e, explain.Derived)
	case c.Is == belief.Defeated && c.Was == belief.Absent:
		return support + ", " + line(e, explain.Defeat)
	case c.Is == belief.Defeated:
		return strings.TrimPrefix(line(e, explain.Defeat), "but ")
	case c.Was == belief.Defeated:
		return support + d.revival(c.Node)
	case c.Was == belief.Absent:
		return support + d.opening(c.Node) + d.succession(c.Node) + d.uncovering(c.Node)
	case c.Is == c.Was:
		return "now " + support
	case c.Is == belief.Contested:
		return line(e, explain.Dilemma, explain.Conflict)
	case c.Is == belief.Doubtful:
		return line(e, explain.Doubt)
	case c.Was == belief.Contested:
		return "it is no longer in a nogood that stands"
	}
	return "no longer in doubt: " + support
}

// line returns the first reason of some kinds, with the sentences that it cites, or nothing.
func line(e *explain.Explanation, kinds ...explain.Kind) string {
	for _, r := range e.Reasons {
		if !slices.Contains(kinds, r.Kind) {
			continue
		}
		cited, omitted := seq.Map(r.From, func(step int) string { return e.Steps[step].Sentence }), 0
		if r.Detail != nil {
			omitted = r.Omitted
		}
		if len(cited) == 1 && r.Kind == explain.Blocker && cited[0] == r.Item {
			return strings.TrimSuffix(r.Text, ":")
		}
		return leading(r.Text, " "+prose.And(cited, omitted), r.From)
	}
	return ""
}

// loss says what became of the justification of a sentence that has none now.
func (d differ) loss(n jtms.Node, e *explain.Explanation) string {
	j := d.delta.Former(n)
	switch {
	case line(e, explain.Offered) != "":
		return strings.TrimPrefix(line(e, explain.Best), "but ")
	case j.Rule == nil:
		return d.departure(d.Premises.Fact(n).Form)
	}
	label := d.rule(j.Rule).Label
	if gone := slices.DeleteFunc(slices.Clone(j.Antecedents), func(a jtms.Node) bool { return d.Believes(d.SentenceOf(a)) }); len(gone) > 0 {
		return label + " no longer has " + prose.And(d.Briefs(distinct(gone)), 0)
	}
	for _, pr := range append([]*belief.Premise{j.Rule.Premise}, j.Rule.Marks...) {
		if pr.Removed() {
			return "it rested on " + d.premise(pr).Label + ", which is " + d.removal(pr)
		}
	}
	switch {
	case e.Verdict != explain.Unsupported:
		return line(e, explain.Failure, explain.Blocker)
	case belief.IsWritten(j.Rule): // the match is all there but for an aggregate, which gives something else
		return "it rested on " + label + d.regrouped(j, n)
	}
	return label + " does not start from its own conclusions, and " + d.Brief(j.Antecedents[0]) + " is now only that"
}

// departure says why a premise is gone.
func (d differ) departure(f rule.Form) string {
	if h, hidden := d.setting.Hidden(&f); hidden {
		return "hidden by " + hiders(&h)
	}
	if told := d.setting.Former.Descent(&f).Told; len(told) > 0 && d.setting.Former.Context != d.setting.Context {
		return "not told in " + cmp.Or(d.setting.Context, rule.Root) + ", only in " + told[0].Context()
	}
	return "retracted"
}

func (d differ) removal(pr *belief.Premise) string {
	if f, told := d.Premises.Form(pr); told {
		return d.departure(f)
	}
	return "retracted"
}

// uncovering says who hid the premise that a new belief rests on, if someone did.
func (d differ) uncovering(n jtms.Node) string {
	if d.setting.Former.Context == "" {
		return ""
	}
	f, told := d.Premises.Fact(n).Form, true
	if by := d.Justification(n).Rule; by != nil {
		f, told = d.Premises.Form(by.Premise)
	}
	if told {
		if h, hidden := d.setting.Former.Hidden(&f); hidden {
			return "; it was hidden by " + hiders(&h)
		}
	}
	return ""
}

// regrouped says the results of the aggregates of a written rule whose members have changed.
func (d differ) regrouped(j belief.Justification, n jtms.Node) (text string) {
	b := d.probe.Bind(belief.True, j, d.Literal(n))
	for item, o := range b.Conditions(j.Rule.Items) {
		switch {
		case item.Kind != rule.Aggregate || !d.membersMoved(item, b):
		case o.Failed:
			text += "; " + b.Text(item) + " now fails"
		case o.Value == value.None:
			text += "; " + b.Text(item) + " now has no value"
		default:
			text += "; " + b.Text(item) + " is now " + d.value(o.Value)
		}
	}
	return text
}

func (d differ) membersMoved(aggregate *rule.Item, b belief.Bindings) bool {
	members := b.Matches(aggregate.Goal, func(n jtms.Node) bool { return d.delta.Believed(n) || d.Believes(n) })
	return seq.Some(members, func(nodes []jtms.Node) bool { return slices.ContainsFunc(nodes, d.delta.Moved) })
}

// opening says which guards of a new belief's justification have changed.
func (d differ) opening(n jtms.Node) (text string) {
	j := d.Justification(n)
	if j.Rule == nil || !belief.IsWritten(j.Rule) || !j.Rule.Premise.Form.Guarded {
		return ""
	}
	b := d.probe.Bind(belief.True, j, d.Literal(n))
	for item := range b.Conditions(j.Rule.Items) {
		if item.Kind == rule.Unknown && belief.Any(b.Matches(item.Goal, d.delta.Believed)) {
			text += "; " + b.GoalText(item) + " no longer holds"
		}
	}
	return text + d.regrouped(j, n)
}

// succession says which best value a new one takes the place of.
func (d differ) succession(n jtms.Node) string {
	if sentence := d.Literal(n); d.Best(sentence) != nil {
		for rival := range seq.Filter(d.Rivals(sentence), d.delta.Believed) {
			return "; it replaces " + d.Brief(rival)
		}
	}
	return ""
}

// revival says what became of the defeat of a sentence that is believed now.
func (d differ) revival(n jtms.Node) string {
	switch winners, retracted := d.delta.FormerWinners(n); {
	case retracted:
		return "; the nogood that defeated it is retracted"
	case len(winners) > 0:
		return "; it no longer loses to " + prose.And(d.Briefs(d.Sorted(winners)), 0)
	}
	return "; what defeated it is gone"
}

// troubles returns what the transaction opens and closes. A set of members comes once for
// each rule, and not at all if one match of it only takes the place of another.
func (d differ) troubles() (opened, closed explain.List[explain.Trouble]) {
	byKey := map[bool]map[string]belief.Trouble{true: {}, false: {}}
	for _, t := range d.delta.Troubles() {
		if !d.Spend(32) {
			break
		}
		key := string(d.Key(d.Sorted(t.Members)...)) + " " + d.premise(t.Premise).Form
		if t.Failure != jtms.None {
			key += " fails"
		}
		byKey[t.Opens][key] = t
	}
	list := func(opens bool) explain.List[explain.Trouble] {
		first := least.New[belief.Trouble](d.limit)
		for key, t := range byKey[opens] {
			if _, replaced := byKey[!opens][key]; !replaced {
				first.Offer([]byte(key), t)
			}
		}
		return listOf(d.Explainer, first, d.trouble)
	}
	return list(true), list(false)
}

func (d differ) trouble(t belief.Trouble) explain.Trouble {
	room, _ := d.room(10)
	members := d.First(room, slices.Values(t.Members))
	out := explain.Trouble{Kind: explain.Failure, Members: d.Briefs(members.Sorted()), Omitted: members.Omitted(), Rule: d.constraint(t.Premise)}
	if t.Failure == jtms.None {
		out.Kind = kindAt(d.delta.Class(t))
	}
	moved, verb := slices.DeleteFunc(slices.Clone(t.Members), func(n jtms.Node) bool { return !d.delta.Moved(n) }), " are "
	if len(moved) == 1 {
		verb = " is "
	}
	switch {
	case t.Opens && t.Failure != jtms.None:
		f := d.probe.Fault(d.Stored(t.Failure))
		out.Cause = f.Text + " fails: " + f.Cause
	case t.Opens && len(moved) > 0:
		out.Cause = d.together(moved) + verb + "newly believed"
	case t.Opens:
		out.Cause = "the nogood is new"
	case t.Premise.Removed():
		out.Cause = out.Rule.Label + " is " + d.removal(t.Premise)
	case len(moved) > 0:
		out.Cause = d.together(moved) + verb + "no longer believed"
	default:
		out.Cause = "its guard no longer fails"
	}
	return out
}
