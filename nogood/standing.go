package nogood

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Nogood is a set of sentences that cannot all hold.
type Nogood struct {
	Rule    *chain.Rule
	Members []jtms.Node // ascending

	// Tie says that the members are the values of one functional key, and that
	// each two of them are a nogood.
	Tie bool
}

// At returns the nogood in a row of a relation whose role is chain.Nogoods, or its failed match.
// The members of a tie are those that are believed now.
func At(p *chain.Program, rel *chain.Relation, row relation.Row) Nogood {
	n := Nogood{Rule: rel.Origin, Tie: rel.Origin.Kind == chain.Tie}
	if n.Tie {
		n.Members = tied(p, n.Rule.Reads[0], rel.Args(row))
	} else {
		n.Members = n.Rule.Members(row, nil)
	}
	slices.Sort(n.Members)
	n.Members = slices.Compact(n.Members)
	return n
}

func tied(p *chain.Program, rel *chain.Relation, key []value.ID) (members []jtms.Node) {
	for row := range rel.Like(append(slices.Clone(key), value.None)) {
		if n := rel.Node(row); p.Store.Net.Class(n) != jtms.Out {
			members = append(members, n)
		}
	}
	return members
}

// Count returns how many nogoods n stands for.
func (n Nogood) Count() int {
	if n.Tie {
		return len(n.Members) * (len(n.Members) - 1) / 2
	}
	return 1
}

// Class returns the class of the weakest member. A standing nogood is a conflict if
// that is monotonic, and otherwise a dilemma.
func (n Nogood) Class(p *chain.Program) jtms.Class {
	c := jtms.Monotonic
	for _, member := range n.Members {
		c = min(c, p.Store.Net.Class(member))
	}
	return c
}

// OpposesInheritance reports whether n is a denial and an atom that is believed only by inheritance.
func (n Nogood) OpposesInheritance(p *chain.Program) bool {
	return n.Rule.Premise == p.Negation && slices.ContainsFunc(n.Members, func(member jtms.Node) bool {
		rel, row := p.Locate(member)
		claims := rel.Claims()
		if claims == nil {
			return false
		}
		claim, ok := claims.Find(rel.Args(row))
		return !ok || p.Store.Net.Class(claims.Node(claim)) == jtms.Out
	})
}

// Standing yields the nogoods whose members are all believed. A set of members comes
// once, however many rules match it.
func Standing(p *chain.Program) iter.Seq[Nogood] { return standing(p, Tables(p, chain.Nogoods)) }

func standing(p *chain.Program, tables []Table) iter.Seq[Nogood] {
	return func(yield func(Nogood) bool) {
		seen := distinct{}
		for _, t := range tables {
			for _, row := range t.Beliefs() {
				if n := At(p, t.Relation, row); (t.Distinct || seen.add(p, n)) && !yield(n) {
					return
				}
			}
		}
	}
}

// A Lookup finds the nogoods of beliefs in a program that does not change meanwhile. It
// keeps the large ties, so that asking of every member does not list them all each time.
// It is for one reader, and its zero value works.
type Lookup struct{ ties map[jtms.Node]Nogood }

func (l *Lookup) at(p *chain.Program, standing jtms.Node) Nogood {
	const large = 8
	n, known := l.ties[standing]
	if known {
		return n
	}
	rel, row := p.Locate(standing)
	if n = At(p, rel, row); n.Tie && len(n.Members) >= large {
		seq.Put(&l.ties, standing, n)
	}
	return n
}

// Of yields the standing nogoods that a belief is a member of, each once. Their members must not be changed.
func (l *Lookup) Of(p *chain.Program, r *join.Runner, member jtms.Node) iter.Seq[Nogood] {
	return func(yield func(Nogood) bool) {
		rel, row := p.Locate(member)
		seen, more := distinct{}, true
		for _, t := range rel.Clashes {
			if !more || t.Rule.Head.Census().Believed == 0 {
				continue
			}
			t.Rule.Through(r, t.At, join.Search{Visit: func(m *join.Match) bool {
				standing, _ := m.Conclusion()
				n := l.at(p, standing)
				more = !seen.add(p, n) || yield(n)
				return more && !n.Tie
			}}, row)
		}
	}
}

// Contested reports whether a belief is a member of a standing nogood. Readers may call it.
func Contested(r *join.Runner, rel *chain.Relation, row relation.Row) bool {
	for t := range rel.ClashesOf(rel, row) {
		if t.Rule.Head.Census().Believed > 0 && !t.Rule.Through(r, t.At, join.Search{Visit: stop}, row) {
			return true
		}
	}
	return false
}

func stop(*join.Match) bool { return false }

type distinct map[string]bool

// add reports whether n is new. A pair that is part of a tie is left to the tie.
func (seen distinct) add(p *chain.Program, n Nogood) bool {
	if n.Tie {
		return true
	}
	key := relation.Key(n.Members)
	if seen[key] || len(n.Members) == 2 && areTied(p, n.Members[0], n.Members[1]) {
		return false
	}
	seen[key] = true
	return true
}

func areTied(p *chain.Program, a, b jtms.Node) bool {
	rel, rowA := p.Locate(a)
	other, rowB := p.Locate(b)
	isTie := func(t chain.Trigger) bool { return t.Rule.Kind == chain.Tie }
	return rel == other && slices.ContainsFunc(rel.Clashes, isTie) &&
		slices.Equal(rel.Args(rowA)[:rel.Arity()-1], rel.Args(rowB)[:rel.Arity()-1])
}
