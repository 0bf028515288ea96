package explainer

import (
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// The reasons in this file point into a document: an argument that is too large to print, or whose parts have lines.
// They say which parts a match read, and where a pattern parts from the value that comes nearest.

// inDocument reports whether a location, which is its own origin, is in a document.
func (x *reader) inDocument(at belief.Location) bool {
	return at.Node != jtms.None && (abridge.IsLarge(x.Values, x.Literal(at.Node).Args[at.Column]) || x.lineOf(at) > 0)
}

func (x *reader) lineOf(at belief.Location) int {
	if !x.Premises.IsTold(at.Node) {
		return 0
	}
	return x.Premises.LineWithin(at.Node, at.Column, at.Path)
}

// onlyTakes reports whether a condition does no more than take a part of a document, which is said in its stead.
func (x *reader) onlyTakes(item *rule.Item, located *belief.Locator) bool {
	at, ok := located.Of(item.Out.Var)
	return ok && item.Binds && x.inDocument(x.probe.Origin(at))
}

// pathTo prints the path within a document of what a condition evaluates, or returns nothing.
func (x *reader) pathTo(item *rule.Item, located *belief.Locator) string {
	if at, ok := located.Source(item); ok && x.inDocument(x.probe.Origin(at)) {
		return abridge.Path(x.Values, x.probe.Origin(at).Path)
	}
	return ""
}

// sayWithin says the innermost of the parts of documents that a match has read.
func (d *draft) sayWithin(located *belief.Locator) {
	var parts []belief.Location
	for _, at := range located.Read {
		if at = d.probe.Origin(at); d.inDocument(at) && !slices.ContainsFunc(parts, at.Contains) {
			parts = append(slices.DeleteFunc(parts, func(outer belief.Location) bool { return outer.Contains(at) }), at)
		}
	}
	room, cut := d.room(10)
	for _, at := range parts[:min(room, len(parts))] {
		d.say(d.pointing(explain.Within, at, "is "+d.value(at.Value)))
	}
	d.sayMore(len(parts)-room, "part", cut)
}

// pointing returns a reason that says something of the value at a location, which is its own origin.
func (x *reader) pointing(kind explain.Kind, at belief.Location, predicate string) explain.Reason {
	r := explain.Reason{Kind: kind, Detail: &explain.Detail{Path: abridge.Path(x.Values, at.Path), Value: x.value(at.Value)}}
	subject := r.Path
	if subject == "" {
		subject = "it"
	}
	aspects := [...]string{belief.Rest: "the rest of ", belief.Entries: "the entries of ", belief.Entry: "the entry ", belief.Key: "the key of "}
	r.Text = aspects[at.Aspect] + subject + " " + predicate
	if x.Premises.IsTold(at.Node) {
		r.Place = x.placeOf(at.Node)
		if line := x.lineOf(at); line > 0 {
			r.Place.Line = line
		}
		r.Text = placed(r.Text, r.Place)
	}
	return r
}

// sayNearest says which sentence comes nearest to a goal that has a pattern, and where they part.
func (w *whyNot) sayNearest(g belief.Pattern) {
	if n, mismatches := w.Nearest(g); len(mismatches) > 0 {
		w.say(explain.Reason{Kind: explain.Nearest, Text: "the nearest is", From: []int{w.cite(n)}})
		w.sayMismatches("but ", mismatches)
	}
}

func (w *whyNot) sayMismatches(opening string, mismatches []belief.Mismatch) {
	reasons := seq.Map(mismatches, func(m belief.Mismatch) explain.Reason {
		return w.pointing(explain.Mismatch, w.probe.Origin(m.Location), w.fault(m))
	})
	reasons = seq.DistinctBy(reasons, func(r explain.Reason) string { return r.Text }) // each step into a value of the wrong shape says the same
	room, cut := w.room(3)
	for _, r := range reasons[:min(room, len(reasons))] {
		r.Text, opening = opening+r.Text, "and "
		w.say(r)
	}
	w.sayMore(len(reasons)-room, "difference", cut)
}

// nearKey names the key of a map that is a missing one but for its kind, such as "spec" for :spec, if there is one.
func (w *whyNot) nearKey(m value.ID, missing edn.Value) string {
	for _, other := range lookalikes(missing) {
		if w.Values.Get(m, w.Values.Intern(&other)) != value.None {
			return ", only the " + kinds[other.Kind] + " " + other.String()
		}
	}
	return ""
}

// fault says what is wrong with the value at a mismatch.
func (w *whyNot) fault(m belief.Mismatch) string {
	kind, is := w.Values.Kind(m.Value), "is "+w.value(m.Value)+", not "
	switch {
	case m.Step == nil:
		return is + w.value(m.Wanted)
	case m.Step.Func == value.AtKey && kind == edn.Map:
		return "has no key " + m.Step.Args[0].Const.String() + w.nearKey(m.Value, *m.Step.Args[0].Const)
	case m.Step.Func == value.AtKey || m.Step.Func == value.AsMap:
		return is + "a map"
	case kind != edn.List && kind != edn.Vector:
		return is + "a list"
	}
	has, length := "has "+prose.Count(w.Values.Parts(m.Value).Len(), "element"), m.Step.Args[len(m.Step.Args)-1].Const.Int
	if m.Step.Func == value.After || length < 0 {
		return has + ", not at least " + prose.Number(max(length, -length))
	}
	return has + ", not " + prose.Number(length)
}
