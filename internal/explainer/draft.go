package explainer

import (
	"iter"
	"math"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// draft is an explanation in the making: its steps, and the one that is being given its reasons.
type draft struct {
	*reader
	steps    []explain.Step
	subjects []subject         // by step
	at       int               // the current step
	byNode   nodeMap           // one more than the step
	byText   map[string]int    // the steps that are neither believed nor defeated
	ranked   []*belief.Premise // those of best values that it has named
	focus    *belief.Nogood    // the only one to show of the first step, or nil

	sentence []byte // scratch
	texts    texts
	reasons  blocks[explain.Reason]
	froms    blocks[int]
}

// subject is what a step is about: a node that is believed or defeated, or else a goal.
type subject struct {
	node   jtms.Node
	depth  int32
	parent int32
	claim  bool // it is wanted as a claim, so inheriting it would not do
	goal   *belief.Pattern
}

// atRoot reports whether the current step is the one that was asked about.
func (d *draft) atRoot() bool { return d.at == 0 }

func (d *draft) current() *explain.Step { return &d.steps[d.at] }

// roomHere is [reader.room] for a list that is longer at the root than below it.
func (d *draft) roomHere(atRoot, below int) (int, explain.Bound) {
	if d.atRoot() {
		return d.room(atRoot)
	}
	return d.room(below)
}

// say gives the current step a reason.
func (d *draft) say(r explain.Reason) {
	s := d.current()
	if s.Reasons == nil {
		s.Reasons = d.reasons.take(1)
	}
	s.Reasons = append(s.Reasons, r)
}

// sayMore notes that the current step has count more reasons of some sort.
func (d *draft) sayMore(count int, noun string, cut explain.Bound) {
	if count > 0 {
		d.say(explain.Reason{Kind: explain.More, Text: "and " + prose.Count(count, "more "+noun), Detail: omitting(count, cut)})
	}
}

// citing returns a reason that cites the first few of some sentences.
func (d *draft) citing(kind explain.Kind, text string, nodes iter.Seq[jtms.Node]) explain.Reason {
	room, cut := d.room(3)
	first := d.First(room, nodes)
	return explain.Reason{Kind: kind, Text: text, From: d.citeAll(first.Sorted()), Detail: omitting(first.Omitted(), cut)}
}

func (d *draft) add(step explain.Step, s subject) int {
	if len(d.steps) > 0 {
		s.depth, s.parent = d.subjects[d.at].depth+1, int32(d.at)
	}
	d.steps, d.subjects = append(slab.Reserve(d.steps, 1), step), append(slab.Reserve(d.subjects, 1), s)
	return len(d.steps) - 1
}

// cite returns the step of a believed or defeated sentence, or of a link.
func (d *draft) cite(n jtms.Node) int {
	n = d.Plainest(n)
	step := d.byNode.at(n)
	if *step == 0 {
		s := d.SentenceOf(n)
		d.sentence = d.AppendBrief(d.sentence[:0], s)
		*step = 1 + int32(d.add(explain.Step{Sentence: d.texts.keep(d.sentence), Verdict: d.verdict(s), Class: explain.Class(d.Class(s))}, subject{node: n}))
	}
	return int(*step - 1)
}

func (d *draft) citeAll(nodes []jtms.Node) []int {
	steps := d.froms.take(len(nodes))
	for _, n := range nodes {
		steps = append(steps, d.cite(n))
	}
	return steps
}

// citeGoal returns the step of a literal, whatever the engine holds of it.
func (d *draft) citeGoal(g belief.Pattern) int {
	if n := d.Lookup(g); n != jtms.None {
		return d.cite(n)
	}
	text := d.Print(g)
	key := text + relation.Key(g.Args) // large values may print alike
	if _, ok := d.byText[key]; !ok {
		d.byText[key] = d.add(explain.Step{Sentence: text, Verdict: d.absence(g)}, subject{goal: &g})
	}
	return d.byText[key]
}

// longProof is the number of steps from which counting the rest costs less than copying them as they grow.
const longProof = 1 << 12

func (d *draft) reserve() {
	if root := d.subjects[0].node; root != jtms.None {
		count, most := 0, 2*min(d.limit, math.MaxInt32/2)
		d.walk(everything, []jtms.Node{root}, func(_ jtms.Node, _ belief.Justification, depth int) bool {
			count++
			return depth <= d.depth && count < most
		})
		count = max(0, count-len(d.steps))
		d.steps, d.subjects = slices.Grow(d.steps, count), slices.Grow(d.subjects, count)
	}
}

// distinct drops all but the first of equal things.
func distinct[T comparable](things []T) []T {
	return seq.DistinctBy(things, func(thing T) T { return thing })
}
