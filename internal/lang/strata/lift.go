package strata

import "github.com/tms/tms/internal/tuning"

// lifter fits premises into the strata by raising each vertex that an edge leaves too low or
// too early, and then following that vertex's own edges. A cycle through a guard would raise its
// vertices for ever, so it gives up once it has spent about as much as working the strata out afresh.
type lifter[P any] struct {
	*Order
	graph      Graph[P]
	onRollback func(func())

	raised []Vertex // and not yet followed
	budget int      // in edges; it has given up once this is negative
}

// Lift is quicker than [Sort] for a few added premises. It reports whether it has made the strata right for them.
func Lift[P any](o *Order, g Graph[P], added []P, onRollback func(func())) bool {
	const edgesPerPremise = 4
	if tuning.SortedPerLifted*len(added) >= g.Len() {
		return false
	}
	l := lifter[P]{Order: o, graph: g, onRollback: onRollback, budget: edgesPerPremise * g.Len()}
	for _, p := range added {
		g.LateHeads(p, func(v Vertex) { l.raise(v, 0, true) })
		g.Edges(p, func(from, to Vertex, kind EdgeKind) {
			if kind == Generalises && l.Of(to).threatened {
				l.giveUp() // a defeat now reaches further down the taxonomy
			}
			l.respect(from, to, kind)
		})
	}
	for ; len(l.raised) > 0 && l.budget >= 0; l.raised = l.raised[1:] {
		l.follow(l.raised[0])
	}
	return l.budget >= 0
}

func (l *lifter[P]) giveUp() { l.budget = -1 }

// respect raises the end of an edge as far as its start requires.
func (l *lifter[P]) respect(from, to Vertex, kind EdgeKind) {
	l.budget--
	switch start := l.Of(from); {
	case kind == Guards:
		l.raise(to, start.Stratum+1, start.Late)
	case kind != Defeats:
		l.raise(to, start.Stratum, start.Late)
	case !start.Late:
	case l.graph.Isolated(to.Predicate()):
		l.raise(to, start.Stratum, true)
	default:
		l.giveUp()
	}
}

// raise puts a vertex in some stratum unless it is higher, and makes it late if asked.
func (l *lifter[P]) raise(v Vertex, least uint32, late bool) {
	o, was := l.Order, l.Of(v)
	if was.Stratum >= least && (was.Late || !late) {
		return
	}
	if least > 2*l.graph.Predicates() { // strata that only ever rose would in the end run out of numbers
		l.giveUp()
		return
	}
	o.positions = append(o.positions, make([]Position, max(0, int(v|1)+1-len(o.positions)))...)
	o.positions[v] = Position{max(was.Stratum, least), was.Order, was.Late || late, was.threatened || late}
	l.raised = append(l.raised, v)
	l.onRollback(func() { o.positions[v] = was })
}

// follow raises what depends on v.
func (l *lifter[P]) follow(v Vertex) {
	l.respect(v, v.opposite(), Defeats)
	premises, known := l.graph.Leaving(v, l.Of(v).Late)
	if !known {
		l.giveUp()
		return
	}
	for p := range premises {
		if l.budget < 0 {
			return
		}
		l.budget--
		l.graph.Edges(p, l.respect)
	}
}
