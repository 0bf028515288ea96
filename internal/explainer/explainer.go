// Package explainer works out the results of package explain from a [belief.View]. It decides nothing: it reads
// the justifications and defeats that the engine recorded, and for what was never concluded it runs the rules again, in parts.
//
// A result is a function of the premises and the stored supports alone. Wherever the engine
// offers a choice, of matches, members or nogoods, the least by printed form is taken.
//
// An [Explainer] is for one goroutine, while the engine does not change.
package explainer

import (
	"cmp"
	"math"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/jtms"
)

// Explainer answers questions about one state of an engine.
type Explainer struct{ reader }

// reader is what the parts of an explainer share: the view, the bounds, and the words for each rule.
type reader struct {
	*belief.View
	probe  *belief.Prober
	proofs interface { // the stored proofs, or the shortest
		Justification(jtms.Node) belief.Justification
		Plainest(jtms.Node) jtms.Node
	}

	options                 explain.Options
	depth, missDepth, limit int

	phrases map[ruleKey]*phrases

	setting     Setting
	hiders      []string                // the contexts of its lineage that hide something
	hiddenFacts map[string][]hiddenFact // by a prefix of their texts

	// A tie may have thousands of members, and explaining every one must not be quadratic.
	ties     belief.Ties
	outlines map[jtms.Node]outline // of the large ones, by the first member, since nothing is in two ties
}

// New returns an explainer that reads v.
func New(v *belief.View, o explain.Options) *Explainer {
	x := &Explainer{reader{
		View: v, proofs: v, probe: v.Prober(), phrases: map[ruleKey]*phrases{}, outlines: map[jtms.Node]outline{},
		options: o, depth: bound(o.Depth, 24), missDepth: bound(o.Depth, 4), limit: bound(o.Limit, 100),
	}}
	if o.Shortest {
		x.proofs = belief.NewShortest(v)
		x.probe.Justification = x.proofs.Justification
	}
	return x
}

// Justification and Plainest hide those of the view, so that all of an explanation is about the same proofs.
func (x *reader) Justification(n jtms.Node) belief.Justification { return x.proofs.Justification(n) }
func (x *reader) Plainest(n jtms.Node) jtms.Node                 { return x.proofs.Plainest(n) }

func bound(option, otherwise int) int {
	if option < 0 {
		return math.MaxInt32
	}
	return min(cmp.Or(option, otherwise), math.MaxInt32)
}

// room returns how many items a list may show, where few is the usual number, and the option that would show more.
func (x *reader) room(few int) (int, explain.Bound) {
	if x.options.All || x.limit <= few {
		return x.limit, explain.ByLimit
	}
	return few, explain.ByAll
}

var verdicts = [...]explain.Verdict{
	belief.Absent: explain.Unsupported, belief.Defeated: explain.Defeated,
	belief.Contested: explain.Contested, belief.Doubtful: explain.Doubtful, belief.Firm: explain.Believed,
}

func (x *reader) verdict(n jtms.Node) explain.Verdict { return verdicts[x.Status(n)] }

// absence returns the verdict on a goal that is no believed or defeated sentence. It is exact: each rule that could
// conclude it is run whole with its head bound, for a failed match, and then without its unknowns, for a true one.
func (x *reader) absence(g belief.Pattern) explain.Verdict {
	switch rules := x.Concluders(g); {
	case !g.Ground() && x.Occurs(g):
		return explain.Defeated
	case slices.ContainsFunc(rules, func(r *belief.Rule) bool { return belief.Any(x.probe.Search(belief.Failed, r, g)) }):
		return explain.Failed
	case slices.ContainsFunc(rules, func(r *belief.Rule) bool { return belief.Any(x.probe.Search(belief.Unblocked, r, g)) }):
		return explain.Blocked
	}
	return explain.Unsupported
}

// Verdict returns the verdict on a sentence.
func (x *Explainer) Verdict(denied bool, atom *edn.Value) (explain.Verdict, error) {
	if status := x.Status(x.Find(denied, atom)); status != belief.Absent {
		return verdicts[status], x.Poll()
	}
	return x.absence(x.Parse(denied, atom)), x.Poll()
}

