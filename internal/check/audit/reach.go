package audit

import (
	"maps"
	"slices"

	"github.com/tms/tms/internal/belief"
)

// reach returns the columns that genl and some edges lead to from start, nearest first. It
// leaves out those that are seen, and adds the others to them.
func reach(start column, seen map[column]bool, genl map[string][]string, edges ...map[column][]column) (found []column) {
	visit := func(c column) {
		if !seen[c] {
			seen[c], found = true, append(found, c)
		}
	}
	visit(start)
	for next := 0; next < len(found); { // it grows on the way
		c := found[next]
		next++
		for _, name := range genl[c.name] {
			if !c.denied {
				visit(c.named(name))
			}
		}
		for _, from := range edges {
			for _, to := range from[c] {
				visit(to)
			}
		}
	}
	return found
}

// tallyOf returns the nearest aggregate that adds up a column or what is computed from it,
// or that counts whole rows. It looks through none of the columns to avoid, and adds to them.
func (g *graph) tallyOf(start column, avoid map[column]bool) (tally, bool) {
	for _, c := range reach(start, avoid, g.generals, g.to, g.computes) {
		if t, ok := g.tallies[c]; ok {
			return t, true
		}
	}
	return tally{}, false
}

// bestColumns returns those of the relations with best values, which keep one row of each key whatever is repeated.
func (g *graph) bestColumns() map[column]bool {
	columns := map[column]bool{}
	for rel := range g.base.Relations() {
		for i := wholeRow; i < rel.Arity() && rel.HasBest(); i++ {
			columns[column{signature{name: g.base.Name(rel.Predicate), arity: rel.Arity()}, i}] = true
		}
	}
	return columns
}

// readersOf returns, by arity, a premise that reads a predicate or a generalisation of it.
func (g *graph) readersOf(name string) map[int]*belief.Premise {
	readers := map[int]*belief.Premise{}
	for _, c := range slices.Backward(reach(column{}.named(name), map[column]bool{}, g.generals)) {
		maps.Copy(readers, g.readers[c.name])
	}
	return readers
}

// partners are the columns and constants whose values may be compared with those of one column.
type partners struct {
	columns []partner
	written side // the constants
}

type partner struct {
	*side
	by *belief.Premise // that compares them
}

func (g *graph) side(c column) *side {
	if g.sides[c] == nil {
		g.sides[c] = &side{column: c}
	}
	return g.sides[c]
}

// partners follows a column forwards to each join, and the join's other sides backwards.
func (g *graph) partners(start column) *partners {
	if known := g.partnersOf[start]; known != nil {
		return known
	}
	found, seen := new(partners), map[column]bool{}
	for _, c := range reach(start, map[column]bool{}, g.generals, g.to) {
		for _, j := range slices.Concat(g.joins[c], g.declaredJoins(c)) {
			found.written.constants = append(found.written.constants, j.constants...)
			own := slices.Index(j.columns, c)
			for _, other := range slices.Delete(slices.Clone(j.columns), own, own+1) {
				for _, origin := range reach(other, seen, g.specifics, g.from) {
					found.written.constants = append(found.written.constants, g.constants[origin]...)
					if origin != start {
						found.columns = append(found.columns, partner{g.side(origin), j.by})
					}
				}
			}
		}
	}
	g.partnersOf[start] = found
	return found
}

// declaredJoins returns those of a column that hold at every arity: with its denial, and by declarations.
func (g *graph) declaredJoins(c column) []*comparison {
	opposite := c
	opposite.denied = !c.denied
	joins := []*comparison{{columns: []column{c, opposite}, by: g.base.Premises.Negation}}
	for _, pr := range g.declarations[c.name] {
		subject, object := g.namedBy(pr)
		j := &comparison{columns: []column{c.named(subject), c.named(object)}, by: pr}
		if pr.Inherits() {
			j.columns[0].index, j.columns[1] = pr.Argument, column{signature{name: object, arity: 2}, 1}
			if pr.Declaration.Definition().Inverse {
				j.columns[1].index = 0
			}
		}
		if !c.denied && pr.Argument < c.arity && slices.Contains(j.columns, c) {
			joins = append(joins, j)
		}
	}
	return joins
}

func (g *graph) isJoined(a, b column) bool {
	return slices.ContainsFunc(g.partners(a).columns, func(with partner) bool { return with.column == b })
}
