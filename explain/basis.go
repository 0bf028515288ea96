package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/jtms"
)

// basis is the premises under some proofs: the weakest, and among equals the nearest.
type basis struct {
	premises []Premise
	labels   []string
	omitted  int
	cut      Bound
}

// footing is a premise of a proof, before it is put into words.
type footing struct {
	strength jtms.Class
	fact     jtms.Node
	rule     *ruleWords
	depth    int
}

// walk visits each step of some proofs once, breadth first, however little of them is
// shown. It passes over the beliefs that cannot rest on a premise weaker than below.
func (x *Explainer) walk(below jtms.Class, nodes []jtms.Node, visit func(n jtms.Node, s jtms.Support, depth int) bool) {
	var seen nodeMap
	var next []jtms.Node
	for level, depth := slices.Clone(nodes), 0; len(level) > 0; level, next, depth = next, level[:0], depth+1 {
		for _, n := range level {
			if n = x.plainest(n); !seen.add(n) {
				continue
			}
			s := x.support(n)
			if !x.r.Spend(1) || !visit(n, s, depth) {
				return
			}
			for _, a := range s.Antecedents {
				if x.isShown(a) && (x.net.Class(a) < below || !sameSupport(x.e.Witness(a), x.net.Support(a))) {
					next = append(next, a)
				}
			}
		}
	}
}

// basisOf returns the premises under some proofs that are weaker than below.
func (x *Explainer) basisOf(below jtms.Class, nodes ...jtms.Node) basis {
	return x.summed(x.footings(below, nodes))
}

// basisApart returns the premises under some proofs that the proof of other does without.
func (x *Explainer) basisApart(nodes []jtms.Node, other jtms.Node) basis {
	shared := map[footing]bool{}
	for _, f := range x.footings(everything, []jtms.Node{other}) {
		shared[f.identity()] = true
	}
	return x.summed(slices.DeleteFunc(x.footings(everything, nodes), func(f footing) bool { return shared[f.identity()] }))
}

func (f footing) identity() footing { return footing{fact: f.fact, rule: f.rule} }

func (x *Explainer) footings(below jtms.Class, nodes []jtms.Node) (found []footing) {
	var facts nodeMap
	rules := map[ruleKey]bool{}
	x.walk(below, nodes, func(n jtms.Node, s jtms.Support, depth int) bool {
		if s.Informant == chain.Told {
			n = x.sentenceOf(n)
			if rel, row := x.p.Locate(n); rel.Told(row).Strength() < below && facts.add(n) {
				found = pushed(found, footing{strength: rel.Told(row).Strength(), fact: n, depth: depth})
			}
			return true
		}
		r := x.p.Rule(s.Informant)
		told := r.Premise.Form != nil || r.Premise.Node != jtms.None
		if key := (ruleKey{r.Premise, r.Strength}); told && r.Strength < below && !rules[key] {
			rules[key], found = true, append(found, footing{strength: r.Strength, rule: x.words(r.Premise, r.Strength), depth: depth})
		}
		return true
	})
	return found
}

func (x *Explainer) summed(found []footing) basis {
	slices.SortStableFunc(found, func(a, b footing) int { return cmp.Compare(a.strength, b.strength) })
	room, cut := x.room(4)
	b := basis{omitted: max(0, len(found)-room), cut: cut}
	for _, f := range found[:len(found)-b.omitted] {
		p := x.describe(f)
		label := p.Label
		if f.depth+1 < min(x.depth, 4) { // its own step is in sight, with the place
			label = strings.TrimSuffix(label, placed("", p.Place))
		}
		b.premises, b.labels = append(b.premises, p), append(b.labels, label)
	}
	return b
}

// everything is above every strength.
const everything = jtms.Monotonic + 1

func (x *Explainer) describe(f footing) Premise {
	if f.rule != nil {
		p := f.rule.Premise
		if f.rule.inherits && f.strength == jtms.Default {
			p.Label = "default inheritance by " + p.Label
		}
		return p
	}
	rel, row := x.p.Locate(f.fact)
	text, place := x.sentence(f.fact), x.place(rel.Told(row))
	return Premise{Form: text, Strength: Class(f.strength), Place: place, Label: placed(text, place)}
}

func (b basis) String() string { return listed(b.labels, b.omitted) }

// evident reports whether the basis of n is no more than the premise that its own step names.
func (x *Explainer) evident(b basis, n jtms.Node) bool {
	by := x.support(n).Informant
	return len(b.premises)+b.omitted == 1 && (by == chain.Told || *x.rule(x.p.Rule(by)) == b.premises[0])
}

func (b basis) reason(kind Kind, text string) Reason {
	r := Reason{Kind: kind, Text: text, Detail: omitting(b.omitted, b.cut)}
	r.Premises = b.premises
	return r
}

// sayAssumptions says what caps the class of a belief, and what else under it is defeasible.
func (x *Explainer) sayAssumptions(n jtms.Node) {
	b := x.basisOf(jtms.Monotonic, n)
	if len(b.premises) == 0 {
		return
	}
	class, weakest := Class(x.net.Class(n)), b.premises[0].Strength
	text := "its class is " + class.String() + " because it assumes "
	if weakest != class {
		text = "its strongest proof is in doubt; this one is " + weakest.String() + ", and assumes "
	} else if x.evident(b, n) {
		return
	}
	if i := slices.IndexFunc(b.premises, func(p Premise) bool { return p.Strength > weakest }); i >= 0 {
		text += listed(b.labels[:i], 0) + "; it also assumes " + listed(b.labels[i:], b.omitted)
	} else {
		text += b.String()
	}
	x.say(b.reason(Assumed, text))
}

// RestsOn says in one line which premises a sentence follows from. It returns nothing
// for one that is not believed.
func (x *Explainer) RestsOn(denied bool, atom *edn.Value) (string, error) {
	n := x.e.Find(denied, atom)
	if x.net.Class(n) == jtms.Out || x.verdict(n) == Unsupported {
		return "", x.r.Poll()
	}
	x.depth = 0
	return edn.Printable(x.basisOf(everything, n).String()), x.r.Poll()
}
