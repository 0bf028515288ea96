package chain

import (
	"slices"

	"github.com/tms/tms/internal/rule"
)

// lifter fits premises into the strata by raising each vertex that an edge leaves too low,
// and then following that vertex's own edges. A cycle through a guard would raise its vertices
// for ever, so it gives up once it has spent about as much as working the strata out afresh.
type lifter struct {
	*Program
	raised []Vertex // and not yet followed
	budget int
}

// fit reports whether it has made the strata right for some added premises.
func (p *Program) fit(added []*Premise) bool {
	l := lifter{Program: p, budget: p.premises.count}
	for _, pr := range added {
		if p.bearsOnLateness(pr) {
			return false
		}
		pr.dependencies(l.raise)
	}
	for ; len(l.raised) > 0 && l.budget >= 0; l.raised = l.raised[1:] {
		l.follow(l.raised[0])
	}
	return l.budget >= 0
}

// bearsOnLateness reports whether a premise may make a vertex late, or give a late one more to defeat.
func (p *Program) bearsOnLateness(pr *Premise) bool {
	bears := pr.Declaration == rule.Genl && p.standing(pr.Object.Vertex(false)).rivalled
	pr.dependencies(func(from, to Vertex, _ edgeKind) { bears = bears || p.standing(from).late && !p.standing(to).late })
	pr.lateHeads(func(v Vertex) { bears = bears || !p.standing(v).late })
	return bears || slices.ContainsFunc(pr.members(), func(v Vertex) bool { return p.standing(v).late })
}

// raise gives the end of an edge the least stratum that the edge allows, unless it is higher.
func (l *lifter) raise(from, to Vertex, kind edgeKind) {
	p, least, was := l.Program, l.standing(from).stratum, l.standing(to)
	if kind == guards {
		least++
	}
	if was.stratum >= least {
		return
	}
	// Edges of defeat and those from the R of an inheritance cannot be followed from here.
	// Strata that only ever rose would in the end run out of numbers.
	if l.budget--; was.late || p.predicates.items[to/2].carries || int(least) > 2*len(p.predicates.items) {
		l.budget = -1
		return
	}
	p.strata = append(p.strata, make([]standing, max(0, int(to|1)+1-len(p.strata)))...)
	p.strata[to].stratum, l.raised = least, append(l.raised, to)
	p.OnRollback(func() { p.strata[to] = was })
}

// follow raises what depends on v, through each premise that may give it an edge.
func (l *lifter) follow(v Vertex) {
	through := func(pr *Premise) {
		if l.budget -= 1 + len(pr.Rules)/8; l.budget >= 0 {
			pr.dependencies(l.raise)
		}
	}
	pred := l.predicates.items[v/2]
	for _, pr := range pred.Declarations {
		through(pr)
	}
	for _, rel := range pred.Relations {
		if rel.vertex == v {
			for _, t := range slices.Concat(rel.triggers, rel.watches) {
				through(t.Rule.Premise)
			}
		}
	}
}
