package nogood

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Defeat is why a sentence is not believed at the class that it was offered. It is
// stored after the antecedents of the offer, so the sentence is reconsidered when
// any part of either goes.
//
//	│ the nogood's premise, or None for a denial │ (genl S G), or None │ members, None for G │
//
// G is the sentence itself or, through the genl belief, a generalisation of it.
type Defeat []jtms.Node

// Premise returns the node of the written nogood or the declaration, or None for a negation.
func (d Defeat) Premise() jtms.Node { return d[0] }

// Genl returns the belief that leads from the sentence's predicate up to the member's, or None.
func (d Defeat) Genl() jtms.Node { return d[1] }

// Winners returns the other members of the nogood, each once.
func (d Defeat) Winners() []jtms.Node {
	var winners []jtms.Node
	for _, n := range d[2:] {
		if n != jtms.None && !slices.Contains(winners, n) {
			winners = append(winners, n)
		}
	}
	return winners
}

// All reports whether every winner passes a test.
func (d Defeat) All(test func(winner jtms.Node) bool) bool {
	return !slices.ContainsFunc(d[2:], func(n jtms.Node) bool { return n != jtms.None && !test(n) })
}

// Recorded returns the defeat of a defeated node.
func Recorded(p *chain.Program, n jtms.Node) Defeat {
	s := p.Store.Net.Support(n)
	if s.Informant == chain.Told {
		return s.Antecedents
	}
	return s.Antecedents[p.Rule(s.Informant).Literals():]
}

// MayDefeat reports false only if no row of a relation can be part of a [Defeat].
func MayDefeat(p *chain.Program, rel *chain.Relation) bool {
	return len(rel.Clashes) > 0 || rel.Role == chain.Patterns ||
		rel.Role == chain.Sentences && rule.DeclarationOf(p.Values.String(rel.Predicate.Name)) != rule.NoDeclaration
}

// threats lists a relation and its generalisations, as far as they are in any nogood.
type threats struct {
	version   uint64 // of the program
	relations []*chain.Relation
}

// Threats returns those of rel and its generalisations that are in any nogood.
func (f *Finder) Threats(rel *chain.Relation) []*chain.Relation {
	f.threats = slab.Extended(f.threats, int(rel.ID())+1)
	t := &f.threats[rel.ID()]
	if t.version != f.p.Version() {
		above := slices.DeleteFunc(rel.Generalisations(), func(g *chain.Relation) bool { return len(g.Clashes) == 0 })
		*t = threats{f.p.Version(), slices.Clone(above)}
	}
	return t.relations
}

// Threatened reports whether any nogood could defeat a row of rel that an informant offers at
// class c. None defeats what a genl edge offers, since it would have defeated the subtype's row.
func (f *Finder) Threatened(rel *chain.Relation, c jtms.Class, by jtms.Informant) bool {
	if rel.Role != chain.Sentences {
		return false
	}
	f.weakest = min(f.weakest, c)
	return c < jtms.Monotonic && len(rel.Clashes)+len(rel.Supers) > 0 &&
		(by == chain.Told || !isEdge(f.p.Rule(by))) && len(f.Threats(rel)) > 0
}

// Defeats looks for a defeat of each of some rows at class c. It sets defeats[i] for
// those that have one, in memory appended to arena, which it returns.
func (f *Finder) Defeats(rel *chain.Relation, c jtms.Class, rows []relation.Row, defeats []Defeat, arena []jtms.Node) []jtms.Node {
	return f.DefeatsAmong(f.runner, nil, rel, c, rel, rows, defeats, arena)
}

// DefeatsAmong is [Finder.Defeats] by the stronger beliefs that admit accepts, for the sentences of rel
// that have the values of some rows of from. One goroutine at a time may call it,
// after [Finder.NewLevel] if what admit accepts may have changed.
func (f *Finder) DefeatsAmong(r *join.Runner, admit func(int, jtms.Node) bool, rel *chain.Relation, c jtms.Class,
	from *chain.Relation, rows []relation.Row, defeats []Defeat, arena []jtms.Node) []jtms.Node {
	left := len(rows)
	for _, general := range f.Threats(rel) {
		for t, fit := range general.ClashesOf(from, rows...) {
			if left == 0 || !couldWin(t, c) {
				continue
			}
			o, genl := t.Rule.Oppose(r, t.At, c, admit), jtms.None
			for i, row := range fit.Rows {
				defeat := &defeats[fit.Index(i)]
				if *defeat != nil {
					continue
				}
				if members := f.against(r, o, t, c, from.Args(row)); members != nil {
					if genl == jtms.None {
						genl = f.genl(rel, general)
					}
					at := len(arena)
					arena = append(append(arena, t.Rule.Premise.Node, genl), members...)
					*defeat, left = arena[at:], left-1
				}
			}
			o.Close()
		}
	}
	return arena
}

// couldWin reports whether each other literal of a nogood has a belief above c to match.
func couldWin(t chain.Trigger, c jtms.Class) bool {
	return !slices.ContainsFunc(t.Rule.Reads, func(rel *chain.Relation) bool {
		return (rel != t.Rule.Reads[t.At] || t.Rule.Kind == chain.Tie) && rel.Census().Strongest <= c
	})
}

var genlName = edn.Value{Kind: edn.Symbol, Text: rule.Genl.String()}

// genl returns the belief that one relation is below another. The taxonomy is
// monotonic and never late, so it is complete before anything can be defeated.
func (f *Finder) genl(rel, general *chain.Relation) jtms.Node {
	if rel == general {
		return jtms.None
	}
	taxonomy := f.p.FindRelation(f.p.Values.Lookup(&genlName), 2, false)
	row, _ := taxonomy.Find([]value.ID{rel.Predicate.Name, general.Predicate.Name})
	return taxonomy.Node(row)
}

// crowdedKey is a key of a functional relation that has many values. What is stronger
// than a level does not change during it, so such a key is searched once, and n tied
// values cost n and not n².
type crowdedKey struct {
	rule  *chain.Rule
	class jtms.Class
	key   string
}

func (f *Finder) against(r *join.Runner, o join.Opposition, t chain.Trigger, c jtms.Class, args []value.ID) []jtms.Node {
	if t.Rule.Kind != chain.Tie {
		return o.Against(args)
	}
	rel := t.Rule.Reads[0]
	if row, ok := rel.Find(args); ok && f.p.Store.Net.Class(rel.Node(row)) > c {
		return o.Against(args) // it is a generalisation, and may be the stronger value itself
	}
	key := func() crowdedKey { return crowdedKey{t.Rule, c, relation.Key(args[:len(args)-1])} }
	if len(f.crowded) > 0 {
		if winner, ok := f.crowded[key()]; winner != jtms.None {
			return []jtms.Node{winner}
		} else if ok {
			return nil
		}
	}
	work := r.Work()
	members := o.Against(args)
	if r.Work()-work > tuning.CrowdedTie {
		winner := jtms.None
		if members != nil {
			winner = members[1]
		}
		seq.Put(&f.crowded, key(), winner)
	}
	return members
}

// NewLevel forgets what was learnt at the last level.
func (f *Finder) NewLevel() { f.crowded = nil }
