package naive

import (
	"fmt"
	"math"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

func refuseBest(of fmt.Stringer, cause string) { panic(refusal{fmt.Errorf("%s: %s", cause, of)}) }

// checkOffers refuses what cannot give best values, and has each rule that offers one fail on what is no number.
func (p *program) checkOffers() {
	for _, f := range p.facts {
		if s := *f.fact; p.hasBest(s) && (len(s.args) == 0 || !isNumber(s.lastArg())) {
			refuseBest(f, "an offer that is no number")
		}
	}
	receivers := map[string]int{"genl": 1, "symmetric": 0, "transitive": 0, "transitiveInArg": 0, "transitiveInArgInverse": 0}
	for kind, i := range receivers {
		for _, d := range p.declared[kind] {
			if p.best[atomNode(d.args[i].text)] != "" {
				refuseBest(d, "a declaration gives best values")
			}
		}
	}
	for i, r := range p.rules {
		if !p.hasBest(r.head) {
			continue
		}
		if len(r.head.args) == 0 {
			refuseBest(r.of, "an offer with no argument")
		}
		worst := map[direction]float64{least: math.Inf(1), greatest: math.Inf(-1)}[p.best[r.head.node]]
		p.rules[i].body = r.body.and(&step{
			op: string(p.best[r.head.node]), operands: []term{r.head.lastArg(), newTerm(edn.NewFloat(worst))},
			inputs: variablesOf(*r.head.lastArg().value),
		})
	}
}

// shareCycle reports whether two nodes have best values alike, and each leads to the other.
func (p *program) shareCycle(a, b node) bool {
	leads := func(from, to node) bool {
		return slices.Contains(spread([]vertex{{node: from}}, p.successors), vertex{node: to})
	}
	return p.best[a] != "" && p.best[a] == p.best[b] && leads(a, b) && leads(b, a)
}

// checkCycles refuses a cycle of best values on which a better value read could give a worse one offered.
func (p *program) checkCycles() {
	for n := range p.best {
		through := set[string]{}
		for _, r := range p.rules {
			if p.shareCycle(n, r.head.node) {
				f := flow{rule: r, direction: p.best[n], carried: map[string][]string{}}
				through.add(f.check(func(l literal) bool { return p.shareCycle(n, l.node) })...)
			}
		}
		if through["+"] && through[p.best[n].worst()] {
			refuseBest(literal{node: n}, "a cycle through both + and an extreme")
		}
	}
}

// worst names the function that gives the worst of its arguments.
func (d direction) worst() string { return map[direction]string{least: "max", greatest: "min"}[d] }

// A flow follows the values that one rule reads on a cycle.
type flow struct {
	rule
	direction
	carried map[string][]string // by variable: the variables read on the cycle that it comes from, and the functions on the way
}

// check returns what the rule's offer carries.
func (f flow) check(onCycle func(literal) bool) []string {
	var matched, reads []string
	for _, l := range f.body.literals {
		matched = append(matched, variablesOf(valuesOf(l.args)...)...)
		if onCycle(l) && len(l.args) > 0 {
			f.require(l.lastArg().isVariable())
			read := l.lastArg().text
			reads, f.carried[read] = append(reads, read), []string{read}
		}
	}
	f.require(len(filtered(matched, f.carries)) == len(f.carried))
	for _, s := range f.body.steps {
		f.require(s.result == nil || !f.mentions(*s.result))
		switch {
		case !slices.ContainsFunc(s.inputs, f.carries):
		case tests[s.op] != nil:
			f.checkBound(s)
		default:
			f.require(s.op == "evaluate" && s.result.isVariable() && !slices.Contains(matched, s.result.text))
			f.carried[s.result.text] = f.follow(s.last())
		}
	}
	offered := f.carried[f.head.lastArg().text]
	f.require(!f.mentions(f.head.args[:len(f.head.args)-1]...))
	f.require(!slices.ContainsFunc(reads, func(read string) bool { return !slices.Contains(offered, read) }))
	return offered
}

func (f flow) require(ok bool) {
	if !ok {
		refuseBest(f.of, "a better value read may give a worse one")
	}
}

func (f flow) carries(name string) bool { return f.carried[name] != nil }

func (f flow) mentions(terms ...term) bool {
	return slices.ContainsFunc(variablesOf(valuesOf(terms)...), f.carries)
}

// follow returns what an expression carries.
func (f flow) follow(expr edn.Value) []string {
	if isVariable(expr) || !f.mentions(newTerm(expr)) {
		return f.carried[newTerm(expr).text]
	}
	name, args := split(expr)
	f.require(name == "+" || name == f.worst())
	return append(slices.Concat(mapped(args, f.follow)...), name)
}

// checkBound requires that a test which holds of a value holds of every better one.
func (f flow) checkBound(s *step) {
	less := s.op == "<" || s.op == "<="
	f.require(less || s.op == ">" || s.op == ">=")
	good, other := s.operands[0], s.operands[1]
	if less != s.negated != (f.direction == least) {
		good, other = other, good
	}
	f.follow(*good.value)
	f.require(!f.mentions(other))
}
