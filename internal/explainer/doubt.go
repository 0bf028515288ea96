package explainer

import (
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// doubtTracer says how a tie or a failure could make a belief fall, however far off that is.
type doubtTracer struct {
	*draft
	traced map[jtms.Node]bool // the beliefs on the paths that the explanation has
}

// sayDoubt traces the doubt about the belief that was asked about, or about one where doubt enters its proof.
func (t *doubtTracer) sayDoubt(n jtms.Node) {
	if t.current().Verdict != explain.Doubtful || !t.atRoot() && !t.entersAt(n) {
		return
	}
	path, ok := t.Trace(n)
	if !ok {
		return
	}
	for _, link := range path.Links {
		t.traced[link.Belief] = true
	}
	if path.Failure != jtms.None {
		j := t.Stored(path.Failure)
		t.sayFailure(explain.Doubt, j, t.probe.Failing(j), func(f belief.Fault) (text, leadIn string) {
			return t.premise(j.Rule.Premise).Label + " " + failsAt(f) + "; if it would otherwise match" + t.consequences(path.Links, true), "; see"
		})
		return
	}
	tied := path.Links[0].Belief
	text := "if the tie" + t.whereabouts(tied) + " goes the other way, " + t.Brief(tied) + " falls" + t.consequences(path.Links[1:], false)
	t.say(explain.Reason{Kind: explain.Doubt, Text: text + "; see", From: []int{t.cite(tied)}})
}

// entersAt reports whether the doubt about a belief comes from none of its antecedents, and has not been traced yet.
func (t *doubtTracer) entersAt(n jtms.Node) bool {
	inDoubt := func(a jtms.Node) bool { return t.Status(a) != belief.Firm }
	return !t.traced[t.SentenceOf(n)] && !slices.ContainsFunc(t.Justification(n).Antecedents, inDoubt)
}

// whereabouts returns " at " and the place of a belief's premise, or else of its rule, if it has one.
func (t *doubtTracer) whereabouts(n jtms.Node) string {
	var place explain.Place
	if by := t.Justification(n).Rule; by == nil {
		place = t.placeOf(n)
	} else {
		place = t.rule(by).Place
	}
	if place == (explain.Place{}) {
		return ""
	}
	return " at " + place.String()
}

// consequences puts the links that follow a tie or a failure into words. Of a run of
// sentences that each support the next, it names only the last.
func (t *doubtTracer) consequences(links []doubt.Link, afterFailure bool) string {
	var text strings.Builder
	for i, link := range links {
		last, name := i == len(links)-1, t.linkText(link)
		if last {
			name = "this"
		} else if link.Because == doubt.Supports && links[i+1].Because == doubt.Supports {
			continue
		}
		text.WriteString(strings.Replace(wording(link, afterFailure, last), "%", name, 1))
		afterFailure = false
	}
	return text.String()
}

// wording says how a link, which % stands for, follows from the one before it, or from a failure.
func wording(link doubt.Link, afterFailure, last bool) string {
	holds := link.Belief == jtms.None
	switch {
	case afterFailure && holds:
		return ", % holds"
	case afterFailure:
		return ", it clashes with %"
	case link.Because == doubt.Counts && holds:
		return ", and changes an aggregate that then gives %"
	case link.Because == doubt.Counts:
		return ", and changes an aggregate behind %"
	case link.Because == doubt.Competes && holds:
		return ", so % holds for another value"
	case link.Because == doubt.Competes:
		return ", and may be better than %"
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
func (t *doubtTracer) linkText(l doubt.Link) string {
	p := belief.Pattern{Name: l.Relation.Predicate.Name, Denied: l.Relation.Denied, Vars: l.Args, Args: make([]value.ID, len(l.Args))}
	return t.Print(p)
}
