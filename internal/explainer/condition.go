package explainer

import (
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// The reasons in this file tell of the conditions of a rule, for proofs and for what is not believed alike.

// sayChecked says that a condition holds, or which result it gives.
func (d *draft) sayChecked(item *rule.Item, b belief.Bindings, result value.ID) {
	text := b.Text(item)
	r := explain.Reason{Kind: explain.Checked, Detail: &explain.Detail{Item: text}}
	switch {
	case item.Kind == rule.Aggregate:
		r = d.members(item, b, text+" is "+d.value(result))
	case item.Each:
		r.Text = text + " gives " + d.value(b.Value(item.Out))
	case belief.Computes(item):
		r.Text = text + " is " + d.value(result)
	case item.Kind != rule.Unknown:
		r.Text = text + " holds"
	case item.Exception:
		r.Text = "its exception " + text + " does not hold"
	default:
		r.Text = "nothing believed matches " + b.GoalText(item)
	}
	if item.Kind == rule.Unknown && len(item.Goal) == 1 {
		if n := d.Lookup(b.Pattern(&item.Goal[0].Literal)); n != jtms.None {
			r.Text, r.From = r.Text+", since", []int{d.cite(n)}
		}
	}
	d.say(r)
}

// guard returns a reason that cites each sentence of the first few matches of a guard's goal, and how many matches there are.
func (d *draft) guard(kind explain.Kind, item *rule.Item, b belief.Bindings, few int) (explain.Reason, int) {
	room, cut := d.room(few)
	matches := d.FirstMatches(room, b.Matches(item.Goal, nil))
	r := explain.Reason{Kind: kind, From: distinct(d.citeAll(slices.Concat(matches.Sorted()...))), Detail: omitting(matches.Omitted(), cut)}
	r.Item = b.Text(item)
	return r, matches.Seen
}

// members returns a reason that says text, and cites the members of an aggregate.
func (d *draft) members(item *rule.Item, b belief.Bindings, text string) explain.Reason {
	r, count := d.guard(explain.Aggregated, item, b, 10)
	r.Text = text + ", over " + prose.Count(count, "match")
	return r
}

// blocker returns the reason that an unknown is false.
func (d *draft) blocker(item *rule.Item, b belief.Bindings) explain.Reason {
	r, _ := d.guard(explain.Blocker, item, b, 3)
	r.Text = r.Item + " is false:"
	if item.Exception {
		r.Text = "its exception " + r.Item + " holds:"
	}
	return r
}

// sayBlocking says the parts of documents that the first match of a false unknown reads.
func (d *draft) sayBlocking(item *rule.Item, b belief.Bindings) {
	for _, nodes := range d.FirstMatches(1, b.Matches(item.Goal, nil)).Sorted() {
		d.sayWithin(b.Completed(item.Goal, nodes, false).Computed(item.Goal).Locate(item.Goal, nodes))
	}
}

// sayFailure says what goes wrong in a failed match, whose bindings are b. The words for it end with a lead-in to its sentences.
func (d *draft) sayFailure(kind explain.Kind, j belief.Justification, b belief.Bindings, words func(belief.Fault) (text, leadIn string)) {
	f := b.Fault(j.Rule.Items)
	from := distinct(d.citeAll(slices.Concat(j.Antecedents, f.Within)))
	text, leadIn := words(f)
	d.say(explain.Reason{Kind: kind, Text: leading(text, leadIn, from), Rule: d.premise(j.Rule.Premise), From: from, Detail: &explain.Detail{Item: f.Text}})
	d.sayWithin(b.Locate(j.Rule.Items, j.Antecedents))
}

// failsAt words a fault.
func failsAt(f belief.Fault) string { return "fails at " + f.Text + ": " + f.Cause }
