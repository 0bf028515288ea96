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

// Defeasible reports whether a vertex exists, and is not that of a declaration or of best values.
func (g Graph) Defeasible(v strata.Vertex) bool {
	pred := g.Numbered()[v.Predicate()]
	return pred != nil && (pred.Best == nil || v.Denied()) && rule.DeclarationOf(g.Values.Value(pred.Name).Text) == rule.NoDeclaration
}

// Isolated reports whether a predicate is defeasible, and the object of no declaration.
func (g Graph) Isolated(predicate uint32) bool {
	return g.Defeasible(strata.VertexOf(predicate, false)) && !g.Numbered()[predicate].Mentioned()
}

// Edges reports the edges that a rule, nogood or declaration gives.
func (g Graph) Edges(pr *chain.Premise, add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	def := pr.Declaration.Definition()
	vertexOf := func(t *rule.Template) strata.Vertex { return predicateOf(pr, t).Vertex(false) }
	switch {
	case pr == g.Program.Negation:
		g.partitionEdges(add)
	case pr.IsNogood():
		reads := slices.Collect(pr.Rules[0].Readings())
		rivals(len(reads), func(i int) []strata.Vertex { return slices.Collect(reads[i].Vertices) }, add)
	case pr.Form != nil:
		writtenEdges(pr, add)
	case def.Inherits:
		add(pr.Subject.Vertex(true), pr.Subject.Vertex(false), strata.Guards)
		add(pr.Object.Vertex(false), pr.Subject.Vertex(false), strata.Guards)
	case def.Generalises():
		add(pr.Subject.Vertex(false), pr.Object.Vertex(false), strata.Generalises)
	case def.Head == nil:
		rivals(len(def.Body), func(i int) []strata.Vertex { return []strata.Vertex{vertexOf(&def.Body[i])} }, add)
	default:
		for i := range def.Body {
			add(vertexOf(&def.Body[i]), vertexOf(def.Head), strata.Feeds)
		}
	}
}

// rivals reports that each member of a nogood could help to defeat each other.
func rivals(members int, verticesOf func(int) []strata.Vertex, add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	for i := range members {
		for j := range members {
			for _, from := range verticesOf(i) {
				for _, to := range verticesOf(j) {
					if i != j {
						add(from, to, strata.Defeats)
					}
				}
			}
		}
	}
}

// partitionEdges reports that, where only one sign of a predicate is partitioned, each part and the other sign are rivals.
func (g Graph) partitionEdges(add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	for i := 0; i < len(g.Numbered()) && g.Partitioned(); i++ {
		if part := g.Numbered()[i]; part != nil && part.InUse() && part.Whole.Partition.Signs != [2]bool{true, true} {
			denied := part.Whole.Partition.Signs[1]
			add(part.Vertex(denied), part.Whole.Vertex(!denied), strata.Defeats)
			add(part.Whole.Vertex(!denied), part.Vertex(denied), strata.Defeats)
		}
	}
}

// writtenEdges has best values read everything but their like as a guard does.
func writtenEdges(pr *chain.Premise, add func(from, to strata.Vertex, kind strata.EdgeKind)) {
	for _, r := range pr.Rules {
		if r.Kind != chain.Written || r.Twin != nil {
			continue
		}
		for read := range r.Readings() {
			kind := strata.Feeds
			if read.Guarded || r.Head.HasBest() && !r.Head.RanksLike(read.Relation) {
				kind = strata.Guards
			}
			for from := range read.Vertices {
				add(from, r.Vertex(), kind)
			}
		}
	}
}

// LateHeads reports the heads of a premise's guarded rules above the default class, or the predicate that it gives best values.
func (Graph) LateHeads(pr *chain.Premise, add func(strata.Vertex)) {
	if pr.Form == nil {
		return
	}
	if pr.Form.Best != nil {
		add(pr.Subject.Vertex(false))
	}
	for _, r := range pr.Rules {
		if r.Kind == chain.Written && r.Strength > jtms.Default && slices.ContainsFunc(r.Items, func(item rule.Item) bool { return item.Goal != nil }) {
			add(r.Vertex())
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
