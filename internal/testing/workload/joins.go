package workload

import (
	"fmt"
	"math"
	"strings"
)

// sameGeneration pairs the nodes of equal depth in a ternary tree: recursion in the middle of a body.
func sameGeneration(b *builder) {
	b.plain("(peer ?a ?b)", `
(implies (and (parent ?a ?p) (parent ?b ?p) (not= ?a ?b)) (peer ?a ?b))
(implies (and (parent ?a ?p) (peer ?p ?q) (parent ?b ?q)) (peer ?a ?b))`)
	for i := range b.side(2500) {
		b.tell("parent", symbol("n", i+1), symbol("n", i/3))
	}
	b.updates = 600
}

// nonLinear joins a closure with itself, so each belief has hundreds of derivations.
func nonLinear(b *builder) {
	b.plain("(path ?a ?b)", `
(implies (edge ?a ?b) (path ?a ?b))
(implies (and (path ?a ?b) (path ?b ?c)) (path ?a ?c))`)
	b.randomGraph(b.side(400), 2*b.side(400))
	b.updates = 20
}

// triangles is a cyclic join on a graph whose few hubs have most of the edges.
func triangles(b *builder) {
	b.plain("(triangle ?a ?b ?c)", `(implies (and (edge ?a ?b) (edge ?b ?c) (edge ?c ?a)) (triangle ?a ?b ?c))`)
	nodes := b.scaled(50_000)
	skewed := func() string { return symbol("n", int(float64(nodes)*math.Pow(b.Float64(), 4))) }
	for range 6 * nodes {
		b.tell("edge", skewed(), skewed())
	}
	b.updates = 4000
}

// fiveWay is one chain of five literals, written in the given order.
// Taken as written, an order whose neighbours share no variable is a cross product.
func fiveWay(order ...int) func(*builder) {
	literals := []string{"(flagged ?a)", "(owns ?a ?b)", "(pays ?b ?c)", "(heldBy ?c ?d)", "(livesIn ?d ?e)"}
	return func(b *builder) {
		body := ""
		for _, i := range order {
			body += " " + literals[i]
		}
		b.plain("(exposed ?a ?e)", "(implies (and"+body+") (exposed ?a ?e))")
		n := b.scaled(200_000)
		for i := range n {
			if i%100 == 0 {
				b.tell("flagged", symbol("p", i))
			}
			b.tell("owns", b.oneOf("p", n), symbol("a", i))
			b.tell("pays", symbol("a", i), b.oneOf("a", n))
			b.tell("pays", symbol("a", i), b.oneOf("a", n))
			b.tell("heldBy", symbol("a", i), b.oneOf("p", n))
			b.tell("livesIn", symbol("p", i), b.oneOf("c", 200))
		}
	}
}

// manyRules has thousands of rules on one relation that differ only in their constants.
func manyRules(b *builder) {
	var rules strings.Builder
	n := b.scaled(5000)
	for i := range n {
		fmt.Fprintf(&rules, "(implies (event ?e k%d) (routed ?e q%d))\n", i, i%97)
	}
	b.plain("(routed ?e ?q)", rules.String())
	for i := range 100 * n {
		b.tell("event", symbol("e", i), b.oneOf("k", n))
	}
}

// longChain takes a million rounds of one belief each.
func longChain(b *builder) {
	b.plain("(reached ?n)", `
(implies (start ?n) (reached ?n))
(implies (and (reached ?a) (next ?a ?b)) (reached ?b))`)
	b.tell("start", "n0")
	for i := range b.scaled(1_000_000) {
		b.tell("next", symbol("n", i), symbol("n", i+1))
	}
	b.updates = 10
}

// wideRows copies rows of 24 columns through a join.
func wideRows(b *builder) {
	const columns = 24
	rest := ""
	for c := 2; c < columns; c++ {
		rest += symbol(" ?c", c)
	}
	head := "(shown ?id ?label" + rest + ")"
	b.plain(head, "(implies (and (record ?id ?key"+rest+") (label ?key ?label)) "+head+")")
	for k := range 1000 {
		b.tell("label", symbol("k", k), symbol("l", k))
	}
	for i := range b.scaled(200_000) {
		row := []string{"record", symbol("r", i), b.oneOf("k", 1000)}
		for len(row) <= columns {
			row = append(row, b.oneOf("v", 50))
		}
		b.tell(row...)
	}
}

// longStrings joins on strings of half a kilobyte that differ only in the middle.
func longStrings(b *builder) {
	b.plain("(visited ?u ?p)", `(implies (and (request ?u ?url) (page ?p ?url)) (visited ?u ?p))`)
	padding, n := strings.Repeat("/segment", 32), b.scaled(50_000)
	url := func(i int) string { return `"` + symbol(padding, i) + padding + `"` }
	for i := range n {
		b.tell("page", symbol("p", i), url(i))
		b.tell("request", symbol("u", i), url(b.IntN(n)))
		b.tell("request", symbol("u", i), url(b.IntN(n)))
	}
	b.updates = 4000
}

// ranges places addresses in blocks, by comparisons alone.
func ranges(b *builder) {
	b.Answer = "(inBlock ?h ?b)"
	b.Rules = `(implies (and (block ?b ?low ?high) (host ?h ?n) (>= ?n ?low) (< ?n ?high)) (inBlock ?h ?b))`
	blocks := b.scaled(10_000)
	for i := range blocks {
		b.tell("block", symbol("b", i), symbol("", 1000*i), symbol("", 1000*i+900))
	}
	for i := range 30 * blocks {
		b.tell("host", symbol("h", i), b.oneOf("", 1000*blocks))
	}
	b.updates = 4000
}

// packages closes a graph of dependencies in which a few are needed by nearly all.
func packages(b *builder) {
	b.plain("(needs ?a ?b)", `
(implies (depends ?a ?b) (needs ?a ?b))
(implies (and (depends ?a ?b) (needs ?b ?c)) (needs ?a ?c))
(implies (and (needs ?a ?b) (licence ?b ?l)) (under ?a ?l))`)
	popular := func(n int) int { return int(math.Pow(float64(n+1), b.Float64())) - 1 }
	for i := range b.scaled(60_000) {
		b.tell("licence", symbol("p", i), symbol("l", popular(30)))
		for range min(i, b.IntN(8)) {
			b.tell("depends", symbol("p", i), symbol("p", popular(i)))
		}
	}
	b.updates = 4000
}
