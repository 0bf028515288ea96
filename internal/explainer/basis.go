package explainer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/jtms"
)

// basis is the premises under some proofs: the weakest, and among equals the nearest.
type basis struct {
	premises []explain.Premise
	labels   []string
	leaves   []leaf
	omitted  int
	cut      explain.Bound
}

// leaf is a premise of a proof, before it is put into words.
type leaf struct {
	fact     jtms.Node // or else
	rule     *phrases
	strength jtms.Class
	depth    int
}

// everything is above every strength.
const everything = jtms.Monotonic + 1

// walk visits each step of some proofs once, breadth first, however little of them is
// shown. It passes over the beliefs that cannot rest on a premise weaker than below. A best value
// is among those, since like an aggregate it is monotonic whatever it reads.
func (x *reader) walk(below jtms.Class, nodes []jtms.Node, visit func(n jtms.Node, j belief.Justification, depth int) bool) {
	var seen nodeMap
	var next []jtms.Node
	for level, depth := slices.Clone(nodes), 0; len(level) > 0; level, next, depth = next, level[:0], depth+1 {
		for _, n := range level {
			n = x.Plainest(n)
			if !seen.add(n) || below != everything && x.RelationAt(n).HasBest() {
				continue
			}
			j := x.Justification(n)
			if !x.Spend(1) || !visit(n, j, depth) {
				return
			}
			for _, a := range j.Antecedents {
				if x.ProvenClass(a) < below {
					next = append(next, a)
				}
			}
		}
	}
}

// basisOf returns the premises under some proofs that are weaker than below.
func (x *reader) basisOf(below jtms.Class, nodes ...jtms.Node) basis {
	return x.summed(x.leaves(below, nodes...))
}

// basisApart returns the premises under some proofs that the proof of other does without.
func (x *reader) basisApart(nodes []jtms.Node, other jtms.Node) basis {
	shared := map[leaf]bool{}
	for _, l := range x.leaves(everything, other) {
		shared[leaf{fact: l.fact, rule: l.rule}] = true
	}
	return x.summed(slices.DeleteFunc(x.leaves(everything, nodes...), func(l leaf) bool { return shared[leaf{fact: l.fact, rule: l.rule}] }))
}

func (x *reader) leaves(below jtms.Class, nodes ...jtms.Node) (found []leaf) {
	var facts nodeMap
	rules := map[ruleKey]bool{}
	x.walk(below, nodes, func(n jtms.Node, j belief.Justification, depth int) bool {
		r := j.Rule
		if r == nil {
			n = x.SentenceOf(n)
			if strength := x.Premises.Telling(n).Strength(); strength < below && facts.add(n) {
				found = append(found, leaf{strength: strength, fact: n, depth: depth})
			}
			return true
		}
		told := r.Premise.Form != nil || r.Premise.Node != jtms.None
		if key := (ruleKey{r.Premise, belief.Strength(r)}); told && key.strength < below && !rules[key] {
			rules[key], found = true, append(found, leaf{strength: key.strength, rule: x.words(r.Premise, key.strength), depth: depth})
		}
		return true
	})
	return found
}

func (x *reader) summed(found []leaf) basis {
	slices.SortStableFunc(found, func(a, b leaf) int { return cmp.Compare(a.strength, b.strength) })
	room, cut := x.room(4)
	b := basis{omitted: max(0, len(found)-room), cut: cut}
	b.leaves = found[:len(found)-b.omitted]
	for _, l := range b.leaves {
		p := x.describe(l)
		label := p.Label
		if l.depth+1 < min(x.depth, 4) { // its own step is in sight, with the place
			label = strings.TrimSuffix(label, placed("", p.Place))
		}
		b.premises, b.labels = append(b.premises, p), append(b.labels, label)
	}
	return b
}

func (x *reader) describe(l leaf) explain.Premise {
	if l.rule == nil {
		text, place := x.Brief(l.fact), x.placeOf(l.fact)
		return explain.Premise{Form: text, Strength: explain.Class(l.strength), Place: place, Label: placed(text, place)}
	}
	p := l.rule.Premise
	if l.rule.inherits && l.strength == jtms.Default {
		p.Label = "default inheritance by " + p.Label
	}
	return p
}

// formOf returns a leaf as it was told, or false if nobody tells it.
func (x *reader) formOf(l leaf) (rule.Form, bool) {
	if l.rule == nil {
		return x.Premises.Fact(l.fact).Form, true
	}
	return x.Premises.Form(l.rule.of)
}

// evident reports whether the basis of n is no more than the premise that its own step names.
func (x *reader) evident(b basis, n jtms.Node) bool {
	by := x.Justification(n).Rule
	return len(b.premises)+b.omitted == 1 && (by == nil || *x.rule(by) == b.premises[0])
}

func (b basis) String() string { return prose.And(b.labels, b.omitted) }

func (b basis) reason(kind explain.Kind, text string) explain.Reason {
	r := explain.Reason{Kind: kind, Text: text, Detail: omitting(b.omitted, b.cut)}
	r.Premises = b.premises
	return r
}
