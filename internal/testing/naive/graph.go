package naive

import (
	"errors"
	"slices"
)

// A vertex of the dependency graph is a node, or the part of one that has some constants.
type vertex struct {
	node
	part int // from 1, in its predicate's partition; 0 for the sentences of no part
}

type edge struct {
	from, to vertex
	guarded  bool
}

// A partition divides a predicate by the columns in which every rule that concludes it has a constant.
type partition struct {
	denied  []bool // the signs that it divides
	columns []int
	parts   []literal // one with the constants of each part
}

// agree reports whether two literals could have the same values in the columns.
func (by *partition) agree(a, b literal) bool {
	return !slices.ContainsFunc(by.columns, func(i int) bool {
		return a.hasConstant(i) && b.hasConstant(i) && a.args[i].text != b.args[i].text
	})
}

func (by *partition) isFixed(l literal) bool {
	return !slices.ContainsFunc(by.columns, func(i int) bool { return !l.hasConstant(i) })
}

// divide partitions each predicate that no declaration names: both its signs if the rules allow, and else one.
func (p *program) divide() {
	named, heads := set[string]{}, map[string][]literal{}
	for _, f := range p.facts {
		if isDeclaration(f.fact.predicate) {
			named.add(mapped(f.fact.args, term.String)...)
		}
	}
	var literals []literal
	for _, r := range p.rules {
		heads[r.head.predicate] = append(heads[r.head.predicate], r.head)
		literals = slices.Concat(literals, r.body.literals, r.body.guardedLiterals(), []literal{r.head})
	}
	for _, goal := range p.patterns {
		literals = append(literals, goal.literals...)
	}
	p.partitions = map[string]*partition{}
	for name, heads := range heads {
		by := partitionOf(heads)
		if by == nil || named[name] || p.best[atomNode(name)] != "" {
			continue
		}
		p.partitions[name] = by
		for _, l := range literals {
			if l.predicate == name && by.isFixed(l) && p.vertexOf(l).part == 0 {
				by.parts = append(by.parts, l)
			}
		}
	}
}

func partitionOf(heads []literal) *partition {
	for _, signs := range [][]bool{{false, true}, {false}, {true}} {
		by := &partition{denied: signs}
		heads := filtered(heads, func(h literal) bool { return slices.Contains(signs, h.denied) })
		for i := 0; len(heads) > 0 && i < len(heads[0].args); i++ {
			if !slices.ContainsFunc(heads, func(h literal) bool { return !h.hasConstant(i) }) {
				by.columns = append(by.columns, i)
			}
		}
		if by.columns != nil {
			return by
		}
	}
	return nil
}

// partitionAt returns the partition that divides a node, or nil.
func (p *program) partitionAt(n node) *partition {
	if by := p.partitions[n.predicate]; by != nil && slices.Contains(by.denied, n.denied) {
		return by
	}
	return nil
}

// vertexOf returns the vertex of a sentence or of a rule's head.
func (p *program) vertexOf(l literal) vertex {
	by := p.partitionAt(l.node)
	if by == nil || !by.isFixed(l) {
		return vertex{node: l.node}
	}
	return vertex{l.node, 1 + slices.IndexFunc(by.parts, func(part literal) bool { return by.agree(l, part) })}
}

// reads returns the vertices of the sentences that some literals could match.
func (p *program) reads(literals ...literal) (found []vertex) {
	for _, l := range literals {
		found = append(found, p.vertexOf(l))
		if by := p.partitionAt(l.node); by != nil {
			for _, part := range filtered(by.parts, func(part literal) bool { return by.agree(l, part) }) {
				found = append(found, p.vertexOf(literal{l.node, part.args}))
			}
		}
	}
	return found
}

// rivals returns the vertices that a sentence of v could help to defeat.
func (p *program) rivals(v vertex) []vertex {
	found := p.reads(literal{node: v.opposite()})
	if p.partitionAt(v.node) != nil && p.partitionAt(v.opposite()) != nil {
		found = []vertex{{v.opposite(), v.part}}
	}
	// Arity plays no part in the graph, and every kind of nogood exists at arity 2.
	for _, goal := range p.forbidden(relation{v.node, 2}) {
		for i, member := range goal.literals {
			if slices.Contains(p.reads(member), v) {
				found = append(found, p.reads(slices.Concat(goal.literals[:i], goal.literals[i+1:])...)...)
			}
		}
	}
	// Declarations and best values are monotonic, so nothing defeats them.
	return slices.DeleteFunc(spread(found, p.subtypes), func(v vertex) bool { return isDeclaration(v.predicate) || p.best[v.node] != "" })
}

func whole(predicate term) vertex { return vertex{node: atomNode(predicate.text)} }

func (p *program) subtypes(v vertex) []vertex {
	edges := filtered(p.declared["genl"], func(genl literal) bool { return whole(genl.args[1]) == v })
	return mapped(edges, func(genl literal) vertex { return whole(genl.args[0]) })
}

func (p *program) connect() {
	connect := func(from []vertex, to vertex, guarded bool) {
		for _, v := range from {
			p.edges = append(p.edges, edge{v, to, guarded})
		}
	}
	for _, r := range p.rules {
		connect(p.reads(r.body.literals...), p.vertexOf(r.head), false)
		connect(p.reads(r.body.guardedLiterals()...), p.vertexOf(r.head), true)
	}
	for _, genl := range p.declared["genl"] {
		connect([]vertex{whole(genl.args[0])}, whole(genl.args[1]), false)
	}
	for _, d := range slices.Concat(p.declared["transitiveInArg"], p.declared["transitiveInArgInverse"]) {
		heir := whole(d.args[0])
		connect([]vertex{{node: heir.opposite()}, whole(d.args[2])}, heir, true)
	}
	for i, e := range p.edges {
		p.edges[i].guarded = e.guarded || p.best[e.to.node] != "" && !p.shareCycle(e.from.node, e.to.node)
	}
}

// spread returns what the edges reach from the seeds, the seeds included.
func spread[T comparable](seeds []T, edges func(T) []T) (reached []T) {
	for queue := seeds; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !slices.Contains(reached, n) {
			reached, queue = append(reached, n), append(queue, edges(n)...)
		}
	}
	return reached
}

func (p *program) successors(v vertex) []vertex {
	return mapped(filtered(p.edges, func(e edge) bool { return e.from == v }), func(e edge) vertex { return e.to })
}

var errCycle = errors.New("a cycle through a guard")

// stratify finds the late vertices, then raises each vertex above what its guards read.
func (p *program) stratify() {
	guarded := filtered(p.rules, func(r rule) bool { return r.of.strength > byDefault && len(r.body.guards()) > 0 })
	heads := mapped(guarded, func(r rule) vertex { return p.vertexOf(r.head) })
	for n := range p.best {
		heads = append(heads, vertex{node: n})
	}
	edges := slices.Clone(p.edges)
	p.late = spread(heads, func(v vertex) []vertex {
		rivals := p.rivals(v)
		for _, rival := range rivals {
			edges = append(edges, edge{from: v, to: rival})
		}
		return append(rivals, p.successors(v)...)
	})

	p.stratum = map[vertex]int{}
	for raised := true; raised; {
		raised = false
		for _, e := range edges {
			least := p.stratum[e.from]
			if e.guarded {
				least++
			}
			if p.stratum[e.to] < least {
				p.stratum[e.to], p.top, raised = least, max(p.top, least), true
			}
		}
		if p.top > len(edges) {
			panic(refusal{errCycle})
		}
	}
}
