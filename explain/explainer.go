package explain

import (
	"cmp"
	"math"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/settle"
)

// An explanation grows breadth first from its sentence: giving a step its reasons
// cites further steps, each made once. So its cost follows its size and not its
// number of paths, nothing recurses, and a bound cuts off what is furthest away.
//
// It is a function of the premises and the stored supports alone. Wherever the engine
// offers a choice, of matches, members or nogoods, the least by printed form is taken.

// Explainer answers questions about an engine that does not change meanwhile. It is
// a reader, for one goroutine.
type Explainer struct {
	e   *settle.Engine
	p   *chain.Program
	net *jtms.Network
	r   *join.Runner

	options                 Options
	depth, missDepth, limit int

	draft
	rules    map[ruleKey]*ruleWords
	probes   map[probeKey]*join.Query
	freed    map[*rule.Item][]rule.Item
	outlines map[jtms.Node]outline // of large ties, by their first members
	nogoods  nogood.Lookup
	text     []byte
}

// draft is an explanation in the making.
type draft struct {
	steps    []Step
	subjects []subject               // by step
	at       int                     // the step that is being given its reasons
	byNode   nodeMap                 // one more than the step
	byText   map[string]int          // the steps that are neither believed nor defeated
	shown    map[string]bool         // the nogoods and the paths of doubt that have been shown
	sourced  map[*chain.Premise]bool // rules whose other sources have been said
	focus    *nogood.Nogood          // the only one to show of the first step, or nil

	looked      int // sentences that searches for misses have matched
	suggestions int // steps that have been tried for one

	texts   texts
	reasons slab[Reason]
	froms   slab[int]
}

// subject is what a step is about: a node that is believed or defeated, or else a goal.
type subject struct {
	node   jtms.Node
	depth  int32
	parent int32
	claim  bool // it is wanted as a claim, so inheriting it would not do
	goal   *goal
}

// New returns an explainer that joins with r, a reader of the engine's program.
func New(e *settle.Engine, r *join.Runner, o Options) *Explainer {
	return &Explainer{
		e: e, p: e.Program, net: &e.Program.Store.Net, r: r,
		options: o, depth: bound(o.Depth, 24), missDepth: bound(o.Depth, 4), limit: bound(o.Limit, 100),
		rules: map[ruleKey]*ruleWords{}, outlines: map[jtms.Node]outline{},
	}
}

func bound(option, otherwise int) int {
	if option < 0 {
		return math.MaxInt32
	}
	return min(cmp.Or(option, otherwise), math.MaxInt32)
}

// room returns the length of a list that is usually few long, and what would lengthen it.
func (x *Explainer) room(few int) (int, Bound) {
	if x.options.All || x.limit <= few {
		return x.limit, ByLimit
	}
	return few, ByAll
}

// Verdict returns the verdict on a sentence.
func (x *Explainer) Verdict(denied bool, atom *edn.Value) (Verdict, error) {
	var verdict Verdict
	if n := x.e.Find(denied, atom); x.net.Offered(n) != jtms.Out {
		verdict = x.verdict(n)
	} else {
		verdict = x.absence(x.parse(denied, atom))
	}
	return verdict, x.r.Poll()
}

// Explain explains a literal. One with variables stands for its believed and defeated
// matches, and if it has none the answer says why not.
func (x *Explainer) Explain(denied bool, atom *edn.Value) (Answer, error) {
	var answer Answer
	g := x.parse(denied, atom)
	room, cut := x.room(10)
	matches := x.matching(g, room)
	for _, n := range matches.sorted() {
		answer.Explanations = append(answer.Explanations, x.explain(func() { x.cite(n) }))
	}
	if matches.seen == 0 {
		answer.Explanations = []Explanation{x.explain(func() { x.citeGoal(g) })}
	}
	if answer.Omitted = matches.omitted(); answer.Omitted > 0 {
		answer.Cut = cut
	}
	return answer, x.r.Poll()
}

// explain returns the explanation of the first step that start adds.
func (x *Explainer) explain(start func()) Explanation {
	x.draft = draft{subjects: x.subjects[:0]}
	start()
	for left := x.limit; x.at < len(x.steps) && x.r.Spend(16); x.at++ {
		s := x.subjects[x.at]
		switch {
		case x.steps[x.at].Reasons != nil:
			continue
		case x.isLeaf(s):
		case int(s.depth) >= x.depth || s.goal != nil && int(s.depth) >= x.missDepth:
			x.steps[x.at].Cut, x.steps[x.at].Reasons = ByDepth, []Reason{}
			continue
		case left == 0 || s.goal != nil && x.looked/breadth > x.limit:
			x.steps[x.at].Cut, x.steps[x.at].Reasons = ByLimit, []Reason{}
			continue
		default:
			left--
		}
		if x.expand(s); x.at == longProof {
			x.reserve()
		}
	}
	return Explanation{x.steps[0], x.steps}
}

// longProof is the number of steps from which counting the rest costs less than copying them as they grow.
const longProof = 1 << 12

