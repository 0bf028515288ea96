package lower

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/jtms"
)

// Graph is a program as package strata sees it.
type Graph struct{ *chain.Program }

// Len counts the premises.
func (g Graph) Len() int { return g.PremiseCount() }

// Predicates returns a number above every predicate's.
func (g Graph) Predicates() uint32 { return uint32(len(g.Numbered())) }

// Negation returns the premise by which an atom and its denial can defeat each other.
func (g Graph) Negation() *chain.Premise { return g.Program.Negation }

// Defeasible reports whether a predicate exists and is not that of a declaration.
func (g Graph) Defeasible(predicate uint32) bool {
	pred := g.Numbered()[predicate]
	return pred != nil && rule.DeclarationOf(g.Values.Value(pred.Name).Text) == rule.NoDeclaration
}

// Isolated reports whether a predicate is defeasible, and the object of no declaration.
func (g Graph) Isolated(predicate uint32) bool {
	return g.Defeasible(predicate) && !g.Numbered()[predicate].Mentioned()
}

// Edges reports the edges that a rule, nogood or declaration gives.
func (Graph) Edges(pr *chain.Premise, add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	def := pr.Declaration.Definition()
	vertexOf := func(t *rule.Template) strata.Vertex { return predicateOf(pr, t).Vertex(false) }
	switch {
	case pr.IsNogood():
		reads := pr.Rules[0].Reads
		rivals(len(reads), func(i int) strata.Vertex { return reads[i].Vertex() }, add)
	case pr.Form != nil:
		writtenEdges(pr, add)
	case def.Inherits:
		add(pr.Subject.Vertex(true), pr.Subject.Vertex(false), strata.Guards)
		add(pr.Object.Vertex(false), pr.Subject.Vertex(false), strata.Guards)
	case def.Generalises():
		add(pr.Subject.Vertex(false), pr.Object.Vertex(false), strata.Generalises)
	case def.Head == nil:
		rivals(len(def.Body), func(i int) strata.Vertex { return vertexOf(&def.Body[i]) }, add)
	default:
		for i := range def.Body {
			add(vertexOf(&def.Body[i]), vertexOf(def.Head), strata.Feeds)
		}
	}
}

// rivals reports that each member of a nogood could help to defeat each other.
func rivals(members int, vertexOf func(int) strata.Vertex, add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	for i := range members {
		for j := range members {
			if i != j {
				add(vertexOf(i), vertexOf(j), strata.Defeats)
			}
		}
	}
}

func writtenEdges(pr *chain.Premise, add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	for _, r := range pr.Rules {
		if r.Kind != chain.Written || r.Twin != nil {
			continue
		}
		for _, rel := range r.Reads[:r.Literals()] {
			if rel.Role == chain.Sentences {
				add(rel.Vertex(), r.Head.Vertex(), strata.Feeds)
			}
		}
		for _, v := range r.Guarded {
			add(v, r.Head.Vertex(), strata.Guards)
		}
	}
}

// LateHeads reports the heads of a premise's guarded rules above the default class.
func (Graph) LateHeads(pr *chain.Premise, add func(strata.Vertex)) {
	if pr.Form == nil || pr.Strength == jtms.Default {
		return
	}
	for _, r := range pr.Rules {
		if r.Kind == chain.Written && len(r.Guarded) > 0 {
			add(r.Head.Vertex())
		}
	}
}

// Leaving yields the declarations of a vertex's predicate, and the premises that read its relations.
// It cannot tell the inheritances that move an argument along it.
func (g Graph) Leaving(v strata.Vertex, late bool) (iter.Seq[*chain.Premise], bool) {
	pred := g.Numbered()[v.Predicate()]
	return func(yield func(*chain.Premise) bool) {
		for _, pr := range pred.Declarations {
			if !yield(pr) {
				return
			}
		}
		for _, rel := range pred.Relations {
			if rel.Vertex() != v {
				continue
			}
			for _, t := range slices.Concat(rel.Triggers, rel.Watches) {
				if (late || t.Rule.Head.Role != chain.Nogoods) && !yield(t.Rule.Premise) {
					return
				}
			}
		}
	}, !pred.Carries()
}
