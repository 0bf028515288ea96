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
		r = d.members(item, b, text+" is "+d.Values.String(result))
	case belief.Computes(item):
		r.Text = text + " is " + d.Values.String(result)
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

const itMatched = "; it matched"

// failure returns the reason that tells of a failed match.
func (d *draft) failure(j belief.Justification) explain.Reason {
	f, pr := d.probe.Fault(j), d.premise(j.Rule.Premise)
	from := distinct(d.citeAll(slices.Concat(j.Antecedents, f.Within)))
	text := leading(pr.Label+" fails at "+f.Text+": "+f.Cause, itMatched, from)
	return explain.Reason{Kind: explain.Failure, Text: text, Rule: pr, From: from, Detail: &explain.Detail{Item: f.Text}}
}
