package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// A stored support lists the nodes that its rule's literals matched, then the results of the
// rule's guards, and for a defeated sentence its defeat. Only this file takes one apart.
//
// Transitivity and inheritance start only from a sentence that has some other ground. They read that
// from a hidden link, which readers see as the same sentence under another node, with that ground as its proof.

// Justification is one way that a sentence is told or concluded.
type Justification struct {
	Rule        *Rule       // nil if it is told
	Antecedents []jtms.Node // the sentences and links that its literals matched, as written
}

// Equal reports whether two justifications are one.
func (j Justification) Equal(k Justification) bool {
	return j.Rule == k.Rule && slices.Equal(j.Antecedents, k.Antecedents)
}

// IsWritten reports whether a rule that concludes sentences is part of a written rule, and not of a declaration.
func IsWritten(r *Rule) bool { return r.Premise.Form != nil }

// Defeat is why a sentence is not believed at the class that it was offered.
type Defeat struct {
	Nogood  *Premise    // nil if the winner is its opposite
	Winners []jtms.Node // the other members, each once

	// Genl, unless None, is the (genl S G) by which the sentence would give the member that loses.
	Genl jtms.Node
}

// decode takes a support apart. The defeat is empty unless it is that of a defeated sentence.
func (b *Base) decode(s jtms.Support) (Justification, nogood.Defeat) {
	if s.Informant == chain.Told {
		return Justification{}, s.Antecedents
	}
	r := b.program.Rule(s.Informant)
	j := Justification{r, withoutGuards(r, s.Antecedents[:r.Literals()])}
	if r.Twin != nil {
		j.Rule = r.Twin
	}
	return j, s.Antecedents[r.Literals():]
}

func withoutGuards(r *Rule, nodes []jtms.Node) []jtms.Node {
	for len(nodes) > 0 && r.Reads[len(nodes)-1].Role == chain.Results {
		nodes = nodes[:len(nodes)-1]
	}
	return nodes
}

// Stored returns the justification that the network holds of a believed or defeated sentence, or of a failed match.
func (v *View) Stored(n jtms.Node) Justification {
	j, _ := v.decode(v.net.Support(n))
	return j
}

// Justification returns what a sentence or link rests on: a firm proof if it has one, and for what is
// defeated, its strongest offer. The view must have been asked the status of a belief before.
func (v *View) Justification(n jtms.Node) Justification {
	if v.Barred(n) != jtms.Out {
		return v.Stored(n)
	}
	if v.RelationAt(n).Role == chain.Links {
		n = v.net.Support(n).Antecedents[0]
	}
	j, _ := v.decode(v.doubts.Witness(n))
	return j
}

// Defeat returns the defeat of a defeated sentence.
func (v *View) Defeat(n jtms.Node) Defeat {
	_, d := v.decode(v.net.Support(n))
	return Defeat{v.Premises.Declared(d.Premise()), d.Winners(), d.Genl()}
}

// SentenceOf returns the sentence of a link, and any other node as it is.
func (v *View) SentenceOf(n jtms.Node) jtms.Node {
	if role := v.RelationAt(n).Role; role == chain.Links || role == chain.Grounds {
		return v.Lookup(v.Literal(n))
	}
	return n
}

// Plainest is [View.SentenceOf], but leaves a link whose proof is not that of its sentence.
func (v *View) Plainest(n jtms.Node) jtms.Node {
	if s := v.SentenceOf(n); s != n && v.Justification(s).Equal(v.Justification(n)) {
		return s
	}
	return n
}

// Concluders returns the rules whose head is the relation of a pattern.
func (v *View) Concluders(p Pattern) []*Rule {
	if rel := v.Relation(p); rel != nil {
		return rel.Concluders
	}
	return nil
}

// Derivations yields the antecedents of each match of a rule that concludes the sentence with some arguments.
// They are good until the next.
func (v *View) Derivations(r *Rule, args []value.ID) iter.Seq[[]jtms.Node] {
	return func(yield func([]jtms.Node) bool) {
		r.Concluding(v.Runner, args, join.Search{Visit: func(m *join.Match) bool { return yield(withoutGuards(r, m.Nodes())) }})
	}
}

// Fires reports whether a written rule has a match, true or failed.
func (v *View) Fires(pr *Premise) bool {
	first := join.Search{Failed: true, Visit: func(*join.Match) bool { return false }}
	return slices.ContainsFunc(pr.Rules, func(r *Rule) bool {
		return r.Kind == chain.Written && r.Twin == nil && r.Concl == 0 && !r.All(v.Runner, first)
	})
}

// Undercutter returns the nearer denial that keeps a justification by default inheritance from concluding args.
func (v *View) Undercutter(j Justification, args []value.ID) jtms.Node {
	return lower.Undercutter(v.program, j.Rule, j.Antecedents[0], args)
}
