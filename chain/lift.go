package chain

import (
	"slices"

	"github.com/tms/tms/internal/lang/rule"
)

// lifter fits premises into the strata by raising each vertex that an edge leaves too low or
// too early, and then following that vertex's own edges. A cycle through a guard would raise its
// vertices for ever, so it gives up once it has spent about as much as working the strata out afresh.
type lifter struct {
	*Program
	raised []Vertex // and not yet followed
	budget int
}

// fit reports whether it has made the strata right for some added premises.
func (p *Program) fit(added []*Premise) bool {
	l := lifter{Program: p, budget: p.premises.count}
	for _, pr := range added {
		if pr.Declaration == rule.Genl && p.standing(pr.Object.Vertex(false)).rivalled {
			return false
		}
		pr.lateHeads(func(v Vertex) { l.raise(v, 0, true) })
		l.respect(pr)
	}
	for ; len(l.raised) > 0 && l.budget >= 0; l.raised = l.raised[1:] {
		l.follow(l.raised[0])
	}
	return l.budget >= 0
}

// respect raises the end of each edge that a premise gives.
func (l *lifter) respect(pr *Premise) {
	pr.dependencies(l.edge)
	members := pr.members()
	for i, v := range members {
		for j, rival := range members {
			if i != j {
				l.edge(v, rival, defeats)
			}
		}
	}
}

func (l *lifter) edge(from, to Vertex, kind edgeKind) {
	switch start, pred := l.standing(from), l.predicates.items[to/2]; {
	case kind == feeds:
		l.raise(to, start.stratum, start.late)
	case kind == guards:
		l.raise(to, start.stratum+1, start.late)
	case !start.late:
	case pred.mentions > 0 || l.isDeclaration(pred):
		l.budget = -1 // the edges down to its subtypes, and those of disjoint, cannot be followed from here
	default:
		l.raise(to, start.stratum, true)
	}
}

// raise puts a vertex in some stratum unless it is higher, and makes it late if asked.
func (l *lifter) raise(v Vertex, least uint32, late bool) {
	p, was := l.Program, l.standing(v)
	if was.stratum >= least && (was.late || !late) {
		return
	}
	// The edges from the R of an inheritance cannot be followed from here.
	// Strata that only ever rose would in the end run out of numbers.
	if l.budget--; p.predicates.items[v/2].carries || int(least) > 2*len(p.predicates.items) {
		l.budget = -1
		return
	}
	p.strata = append(p.strata, make([]standing, max(0, int(v|1)+1-len(p.strata)))...)
	p.strata[v] = standing{max(was.stratum, least), was.order, was.late || late, was.rivalled || late}
	l.raised = append(l.raised, v)
	p.OnRollback(func() { p.strata[v] = was })
}

// follow raises what depends on v, through each premise that may give it an edge.
func (l *lifter) follow(v Vertex) {
	through := func(pr *Premise) {
		if l.budget -= 1 + len(pr.Rules)/8; l.budget >= 0 {
			l.respect(pr)
		}
	}
	l.edge(v, v.opposite(), defeats)
	pred := l.predicates.items[v/2]
	for _, pr := range pred.Declarations {
		through(pr)
	}
	for _, rel := range pred.Relations {
		if rel.vertex != v {
			continue
		}
		places := slices.Concat(rel.triggers, rel.watches)
		if l.standing(v).late {
			places = append(places, rel.Clashes...)
		}
		for _, t := range places {
			through(t.Rule.Premise)
		}
	}
}