func (x *Explainer) reserve() {
	if root := x.subjects[0].node; root != jtms.None {
		count, most := 0, 2*min(x.limit, math.MaxInt32/2)
		x.walk(everything, []jtms.Node{root}, func(_ jtms.Node, _ jtms.Support, depth int) bool {
			count++
			return depth <= x.depth && count < most
		})
		count = max(0, count-len(x.steps))
		x.steps, x.subjects = slices.Grow(x.steps, count), slices.Grow(x.subjects, count)
	}
}

// isLeaf reports whether a step takes one line, so that cutting it would save nothing.
func (x *Explainer) isLeaf(s subject) bool {
	if s.goal != nil {
		return !x.concludable(s.goal)
	}
	return x.steps[x.at].Verdict == Believed && x.support(s.node).Informant == chain.Told
}

func (x *Explainer) expand(s subject) {
	switch {
	case s.goal != nil:
		x.whyNot(s.goal)
	case x.steps[x.at].Verdict == Defeated:
		x.whyDefeated(s.node)
	default:
		x.why(s.node)
		if x.atRoot() && x.focus == nil {
			x.sayOverridden(s.node)
		}
	}
	if s.goal == nil && x.options.All {
		x.saySources(s.node)
	}
}

// atRoot reports whether the current step is the one that was asked about.
func (x *Explainer) atRoot() bool { return x.at == 0 }

// say gives the current step a reason.
func (x *Explainer) say(r Reason) {
	s := &x.steps[x.at]
	if s.Reasons == nil {
		s.Reasons = x.reasons.take(1)
	}
	s.Reasons = append(s.Reasons, r)
}

// sayMore notes that the current step has count more reasons of some sort.
func (x *Explainer) sayMore(count int, noun string, cut Bound) {
	if count > 0 {
		x.say(Reason{Kind: More, Text: "and " + prose.Count(count, "more "+noun), Detail: &Detail{Omitted: count, Cut: cut}})
	}
}

func (x *Explainer) add(step Step, s subject) int {
	if len(x.steps) > 0 {
		s.depth, s.parent = x.subjects[x.at].depth+1, int32(x.at)
	}
	x.steps, x.subjects = pushed(x.steps, step), pushed(x.subjects, s)
	return len(x.steps) - 1
}

// cite returns the step of a believed or defeated sentence, link or claim.
func (x *Explainer) cite(n jtms.Node) int {
	n = x.plainest(n)
	step := x.byNode.at(n)
	if *step == 0 {
		s := x.sentenceOf(n)
		*step = 1 + int32(x.add(Step{Sentence: x.sentence(s), Verdict: x.verdict(s), Class: Class(x.net.Class(s))}, subject{node: n}))
	}
	return int(*step - 1)
}

// citeAll cites the nodes that are not the results of guards.
func (x *Explainer) citeAll(nodes []jtms.Node) []int {
	steps := x.froms.take(len(nodes))
	for _, n := range nodes {
		if x.isShown(n) {
			steps = append(steps, x.cite(n))
		}
	}
	return steps
}

func (x *Explainer) isShown(n jtms.Node) bool {
	rel, _ := x.p.Locate(n)
	return rel.Predicate != nil
}

// citeGoal returns the step of a literal, whatever the engine holds of it.
func (x *Explainer) citeGoal(g *goal) int {
	if n := x.find(g); n != jtms.None {
		return x.cite(n)
	}
	text := x.goalText(g)
	i, ok := x.byText[text]
	if !ok {
		if x.byText == nil {
			x.byText = map[string]int{}
		}
		i = x.add(Step{Sentence: text, Verdict: x.absence(g)}, subject{goal: g})
		x.byText[text] = i
	}
	return i
}

var verdicts = [...]Verdict{
	settle.Absent: Unsupported, settle.Defeated: Defeated,
	settle.Contested: Contested, settle.Doubtful: Doubtful, settle.Firm: Believed,
}

func (x *Explainer) verdict(n jtms.Node) Verdict { return verdicts[x.e.Status(x.r, n)] }

func (x *Explainer) sentence(n jtms.Node) string { return x.texts.keep(x.key(n)) }

func (x *Explainer) sentences(nodes []jtms.Node) []string {
	texts := make([]string, 0, len(nodes))
	for _, n := range nodes {
		if x.isShown(n) {
			texts = append(texts, x.sentence(n))
		}
	}
	return texts
}

// key returns the printed forms of some nodes, to order by. It is good until the next call.
func (x *Explainer) key(nodes ...jtms.Node) []byte {
	x.text = x.text[:0]
	for _, n := range nodes {
		if x.isShown(n) {
			x.text = x.e.AppendText(x.text, n)
		}
	}
	return x.text
}

// rankedKey is the key of a node, with those that are favoured ahead of all others.
func (x *Explainer) rankedKey(favoured bool, n jtms.Node) []byte {
	rank := byte(1)
	if favoured {
		rank = 0
	}
	x.text = x.e.AppendText(append(x.text[:0], rank), n)
	return x.text
}

func (x *Explainer) place(told relation.Premise) Place {
	return Place{x.e.SourceName(told.Source()), int(told.Line())}
}
