package naive

import "slices"

// A program is a set of premises sorted by kind, with its dependency graph.
type program struct {
	facts    []*premise // declarations included
	rules    []rule
	patterns []*conjunction       // the goal of each (nogood …)
	declared map[string][]literal // by kind
	classes  []class              // those in use, strongest first
	best     map[node]direction

	partitions map[string]*partition // by predicate
	edges      []edge                // of rules and declarations
	late       []vertex
	stratum    map[vertex]int
	top        int // the highest stratum
}

func newProgram(ps premises) *program {
	p := &program{declared: map[string][]literal{}, classes: []class{byDefault, monotonic}, best: map[node]direction{}}
	for _, premise := range ps {
		p.classes = append(p.classes, premise.strength)
		p.rules = append(p.rules, premise.rules...)
		if premise.nogood != nil {
			p.patterns = append(p.patterns, premise.nogood)
		}
		if premise.direction != "" {
			if p.best[premise.best] != "" {
				refuseBest(premise, "both least and greatest")
			}
			p.best[premise.best] = premise.direction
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
	p.checkOffers()
	p.divide()
	p.connect()
	p.stratify()
	p.checkCycles()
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