// Explain explains a literal. One with variables stands for its believed and defeated
// matches, and if it has none the answer says why not.
func (x *Explainer) Explain(denied bool, atom *edn.Value) (explain.Answer, error) {
	g := x.Parse(denied, atom)
	room, cut := x.room(10)
	matches := x.First(room, x.Matching(g))
	answer := explain.Answer{Omitted: matches.Omitted(), Cut: omitting(matches.Omitted(), cut).Cut}
	for _, n := range matches.Sorted() {
		answer.Explanations = append(answer.Explanations, x.explain(func(d *draft) { d.cite(n) }))
	}
	if matches.Seen == 0 {
		answer.Explanations = []explain.Explanation{x.explain(func(d *draft) { d.citeGoal(g) })}
	}
	return answer, x.Poll()
}

// RestsOn says in one line which premises a sentence follows from. It returns nothing for one that is not believed.
func (x *Explainer) RestsOn(denied bool, atom *edn.Value) (string, error) {
	n := x.Find(denied, atom)
	if x.Status(n) < belief.Contested {
		return "", x.Poll()
	}
	x.depth = 0
	return edn.Printable(x.basisOf(everything, n).String()), x.Poll()
}

// explain returns the explanation of the first step that start adds. It grows breadth first: giving a step
// its reasons cites further steps, each made once. So its cost follows its size and not its number
// of paths, nothing recurses, and a bound cuts off what is furthest away.
func (x *Explainer) explain(start func(*draft)) explain.Explanation {
	d := &draft{reader: &x.reader, byText: map[string]int{}}
	proofs := prover{draft: d, sourced: map[*belief.Premise]bool{}}
	doubts := doubtTracer{draft: d, traced: map[jtms.Node]bool{}}
	clashes := clashTeller{draft: d, shown: map[string]bool{}}
	hidden := &concealments{draft: d}
	absences := whyNot{draft: d, hidden: hidden, misses: missSearch{reader: d.reader}, suggester: suggester{draft: d}}
	start(d)
	absences.estimates.reader = d.reader
	if asked := d.subjects[0].goal; asked != nil {
		absences.estimates.asked = asked.Args
	}
	for left := x.limit; d.at < len(d.steps) && x.Spend(16); d.at++ {
		step, s := &d.steps[d.at], d.subjects[d.at]
		switch {
		case step.Reasons != nil:
			continue
		case s.goal != nil && !x.concludable(*s.goal) && x.Best(*s.goal) == nil, step.Verdict == explain.Believed && x.Justification(s.node).Rule == nil:
			// It takes one line, so cutting it would save nothing.
		case int(s.depth) >= x.depth || s.goal != nil && int(s.depth) >= x.missDepth:
			step.Cut, step.Reasons = explain.ByDepth, []explain.Reason{}
			continue
		case left == 0 || s.goal != nil && absences.misses.looked/breadth > x.limit:
			step.Cut, step.Reasons = explain.ByLimit, []explain.Reason{}
			continue
		default:
			left--
		}
		switch {
		case s.goal != nil:
			absences.explain(*s.goal)
			continue
		case step.Verdict == explain.Defeated:
			proofs.sayOffer(s.node)
			clashes.sayDefeat(s.node)
			if sentence := x.SentenceOf(s.node); !x.Premises.IsTold(sentence) && d.atRoot() {
				hidden.sayHidden(x.Literal(sentence))
			}
		default:
			doubts.sayDoubt(s.node)
			proofs.sayProof(s.node)
			clashes.sayNogoods(s.node)
			clashes.sayOverridden(s.node)
		}
		if x.options.All {
			proofs.saySources(s.node)
		}
		if d.at == longProof {
			d.reserve()
		}
	}
	hidden.sayRootProof()
	return explain.Explanation{Step: d.steps[0], Steps: d.steps}
}
