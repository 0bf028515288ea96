package naive

import (
	"errors"
	"slices"
)

// A program is a set of premises sorted by kind, with its dependency graph.
type program struct {
	facts    []*premise // declarations included
	rules    []rule
	patterns []*conjunction       // the goal of each (nogood …)
	declared map[string][]literal // by kind
	classes  []class              // those in use, strongest first

	edges   []edge // of rules and declarations
	late    []node
	stratum map[node]int
	top     int // the highest stratum
}

type edge struct {
	from, to node
	guarded  bool
}

func newProgram(ps premises) *program {
	p := &program{declared: map[string][]literal{}, classes: []class{byDefault, monotonic}}
	for _, premise := range ps {
		p.classes = append(p.classes, premise.strength)
		p.rules = append(p.rules, premise.rules...)
		if premise.nogood != nil {
			p.patterns = append(p.patterns, premise.nogood)
		}
		if fact := premise.fact; fact != nil {
			p.facts = append(p.facts, premise)
			if isDeclaration(fact.predicate) {
				p.declared[fact.predicate] = append(p.declared[fact.predicate], *fact)
			}
		}
	}
	slices.Sort(p.classes)
	p.classes = slices.Compact(p.classes)
	slices.Reverse(p.classes)
	p.connect()
	p.stratify()
	return p
}

// about returns the declarations of one kind that name a predicate first.
func (p *program) about(kind, predicate string) []literal {
	return filtered(p.declared[kind], func(d literal) bool { return d.args[0].text == predicate })
}

func (p *program) declares(kind, predicate string) bool { return len(p.about(kind, predicate)) > 0 }

// generalisations returns n and every node above it by genl.
func (p *program) generalisations(n node) []node {
	if n.denied {
		return []node{n}
	}
	return spread([]node{n}, p.supertypes)
}

func (p *program) supertypes(n node) []node {
	return mapped(p.about("genl", n.predicate), func(genl literal) node { return atomNode(genl.args[1].text) })
}

func (p *program) subtypes(n node) []node {
	edges := filtered(p.declared["genl"], func(genl literal) bool { return atomNode(genl.args[1].text) == n })
	return mapped(edges, func(genl literal) node { return atomNode(genl.args[0].text) })
}

// rivals returns the nodes that a sentence of n could help to defeat.
func (p *program) rivals(n node) []node {
	var found []node
	// Arity plays no part in the graph, and every kind of nogood exists at arity 2.
	for _, pattern := range p.constraints(relation{n, 2}) {
		nodes := pattern.nodes()
		if i := slices.Index(nodes, n); i >= 0 {
			found = append(found, slices.Delete(nodes, i, i+1)...)
		}
	}
	// A declaration is monotonic, so nothing defeats it.
	return slices.DeleteFunc(spread(found, p.subtypes), func(n node) bool { return isDeclaration(n.predicate) })
}

func (p *program) connect() {
	connect := func(from []node, to node, guarded bool) {
		for _, n := range from {
			p.edges = append(p.edges, edge{n, to, guarded})
		}
	}
	for _, r := range p.rules {
		connect(r.body.nodes(), r.head.node, false)
		connect(r.body.guardedNodes(), r.head.node, true)
	}
	for _, genl := range p.declared["genl"] {
		connect([]node{atomNode(genl.args[0].text)}, atomNode(genl.args[1].text), false)
	}
	for _, d := range slices.Concat(p.declared["transitiveInArg"], p.declared["transitiveInArgInverse"]) {
		heir := atomNode(d.args[0].text)
		connect([]node{heir.opposite(), atomNode(d.args[2].text)}, heir, true)
	}
}

// spread returns the nodes that the edges reach from the seeds, the seeds included.
func spread(seeds []node, edges func(node) []node) (reached []node) {
	for queue := seeds; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !slices.Contains(reached, n) {
			reached, queue = append(reached, n), append(queue, edges(n)...)
		}
	}
	return reached
}

func (p *program) successors(n node) []node {
	return mapped(filtered(p.edges, func(e edge) bool { return e.from == n }), func(e edge) node { return e.to })
}

var errCycle = errors.New("a cycle through a guard")

// stratify finds the late nodes, then raises each node above what its guards read.
func (p *program) stratify() {
	guarded := filtered(p.rules, func(r rule) bool { return r.of.strength > byDefault && len(r.body.guards()) > 0 })
	heads := mapped(guarded, func(r rule) node { return r.head.node })
	edges := slices.Clone(p.edges)
	p.late = spread(heads, func(n node) []node {
		rivals := p.rivals(n)
		for _, rival := range rivals {
			edges = append(edges, edge{from: n, to: rival})
		}
		return append(rivals, p.successors(n)...)
	})

	p.stratum = map[node]int{}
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
