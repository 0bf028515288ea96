package naive

import (
	"errors"
	"slices"
)

// A program is a set of premises sorted by kind, with its dependency graph.
type program struct {
	facts    []*premise // declarations included
	rules    []rule
	patterns []*conjunction // the goal of each (nogood …)
	declared map[declaration][]literal
	classes  []class // those in use, strongest first

	edges   []edge // of rules and declarations
	late    set[node]
	stratum map[node]int
	top     int // the highest stratum
}

// A declaration is a kind of declaration and the predicate that it names first.
type declaration struct{ kind, predicate string }

type edge struct {
	from, to node
	guarded  bool
}

func newProgram(ps premises) (*program, error) {
	p := &program{declared: map[declaration][]literal{}, classes: []class{byDefault, monotonic}}
	for _, premise := range ps {
		p.classes = append(p.classes, premise.strength)
		p.rules = append(p.rules, premise.rules...)
		if premise.nogood != nil {
			p.patterns = append(p.patterns, premise.nogood)
		}
		if fact := premise.fact; fact != nil {
			p.facts = append(p.facts, premise)
			if isDeclaration(fact.predicate) {
				key := declaration{fact.predicate, fact.args[0].text}
				p.declared[key] = append(p.declared[key], *fact)
			}
		}
	}
	slices.Sort(p.classes)
	p.classes = slices.Compact(p.classes)
	slices.Reverse(p.classes)
	p.connect()
	return p, p.stratify()
}

func (p *program) declares(kind, predicate string) bool {
	return len(p.declared[declaration{kind, predicate}]) > 0
}

// each returns every declaration of one kind.
func (p *program) each(kind string) []literal {
	var found []literal
	for key, all := range p.declared {
		if key.kind == kind {
			found = append(found, all...)
		}
	}
	return found
}

// generalisations returns n and every node above it by genl.
func (p *program) generalisations(n node) []node {
	found := []node{n}
	for i := 0; i < len(found) && !n.denied; i++ {
		for _, genl := range p.declared[declaration{"genl", found[i].predicate}] {
			if above := atomNode(genl.args[1].text); !slices.Contains(found, above) {
				found = append(found, above)
			}
		}
	}
	return found
}

// withSpecialisations returns the nodes and every node below one of them by genl.
func (p *program) withSpecialisations(nodes []node) []node {
	found := slices.Clone(nodes)
	for _, genl := range p.each("genl") {
		below := atomNode(genl.args[0].text)
		if slices.ContainsFunc(p.generalisations(below), func(n node) bool { return slices.Contains(nodes, n) }) {
			found = append(found, below)
		}
	}
	return found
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
	return slices.DeleteFunc(p.withSpecialisations(found), func(n node) bool { return isDeclaration(n.predicate) })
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
	for key, all := range p.declared {
		subject := atomNode(key.predicate)
		connect(p.inheritanceGuards(subject), subject, true)
		for _, d := range all {
			if key.kind == "genl" {
				connect([]node{subject}, atomNode(d.args[1].text), false)
			}
		}
	}
}

// spread returns the nodes that the edges reach from the seeds, the seeds included.
func spread(seeds []node, edges func(node) []node) set[node] {
	reached := set[node]{}
	for queue := seeds; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !reached[n] {
			reached.add(n)
			queue = append(queue, edges(n)...)
		}
	}
	return reached
}

func (p *program) successors(n node) []node {
	var found []node
	for _, e := range p.edges {
		if e.from == n {
			found = append(found, e.to)
		}
	}
	return found
}

// stratify finds the late nodes, then raises each node above what its guards read.
func (p *program) stratify() error {
	var heads []node
	for _, r := range p.rules {
		if r.strength > byDefault && r.body.isGuarded() {
			heads = append(heads, r.head.node)
		}
	}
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
			return errors.New("a cycle through a guard")
		}
	}
	return nil
}
