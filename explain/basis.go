package explain

import (
	"cmp"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/jtms"
)

// basis is the premises under some proofs: the weakest, and among equals the nearest.
type basis struct {
	premises []Premise
	omitted  int
	cut      Bound
}

// footing is a premise of a proof, before it is put into words.
type footing struct {
	strength jtms.Class
	fact     jtms.Node
	rule     *chain.Rule
}

// basisOf walks whole proofs, however little of them is shown, for their premises
// weaker than below. It passes over the beliefs that cannot rest on any such.
func (x *Explainer) basisOf(below jtms.Class, nodes ...jtms.Node) basis {
	var found []footing
	var seen nodeSet
	rules := map[ruleKey]bool{}
	queue := slices.Clone(nodes)
	for i := 0; i < len(queue) && x.r.Spend(1); i++ {
		n := x.plainest(queue[i])
		if !seen.add(n) {
			continue
		}
		s := x.support(n)
		if s.Informant == chain.Told {
			sentence := x.sentenceOf(n)
			if rel, row := x.p.Locate(sentence); rel.Told(row).Strength() < below && (sentence == n || seen.add(sentence)) {
				found = append(found, footing{strength: rel.Told(row).Strength(), fact: sentence})
			}
			continue
		}
		r := x.p.Rule(s.Informant)
		told := r.Premise.Form != nil || r.Premise.Node != jtms.None
		if key := (ruleKey{r.Premise, r.Strength}); told && r.Strength < below && !rules[key] {
			rules[key], found = true, append(found, footing{strength: r.Strength, rule: r})
		}
		for _, a := range s.Antecedents {
			if x.isShown(a) && (x.net.Class(a) < below || !sameSupport(x.e.Witness(a), x.net.Support(a))) {
				queue = append(queue, a)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b footing) int { return cmp.Compare(a.strength, b.strength) })
	room, cut := x.room(4)
	b := basis{omitted: max(0, len(found)-room), cut: cut}
	for _, f := range found[:len(found)-b.omitted] {
		b.premises = append(b.premises, x.describe(f))
	}
	return b
}

// everything is above every strength.
const everything = jtms.Monotonic + 1

func (x *Explainer) describe(f footing) Premise {
	if f.rule != nil {
		p := *x.rule(f.rule)
		if f.rule.Kind == chain.Inheritance && f.strength == jtms.Default {
			p.Label = "default inheritance by " + p.Label
		}
		return p
	}
	rel, row := x.p.Locate(f.fact)
	text, place := x.sentence(f.fact), x.place(rel.Told(row))
	return Premise{Form: text, Strength: Class(f.strength), Place: place, Label: placed(text, place)}
}

func (b basis) labels() []string {
	labels := make([]string, len(b.premises))
	for i, p := range b.premises {
		labels[i] = p.Label
	}
	return labels
}

func (b basis) String() string { return listed(b.labels(), b.omitted) }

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
	text := "it is " + class.String() + " because it assumes "
	if weakest != class {
		text = "its strongest proof is in doubt; this one is " + weakest.String() + ", and assumes "
	} else if x.evident(b, n) {
		return
	}
	if i := slices.IndexFunc(b.premises, func(p Premise) bool { return p.Strength > weakest }); i >= 0 {
		text += listed(b.labels()[:i], 0) + "; it also assumes " + listed(b.labels()[i:], b.omitted)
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
	return edn.Printable(x.basisOf(everything, n).String()), x.r.Poll()
}

// nodeSet is a set of nodes. Those of one proof tend to lie close together.
type nodeSet map[jtms.Node]uint64

// add reports whether n is new.
func (s *nodeSet) add(n jtms.Node) bool {
	if *s == nil {
		*s = nodeSet{}
	}
	word, bit := (*s)[n/64], uint64(1)<<(n%64)
	(*s)[n/64] = word | bit
	return word&bit == 0
}
