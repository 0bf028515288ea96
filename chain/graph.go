package chain

import (
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// graph is the dependency graph of the premises. Besides each vertex v it has
// below(v), which leads to v and, against the genl edges, to v's subtypes. An edge
// from a vertex to below(w) says that it could help to defeat w, so the edges of
// defeat grow with the taxonomy and not with its closure.
type graph struct {
	vertices Vertex   // those from here on are the belows
	first    []uint32 // each vertex's first edge, or 0
	edges    []edge   // edges[0] is unused
}

type edge struct {
	to      Vertex
	next    uint32
	kind    edgeKind
	premise *Premise
}

type edgeKind uint8

const (
	feeds   edgeKind = iota // through a literal
	guards                  // through a guard
	defeats                 // to a below; it counts only from a late vertex
	narrows                 // from a below
)

func (g *graph) below(v Vertex) Vertex { return g.vertices + v }

func (g *graph) add(from, to Vertex, kind edgeKind, pr *Premise) {
	g.edges = append(g.edges, edge{to, g.first[from], kind, pr})
	g.first[from] = uint32(len(g.edges) - 1)
}

// graph builds the dependency graph, with the edges of defeat only if asked.
func (p *Program) graph(withDefeat bool) *graph {
	n := Vertex(2 * len(p.predicates.items))
	g := &graph{vertices: n, first: make([]uint32, 2*n), edges: make([]edge, 1, 2*p.premises.count+1)}
	for pr := range p.Premises() {
		pr.dependencies(func(from, to Vertex, kind edgeKind) { g.add(from, to, kind, pr) })
		if !withDefeat {
			continue
		}
		if pr.Declaration == rule.Genl {
			g.add(g.below(pr.Object.Vertex(false)), g.below(pr.Subject.Vertex(false)), narrows, pr)
		}
		members := pr.members()
		for i, v := range members {
			for j, rival := range members {
				if i != j {
					g.add(v, g.below(rival), defeats, pr)
				}
			}
		}
	}
	if withDefeat {
		for pred := range p.predicates.all() {
			if !p.isDeclaration(pred) {
				for _, v := range [...]Vertex{pred.Vertex(false), pred.Vertex(true)} {
					g.add(v, g.below(v.opposite()), defeats, p.Negation)
					g.add(g.below(v), v, narrows, nil)
				}
			}
		}
	}
	return g
}

func (p *Program) isDeclaration(pred *Predicate) bool {
	return rule.DeclarationOf(p.Values.Value(pred.Name).Text) != rule.NoDeclaration
}

// dependencies reports the edges that a rule or declaration gives.
func (pr *Premise) dependencies(add func(from, to Vertex, kind edgeKind)) {
	switch {
	case pr.Declaration == rule.Genl:
		add(pr.Subject.Vertex(false), pr.Object.Vertex(false), feeds)
	case pr.Inherits():
		add(pr.Subject.Vertex(true), pr.Subject.Vertex(false), guards)
		add(pr.Object.Vertex(false), pr.Subject.Vertex(false), guards)
	case pr.Form != nil:
		for _, r := range pr.Rules {
			if r.Kind != Written || r.Twin != nil {
				continue
			}
			for _, rel := range r.Reads[:r.Literals()] {
				if rel.Role == Sentences {
					add(rel.vertex, r.Head.vertex, feeds)
				}
			}
			for _, v := range r.Guarded {
				add(v, r.Head.vertex, guards)
			}
		}
	}
}

// members returns the vertex of each member of the nogoods that a premise gives, as
// far as they can help to defeat one another.
func (pr *Premise) members() []Vertex {
	switch {
	case pr.Declaration == rule.Disjoint:
		return []Vertex{pr.Subject.Vertex(false), pr.Object.Vertex(false)}
	case pr.Declaration == rule.Functional, pr.Declaration == rule.Asymmetric, pr.Declaration == rule.AntiTransitive:
		return []Vertex{pr.Subject.Vertex(false), pr.Subject.Vertex(false)}
	case pr.IsNogood():
		var members []Vertex
		for _, rel := range pr.Rules[0].Reads {
			members = append(members, rel.vertex)
		}
		return members
	}
	return nil
}

// lateHeads reports the heads of a premise's guarded rules above the default class.
func (pr *Premise) lateHeads(add func(Vertex)) {
	if pr.Form == nil || pr.Strength == jtms.Default {
		return
	}
	for _, r := range pr.Rules {
		if r.Kind == Written && len(r.Guarded) > 0 {
			add(r.Head.vertex)
		}
	}
}

// reach returns which vertices the seeds lead to, themselves included, by the edges that follow accepts.
func (g *graph) reach(seeds []Vertex, follow func(edgeKind) bool) []bool {
	reached := make([]bool, len(g.first))
	for stack := append([]Vertex(nil), seeds...); len(stack) > 0; {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; reached[v] {
			continue
		}
		reached[v] = true
		for at := g.first[v]; at != 0; at = g.edges[at].next {
			if follow(g.edges[at].kind) {
				stack = append(stack, g.edges[at].to)
			}
		}
	}
	return reached
}
